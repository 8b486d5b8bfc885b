"""A reply holds more than its page shows. A trace keeps in clear only what the person saw, typed or sent."""

import hashlib
import html
import os
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from pydantic import JsonValue

from wellworn.core import trace
from wellworn.core.masking import TOKEN, is_token, mark, without_address_tokens
from wellworn.core.records.replies import DEEPEST_DATA, names_a_state
from wellworn.core.site_data import unnested
from wellworn.core.workflow.bodies import opened
from wellworn.core.workflow.template import file_name, squeeze

FIRST_ITEMS, FIRST_KEYS, MOST_ALIKE = 6, 80, 10
MOST_OTHER_PARTS = 1500  # of one reply, apart from those that hold what was entered
_TEXT_OF_A_PAGE = re.compile(r'>([^<]+)|\b(?:name|value|title|href)="([^"]+)')
_NAME_IN_A_PROGRAM = re.compile(r"@?[^\W\d](?:[\w$.:-](?!\d{3})){0,60}|\d{1,2}")


def _plain(text: str) -> str:
    """A site may write 12.50 as 12.5, and Sent as sent."""
    plain = squeeze(text).casefold()
    return plain.rstrip("0").rstrip(".") if re.fullmatch(r"-?\d+\.\d+", plain) else plain


class ShownData:
    def __init__(self, recorded: trace.Trace) -> None:
        self._key = os.urandom(16)  # it is not kept, so no mark can be looked up
        self._entered = set(map(_plain, _entered(recorded))) - {""}
        self._known = self._entered | set(map(_plain, set(_shown_or_sent(recorded))))
        self._known |= set(re.findall(r"\w+", " ".join(self._known)))
        self._parts_left = 0

    def of(self, data: Any) -> JsonValue:
        self._parts_left = MOST_OTHER_PARTS
        kept: JsonValue = self._kept(data, "", 0)
        return kept

    def _kept(self, data: Any, key: str, depth: int, *, is_of_the_task: bool = False) -> Any:
        if not (isinstance(data, str) and _plain(data) in self._entered):
            data = unnested(data)
        self._parts_left -= 1
        if depth > DEEPEST_DATA:
            return None
        if isinstance(data, list):
            return [self._kept(data[at], key, depth + 1) for at in self._places_to_keep(data, FIRST_ITEMS)]
        if isinstance(data, dict):
            return self._mapping(data, depth)
        return self._value(data, key, is_of_the_task)

    def _mapping(self, data: dict[str, Any], depth: int) -> dict[str, Any]:
        """A mapping whose values are all built alike has people, addresses or ids as its keys."""
        names, parts = list(data), list(data.values())
        builds = {frozenset(part) if isinstance(part, dict) else None for part in parts[:FIRST_KEYS]}
        is_a_table = len(parts) > 2 and len(builds) == 1 and None not in builds
        is_own = any(str(part).casefold() in self._entered for part in parts if not isinstance(part, dict | list))
        return {
            self._name(names[at], is_a_table): self._kept(parts[at], names[at], depth + 1, is_of_the_task=is_own)
            for at in self._places_to_keep(parts, FIRST_KEYS)
        }

    def _places_to_keep(self, parts: list[Any], first: int) -> list[int]:
        if self._parts_left > 0 and len(parts) <= first:
            return list(range(len(parts)))
        places, found = [], Counter[str]()
        for at, part in enumerate(parts):
            if not (held := self._entered_in(part)) and at >= first:
                continue
            found.update(held)
            is_free = self._parts_left > 0 or (first == FIRST_KEYS and not isinstance(part, dict | list))
            if (at < first and is_free) or any(found[text] <= MOST_ALIKE for text in held):
                places.append(at)
        return places

    def _entered_in(self, data: Any) -> set[str]:
        found, waiting = set(), [data]
        while waiting:
            part = waiting.pop()
            if isinstance(part, dict):
                waiting += part.values()
            elif isinstance(part, list):
                waiting += part
            elif (text := str(part).casefold()) in self._entered:
                found.add(text)
        return found

    def _name(self, name: str, is_data: bool) -> str:
        is_structure = not is_data and _NAME_IN_A_PROGRAM.fullmatch(name)
        return name if is_structure or _plain(name) in self._known else self._mark("key", name)

    def _value(self, value: Any, key: str, is_of_the_task: bool) -> Any:
        if _reveals_nothing(value):
            return value
        text = str(value)
        if _plain(text) in self._entered:
            return text if isinstance(value, str) else value
        if is_token(key, text):
            return TOKEN
        # A proof needs the state of the task's own record, also where no page shows it.
        if _plain(text) in self._known or (is_of_the_task and _is_a_state(key, text)):
            return without_address_tokens(text) if isinstance(value, str) else value
        return self._mark("number" if re.fullmatch(r"-?[\d.]+", text) else "text", text)

    def _mark(self, kind: str, text: str) -> str:
        return mark(
            f"{kind}_{hashlib.blake2s(text.encode(errors='replace'), key=self._key, digest_size=4).hexdigest()}"
        )


def _reveals_nothing(value: Any) -> bool:
    return value is None or isinstance(value, bool) or value == ""


def _is_a_state(key: str, text: str) -> bool:
    return bool(names_a_state(key) and re.fullmatch(r"[A-Za-z_]{1,24}", text))


def _entered(recorded: trace.Trace) -> Iterator[str]:
    yield from _parameter_values(recorded)
    for event in recorded.events:
        if isinstance(event, trace.Action) and event.verb in ("fill", "select", "upload", "mark"):
            yield from [event.value, *event.values]


def _parameter_values(recorded: trace.Trace) -> Iterator[str]:
    claimed = [event.params for event in recorded.events if isinstance(event, trace.Claim)]
    for params in (recorded.header.params or {}, *claimed):
        for value in params.values():
            yield from [value, file_name(value)] if isinstance(value, str) else value


def _shown_or_sent(recorded: trace.Trace) -> Iterator[str]:
    pieces: set[tuple[str, str]] = set()
    for event in recorded.events:
        if isinstance(event, trace.Page):
            pieces.update(_TEXT_OF_A_PAGE.findall(event.xml))
        if isinstance(event, trace.Page | trace.Request):
            yield from map(unquote, urlsplit(event.url).path.split("/"))
        if isinstance(event, trace.Request | trace.Sending):
            yield from (text for texts in opened(event.fields, event.fields).values() for text in texts)
    yield from (html.unescape(text or attribute) for text, attribute in pieces)
