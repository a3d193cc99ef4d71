"""Fetching a kept page. It never reaches this computer or its private network."""

import asyncio
import ipaddress
import socket

import httpx2

from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.notes.formats import parse
from jupyter_mindlake.notes.text import decode

USER_AGENT = "jupyter-mindlake/0.1 (a JupyterLab extension, run by one person on their own notes)"
MAX_BYTES = 10_000_000

_SECONDS = 30
_MAX_REDIRECTS = 5
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


async def fetch_text(url: str) -> str:
    try:
        # No proxy, as it would look the name up again itself.
        async with asyncio.timeout(_SECONDS), httpx2.AsyncClient(trust_env=False) as http:
            media_type, data = await _follow(http, httpx2.URL(url))
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
        raise RequestError(f"{url} could not be fetched ({type(error).__name__}).") from error
    return await asyncio.to_thread(_as_text, media_type, data)


async def public_address(host: str) -> str:
    found = await asyncio.to_thread(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
    addresses = [ipaddress.ip_address(info[4][0]) for info in found]
    for address in addresses:
        inner = getattr(address, "ipv4_mapped", None) or getattr(address, "sixtofour", None)
        if address in _NAT64:
            inner = ipaddress.ip_address(address.packed[-4:])
        if not (inner or address).is_global or address.is_multicast:
            raise RequestError(f"{host} is a private address, and is never fetched.")
    return str(addresses[0])


async def _follow(http: httpx2.AsyncClient, url: httpx2.URL) -> tuple[str, bytes]:
    for _ in range(_MAX_REDIRECTS + 1):
        if url.scheme not in ("http", "https"):
            raise RequestError("Only web pages are fetched.")
        host = url.raw_host.decode()
        # The request goes to the address that was checked, whatever the name means by then.
        checked = url.copy_with(host=await public_address(host))
        headers = {
            "Host": url.netloc.decode(),
            "User-Agent": USER_AGENT,
            "Accept-Encoding": "identity",
        }
        async with http.stream(
            "GET", checked, headers=headers, extensions={"sni_hostname": host}
        ) as response:
            if response.has_redirect_location:
                url = url.join(response.headers["Location"])
                continue
            if not response.is_success:
                raise RequestError(f"{host} answered {response.status_code}.")
            data = bytearray()
            async for chunk in response.aiter_bytes():
                data += chunk
                if len(data) > MAX_BYTES:
                    raise RequestError(f"The page is over {MAX_BYTES // 1_000_000} MB.")
            return response.headers.get("Content-Type", ""), bytes(data)
    raise RequestError("The page redirects too many times.")


def _as_text(media_type: str, data: bytes) -> str:
    if "pdf" in media_type:
        return "\n".join(block.text for block in parse("page.pdf", data).blocks)
    if "html" in media_type:
        import trafilatura

        return trafilatura.extract(data) or "The page has no text that can be read."
    if media_type.startswith("text/"):
        return decode(data)[0]
    raise RequestError(f"The page is {media_type or 'of no known type'}, which cannot be read.")
