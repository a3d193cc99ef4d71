"""Which model a caller wants."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from jupyter_mindlake.connections.api.providers import PROVIDERS
from jupyter_mindlake.core.errors import RequestError


@dataclass(frozen=True)
class ModelChoice:
    """It travels with a request, so that a server honours the caller's environment."""

    model: str
    base_url: str = ""
    key: str = field(default="", repr=False)

    @property
    def kind(self) -> str:
        return self._parts()[0]

    @property
    def name(self) -> str:
        return self._parts()[1]

    def _parts(self) -> tuple[str, str]:
        kind, _, name = self.model.strip().partition(":")
        if not name:
            raise RequestError(
                f"{self.model!r} is not a model. Write it like local:HUB_ID or compatible:NAME."
            )
        return kind.lower(), name


def choice_from_environment(model: str | None = None) -> ModelChoice | None:
    """The connection named by `model` or MINDLAKE_MODEL. None leaves it to the settings."""
    model = model or os.environ.get("MINDLAKE_MODEL")
    if not model:
        return None
    if model.startswith("local:"):
        return ModelChoice(f"local:{local_name(model)}")
    if provider := PROVIDERS.get(ModelChoice(model).kind):
        return ModelChoice(model, key=key_in_environment(provider.variables).strip())
    base_url = os.environ.get("MINDLAKE_BASE_URL", "")
    if not (base_url and model.lower().startswith("compatible:")):
        return ModelChoice(model)
    return ModelChoice(model, base_url, os.environ.get("MINDLAKE_API_KEY", ""))


def key_in_environment(variables: Sequence[str]) -> str:
    """The value of the first of these variables that has one."""
    return next(filter(None, map(os.environ.get, variables)), "")


def local_name(model: str) -> str:
    """A Hub id, or a folder's full path, as a server has another current folder."""
    name = model.strip().removeprefix("local:")
    folder = Path(name).expanduser()
    return str(folder.resolve()) if name and folder.is_dir() else name
