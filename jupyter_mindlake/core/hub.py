"""Files of a model on the Hugging Face Hub, or in a folder."""

import contextlib
import errno
from collections.abc import Iterator
from pathlib import Path

import httpx2
import huggingface_hub as hub  # its names load on first use
from huggingface_hub import errors

from jupyter_mindlake.core.errors import ModelError

_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES)


def fetch_file(model: str, *names: str) -> Path:
    """The first of these files that the model has. Makes no request if one is already here."""
    folder = Path(model).expanduser()
    with hub_errors(model):
        for name in names:
            here = (
                folder / name if folder.is_absolute() else hub.try_to_load_from_cache(model, name)
            )
            if isinstance(here, str | Path) and Path(here).is_file():
                return Path(here)
        for name in () if folder.is_absolute() else names:
            with contextlib.suppress(errors.RemoteEntryNotFoundError):
                return Path(hub.hf_hub_download(model, name))
    raise ModelError(f"{model} has no {' or '.join(names)}. Choose another model.")


@contextlib.contextmanager
def hub_errors(model: str) -> Iterator[None]:
    try:
        yield
    except (OSError, errors.HFValidationError, errors.DryRunError, httpx2.HTTPError) as error:
        raise ModelError(_explain_failure(model, error)) from error


def _explain_failure(model: str, error: BaseException) -> str:
    # The Hub's client reports most failures as a file that is missing from its cache.
    while (
        isinstance(error, errors.DryRunError | errors.LocalEntryNotFoundError) and error.__cause__
    ):
        error = error.__cause__
    status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else 0
    if isinstance(error, errors.GatedRepoError):
        return (
            f"{model} is gated. Accept its terms at https://huggingface.co/{model}, "
            "then run `hf auth login`."
        )
    if (
        isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError)
        or status == 404
    ):
        return (
            f"There is no public model {model}. Give a Hub id, or the full path of a folder. "
            "For a private model, run `hf auth login`."
        )
    if status in (401, 403):
        return (
            f"Hugging Face refused access to {model} (HTTP {status}). Run `hf auth login` with a "
            "token that may read it, or ask whoever runs your proxy or mirror to allow it."
        )
    if status:
        return f"Hugging Face cannot serve {model} now (HTTP {status}). Try again in a few minutes."
    if hub.is_offline_mode():
        return f"{model} cannot be downloaded while HF_HUB_OFFLINE is set."
    if isinstance(error, OSError) and error.errno in _DISK_ERRORS:
        return f"{model} cannot be saved in {hub.constants.HF_HUB_CACHE}: {error.strerror}."
    return (
        f"{model} could not be downloaded, because the connection to {hub.constants.ENDPOINT} "
        "failed. Check the network and any proxy, then try again."
    )
