"""What a try-out may send: the requests that the recording showed to be reads, and the login's."""

import re
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from wellworn.compiler.calls import address_of, is_word, likeness
from wellworn.compiler.steps.hidden_writes import is_shown_to_read, moves_that_may_write
from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.words import are_both_ids, has_digit, states_intent
from wellworn.core.masking import MARK
from wellworn.core.records.pagers import NEXT_PAGE
from wellworn.core.workflow import template
from wellworn.core.workflow.request import SAFE_METHODS, Outgoing, origin
from wellworn.engine.tryout.draft import Draft

_RANDOM = re.compile(r"(?=.*\d.*\d)[\w-]{20,}")
_MAY_BE_A_COMMAND = re.compile(r"[A-Za-z_.:/-]*")


@dataclass(frozen=True)
class _Shape:
    """A recorded GET. Another has its shape if the two differ only where this one holds data."""

    url: str
    data: frozenset[str]  # the parts of its path that name a record

    def fits(self, url: str, values: list[str]) -> bool:
        ours, theirs = urlsplit(self.url), urlsplit(url)
        pairs = zip(ours.path.split("/"), theirs.path.split("/"), strict=True)
        if not all(old == new or (old in self.data and _is_like(old, new, values)) for old, new in pairs):
            return False
        known = defaultdict(list)
        for name, text in _query(self.url):
            known[name].append(text)
        return all(_is_known(name, text, known[name], values) for name, text in _query(url))


def _query(url: str) -> list[tuple[str, str]]:
    """A part with no = is a value, as in ?1718000000 against a cache."""
    parts = filter(None, re.split("[&;]", urlsplit(url).query))
    return parse_qsl("&".join(part if "=" in part else f"={part}" for part in parts), keep_blank_values=True)


def _is_like(old: str, new: str, values: list[str]) -> bool:
    """An id is not replaced by a word, as in /orders/17 and /orders/cancel."""
    return not has_digit(old) or are_both_ids(old, new) or template.slug(new) in map(template.slug, values)


def _is_known(name: str, text: str, recorded: list[str], values: list[str]) -> bool:
    """Where the recording had a word that may be a command, only that word or a value may stand."""
    if not recorded or not text or text in recorded:
        return bool(recorded)
    slugs = set(map(template.slug, values))
    is_random = all(map(_RANDOM.fullmatch, [*recorded, text]))  # as the `state` of a single sign-on is
    if states_intent(name) and not is_random:
        return template.slug(text) in slugs
    slugs.discard("")
    is_of_a_record = any("/" in old and template.slug(old.rpartition("/")[2]) in slugs for old in recorded)
    return is_of_a_record or _holds_one(text, values) or not all(map(_MAY_BE_A_COMMAND.fullmatch, recorded))


def _holds_one(text: str, values: list[str]) -> bool:
    """Also a part of a value counts, as a field sends while it is typed into."""
    own = template.slug(text)
    return bool(own) and any(one and (one in own or one.startswith(own)) for one in map(template.slug, values))


def _place(url: str) -> tuple[str, int]:
    return origin(url), urlsplit(url).path.count("/")


def is_like_any(request: Outgoing, others: list[Outgoing]) -> bool:
    """Some applications serve every page from one path. There, a command in the query tells the pages apart."""
    return any(address_of(other) == address_of(request) and _commands(other) <= _commands(request) for other in others)


def _commands(request: Outgoing) -> set[tuple[str, str]]:
    return {(name, text) for name, text in _query(request.url) if states_intent(name) and is_word(text)}


