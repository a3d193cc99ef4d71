"""Against loopback servers that reply as each service documents."""

import dataclasses

import pytest

from jupyter_mindlake import MindlakeError
from jupyter_mindlake.sources.indexes import INDEXES
from tests.support.files import write
from tests.support.loopback import Loopback, Response

PAGE = {"url": "https://a.test/tides", "title": "Tides"}
# For each index: a reply with one result and more pages, its address, and an empty reply.
REPLIES = {
    "wikipedia": (
        {
            "continue": {"sroffset": 6},
            "query": {
                "search": [
                    {"title": "Spring tide", "snippet": '<span class="m">Tides</span> &amp; more'}
                ]
            },
        },
        "https://en.wikipedia.org/wiki/Spring_tide",
        {"query": {"search": []}},
    ),
    "openalex": (
        {
            "meta": {"count": 90},
            "results": [
                {
                    "id": "https://openalex.org/W1",
                    "title": None,
                    "doi": None,
                    "open_access": None,
                    "abstract_inverted_index": {"rise": [1], "Tides": [0]},
                }
            ],
        },
        "https://openalex.org/W1",
        {"results": []},
    ),
    "hackernews": (
        {"nbPages": 9, "hits": [{"objectID": "7", "title": "Tides"}]},
        "https://news.ycombinator.com/item?id=7",
        {"hits": []},
    ),
    "stackoverflow": (
        {"has_more": True, "items": [{"link": PAGE["url"], "title": "&lt;Tides&gt;"}]},
        PAGE["url"],
        {"items": []},
    ),
    "searxng": (
        {"results": [PAGE | {"content": "x"}, {"url": "javascript:alert(1)"}]},
        PAGE["url"],
        {"results": []},
    ),
    "brave": ({"web": {"results": [PAGE | {"description": "x"}]}}, PAGE["url"], {"type": "search"}),
    "tavily": ({"results": [PAGE | {"content": "x"}]}, PAGE["url"], {"results": []}),
    "exa": ({"results": [PAGE]}, PAGE["url"], {"results": []}),
    "kagi": ({"data": {"search": [PAGE | {"snippet": "x"}]}}, PAGE["url"], {"data": {}}),
}


@pytest.fixture
def web(vault, root, monkeypatch):
    """Every index is on loopback. `web.replies` maps an index to what it answers."""
    write(
        root,
        {
            "tides.md": "# Tides at the harbour\n\nThey rise twice a day, and matter to us.\n",
            "secret.md": "---\nlocked: true\n---\n",
        },
    )
    server = Loopback(lambda request: server.replies[request.path.split("/")[1].partition("?")[0]])
    server.replies = {}
    for name, index in INDEXES.items():
        monkeypatch.setitem(
            INDEXES,
            name,
            dataclasses.replace(index, url=index.url and f"{server.url}/{name}", seconds_apart=0),
        )
    vault.call("configure", changes={"searxng_url": f"{server.url}/searxng/"})
    yield server
    server.close()


def find(vault, *indexes, path="tides.md"):
    vault.call("configure", changes={"web_indexes": indexes})
    return list(vault.request("find_sources", path=path))[-1]


@pytest.mark.parametrize("name", INDEXES)
def test_each_index_with_results_without_and_failing(vault, web, name):
    full, url, empty = REPLIES[name]
    if INDEXES[name].needs_key:
        assert "needs a key" in find(vault, name)["failures"][0]
        vault.call("set_index_key", index=name, key="key-123")
    web.replies[name] = Response(full)
    findings = find(vault, name)
    assert ([source["url"] for source in findings["sources"]], findings["failures"]) == ([url], [])
    assert findings["searches"] == ["Tides at the harbour"]
    (request,) = web.requests
    assert "harbour" in f"{request.path} {request.body}"
    assert ("key-123" in str(request.headers)) == INDEXES[name].needs_key

    web.replies[name] = Response(empty)
    assert find(vault, name) == {
        "searches": ["Tides at the harbour"],
        "sources": [],
        "failures": [],
    }
    for broken in (Response("", 500), Response("<html>"), Response("", 403)):
        web.replies[name] = broken
        assert find(vault, name)["failures"][0].startswith(INDEXES[name].name)


def test_one_failure_leaves_the_rest_and_rate_limits_are_obeyed(vault, web):
    web.replies = {
        "wikipedia": Response("", 429, headers={"Retry-After": "120"}),
        "stackoverflow": Response(REPLIES["stackoverflow"][0] | {"backoff": 60}),
        "searxng": Response({"results": [PAGE | {"url": "http://www.a.test/tides/?utm_source=x"}]}),
    }
    findings = find(vault, *web.replies)
    assert len(findings["sources"]) == 1
    assert findings["failures"] == ["Wikipedia has had too many searches for now."]
    assert len(find(vault, *web.replies)["failures"]) == 2
    assert len(web.requests) == 4


def test_a_model_writes_the_searches_and_says_why(vault, web, model):
    web.replies = {name: Response(REPLIES[name][0]) for name in ("wikipedia",)}
    model.will(
        'Here are two:\n1. tidal range\n2. "harbour tides"', "1: Explains the cycle.\n9: Made up."
    )
    findings = find(vault, "wikipedia")
    assert findings["searches"] == ["tidal range", "harbour tides"]
    assert [source["why"] for source in findings["sources"]] == ["Explains the cycle."]
    assert {sending["purpose"] for sending in vault.call("sent")} == {"sources", "web search"}


def test_nothing_is_sent_for_a_locked_note(vault, web, model):
    with pytest.raises(MindlakeError, match="locked"):
        find(vault, "wikipedia", path="secret.md")
    assert web.requests == model.requests == []


def test_kept_sources_follow_their_note(vault, root, web):
    vault.call("keep_sources", path="tides.md", sources=[PAGE])
    (root / "tides.md").rename(root / "harbour.md")
    assert [source["url"] for source in vault.call("kept_sources", path="harbour.md")] == [
        PAGE["url"]
    ]
