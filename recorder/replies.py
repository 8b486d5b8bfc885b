"""Remembers the site's replies, to find which fields of a request only repeat them."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import Any

from wellworn.core.workflow.bodies import DEEPEST_JSON, Fields, parsed

KEPT_REPLIES = 300
LONGEST_REPLY = 2_000_000
Pair = tuple[str, str]  # a key, and its value as a request would give it


class Replies:
    def __init__(self) -> None:
        self._unread: deque[str] = deque(maxlen=KEPT_REPLIES)
        self._holders: deque[dict[Pair, list[int]]] = deque(maxlen=KEPT_REPLIES)  # the objects that have each pair

    def add(self, text: str) -> None:
        if len(text) <= LONGEST_REPLY and text.lstrip()[:1] in ("{", "["):
            self._unread.append(text)

    def echoed(self, fields: Fields) -> list[str]:
        """The fields that repeat one object of a reply. Two must match that object, and one must match no other."""
        while self._unread:
            self._holders.append(_holders(parsed(self._unread.popleft())))
        pairs = {name: {(name.rpartition(".")[2], text) for text in texts} for name, texts in fields.items()}
        sent = set().union(*pairs.values())
        repeated: set[Pair] = set()
        for holders in self._holders:
            repeated |= _repeated(sent, holders)
        return [name for name, own in pairs.items() if own <= repeated]


def _repeated(sent: set[Pair], holders: dict[Pair, list[int]]) -> set[Pair]:
    """The sent pairs that repeat an object of one reply."""
    known = sent & holders.keys()
    shared = Counter(number for pair in known for number in holders[pair])
    identified = {holders[pair][0] for pair in known if len(holders[pair]) == 1}
    objects = {number for number in identified if shared[number] > 1}
    return {pair for pair in known if not objects.isdisjoint(holders[pair])}


def _holders(data: Any) -> dict[Pair, list[int]]:
    holders: dict[Pair, list[int]] = defaultdict(list)
    for number, record in enumerate(_records(data)):
        for pair in set(_pairs(record)):
            holders[pair].append(number)
    return holders


def _records(data: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    if isinstance(data, dict):
        yield data
    if isinstance(data, dict | list) and depth < DEEPEST_JSON:
        for child in data.values() if isinstance(data, dict) else data:
            yield from _records(child, depth + 1)


def _pairs(record: dict[str, Any], depth: int = 0) -> Iterator[Pair]:
    """The record's keys and values, with those of the objects inside it. Lists of objects are skipped."""
    for key, value in record.items():
        if isinstance(value, dict):
            if depth < DEEPEST_JSON:
                yield from _pairs(value, depth + 1)
            continue
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, dict | list):
                yield key, _as_sent(item)


def _as_sent(value: str | int | bool | None) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return "null" if value is None else str(value)
