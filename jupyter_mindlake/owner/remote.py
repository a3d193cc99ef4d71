"""The owner that lives in a Jupyter server."""

import http.client
import json
import urllib.error
import urllib.request
import uuid
from collections.abc import Generator
from typing import Any

from jupyter_mindlake.core import errors
from jupyter_mindlake.owner.address import Address

# The standard library, as importing an HTTP client would take longer than a search does.
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_LOST = "The Jupyter server stopped answering. Try again."


class UnreachableError(Exception):
    """The server did not take the request, so another owner may."""


def request(address: Address, operation: str, parameters: dict[str, Any]) -> Generator[Any]:
    """Closing the generator closes the connection, which stops the operation."""
    nonce = uuid.uuid4().hex  # a server without a token wants the same value in both places
    headers = {"Cookie": f"_xsrf={nonce}", "X-XSRFToken": nonce, "Content-Type": "application/json"}
    if address.token:
        headers["Authorization"] = f"token {address.token}"
    url, body = f"{address.url}mindlake/api/{operation}", json.dumps(parameters).encode()
    try:
        response = _DIRECT.open(urllib.request.Request(url, body, headers))
    except urllib.error.HTTPError as error:
        error.close()
        if error.code == 403 and not address.token:  # it takes a password, which we do not have
            raise UnreachableError from error
        raise errors.RequestError(
            f"The Jupyter server refused the request: {error.reason}."
        ) from error
    except urllib.error.URLError as error:
        raise UnreachableError from error
    except (OSError, http.client.HTTPException) as error:
        raise errors.WorkerError(_LOST) from error
    with response:
        try:
            for line in response:
                message = json.loads(line)
                if "error" in message:
                    raise getattr(errors, message["kind"])(*message["arguments"])
                if "end" in message:
                    return
                yield message["value"]
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise errors.WorkerError(_LOST) from error
    raise errors.WorkerError(_LOST)
