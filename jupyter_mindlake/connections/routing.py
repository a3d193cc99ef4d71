"""Which model runs each job. Nothing ever falls back to a cloud that the user did not choose."""

from dataclasses import dataclass
from pathlib import Path

from jupyter_mindlake.connections import apple
from jupyter_mindlake.connections.agents.catalog import CLAUDE
from jupyter_mindlake.connections.api.providers import COMPATIBLE, PROVIDERS
from jupyter_mindlake.connections.choice import ModelChoice
from jupyter_mindlake.connections.connections import Connections
from jupyter_mindlake.connections.local.files import ModelFiles
from jupyter_mindlake.core.errors import MindlakeError, RequestError

FEATURES = {
    "actions": "Actions",
    "sources": "Source searches",
    "drafts": "Drafts",
    "wiki": "Wiki syncs",
    "titles": "Titles",
    "filing": "Filing jobs",
    "summaries": "Summaries",
    "transcripts": "Transcripts",
}


@dataclass(frozen=True)
class Route:
    model: str
    label: str
    on_this_computer: bool


@dataclass(frozen=True)
class Feature:
    id: str
    name: str
    route: Route | None
    """None if it has nowhere to run."""
    options: list[Route]


def describe(connections: Connections, choice: ModelChoice) -> Route:
    if choice.kind == "agent":
        label = connections.agent(choice).name
    elif choice.kind in ("local", "apple"):
        label = Path(choice.name).name if choice.kind == "local" else "Apple's model"
    else:
        label = f"{choice.name} · {connections.provider(choice).name}"
    return Route(choice.model, label, connections.is_on_this_computer(choice))


def feature(connections: Connections, name: str, chat: ModelChoice) -> Feature:
    settings = connections.settings.load()
    chosen = settings.routes.get(name)
    choices = _local_choices()
    if _only_chats(chat):
        choices += _keyed_choices(connections)
    else:
        choices.insert(0, chat)
        if chosen and chat.kind in (*PROVIDERS, COMPATIBLE) and chosen.startswith(f"{chat.kind}:"):
            choices.append(ModelChoice(chosen, chat.base_url))
    options = {c.model: describe(connections, c) for c in choices if _is_allowed(connections, c)}
    # A choice of this computer that has gone must not turn into the chat's cloud.
    stays_here = (
        chosen is not None and chosen.startswith(("local:", "apple:")) and chat.kind != "local"
    )
    default = None if stays_here or _only_chats(chat) else options.get(chat.model)
    if name == "transcripts":  # other people's words go to a cloud only by the user's own choice
        default = next((route for route in options.values() if route.on_this_computer), None)
    return Feature(name, FEATURES[name], options.get(chosen or "", default), list(options.values()))


def model_for(connections: Connections, name: str, named: ModelChoice | None) -> ModelChoice:
    """The model that a caller named, or else the feature's own."""
    chat = connections.resolve(named)
    if named and not _only_chats(named):
        return named
    route = feature(connections, name, chat).route
    if route is None:
        raise RequestError(
            f"{FEATURES[name]} have nowhere to run. Choose a model for them in Settings."
        )
    return chat if route.model == chat.model else ModelChoice(route.model, chat.base_url)


def _only_chats(choice: ModelChoice) -> bool:
    return choice.kind == "agent" and choice.name != CLAUDE


def _local_choices() -> list[ModelChoice]:
    here = [f"local:{model}" for model in ModelFiles.known() if ModelFiles(model).find_directory()]
    if apple.is_installed():
        here.append(apple.APPLE)
    return [ModelChoice(model) for model in here]


def _keyed_choices(connections: Connections) -> list[ModelChoice]:
    def has_access(kind: str) -> bool:
        provider = PROVIDERS.get(kind)
        return not provider or bool(
            connections.keys.source_of(provider.base_url, provider.variables)
        )

    models = connections.settings.load().models
    return [
        ModelChoice(f"{kind}:{name}") for kind, name in models.items() if name and has_access(kind)
    ]


def _is_allowed(connections: Connections, choice: ModelChoice) -> bool:
    try:
        connections.resolve(choice)
    except MindlakeError:
        return False
    return True
