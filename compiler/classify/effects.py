"""What an action did to the page, as evidence of what its requests were for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from urllib.parse import unquote_plus, urlsplit

from wellworn.compiler.nodes import has_columns
from wellworn.compiler.page_parts import CHOICE_ROLES, is_notice
from wellworn.compiler.timeline import BLANK, PageState, RecordedAction, Timeline
from wellworn.compiler.words import words_in
from wellworn.core.page.snapshot import Node, lineage
from wellworn.core.records.on_pages import records_in
from wellworn.core.workflow.target import FIELDS
from wellworn.core.workflow.template import squeeze

MOST_FINDS = 3  # whose neighbours are looked at


@dataclass(frozen=True)
class Effects:
    line: Timeline
    move: RecordedAction

    @property
    def is_on_button(self) -> bool:
        return self.move.verb == "press" or self.move.role in ("button", "switch")

    @property
    def next_step(self) -> RecordedAction | None:
        later = self.line.moves_after(self.move.order, 5)
        return next((move for move in later if move.verb != "hover"), None)

    @property
    def leads_on(self) -> bool:
        """Whether the move made the element appear that the person used next."""
        following, view = self.next_step, self.move.view
        if following is None or following.node is None or view is BLANK or self.changes_its_record:
            return False
        return not has_like(view, following)

    @property
    def opens_a_form(self) -> bool:
        following = self.next_step
        return self.leads_on and following is not None and (following.sets_a_value or following.role in FIELDS)

    @property
    def changes_its_record(self) -> bool:
        """Whether the list is still there, and the clicked record is gone or has lost some of its words."""
        record, view, outcome = self.move.record, self.move.view, self.line.outcome(self.move)
        if record is None or outcome is None or outcome.url != view.url:
            return False
        return has_changed(view, record, outcome)

    def shows(self, texts: list[str]) -> bool:
        """Whether the move made a record with one of these texts appear."""
        view, outcome = self.move.view, self.line.outcome(self.move)
        if view is BLANK or outcome is None:
            return False
        return any(count_showing(outcome, text) > count_showing(view, text) for text in texts)

    def picks_a_suggestion(self, text: str) -> bool:
        """Whether the next action picks a suggestion that appeared during the typing."""
        following, view = self.next_step, self.move.view
        if following is None or following.document != view.document:
            return False
        if following.verb == "press":
            return following.action.value.startswith("Arrow")
        node = following.node
        if following.verb != "click" or node is None or view.twin(node) is not None:
            return False
        return node.get("role") in CHOICE_ROLES or squeeze(text).casefold() in following.label.casefold()

    def finds(self, typing: RecordedAction, *, was_stored: bool, is_read: bool) -> bool:
        """Whether the typing was a search: the field keeps its text, and the page shows fewer records or the first."""
        view, outcome, text = typing.view, self.line.outcome(self.move), squeeze(typing.action.value)
        if typing.node is None:
            return False
        if _is_search_field(typing.node):
            return True
        if outcome is None or self._says_it_adds():
            return False
        is_picked = self._picks_a_record_with(text)
        # The page of a new record has the text in a field too, and none of the list that was there before.
        if not (is_picked or is_same_list(view, outcome)):
            return False
        if not _has_field_with(outcome, typing.action.value):
            return self._narrows_a_table(view, outcome, text)
        return was_stored or _shows_finds(view, outcome, text, is_read=is_read, is_picked=is_picked)

    def _picks_a_record_with(self, text: str) -> bool:
        following = self.next_step
        return following is not None and _is_in_record_with(following, text)

    def _says_it_adds(self) -> bool:
        return self.move.verb == "click" and bool(words_in(self.move.label) & {"add", "create", "new", "save"})

    def _narrows_a_table(self, view: PageState, outcome: PageState, text: str) -> bool:
        """A search may come back with an empty field. Its table then has only rows with the text, and one is used."""
        following = self.next_step
        if following is None or following.view.document != outcome.document:
            return False
        row = following.record
        if row is None or not is_same_place(view, outcome):
            return False
        if any(call.is_redirected for call in self.move.calls):  # as after a write
            return False
        before, after = (_rows_under(one, _headers_of(row)) for one in (view, following.view))
        return _keeps_only_rows_with(text, before, after)


def _is_search_field(field: Node) -> bool:
    return any(node.get("role") in ("searchbox", "search") for node in lineage(field))


def _has_field_with(view: PageState, value: str) -> bool:
    return any(node.get("value") == value for node in view.page.root.iter())


def _mentions(shown: str, text: str) -> bool:
    return text.casefold() in shown.casefold()


def _shows_finds(before: PageState, after: PageState, text: str, *, is_read: bool, is_picked: bool) -> bool:
    """Whether most records without the text are gone, or the task uses what appeared apart from them."""
    others = {one for one in _record_texts(before) if not _mentions(one, text)}
    if len(others - _record_texts(after)) > len(others) / 2:
        return True
    found = [node for node in records_in(after.page) if _mentions(after.page.text(node), text)]
    if _texts_beside(after, found[:MOST_FINDS]) & others:
        return False  # an added record appears beside the old ones
    return is_read or (is_picked and bool(found))


def _texts_beside(view: PageState, records: list[Node]) -> set[str]:
    return {view.page.text(other) for record in records for other in _siblings(record)}


def _siblings(node: Node) -> Iterator[Node]:
    return chain(node.itersiblings(), node.itersiblings(preceding=True))


def _keeps_only_rows_with(text: str, before: list[str], after: list[str]) -> bool:
    others = [row for row in before if not _mentions(row, text)]
    return len(others) > 1 and bool(after) and all(_mentions(row, text) for row in after)


def _headers_of(row: Node) -> list[str]:
    return [cell.get("column", "") for cell in row]


def _rows_under(view: PageState, headers: list[str]) -> list[str]:
    rows = (row for row in view.page.with_role("row") if len(row) > 1 and _headers_of(row) == headers)
    return [view.page.text(row) for row in rows if any(cell.get("role") == "cell" for cell in row)]


def has_like(view: PageState, move: RecordedAction) -> bool:
    """Whether the move's element was on that page too, or one just like it."""
    node = move.node
    if node is None:
        return False
    if view.document == move.document:
        return view.twin(node) is not None
    kin = (other for other in view.page.root.iter() if other.get("role") == node.get("role"))
    return any(view.page.label(other) == move.label for other in kin)


