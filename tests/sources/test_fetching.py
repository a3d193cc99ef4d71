import asyncio
import socket

import pytest

from jupyter_mindlake import MindlakeError
from jupyter_mindlake.sources import fetching
from tests.support.files import write
from tests.support.loopback import Loopback, Response, call

ARTICLE = "<html><body><script>steal()</script><p>Tides follow the new moon.</p></body></html>"


def resolve_to(monkeypatch, *addresses):
    found = [(0, 0, 0, "", (address, 0)) for address in addresses]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: found)


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.0.0.8",
        "192.168.1.1",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fd00::1",
        "::ffff:10.0.0.8",
        "64:ff9b::a00:8",
    ],
)
def test_a_name_with_any_private_address_is_refused(monkeypatch, address):
    """Only the resolver is asked, and it is a stub: no connection is made."""
    resolve_to(monkeypatch, "93.184.215.14", address)
    with pytest.raises(MindlakeError, match="private address"):
        asyncio.run(fetching.public_address("pages.test"))
    resolve_to(monkeypatch, "93.184.215.14")
    assert asyncio.run(fetching.public_address("pages.test")) == "93.184.215.14"


@pytest.fixture
def site(monkeypatch):
    """A loopback server that passes for public under the name pages.test, and under no other."""

    def respond(request):
        replies = {
            "/article": Response(ARTICLE, content_type="text/html"),
            "/moved": Response("", 302, headers={"Location": "/article"}),
            "/inward": Response("", 302, headers={"Location": f"{server.url}/private"}),
            "/huge": Response("x" * (fetching.MAX_BYTES + 1), content_type="text/plain"),
        }
        return replies[request.path]

    async def public_address(host):
        return "127.0.0.1" if host == "pages.test" else await real(host)

    server, real = Loopback(respond), fetching.public_address
    monkeypatch.setattr(fetching, "public_address", public_address)
    yield server
    server.close()


def test_only_ticked_pages_are_fetched_within_the_limits(vault, root, model, site):
    write(root, {"tides.md": "# Tides\n"})
    base = site.url.replace("127.0.0.1", "pages.test")
    urls = [f"{base}/{name}" for name in ("moved", "inward", "huge", "unticked")]
    vault.call(
        "keep_sources",
        path="tides.md",
        sources=[{"url": url, "title": "", "ticked": "unticked" not in url} for url in urls],
    )
    model.will([call("read_source", url=url) for url in [*urls, f"{base}/moved?secret=1"]])
    vault.ask("What causes them?", scope="tides.md")

    article, inward, huge, *unticked = model.tool_results
    assert "follow the new moon" in article
    assert "steal" not in article
    assert "private address" in inward
    assert "over 10 MB" in huge
    assert all("has ticked" in result for result in unticked)
    assert [request.path for request in site.requests] == ["/moved", "/article", "/inward", "/huge"]
