"""API keys: from the environment, the system keyring, or else a private file."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import keyring
from filelock import FileLock
from keyring.errors import KeyringError

from jupyter_mindlake.connections.choice import key_in_environment
from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.core.folders import config_folder, make_private
from jupyter_mindlake.core.storage import read_record, write_record

KeySource = Literal["environment", "keyring", "file"]

_FORMAT = 1


@dataclass(frozen=True)
class Key:
    secret: str = field(repr=False)
    source: KeySource


class Keys:
    """A key is filed under the address that it is for, so it can never go to another.

    The keyring may wait for its owner to unlock it: call these off the event loop.
    """

    def __init__(self) -> None:
        self._file = config_folder() / "keys.json"
        self._service = f"jupyter-mindlake ({config_folder()})"

    def source_of(self, address: str, variables: Sequence[str] = ()) -> KeySource | None:
        """Where the key is, without waking the keyring."""
        if key_in_environment(variables):
            return "environment"
        entries = read_record(self._file, _FORMAT)
        if address not in entries:
            return None
        return "file" if entries[address] else "keyring"

    def find(self, address: str, variables: Sequence[str] = ()) -> Key | None:
        secret = None
        match source := self.source_of(address, variables):
            case "environment":
                secret = key_in_environment(variables)
            case "file":
                secret = read_record(self._file, _FORMAT)[address]
            case "keyring":
                with contextlib.suppress(KeyringError):
                    secret = keyring.get_password(self._service, address)
        return Key(secret.strip(), source) if secret and source else None

    def save(self, address: str, secret: str) -> None:
        secret, in_file = checked_key(secret), None
        try:
            keyring.set_password(self._service, address, secret)
        except KeyringError:
            in_file = secret
        with self._editing() as entries:
            entries[address] = in_file

    def remove(self, address: str) -> None:
        if self.source_of(address) == "keyring":
            with contextlib.suppress(KeyringError):
                keyring.delete_password(self._service, address)
        with self._editing() as entries:
            entries.pop(address, None)

    @contextlib.contextmanager
    def _editing(self) -> Iterator[dict[str, str | None]]:
        """The file's entries. None stands for a key that is in the keyring."""
        with FileLock(make_private(self._file.parent) / "keys.lock"):
            entries = read_record(self._file, _FORMAT)
            yield entries
            write_record(self._file, _FORMAT, entries, spare=False)


def checked_key(secret: str) -> str:
    secret = secret.strip()
    if not (secret.isascii() and secret.isprintable()) or " " in secret:
        raise RequestError("That key holds spaces or unusual characters. Copy it again.")
    return secret
