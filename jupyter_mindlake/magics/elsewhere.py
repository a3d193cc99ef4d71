"""Lending this package to another environment, so that its kernels match their server."""

import json
import subprocess
from pathlib import Path

from jupyter_mindlake.core.errors import RequestError, StorageError

_PACKAGE = Path(__file__).parent.parent
_ASK = (
    "import json, sys, sysconfig as s; print(json.dumps([sys.version_info, s.get_path('purelib')]))"
)
# Putting our folder on that environment's path would show it all our other libraries too.
_LOADER = '''"""Written by `mindlake magics`. It loads Mindlake from JupyterLab's environment."""

import sys
from importlib.util import module_from_spec, spec_from_file_location

_spec = spec_from_file_location(__name__, {file!r})
sys.modules[__name__] = module_from_spec(_spec)
_spec.loader.exec_module(sys.modules[__name__])
'''


def link_into(python: str) -> Path:
    """Returns the one file that it wrote."""
    try:
        version, packages = json.loads(subprocess.check_output([python, "-I", "-c", _ASK]))
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        raise RequestError(f"{python} is not a Python program that can be run.") from error
    if version[:2] < [3, 11]:
        raise RequestError(f"The magics need Python 3.11 or later, and {python} is older.")
    file = Path(packages) / f"{_PACKAGE.name}.py"
    try:
        file.write_text(_LOADER.format(file=str(_PACKAGE / "__init__.py")), encoding="utf-8")
    except OSError as error:
        raise StorageError(f"{file} cannot be written: {error.strerror}.") from error
    return file
