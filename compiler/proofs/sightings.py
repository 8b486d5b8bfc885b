"""Where the pages after a write show its values, and what else the record says there."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from wellworn.compiler.page_parts import is_notice
from wellworn.compiler.timeline import PageState, RecordedAction
from wellworn.compiler.values.controls import caption_of, is_named_like
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.values.lines import is_set_apart, line_pattern, segments_of
from wellworn.core.page.snapshot import Node, column, lineage, own_pieces
from wellworn.core.records.on_pages import is_record, record_of, twins
from wellworn.core.workflow import template
from wellworn.core.workflow.template import slot

MOST_STATE_WORDS = 3
Pieces = dict[str, Node]  # each pattern, with the element that shows it


@dataclass(frozen=True)
class Sighting:
    """An element that shows the write's values."""

    view: PageState
    node: Node
    pieces: Pieces
    is_record: bool


@dataclass
class Sights:
    flow: Flow
    write: RecordedAction
    names: list[str]  # of the write's values
    constants: list[str]  # what was typed, where the write has no values

    def on(self, view: PageState) -> Iterator[Sighting]:
        found: dict[Node, bool] = {}
        for node, piece in view.page.pieces:
            if self._pattern(piece, node) and not is_notice(node):
                record = _whole_card(record_of(node))
                found.setdefault(node if record is None else record, record is not None)
        for node, is_listed in found.items():
            if not self._was_so_before(view, node):
                yield Sighting(view, node, self.pieces(node), is_listed)

    def _was_so_before(self, view: PageState, node: Node) -> bool:
        """Whether the write's own page had this element, with the same text."""
        was = self.write.view
        old = was.twin(node) if was.document == view.document else None
        return old is not None and was.page.text(old) == view.page.text(node)

    def pieces(self, record: Node, states: frozenset[str] = frozenset()) -> Pieces:
        """The element that shows each value, and each of the `states`."""
        places: dict[str, list[Node]] = defaultdict(list)
        for node in record.iter():
            for piece in own_pieces(node):
                if written := self._pattern(piece, node, states):
                    places[written].append(node)
                elif states.intersection(segments_of(piece)) and not _is_control(node, record):
                    places[line_pattern(template.escape(piece), (), states)].append(node)
        pieces = {written: self._own_place(written, nodes, record) for written, nodes in places.items()}
        telling = {written: node for written, node in pieces.items() if not self._is_chance(written)}
        return telling if any(map(template.names, telling)) else pieces

    def _pattern(self, piece: str, node: Node, states: frozenset[str] = frozenset()) -> str | None:
        if not self.names:
            return self.flow.literal(piece) if piece in self.constants else None
        written = self.flow.shown(piece, self.names, hint=column(node), states=states)
        for name in template.names(written or ""):
            typed = self.flow.typed.get(name)
            if written == slot(name) and typed and typed.attribute("tag") != "input":
                return slot(name, "words")
        return written

    def _own_place(self, written: str, nodes: list[Node], record: Node) -> Node:
        """A value such as 1 may appear in two columns.

        If neither column is named like the value, the place is the whole record.
        """
        names = template.names(written)
        if len(nodes) == 1 or not names or self._is_unmistakable(names):
            return nodes[0]
        typed = self.flow.typed.get(names[0])
        for node in filter(column, nodes):
            if is_named_like(names[0], column(node)) or (typed and is_named_like(column(node), caption_of(typed))):
                return node
        return record

    def _is_unmistakable(self, names: list[str]) -> bool:
        has_a_double = any(barred.intersection(names) for barred in self.flow.barred.values())
        return template.is_distinctive(str(self.flow.values[names[0]])) and not has_a_double

    def _is_chance(self, written: str) -> bool:
        """Whether the match may be by chance: a short value among other words."""
        names = template.names(written)
        has_words = re.search(r"[^\W\d_]|\$\{[*#]", re.sub(r"\$\{\w[^}]*\}", "", written))
        is_short = not any(template.is_distinctive(str(self.flow.values[name])) for name in names)
        return bool(names and has_words and is_short and not any(is_set_apart(written, name) for name in names))


def words_beside(record: Node) -> set[str]:
    """The short texts of a record that could be its state, such as Paid."""
    return {
        segment
        for node in record.iter()
        if not _is_control(node, record)
        for piece in own_pieces(node)
        for segment in segments_of(piece)
        if not re.search(r"\d", segment) and re.search(r"[^\W_]", segment) and len(segment.split()) <= MOST_STATE_WORDS
    }


def _is_control(node: Node, record: Node) -> bool:
    """Whether the node is in a link or a button. A time counts too, since a page may give it in words."""
    line = lineage(node)
    inner = line[: line.index(record) + 1]
    return any(one.get("role") in ("link", "button") or "time" in one.get("tag", "") for one in inner)


def _whole_card(record: Node | None) -> Node | None:
    """A card's head and body may be built alike. The record is then the card, which is repeated more often."""
    parent = None if record is None or is_record(record) or len(twins(record)) > 1 else record.getparent()
    outer = None if parent is None else record_of(parent)
    return outer if outer is not None and len(twins(outer)) > 1 else record
