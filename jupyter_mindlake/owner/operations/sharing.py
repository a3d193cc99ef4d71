"""Publishing the index for a team, and searching one that was published."""

from pathlib import Path

from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.index.results import IndexStatus
from jupyter_mindlake.owner.operation import operation
from jupyter_mindlake.owner.operations import settings
from jupyter_mindlake.owner.owner import Owner

_STORES = ("s3://", "gs://", "az://")


@operation("execute")
async def publish_index(owner: Owner, address: str) -> IndexStatus:
    if owner.settings.policy.local_only and address.startswith(_STORES):
        raise RequestError("The operator allows no text to leave this computer.")
    return await owner.index.publish(_checked(owner, address))


@operation("execute")
async def use_index(owner: Owner, address: str) -> None:
    """An empty address goes back to the vault's own index."""
    chosen = owner.settings.load().shared_indexes | {
        str(owner.root): address and _checked(owner, address)
    }
    await settings.configure.function(
        owner, {"shared_indexes": {v: at for v, at in chosen.items() if at}}
    )


def _checked(owner: Owner, address: str) -> str:
    if address.startswith(_STORES):
        return address
    if not Path(address).is_absolute() or Path(address).resolve().is_relative_to(owner.root):
        raise RequestError(
            f"Give an address that begins with {', '.join(_STORES)}, "
            "or the full path of a folder outside the vault."
        )
    return address