class KnownReads:
    def __init__(self, draft: Draft) -> None:
        line, self._flow = draft.line, draft.flow
        self._addresses = Addresses(line, draft.flow)
        self.may_write = moves_that_may_write(line, draft.flow, draft.compiled.moves)
        suspect = [call.request for move in self.may_write for call in _first_asked_for(line, move)]
        calls = _harmless_calls(line, suspect)
        self.gets = [call.event.url for call in calls if call.event.method in SAFE_METHODS]
        self._shapes = self._shapes_of([*self.gets, *_harmless_pages(line, suspect), *self._pagers(draft)])
        self.logins = [call for call in calls if call.role == "login"]
        self._guessed, self._shown = self._guessed_and_shown(draft, calls)
        self._guessed += _reads_like(line, suspect)

    def _shapes_of(self, urls: list[str]) -> dict[tuple[str, int], list[_Shape]]:
        shapes: dict[tuple[str, int], list[_Shape]] = defaultdict(list)
        for url in dict.fromkeys(urls):
            shapes[_place(url)].append(_Shape(url, self._data_in(url)))
        return shapes

    def _guessed_and_shown(self, draft: Draft, calls: list[RecordedRequest]) -> tuple[list[Outgoing], list[Outgoing]]:
        """The reads for which the recording has no evidence, and the others."""
        reads, task = [call for call in calls if call.role == "read"], draft.compiled.moves
        guessed = [call.request for call in reads if not is_shown_to_read(draft.line, self._addresses, task, call)]
        return guessed, [call.request for call in reads if call.request not in guessed]

    def has_shape(self, url: str, values: template.Values) -> bool:
        texts = [one for one in (*values.values(), *self._flow.values.values()) if isinstance(one, str)]
        return any(shape.fits(url, texts) for shape in self._shapes[_place(url)])

    def originals_of(self, sent: dict[str, list[str]]) -> list[str]:
        """For each GET that the try-out varied, the person's last GET that it is a variant of, in their order.

        `sent` has each address with the values of its pass.
        """
        originals = {self._original_of(url, sent[url]) for url in sent.keys() - set(self.gets)}
        return [url for url in reversed(dict.fromkeys(reversed(self.gets))) if url in originals]

    def _original_of(self, url: str, values: list[str]) -> str | None:
        here = [one for one in reversed(self.gets) if urlsplit(one)[:3] == urlsplit(url)[:3] and not MARK.search(one)]
        alike = [one for one in here if _Shape(one, frozenset()).fits(url, values)]
        wider = [one for one in here if set(_query(one)) <= set(_query(url))]  # such as the list's first page
        return next(iter([*alike, *wider]), None)

    def is_only_a_guess(self, request: Outgoing) -> bool:
        """Whether a request that the workflow lists as a read is like one for which the recording has no evidence."""
        guessed, shown = (
            max((likeness(request, one) for one in known), default=0) for known in (self._guessed, self._shown)
        )
        return guessed > shown

    def _data_in(self, url: str) -> frozenset[str]:
        parts = urlsplit(url).path.split("/")
        written = self._addresses.to_recognise(url, with_query=False).split("/")[-len(parts) :]
        return frozenset(
            part for part, pattern in zip(parts, written, strict=False) if "*" in pattern or "${" in pattern
        )

    def _pagers(self, draft: Draft) -> list[str]:
        """Where the recorded lists' links to their second page lead."""
        views = {view.url: view for view in (*draft.line.views, *draft.line.second_look)}
        return [
            link.get("href", "")
            for view in views.values()
            for link in view.page.with_role("link")
            if "next" in link.get("rel", "").split()
            or link.get("name") == "2"
            or NEXT_PAGE.fullmatch(link.get("name", ""))
            if unquote(urlsplit(link.get("href", "")).path).startswith(
                re.sub(r"/\d*$", "", unquote(urlsplit(view.url).path))
            )
        ]


def _harmless_calls(line: Timeline, suspect: list[Outgoing]) -> list[RecordedRequest]:
    """Leaves out the writes, the downloads, and what is like a request that may have written."""
    downloads = [call for move in line.moves if move.downloads for call in move.calls]
    calls = [call for call in (*line.calls, *line.second_look_calls) if call.role != "write"]
    return [call for call in calls if not is_like_any(call.request, suspect) and call not in downloads]


def _harmless_pages(line: Timeline, suspect: list[Outgoing]) -> list[str]:
    return [view.url for view in line.views if not is_like_any(Outgoing("GET", view.url, {}), suspect)]


def _reads_like(line: Timeline, suspect: list[Outgoing]) -> list[Outgoing]:
    calls = (*line.calls, *line.second_look_calls)
    return [call.request for call in calls if call.role == "read" and is_like_any(call.request, suspect)]


def _first_asked_for(line: Timeline, move: RecordedAction) -> list[RecordedRequest]:
    """The requests by which a move may have written. An application asks for the same data on each of its pages."""
    earlier = {call.event.url for call in line.calls if call.order < move.order and call.event.method == "GET"}
    pages = [call for call in move.calls if call.is_page]
    return pages or [call for call in move.calls if call.event.method != "GET" or call.event.url not in earlier]
