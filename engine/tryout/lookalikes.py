"""Finds other records and options of the site: the texts that stand in the same place as a recorded value did."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

from wellworn.compiler.classify.effects import is_same_list
from wellworn.compiler.timeline import PageState
from wellworn.compiler.values.flow import Flow
from wellworn.core.page.snapshot import Node, Snapshot, column, lineage, own_pieces
from wellworn.core.records.on_pages import record_of, stable_classes
from wellworn.core.workflow import template

LEVELS_ABOVE = 2  # a record, or a text that is in no record
MOST_COMPARED = 60


@dataclass(frozen=True)
class Spot:
    """Where a page showed a value: the element, and the pattern of its text around the value."""

    view: PageState
    node: Node
    name: str
    pattern: re.Pattern[str]

    @classmethod
    def of(cls, flow: Flow, view: PageState, around: Node, name: str) -> "Spot | None":
        """The value's spot in this element or its record. A whole text is preferred."""
        value, record = template.squeeze(str(flow.values[name])), record_of(around)
        nodes = [*around.iter(), *(() if record is None else record.iter())]
        pieces = [(node, piece) for node in nodes for piece in _texts_of(node) if value in piece]
        for node, piece in sorted(pieces, key=lambda pair: pair[1] != value):
            head, found, tail = (flow.shown(piece, [name]) or "").partition(template.slot(name))
            if piece not in own_pieces(node) and (word := re.match(r" \w+ ", tail)):
                tail = word[0] + template.ANY  # the rest is the record's own, as in "… by Ann Lee"
            if found and not template.names(head + tail):
                # A space at the value's edge belongs to the words around it.
                before, after = (template.pattern(f"<{text}>", {})[1:-1] for text in (head, tail))
                return cls(view, node, name, re.compile(f"{before}(?P<it>\\S.*?){after}"))
        return None

    def text_in(self, node: Node) -> str | None:
        found = next(filter(None, map(self.pattern.fullmatch, _texts_of(node))), None)
        return found["it"] if found and not found["it"].endswith(("…", "...")) else None

    def is_at(self, node: Node) -> bool:
        outer = _with_its_wrappers(node)
        return outer.get("tag") == self._way[0][0] and _way_up(outer, self._depth) == self._way

    def is_linked_alike(self, node: Node) -> bool:
        """Whether it is in a link to another record of the same kind, under the same heading if it has one."""
        return (
            "0" in self._link
            and self._link == _link_shape(node)
            and (column(node) == column(self.node) or not column(node) or not column(self.node))
        )

    @cached_property
    def _link(self) -> str:
        return _link_shape(self.node)

    @cached_property
    def _way(self) -> list[tuple[object, ...]]:
        return _way_up(_with_its_wrappers(self.node), self._depth)

    @cached_property
    def _depth(self) -> int:
        record = record_of(self.node)
        return 1 + LEVELS_ABOVE + (0 if record is None else lineage(_with_its_wrappers(self.node)).index(record))


@dataclass(frozen=True)
class Lookalike:
    values: dict[str, str]
    view: PageState | None  # None for a page that only the try-out saw


def lookalikes(spots: list[Spot], flow: Flow, views: Iterable[PageState]) -> list[Lookalike]:
    """The other records that the recording showed. `spots` are those of one record's values."""
    found: dict[str, Lookalike] = {}
    for view in views:
        for values in on_page(spots, flow, view.page, is_same_list=is_same_list(view, spots[0].view)):
            found.setdefault(repr(values), Lookalike(values, view))
        if len(found) >= MOST_COMPARED:
            break
    return list(found.values())


def on_page(spots: list[Spot], flow: Flow, page: Snapshot, *, is_same_list: bool = True) -> list[dict[str, str]]:
    """The values of each other record. First come those that offer the same buttons and differ most otherwise."""
    first, *rest = spots
    recorded = str(flow.values[first.name])
    named = [(node, text) for node, text in _texts(first, page, is_same_list) if _is_of_a_kind(text, recorded)]
    others = _unique_others(named, recorded)[:MOST_COMPARED]
    others.sort(key=lambda pair: _unfitness(first, *pair))
    records = ({first.name: text} | _values_beside(node, rest) for node, text in others)
    return [values for values in records if len(values) == len(spots)]


