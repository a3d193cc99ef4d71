"""Every operation, by name. The sidebar's types are generated from their signatures."""

from jupyter_mindlake.owner.operation import Operation
from jupyter_mindlake.owner.operations import (
    actions,
    background,
    browsing,
    changes,
    chat,
    connections,
    doctor,
    insights,
    mcp,
    memory,
    models,
    notebooks,
    search,
    settings,
    sharing,
    sources,
)

_MODULES = [
    actions,
    background,
    browsing,
    changes,
    chat,
    connections,
    doctor,
    insights,
    mcp,
    memory,
    models,
    notebooks,
    search,
    settings,
    sharing,
    sources,
]

OPERATIONS = {
    name: value
    for module in _MODULES
    for name, value in vars(module).items()
    if isinstance(value, Operation)
}
