"""Asking several indexes at once, each within its own limits."""

import asyncio
import itertools
import time
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import urlsplit

import httpx2

from jupyter_mindlake.sources.fetching import USER_AGENT
from jupyter_mindlake.sources.indexes import Found, WebIndex

_SECONDS = 12
_LONGEST_WAIT_SECONDS = 5
_PAUSE_AFTER_A_LIMIT = 60


@dataclass(frozen=True)
class Access:
    index: WebIndex
    url: str
    key: str


class _Failure(Exception):  # noqa: N818
    pass


class WebSearch:
    def __init__(self) -> None:
        self._not_before: dict[str, float] = defaultdict(float)

    async def search(
        self, indexes: list[Access], queries: list[str]
    ) -> tuple[list[Found], list[str]]:
        """The results without repeats, each index's best first, and a sentence for each failure."""
        failures: list[str] = []
        rankings: list[list[Found]] = []

        async def ask_all(http: httpx2.AsyncClient, access: Access) -> None:
            try:
                for query in queries:
                    rankings.append(await self._ask(http, access, query))  # noqa: PERF401
            except _Failure as failure:
                failures.append(f"{access.index.name} {failure}.")

        async with httpx2.AsyncClient(headers={"User-Agent": USER_AGENT}) as http:
            await asyncio.gather(*(ask_all(http, access) for access in indexes))
        return _merged(rankings), sorted(failures)

    async def _ask(self, http: httpx2.AsyncClient, access: Access, query: str) -> list[Found]:
        index = access.index
        if index.needs_key and not access.key:
            raise _Failure("needs a key; add one in Settings")
        if not access.url:
            raise _Failure("needs an address; add one in Settings")
        await self._wait_for_turn(index)
        options = index.request(query, access.key)
        try:
            async with asyncio.timeout(_SECONDS):
                response = await http.request(
                    "POST" if "json" in options else "GET", access.url, **options
                )
        except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError) as error:
            raise _Failure("did not answer") from error
        self._require_success(index, response)
        try:
            reply = response.json()
            self._hold_back(index, reply.get("backoff", 0))
            return [f for f in index.results(reply) if urlsplit(f.url).scheme in ("http", "https")]
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise _Failure("gave a reply that cannot be read") from error

    async def _wait_for_turn(self, index: WebIndex) -> None:
        wait = max(self._not_before[index.id] - time.monotonic(), 0)
        if wait > _LONGEST_WAIT_SECONDS:
            raise _Failure(f"asks us to wait another {wait:.0f} seconds")
        self._hold_back(index, wait + index.seconds_apart)
        await asyncio.sleep(wait)

    def _hold_back(self, index: WebIndex, seconds: float) -> None:
        self._not_before[index.id] = max(self._not_before[index.id], time.monotonic() + seconds)

    def _require_success(self, index: WebIndex, response: httpx2.Response) -> None:
        if response.status_code == 429:
            asked = response.headers.get("Retry-After", "")
            self._hold_back(index, int(asked) if asked.isdecimal() else _PAUSE_AFTER_A_LIMIT)
            raise _Failure("has had too many searches for now")
        if response.status_code in (401, 403):
            raise _Failure(
                "refused the key" if index.variable else "refused; it may not allow JSON"
            )
        if not response.is_success:
            raise _Failure(f"answered {response.status_code}")


def _merged(rankings: list[list[Found]]) -> list[Found]:
    merged, seen = [], set[str]()
    for found in filter(None, itertools.chain(*itertools.zip_longest(*rankings))):
        address = urlsplit(found.url)
        query = "&".join(part for part in address.query.split("&") if not part.startswith("utm_"))
        names = {f"{address.netloc.lower().removeprefix('www.')}{address.path.rstrip('/')}?{query}"}
        if len(found.title.split()) > 4:  # a short title may be shared by chance
            names.add(found.title.casefold())
        if seen.isdisjoint(names):
            merged.append(found)
        seen |= names
    return merged
