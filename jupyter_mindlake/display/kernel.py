"""What can be told about the notebook that this process runs."""

import os
from pathlib import Path
from typing import Any


def running_notebook() -> Path | None:
    """As it was named when its kernel started."""
    file = Path(os.environ.get("JPY_SESSION_NAME", ""))
    return file.resolve() if file.is_absolute() and file.parent.is_dir() else None


def notebook_folder() -> Path:
    notebook = running_notebook()
    return notebook.parent if notebook else Path.cwd().resolve()


def is_attended(shell: Any) -> bool:
    """Whether a person ran this cell in a notebook. nbconvert and papermill allow no input."""
    kernel = getattr(shell, "kernel", None)
    return bool(kernel and kernel.get_parent().get("content", {}).get("allow_stdin"))
