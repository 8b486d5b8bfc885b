"""Keeps the scripts' requests and replies in memory, and at the end turns them into what a trace may hold.

Nothing is parsed while the person works, so a large reply costs them no time.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from pydantic import JsonValue

from wellworn.core import trace
from wellworn.core.masking import CREDENTIAL, MARK
from wellworn.core.records.replies import addresses_in
from wellworn.core.site_data import data_in
from wellworn.core.workflow.request import SAFE_METHODS, origin
from wellworn.recorder.shown_data import ShownData

LARGEST_REPLY, MOST_BYTES = 20_000_000, 100_000_000
MOST_KEPT, MOST_MESSAGES, LONGEST_BODY = 2000, 50, 4000
SHORTEST_CREDENTIAL = 8
_OF_THE_BROWSER = re.compile(r"sec-.*|user-agent|referer|origin|cookie|content-length|accept-(encoding|language)|if-.*")
_OF_THE_FORMAT = {"accept", "content-type", "prefer", "range", "soapaction", "x-requested-with"}

HeaderSources = dict[tuple[str, str], str]  # by a header's name and value


@dataclass
class Exchange:
    id: int  # of its request in the trace, or 0 for a WebSocket's message
    tab: int
    url: str = ""
    headers: dict[str, str] | None = None
    body: bytes = b""
    reply: bytes = b""

    @property
    def format_headers(self) -> dict[str, str]:
        return {name: text for name, text in (self.headers or {}).items() if name in _OF_THE_FORMAT}

    @property
    def own_headers(self) -> dict[str, str]:
        """The headers that the page's script added, apart from those of the format."""
        headers = (self.headers or {}).items()
        return {name: text for name, text in headers if not (name in _OF_THE_FORMAT or _OF_THE_BROWSER.fullmatch(name))}

    def header_sources(self, sources: HeaderSources) -> dict[str, str]:
        return {name: sources[name, text] for name, text in (self.headers or {}).items() if (name, text) in sources}


class Exchanges:
    def __init__(self) -> None:
        self._kept: deque[Exchange] = deque()
        self._messages: deque[Exchange] = deque(maxlen=MOST_MESSAGES)
        self._bytes = 0

    def __bool__(self) -> bool:
        return bool(self._kept or self._messages)

    def add(self, exchange: Exchange) -> None:
        """The oldest are dropped first, since the task's write comes last."""
        self._kept.append(exchange)
        self._bytes += len(exchange.reply)
        while self._bytes > MOST_BYTES or len(self._kept) > MOST_KEPT:
            self._bytes -= len(self._kept.popleft().reply)

    def add_message(self, tab: int, message: bytes) -> None:
        if message.startswith((b"{", b"[")) and len(message) < MOST_BYTES / MOST_MESSAGES:
            self._messages.append(Exchange(0, tab, reply=message))

    def as_events(self, recorded: trace.Trace, storage: str) -> Iterator[trace.Data]:
        """`storage` is all that the pages keep in their storage and cookies."""
        requests, with_a_secret = _requests_by_id(recorded), _ids_with_a_secret(recorded)
        shown, handed = ShownData(recorded), self._handed(recorded.header.url)

        @lru_cache(maxsize=100)  # a page often gets the same reply again
        def data_of(reply: bytes) -> JsonValue:
            with suppress(ValueError):
                return shown.of(data_in(reply))
            return None

        sources = self._header_sources(storage)
        for one in (one for one in self._kept if one.id in requests):
            is_plain = len(one.body) <= LONGEST_BODY and one.id not in with_a_secret
            yield trace.Data(
                tab=one.tab,
                id=one.id,
                data=data_of(one.reply),
                body=one.body.decode(errors="replace") if is_plain else "",
                headers=one.format_headers,
                header_sources=one.header_sources(sources),
                is_handed=requests[one.id].method not in SAFE_METHODS and handed.get(one.url, one.id) < one.id,
            )
        yield from (trace.Data(tab=one.tab, id=0, data=data_of(one.reply)) for one in self._messages)

    def _handed(self, site: str) -> dict[str, int]:
        """Each address of another origin that a reply named, with the first request that got such a reply."""
        wanted = {one.url for one in self._kept if origin(one.url) != origin(site)}
        replies = sorted(self._kept, key=lambda one: -one.id) if wanted else []
        return {url: one.id for one in replies for url in addresses_in(one.reply) if url in wanted}

    def _header_sources(self, storage: str) -> HeaderSources:
        sent: dict[str, list[str]] = defaultdict(list)
        for exchange in self._kept:
            for name, text in exchange.own_headers.items():
                sent[name].append(text)
        return {
            (name, text): source
            for name, texts in sent.items()
            for text, source in self._sources_by_value(name, texts, storage).items()
        }

    def _sources_by_value(self, name: str, texts: list[str], storage: str) -> dict[str, str]:
        """The source of each value that one header had. A header that only numbers its request has none."""
        may_go_by_request = len(set(texts)) > 1 and not re.search(CREDENTIAL, name)

        def source_of(text: str) -> str:
            source = self._source_of(text.rpartition(" ")[2], storage)  # without a scheme, such as Bearer
            return trace.BY_REQUEST if source == "page" and may_go_by_request else source

        if not _is_made_anew(name, texts):
            return {text: source_of(text) for text in set(texts)}
        latest = source_of(texts[-1])
        if latest in ("page", trace.BY_REQUEST) and not _may_say_what_to_do(texts):
            return {}
        return dict.fromkeys(texts, latest)

    def _source_of(self, text: str, storage: str) -> str:
        if len(text) < SHORTEST_CREDENTIAL:
            return "page"
        replies = (f"reply {one.id}" for one in self._kept if text.encode(errors="replace") in one.reply)
        return next(replies, "storage" if text in storage else "page")


def _requests_by_id(recorded: trace.Trace) -> dict[int, trace.Request]:
    return {event.id: event for event in recorded.events if isinstance(event, trace.Request) and event.id}


def _ids_with_a_secret(recorded: trace.Trace) -> set[int]:
    """A batch's calls share an id, and any of them may hold the secret."""
    calls = (event for event in recorded.events if isinstance(event, trace.Request))
    return {call.id for call in calls if MARK.search(str(call.fields))}


def _is_made_anew(name: str, texts: list[str]) -> bool:
    """Whether each of several requests gave the header another value."""
    return len(set(texts)) == len(texts) > 1 and name != "authorization"


def _may_say_what_to_do(texts: list[str]) -> bool:
    """A header that only numbers its request has digits."""
    return not all(re.search(r"\d.*\d.*\d", text) for text in texts)
