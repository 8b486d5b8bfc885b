"""Which record of a page a value names, and by which of its texts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from wellworn.compiler.classify.effects import is_same_list
from wellworn.compiler.moves import moves_before
from wellworn.compiler.page_parts import kind_of
from wellworn.compiler.timeline import PageState, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.values.lines import is_set_apart, line_pattern
from wellworn.core.page.healing import is_stable
from wellworn.core.page.snapshot import Node, Snapshot, lineage, own_pieces
from wellworn.core.records.on_pages import is_record, records_in, stable_classes, twins
from wellworn.core.workflow import template
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import is_distinctive
from wellworn.core.workflow.walk import names_in

LONGEST_KEY, LONGEST_RECORD = 300, 1000
WHOLE_TEXT, OTHER_FORMAT, PART_OF_LINE, AMONG_WORDS = range(4)  # the ranks of a key, the clearest first


@dataclass(frozen=True)
class _Key:
    name: str
    written: str
    node: Node
    rank: int


@dataclass
class NamedRecords:
    line: Timeline
    flow: Flow
    view: PageState

    @property
    def page(self) -> Snapshot:
        return self.view.page

    def around(self, node: Node) -> Node | None:
        """The record that a parameter names, if the element is in one, even where no other record shows."""
        for outer in lineage(node)[:-2]:
            if not (held := self.keys_in(outer)):
                continue
            if is_record(outer):
                return outer
            is_on_its_own_page = names_in(list(held)) <= self.picked  # any box there may repeat the record's name
            if is_on_its_own_page or self._holds_the_picked_row(outer, held):
                continue
            if self._serves_as_a_record(outer, node, held):
                return outer
            if len(self.page.text(outer)) > LONGEST_RECORD:
                break
        return None

    def _serves_as_a_record(self, outer: Node, node: Node, held: dict[str, Node]) -> bool:
        is_left_by_a_search = outer is not node and (self._is_a_result(outer, held) or self._had_like(outer, node))
        return is_left_by_a_search or (_has_like(outer, node) and not _is_layout(outer, held))

    def keys_in(self, record: Node, names: list[str] | None = None) -> dict[str, Node]:
        """The clearest text in the record for each value. A value that is entered later is used only if no other is."""
        found = self._ranked_keys(record, names)
        found = [key for key in found if not self._is_entered_later(key.name)] or [
            key for key in found if key.rank == WHOLE_TEXT
        ]
        held: dict[str, Node] = {}
        for key in found:
            if key.name not in {self.flow.name_of(written) for written in held} | names_in(list(held)):
                held[key.written] = key.node
        return held

    def _ranked_keys(self, record: Node, names: list[str] | None) -> list[_Key]:
        found = sorted(self._keys.get(record, []), key=lambda key: key.rank)
        return [key for key in found if names is None or key.name in names]

    @cached_property
    def picked(self) -> set[str]:
        """The values by which a click has led from another page to this one."""
        earlier = [move for move in moves_before(self.line, self.view.order) if move.verb == "click"]
        return {name for move in earlier if not is_same_list(move.view, self.view) for name in move.picked_by}

    def table_among_others(self, record: Node) -> Target | None:
        """Another table of the page may list the same name, as that of another kind of record."""
        own = next((outer.get("id", "") for outer in lineage(record) if outer.get("role") == "table"), "")
        views = (view for view in self.line.views if view.url == self.view.url)
        tables = (table for view in views for table in view.page.with_role("table"))
        has_others = is_stable(own) and any(table.get("id") not in (None, own) for table in tables)
        return Target("css", f"#{own}") if has_others else None

    def _holds_the_picked_row(self, outer: Node, held: dict[str, Node]) -> bool:
        """Whether it is a list together with the details of the row that was clicked."""
        picks = [move for move in moves_before(self.line, self.view.order) if move.picked_by]
        rows = {
            one
            for key in held.values()
            for one in takewhile(lambda at: at is not outer, lineage(key))
            if is_record(one)
        }
        return any((node := move.twin_in(self.view)) is not None and rows & {*lineage(node)} for move in picks)

    @cached_property
    def _keys(self) -> dict[Node, list[_Key]]:
        """The texts that can identify a record, by each element that holds them."""
        keys: dict[Node, list[_Key]] = defaultdict(list)
        names = {
            name for name, text, _ in self.flow.spellings() if is_distinctive(text) or not self.flow.entry_of(name)
        }
        for text, nodes in self.page.by_text.items():
            if not text or len(text) > LONGEST_KEY:
                continue
            for key in self._keys_with(text, nodes, names):
                for outer in _holders_of(key.node):
                    keys[outer].append(key)
        return keys

    def _keys_with(self, text: str, nodes: list[Node], names: set[str]) -> list[_Key]:
        """A key for each innermost element with this text, if the text is a value or has one in it."""
        if written := self.flow.whole(text):
            rank = OTHER_FORMAT if "|" in written else WHOLE_TEXT
        elif in_line := self._as_line(text, names):
            written, rank = in_line
            nodes = [node for node in nodes if text in own_pieces(node)]
        else:
            return []
        innermost = [node for node in nodes if not any(self.page.text(child) == text for child in node)]
        return [_Key(self.flow.name_of(written), written, node, rank) for node in innermost]

    def _as_line(self, text: str, names: set[str]) -> tuple[str, int] | None:
        """The pattern and the rank of a text that has a value among other words."""
        line = self.flow.within(text, names, short_too=True)
        if "${" not in line:
            return None
        own = [name for name in template.names(line) if name not in self.flow.secrets]
        if not own or not (written := line_pattern(line, own)):
            return None
        return written, PART_OF_LINE if any(is_set_apart(line, name) for name in own) else AMONG_WORDS

    def _is_entered_later(self, name: str) -> bool:
        entry = self.flow.entry_of(name)
        return entry is not None and entry.order > self.view.order

    def _is_a_result(self, outer: Node, held: dict[str, Node]) -> bool:
        """Whether it is the one record that a search found. The search field is outside it, and still has the key."""
        for name in map(self.flow.name_of, held):
            typed = self.flow.typed.get(name)
            if typed is None or typed.order > self.view.order:
                continue
            fields = [node for node in self.page.root.iter() if node.get("value") == typed.action.value]
            is_new = self.page.text(outer) not in typed.view.page.text(typed.view.page.root)
            if fields and is_new and not any(outer in lineage(field) for field in fields):
                return len(self.page.text(outer)) <= LONGEST_RECORD
        return False

    def _had_like(self, outer: Node, node: Node) -> bool:
        """Whether the list had several cards of this kind, before a search left only this one."""
        typed = [move.view for move in self.flow.typed.values() if move.order < self.view.order]
        cards = (card for view in typed if stable_classes(outer) for card in records_in(view.page))
        return any(kind_of(card) == kind_of(outer) and _has_like(card, node) for card in cards)


def _holders_of(node: Node) -> Iterator[Node]:
    for outer in lineage(node):
        yield outer
        if _is_list_of_choices(outer):
            break  # a field's options say nothing about the record that the field is in


def _is_list_of_choices(node: Node) -> bool:
    return node.get("role") in ("listbox", "list") and "floats" in node.attrib


def _has_like(record: Node, node: Node) -> bool:
    """Whether the record's siblings hold an element of the same kind."""
    kind = kind_of(node)
    return any(kind_of(inner) == kind for twin in twins(record)[:50] for inner in twin.iter())


def _is_layout(outer: Node, held: dict[str, Node]) -> bool:
    """Whether it is page layout, not a record. Content may be built like a sidebar, but only it has the title."""
    if any(inner.get("role") == "main" for inner in outer.iter()):
        return True
    is_title = all(any(one.get("role") == "heading" for one in lineage(key)) for key in held.values())
    twin_has_one = any(inner.get("role") == "heading" for twin in twins(outer)[:50] for inner in twin.iter())
    return is_title and not twin_has_one
