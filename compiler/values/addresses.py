"""Addresses as templates: to open them with other values, or to recognise them for any record."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from urllib.parse import parse_qsl, quote, unquote, unquote_plus, urlsplit

from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import is_plain_word, looks_like_id, states_intent
from wellworn.core.masking import TOKEN
from wellworn.core.workflow import template
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.template import slot
from wellworn.core.workflow.walk import names_in

Part = tuple[str, str]  # a part of an address, after the part or field name before it


@dataclass
class Addresses:
    line: Timeline
    flow: Flow

    @property
    def site(self) -> str:
        return origin(self.line.header.url)

    def to_open(self, url: str) -> str:
        names, url = self._names_in(url), _without_tokens(url)
        address = url.removeprefix(self.site) if origin(url) == self.site else url
        root = re.match(r"\w+://[^/]*", address)
        parts = re.split(r"([/?&=#;])", address[root.end() if root else 0 :])
        written = [
            self._slot(part, names, "?" in parts[:at]) if parts[at + 1 : at + 2] != ["="] else self.flow.literal(part)
            for at, part in enumerate(parts)
        ]
        address = (root[0] if root else "") + "".join(written)
        return address if address.startswith(("/", "http")) else f"/{address}"

    def to_recognise(self, url: str, *, with_query: bool = True) -> str:
        parts, names = urlsplit(url), self._names_in(url)
        path = "/".join(self._pattern(segment, names) for segment in (parts.path or "/").split("/"))
        query = self._telling_items(parts.query, names) if with_query else []
        return (origin(url) if origin(url) != self.site else "") + path + ("?" + "&".join(query) if query else "")

    def _telling_items(self, query: str, names: list[str]) -> list[str]:
        """The items of a query that hold a value, or a word that says what the page is for."""
        items = []
        for name, value in parse_qsl(query):
            if written := self.flow.whole(value, names=names):
                items.append(f"{quote(name)}={written}")
            elif value and states_intent(name) and is_plain_word(value):
                items.append(f"{quote(name)}={value}")
        return items

    def _names_in(self, url: str) -> list[str]:
        """The values that can be in the address. One that was typed or chosen only later is there by chance."""
        seen = self._first_seen.get(url, float("inf"))
        picked = names_in([str(move.target) for move in self.line.moves if move.target and move.order <= seen])
        entries = {name: self.flow.entry_of(name) for name in self.flow.values if name not in self._accounts_by_chance}
        return [name for name, entry in entries.items() if entry is None or entry.order <= seen or name in picked]

    @cached_property
    def _accounts_by_chance(self) -> set[str]:
        """The login's values that the first address held before anybody had signed in, as /admin/ does for admin."""
        signed_in = max((call.order for call in self.line.calls if call.role == "login"), default=0)
        typed = [name for name, move in self.flow.typed.items() if move.order < signed_in]
        parts = {part for _, part in _parts(self.line.header.url)}
        return {name for name, text, _ in self.flow.spellings(typed) if text in parts}

    @cached_property
    def _first_seen(self) -> dict[str, int]:
        """When each page was first shown. An address that the person typed may hold any value."""
        typed = {move.action.value for move in self.line.moves if move.verb == "open"}
        return {view.url: view.order for view in reversed(self.line.views) if view.url not in typed}

    def of_request(self, call: RecordedRequest) -> str:
        return f"{call.event.method} {self.to_recognise(call.request.url, with_query=False)}"

    def is_of_one_record(self, url: str) -> bool:
        """Whether the address would differ with other values, in a way that no template can express."""
        return any(self._is_particular(*pair) and not self.flow.whole(pair[1]) for pair in _parts(url))

    def _is_particular(self, before: str, part: str) -> bool:
        return part in self._particular and (before, part) not in self._particular[part]

    @cached_property
    def _particular(self) -> dict[str, set[Part]]:
        """The address parts that came from a parameter's record or a write, and where each was seen before.

        The 1 of /ticket/1 may be such a part, though /report/1 was seen earlier.
        """
        seen, particular = _parts(self.line.header.url), dict[str, set[Part]]()
        slugs = {_slug(value) for _, value, _ in self.flow.spellings()} - {""}
        for move in self.line.moves:
            pairs = {pair for view in self.line.views_of(move) for pair in _parts(view.event.url)} - seen
            if move.picked_by or move.writes:
                for part in self._naming_a_record(move, _new_parts(pairs, seen), slugs):
                    particular.setdefault(part, {pair for pair in seen if pair[1] == part})
            seen |= pairs
        return particular

    def _naming_a_record(self, move: RecordedAction, new: set[str], slugs: set[str]) -> set[str]:
        """The ids and slugs among the parts that a move brought. After a pick with none of those, it may be any."""
        if own := {part for part in new if looks_like_id(part) or any(slug in _slug(part) for slug in slugs)}:
            return own
        return new if move.picked_by and not any(map(self.flow.whole, new)) else set()

    def _slot(self, part: str, names: list[str], is_query: bool) -> str:
        text = unquote_plus(part) if is_query else unquote(part)
        written = self.flow.whole(text, names=names, dates=True) or self.flow.within(text, names)
        slugs = (slot(name, "slug") for name, value, _ in self.flow.spellings(names) if template.slug(value) == text)
        if not template.names(written) and template.is_distinctive(text):
            written = next(slugs, written)
        if not template.names(written):
            return self.flow.literal(part)
        return "".join(
            quote(piece, safe="") if isinstance(piece, str) else template.slot(piece.name, piece.conversion)
            for piece in template.parse(written)
        )

    def _pattern(self, segment: str, names: list[str]) -> str:
        text = unquote(segment)
        if (written := self.flow.whole(text, names=names)) and not text.isdigit():
            return written
        if template.names(self.flow.within(text, names)) and not looks_like_id(text):
            return self._slot(segment, names, is_query=False)
        return "*" if looks_like_id(text) or TOKEN in text or text in self._particular else self.flow.literal(segment)


def _without_tokens(url: str) -> str:
    """The address without tokens. They were valid only in the recording, and the trace does not hold them."""
    return re.sub(rf"(?<=[?&])[^&=#]*={TOKEN}&?", "", url).rstrip("?&") if TOKEN in url else url


def _parts(url: str) -> set[Part]:
    parts = urlsplit(url)
    query = [(name, value) for name, value in parse_qsl(parts.query.replace(";", "&")) if "=" not in value]
    path = pairwise([*parts.path.split("/"), *re.split("[/?&=]", parts.fragment)])
    return {(before, unquote(part)) for before, part in [*path, *query] if part}


def _new_parts(pairs: set[Part], seen: set[Part]) -> set[str]:
    """An id is new in a new place, even if it was seen in another."""
    known = {part for _, part in seen}
    return {part for _, part in pairs if part not in known or looks_like_id(part)}


def _slug(text: str) -> str:
    slug = re.sub(r"[\W_]", "", text.lower())
    return slug if len(slug) > 3 else ""
