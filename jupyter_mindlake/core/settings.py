"""The user's choices, over the operator's defaults."""

import time
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any, Literal, get_args

from filelock import FileLock
from pydantic import ConfigDict, Field, with_config

from jupyter_mindlake.core.errors import RequestError, StorageError
from jupyter_mindlake.core.folders import config_folder, make_private
from jupyter_mindlake.core.policy import Policy
from jupyter_mindlake.core.storage import read_record, write_record
from jupyter_mindlake.core.wire import from_json

Autonomy = Literal["read-only", "confirm", "autonomous"]
BackgroundJob = Literal["titles", "filing", "summaries", "transcripts"]

_FORMAT = 1


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Settings:
    ai: bool = False
    model: str = ""
    """The connection, such as `local:HUB_ID` or `anthropic:NAME`."""
    pending_model: str = ""
    """The connection to put in use when its download ends, unless the user chooses otherwise."""
    weight_bits: Literal[4, 8] | None = None
    """Of local models. None chooses eight where memory is ample."""
    models: dict[str, str] = field(default_factory=dict)
    """The model chosen on each provider's card."""
    routes: dict[str, str] = field(default_factory=dict)
    """The model chosen for each kind of job, where it is not the chat's."""
    base_url: str = ""
    """The address of the compatible endpoint."""
    context_tokens: Annotated[int, Field(ge=2000)] = 32_000
    """The compatible endpoint's context window."""
    endpoint_sees: bool = False
    """The compatible endpoint's model takes images."""
    agents: dict[str, str] = field(default_factory=dict)
    """The command line of each agent that the user has added."""
    consented_agents: list[str] = field(default_factory=list)
    meaning: bool = False
    embedding_model: Annotated[str, Field(min_length=1)] = "Xenova/all-MiniLM-L6-v2"
    shared_indexes: dict[str, str] = field(default_factory=dict)
    """By a vault's full path, the address of a published index to search in place of its own."""
    autonomy: Autonomy = "confirm"
    instructions: Annotated[str, Field(max_length=10_000)] = ""
    allow_running: bool = False
    share_tasks: bool = True
    contacts: bool = False
    background_jobs: tuple[BackgroundJob, ...] = ()
    daily_cloud_calls: Annotated[int, Field(ge=0)] = 50
    """How many requests a day the work that runs by itself may send to a cloud."""
    captures: bool = False
    captures_since: float = 0
    """When they were last switched on. What changed before then is not captured."""
    capture_days: Annotated[int, Field(ge=1, le=3650)] = 90
    wiki_sync: bool = False
    dictation: bool = False
    speech_model: Annotated[str, Field(min_length=1)] = "openai/whisper-base"
    web_indexes: tuple[str, ...] = ("wikipedia", "openalex", "hackernews", "stackoverflow")
    searxng_url: str = ""
    mcp_http: bool = False
    mcp_changes: bool = False


class SettingsStore:
    """Reads the file on each use, so that a change made by another process holds at once."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._file = config_folder() / "settings.json"
        try:
            self._defaults = asdict(from_json(Settings, policy.defaults))
            if unknown := set(policy.locked) - self._defaults.keys():
                raise RequestError(f"There is no setting {min(unknown)} to lock.")
        except RequestError as error:
            raise RequestError(
                f"Mindlake's part of Jupyter's configuration is wrong. {error}"
            ) from error

    def load(self) -> Settings:
        try:
            return self._with(read_record(self._file, _FORMAT))
        except RequestError as error:
            raise StorageError(f"{self._file} is not valid. {error}") from error

    def update(self, changes: dict[str, Any], *, if_pending: str | None = None) -> Settings:
        """With `if_pending`, nothing changes unless that is still the `pending_model`."""
        self.require_unlocked(changes)
        with FileLock(make_private(self._file.parent) / "settings.lock"):
            earlier = read_record(self._file, _FORMAT)
            if if_pending and earlier.get("pending_model") != if_pending:
                return self._with(earlier)
            chosen = earlier | changes
            if changes.get("model") or changes.get("ai") is False:
                chosen.pop("pending_model", None)
            if changes.get("captures") and not earlier.get("captures", self._defaults["captures"]):
                chosen["captures_since"] = time.time()
            settings = self._with(chosen)
            # Only what the user chose is stored, so that the other values follow the defaults.
            write_record(self._file, _FORMAT, chosen)
        return settings

    def require_unlocked(self, changes: dict[str, Any]) -> None:
        for name in self.policy.locked:
            if changes.get(name, self._defaults[name]) != self._defaults[name]:
                raise RequestError(f"The operator has locked the setting {name}.")

    def autonomy(self, asked: Autonomy | None) -> Autonomy:
        """What a caller asks for, but no more than the operator's lock allows."""
        chosen = self.load().autonomy
        if asked and "autonomy" in self.policy.locked:
            return least_of(asked, chosen)
        return asked or chosen

    def permits(self, name: str, *, asked: bool) -> bool:
        """Whether a switch is on, or a caller asks for it and the operator has not locked it."""
        return bool(getattr(self.load(), name)) or (asked and name not in self.policy.locked)

    def _with(self, chosen: dict[str, Any]) -> Settings:
        allowed = {name: value for name, value in chosen.items() if name not in self.policy.locked}
        return from_json(Settings, self._defaults | allowed)


def least_of(one: Autonomy, other: Autonomy) -> Autonomy:
    return min(one, other, key=get_args(Autonomy).index)
