"""What an element's label may owe to the run: a value that flowed into it, or the choice that it shows."""

from collections.abc import Iterator
from dataclasses import dataclass

from wellworn.compiler.classify.effects import is_in_address
from wellworn.compiler.nodes import is_in_a_record, number_of
from wellworn.compiler.page_parts import CHOICE_ROLES
from wellworn.compiler.steps.named_records import NamedRecords
from wellworn.compiler.timeline import PageState, RecordedAction, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import has_digit
from wellworn.core.page.snapshot import Node
from wellworn.core.workflow.target import FIELDS
from wellworn.core.workflow.template import is_distinctive

LONGEST_NAME = 80
MOST_MOVES_TO_CHOOSE = 4  # in a dropdown. The choice may show only after one more.
_CONTROLS = {*FIELDS, "button"}


@dataclass
class Labels:
    line: Timeline
    flow: Flow
    view: PageState
    records: NamedRecords

    def may_flow(self, node: Node, label: str) -> list[str]:
        """The values that may be in this target. A typed value counts only in a record, a choice or a new element."""
        names = [name for name, value, _ in self.flow.spellings() if _may_stand_in(value, label)]
        is_data = node.get("role") in CHOICE_ROLES or is_in_a_record(node)
        return [name for name in names if self._follows(name, node, label, is_data=is_data)]

    def _follows(self, name: str, node: Node, label: str, *, is_data: bool) -> bool:
        typed, value = self.flow.typed.get(name), self.flow.values[name]
        if typed is None:
            chosen = self.flow.chosen.get(name)
            return chosen is None or chosen.view.order <= self.view.order
        if name in self.records.picked and is_distinctive(str(value)) and label != value:
            return True  # a record's page may name the record in any control
        if is_data and _may_be_named_after(node, str(value)):
            return True
        if node.get("role") == "link" and is_in_address(label, self.view.url):
            return True  # it was searched for, so it may well have been on the page before too
        return self._came_after(typed, node, label)

    def _came_after(self, typed: RecordedAction, node: Node, label: str) -> bool:
        """Whether the element is new since the typing. That says nothing of a control in another document."""
        page = typed.view.page
        was_there = any(page.label(other) == label for other in page.with_role(node.get("role")))
        is_control = node.get("role") in _CONTROLS and typed.document != self.view.document
        return typed.order < self.view.order and not was_there and not is_control

    def may_be_part(self, names: list[str]) -> list[str]:
        """The values to look for inside a longer name: those too long to match by chance, or with no other use."""
        return [name for name, value, _ in self.flow.spellings(names) if self._is_no_chance(name, value)]

    def _is_no_chance(self, name: str, value: str) -> bool:
        if name in self.flow.typed:
            return is_distinctive(value)
        return all(move.label != value for move in self.line.moves)

    def shows_a_choice(self, node: Node, label: str) -> bool:
        """Whether it is a dropdown whose label is its current choice."""
        if node.get("role") not in (None, "combobox", "button"):
            return False
        if node.get("role") == "combobox" and label == self.view.page.text(node):
            return True
        following = self.line.moves_after(self.view.order, MOST_MOVES_TO_CHOOSE + 1)
        later = [move for move in following if move.document == self.view.document]
        picked = {text for text in _texts_picked(later[:MOST_MOVES_TO_CHOOSE], node) if text not in label}
        return any(text in shown for shown in self._labels_after(later, node) for text in picked)

    def _labels_after(self, moves: list[RecordedAction], node: Node) -> Iterator[str]:
        """What the element came to show after each of these moves."""
        for view in map(self.line.outcome, moves):
            if view is None or view.document != self.view.document or (twin := view.twin(node)) is None:
                continue
            if len(label := view.page.label(twin)) < LONGEST_NAME:
                yield label


def _texts_picked(moves: list[RecordedAction], dropdown: Node) -> list[str]:
    """A move on the dropdown itself only opens it, unless it has values."""
    picks = [move for move in moves if move.action.node != number_of(dropdown) or move.action.values]
    return [text for move in picks for text in (move.label, *move.action.values)]


def _may_stand_in(value: str, label: str) -> bool:
    return value in label or (has_digit(value) and has_digit(label))


def _may_be_named_after(node: Node, value: str) -> bool:
    """A field is never named after its record. A button may be."""
    names_its_record = node.get("role") == "button" and is_distinctive(value)
    return node.get("role") not in _CONTROLS or names_its_record