def _texts(spot: Spot, page: Snapshot, is_same_list: bool) -> Iterator[tuple[Node, str]]:
    for node in dict.fromkeys([*(node for node, _ in page.pieces), *page.with_role("link")]):
        if ((is_same_list and spot.is_at(node)) or spot.is_linked_alike(node)) and (text := spot.text_in(node)):
            yield node, text


def _texts_of(node: Node) -> list[str]:
    """A link on a picture has only a name."""
    is_bare = node.get("role") == "link" and not any(text.strip() for text in map(str, node.itertext()))
    return [node.get("name", "")] if is_bare else list(own_pieces(node))


def _values_beside(node: Node, spots: list[Spot]) -> dict[str, str]:
    record = record_of(node)
    parts = [] if record is None else list(record.iter())
    return {spot.name: text for spot in spots for part in parts if spot.is_at(part) and (text := spot.text_in(part))}


def _is_of_a_kind(text: str, recorded: str) -> bool:
    """A number does not stand in for a name, nor the other way round. A result may also show its path or its slug."""
    is_an_address = " " in recorded and bool(re.fullmatch(r"/.*|[a-z\d]+(-[a-z\d]+)+", text))
    return any(map(str.isalpha, text)) == any(map(str.isalpha, recorded)) and not is_an_address


def _unique_others(named: list[tuple[Node, str]], recorded: str) -> list[tuple[Node, str]]:
    counts = Counter(text for text, _ in {(text, _link_of(node) or node) for node, text in named})
    return [(node, text) for node, text in named if counts[text] == 1 and text != recorded]


def _unfitness(spot: Spot, node: Node, name: str) -> tuple[bool, bool, int]:
    """A name with an accent or an apostrophe is the harder test, since addresses and filters spell it in their way."""
    is_plain = name.isascii() and not re.search("['&]", name)
    ours, theirs = record_of(spot.node), record_of(node)
    if ours is None or theirs is None:
        return False, is_plain, 0
    return _offer_of(ours) != _offer_of(theirs), is_plain, len(_pieces_in(ours) & _pieces_in(theirs))


def _offer_of(record: Node) -> tuple[int, set[str | None]]:
    """How many buttons and links it has, and what its buttons say."""
    count = sum(part.get("role") in ("button", "link") for part in record.iter())
    return count, {part.get("name") for part in record.iter() if part.get("role") == "button"}


def _pieces_in(record: Node) -> set[str]:
    return {piece for part in record.iter() for piece in own_pieces(part)}


def _with_its_wrappers(node: Node) -> Node:
    """A search may wrap what it has found in one more element."""
    parent = node.getparent()
    is_a_wrapper = node.get("tag") in ("span", "b", "strong", "em") and not node.get("role")
    if is_a_wrapper and parent is not None and len(parent) == 1 and not own_pieces(parent):
        return _with_its_wrappers(parent)
    return node


def _way_up(node: Node, depth: int) -> list[tuple[object, ...]]:
    """A cell with no header of its own is told from its neighbours by its position."""
    way, record = [], record_of(node)
    for part in lineage(node)[:depth]:
        parent = part.getparent()
        is_a_cell = part.get("tag") in ("td", "th") and parent is not None
        place: object = part.get("column")
        if is_a_cell and parent is not None and sum(other.get("column") == place for other in parent) > 1:
            place = parent.index(part)
        way.append(
            (
                part.get("tag"),
                part.get("role"),
                place,
                *(() if part is record or is_a_cell else stable_classes(part)[:1]),
            )
        )
    return way


def _link_of(node: Node) -> str:
    return next((part.get("href", "") for part in lineage(node) if "href" in part.attrib), "")


def _link_shape(node: Node) -> str:
    link = urlsplit(_link_of(node))
    return re.sub(r"[\w-]*\d[\w-]*", "0", f"{link.path}?{link.query}#{link.fragment}")
