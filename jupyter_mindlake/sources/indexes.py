"""The search indexes: how each is asked, and how its reply is read."""

import html
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

_RESULTS = 6

Json = dict[str, Any]


@dataclass(frozen=True)
class Found:
    url: str
    title: str
    snippet: str


@dataclass(frozen=True)
class WebIndex:
    id: str
    name: str
    url: str
    """Empty where the user gives the address."""
    request: Callable[[str, str], Json]
    """The options of the HTTP request, from the query and the key."""
    results: Callable[[Json], Iterable[Found]]
    variable: str = ""
    """The environment variable for its key, if it takes one."""
    needs_key: bool = False
    steps: tuple[str, ...] = ()
    seconds_apart: float = 0.4
    """Its own rate limit."""


def _plain(markup: object) -> str:
    return " ".join(html.unescape(re.sub(r"</?\w[^<>]*>", "", str(markup or ""))).split())[:400]


def _bearer(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def _listed(items: Iterable[Json] | None, snippet: str, url: str = "url") -> list[Found]:
    return [
        Found(item[url], _plain(item.get("title")), _plain(item.get(snippet)))
        for item in items or ()
    ]


def _wikipedia(reply: Json) -> Iterable[Found]:
    for page in reply["query"]["search"]:
        name = quote(page["title"].replace(" ", "_"))
        yield Found(f"https://en.wikipedia.org/wiki/{name}", page["title"], _plain(page["snippet"]))


def _openalex(reply: Json) -> Iterable[Found]:
    for work in reply["results"]:
        places = {
            at: word
            for word, ats in (work.get("abstract_inverted_index") or {}).items()
            for at in ats
        }
        url = (work.get("open_access") or {}).get("oa_url") or work.get("doi") or work["id"]
        yield Found(
            url,
            _plain(work.get("title")),
            _plain(" ".join(map(places.__getitem__, sorted(places)))),
        )


def _hacker_news(reply: Json) -> Iterable[Found]:
    for hit in reply["hits"]:
        url = hit.get("url") or f"https://news.ycombinator.com/item?id={hit['objectID']}"
        yield Found(url, _plain(hit.get("title")), _plain(hit.get("story_text")))


def _stack_overflow(reply: Json) -> Iterable[Found]:
    for item in reply["items"]:
        yield Found(item["link"], html.unescape(item["title"]), ", ".join(item.get("tags", ())))


INDEXES = {
    index.id: index
    for index in (
        WebIndex(
            "wikipedia",
            "Wikipedia",
            "https://en.wikipedia.org/w/api.php",
            lambda q, _: {
                "params": {
                    "action": "query",
                    "list": "search",
                    "srsearch": q,
                    "srlimit": _RESULTS,
                    "format": "json",
                }
            },
            _wikipedia,
        ),
        WebIndex(
            "openalex",
            "OpenAlex",
            "https://api.openalex.org/works",
            lambda q, key: {"params": {"search": q, "per_page": _RESULTS}, "headers": _bearer(key)},
            _openalex,
            "OPENALEX_API_KEY",
            steps=(
                "Without a key it allows few searches a day.",
                "Sign in at openalex.org.",
                "Copy the key from openalex.org/settings/api.",
            ),
        ),
        WebIndex(
            "hackernews",
            "Hacker News",
            "https://hn.algolia.com/api/v1/search",
            lambda q, _: {"params": {"query": q, "tags": "story", "hitsPerPage": _RESULTS}},
            _hacker_news,
        ),
        WebIndex(
            "stackoverflow",
            "Stack Overflow",
            "https://api.stackexchange.com/2.3/search/advanced",
            lambda q, _: {
                "params": {
                    "q": q,
                    "site": "stackoverflow",
                    "sort": "relevance",
                    "pagesize": _RESULTS,
                }
            },
            _stack_overflow,
        ),
        WebIndex(
            "searxng",
            "SearXNG",
            "",
            lambda q, _: {"params": {"q": q, "format": "json"}},
            lambda reply: _listed(reply["results"][:_RESULTS], "content"),
            steps=(
                "Add json to search.formats in the instance's settings.yml.",
                "Give its address here.",
            ),
        ),
        WebIndex(
            "brave",
            "Brave",
            "https://api.search.brave.com/res/v1/web/search",
            lambda q, key: {
                "params": {"q": q, "count": _RESULTS},
                "headers": {"X-Subscription-Token": key},
            },
            lambda reply: _listed(reply.get("web", {}).get("results"), "description"),
            "BRAVE_API_KEY",
            needs_key=True,
            steps=(
                "Sign up at api-dashboard.search.brave.com.",
                "Choose a plan, which takes a card.",
                "Make a key under API Keys.",
            ),
            seconds_apart=1.1,
        ),
        WebIndex(
            "tavily",
            "Tavily",
            "https://api.tavily.com/search",
            lambda q, key: {"json": {"query": q, "max_results": _RESULTS}, "headers": _bearer(key)},
            lambda reply: _listed(reply["results"], "content"),
            "TAVILY_API_KEY",
            needs_key=True,
            steps=("Sign up at app.tavily.com.", "Copy the key from its overview page."),
        ),
        WebIndex(
            "exa",
            "Exa",
            "https://api.exa.ai/search",
            lambda q, key: {
                "json": {
                    "query": q,
                    "numResults": _RESULTS,
                    "contents": {"text": {"maxCharacters": 400}},
                },
                "headers": {"x-api-key": key},
            },
            lambda reply: _listed(reply["results"], "text"),
            "EXA_API_KEY",
            needs_key=True,
            steps=("Sign up at dashboard.exa.ai.", "Make a key under API Keys."),
        ),
        WebIndex(
            "kagi",
            "Kagi",
            "https://kagi.com/api/v1/search",
            lambda q, key: {"json": {"query": q, "limit": _RESULTS}, "headers": _bearer(key)},
            lambda reply: _listed(reply["data"].get("search"), "snippet"),
            "KAGI_API_KEY",
            needs_key=True,
            steps=("Sign in at kagi.com, and add API credit.", "Make a key at kagi.com/api/keys."),
        ),
    )
}