def has_changed(before: PageState, record: Node, after: PageState) -> bool:
    own = _steady(before.page.text(record))
    now = [_steady(text) for text in _record_texts(after)]
    siblings = [_steady(before.page.text(one)) for one in _siblings(record)]
    is_same_list = not siblings or any(text in now for text in siblings)
    return is_same_list and sum(own in text for text in now) <= siblings.count(own)


def count_showing(view: PageState, text: str) -> int:
    return sum(squeeze(text) in shown for shown in _record_texts(view))


def has_gained(before: PageState, after: PageState, text: str) -> bool:
    """Whether a table has a new row with the text, beside all the rows that it had."""
    old = _record_texts(before)
    if count_showing(before, text):
        return False
    for record in records_in(after.page):
        if has_columns(record) and squeeze(text) in after.page.text(record):
            others = [after.page.text(one) for one in _siblings(record) if has_columns(one)]
            if others and all(one in old for one in others):
                return True
    return False


def is_same_place(one: PageState, other: PageState) -> bool:
    return urlsplit(one.event.url).path == urlsplit(other.event.url).path


def is_same_list(one: PageState, other: PageState) -> bool:
    """An application may keep its own route after the #."""
    ours, theirs = (
        (urlsplit(view.event.url).path, urlsplit(view.url).fragment.partition("?")[0]) for view in (one, other)
    )
    return ours == theirs


def is_in_address(text: str, url: str) -> bool:
    return text in unquote_plus(url)


def _record_texts(view: PageState) -> set[str]:
    return {view.page.text(node) for node in records_in(view.page) if not is_notice(node)}


def _steady(text: str) -> str:
    """The text with each number set to 0, since times change."""
    return re.sub(r"\d+", "0", text)


def _is_in_record_with(move: RecordedAction, text: str) -> bool:
    record = move.record
    around = move.label if record is None else move.view.page.text(record)
    return _mentions(around, text)
