"""What the operator has decided for every user, in Jupyter's configuration."""

from dataclasses import dataclass, field
from typing import Any

from jupyter_core.paths import jupyter_config_path

from jupyter_mindlake.core.wire import from_json


@dataclass(frozen=True)
class Policy:
    defaults: dict[str, Any] = field(default_factory=dict)
    locked: list[str] = field(default_factory=list)
    """The settings that stay at their defaults."""
    local_only: bool = False


def policy_from_files() -> Policy:
    """For an owner outside a Jupyter server, which the operator's locks bind too."""
    from traitlets.config import Application

    reader = Application(raise_config_file_errors=True)
    for name in ("jupyter_config", "jupyter_server_config", "jupyter_lab_config"):
        reader.load_config_file(name, path=jupyter_config_path())
    ours = reader.config.get("Mindlake", {})
    return from_json(Policy, {name: ours[name] for name in vars(Policy()) if name in ours})
