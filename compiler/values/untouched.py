"""A person who sends a form also agrees to what they left alone, unless that follows the clock or the record."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from wellworn.compiler.timeline import PageState, RecordedAction, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.core.page.snapshot import Node, lineage
from wellworn.core.records.on_pages import is_record
from wellworn.core.workflow.formats import locale_named
from wellworn.core.workflow.walk import names_in

_TICKED = ("checked", "unchecked")


@dataclass
class Untouched:
    """The fields on the page of one action."""

    line: Timeline
    flow: Flow
    move: RecordedAction

    @cached_property
    def _edits(self) -> list[RecordedAction]:
        earlier = (one for one in self.line.moves if one.order <= self.move.order)
        return [one for one in earlier if one.sets_a_value and one.document == self.move.document]

    @cached_property
    def fields(self) -> list[Node]:
        """Those that nobody set. A radio button is set with its group."""
        nodes, names = {one.action.node for one in self._edits}, {one.attribute("field") for one in self._edits} - {""}
        shown = (node for node in self.move.view.page.root.iter() if "value" in node.attrib)
        return [node for node in shown if int(node.get("n", 0)) not in nodes and node.get("field") not in names]

    def is_blank_form(self, choosers: list[RecordedAction]) -> bool:
        """Whether the form came with the site's defaults. A record's own form comes with that record's values."""
        if choosers:
            return all(one.verb == "check" and one.document == self.move.document for one in choosers)
        return self._came_empty() and not self._follows_a_value()

    def _came_empty(self) -> bool:
        typed = [one for one in self._edits if one.verb == "fill"]
        prefilled = [node for node in self.fields if node.get("role") == "textbox" and node.get("value")]
        return any(not one.attribute("value") for one in typed) and len(prefilled) <= len(typed)

    def first_touch(self, task: list[RecordedAction]) -> RecordedAction | None:
        """The first move in the form, if no value of the run can have shaped the form until then."""
        form = _form_of(self.move.node)
        for move in (one for one in task if one.order < self.move.order and self._came_empty()):
            if form is not None and (node := move.twin_in(self.move.view)) is not None and form in lineage(node):
                return move
            if move.writes or names_in(move.step):
                break
        return None

    def defaults_at(self, first: RecordedAction) -> list[Node]:
        """The form's fields that nobody set, as they were before a choice could change them."""
        form, touched = _form_of(self.move.node), {one.action.node for one in self.line.moves}
        own = [node for node in self.fields if form in lineage(node) and int(node.get("n", 0)) not in touched]
        twins = [twin for node in own if self.is_steady(node) and (twin := first.view.twin(node)) is not None]
        return [twin for twin in twins if twin.get("name") and twin.get("type") not in ("file", "password")]

    def _follows_a_value(self) -> bool:
        """A choice may bring other fields and defaults, and so may a value on an earlier page of the form."""
        since = max((one.order for one in self.line.moves if one.writes and one.order < self.move.order), default=-1)
        earlier = [one for one in self.line.moves if one.order < self.move.order and not one.signs_in]
        given = [one for one in earlier if names_in([one.step.with_, str(one.target)]) & {*self.flow.parameters}]
        is_carried = any(one.document != self.move.document or one.order <= since for one in given)
        return is_carried or any(one.verb == "select" and one.calls for one in given)

    def is_steady(self, node: Node) -> bool:
        """Whether the field holds a default that another run should find too."""
        value = node.get("value", "")
        views = [view for view in self.line.views_between(-1, self.move.order) if view.document == self.move.document]
        first = next((view.twin(node) for view in views if view.order >= self._first_edit()), node)
        has_changed = first is None or first.get("value") != value
        is_in_a_row = any(outer.get("role") == "row" and _is_listed(outer) for outer in lineage(node))
        follows = re.search(r"\d\d|⟦", _without_prices(value)) or value.casefold() in _calendar_words(
            self.flow.spelling.locale
        )
        return not (has_changed or is_in_a_row or follows or self.flow.may_derive(value))

    def _first_edit(self) -> int:
        """Until then, the page may still have been filling in its defaults."""
        return self._edits[0].view.order if self._edits else self.move.view.order

    def holds_a_default(self, name: str, text: str) -> bool:
        """Whether a request's field comes from such a field: by its name, or in JSON by its value."""
        named = [node for node in self.fields if node.get("field") == name]
        chosen = self.move.action.chosen
        alike = [
            node for node in self.fields if text == node.get("value") or text in chosen.get(node.get("value", ""), [])
        ]
        found = named or [node for node in alike if not text.isdigit() or node.get("tag") == "select"]
        is_a_plain_number = text.isdigit() and any(
            node.get("tag") != "select" and node.get("value") not in _TICKED for node in found
        )
        return bool(found) and all(map(self.is_steady, found)) and not (is_a_plain_number and text not in ("0", "1"))

    def switches(self, first_page: PageState | None) -> list[Node]:
        """The lists beside the form, such as the branch at the top. The site remembers them, and none is sent."""
        acted = [node for one in (*self._edits, self.move) if (node := one.twin_in(self.move.view)) is not None]
        forms = {outer for node in acted for outer in lineage(node) if outer.get("tag") == "form"}
        found = []
        for node in (one for one in self.fields if one.get("tag") == "select" and self.is_steady(one)):
            around = lineage(node)
            is_at_the_top = any(outer.get("tag") in ("header", "nav") for outer in around)
            is_apart = is_at_the_top or (bool(forms) and any(outer.get("tag") == "form" for outer in around))
            if is_apart and forms.isdisjoint(around) and (first_page is None or _shows_the_same(first_page, node)):
                found.append(node)
        return found

    def filters(self) -> list[Node]:
        """The fields that may narrow a list."""
        outside = (node for node in self.fields if not any(map(is_record, lineage(node))))
        return [
            node for node in outside if node.get("type") != "password" and node.get("name") and self.is_steady(node)
        ]


def _form_of(node: Node | None) -> Node | None:
    around = [] if node is None else lineage(node)
    return next((outer for outer in around if outer.get("tag") == "form" or outer.get("role") == "dialog"), None)


def _is_listed(row: Node) -> bool:
    """An old form may be laid out as a table, which has no headers."""
    return any(cell.get("column") for cell in row)


def _without_prices(label: str) -> str:
    return re.sub(r"\d+[.,]\d\d\b(?![.,]\d)", "", label) if re.search(r"[^\W\d]{3}", label) else label


def _shows_the_same(view: PageState, node: Node) -> bool:
    """A list that follows the chosen record held something else before that was chosen."""
    same = (node.get("field"), node.get("name"), node.get("value"))
    return any((one.get("field"), one.get("name"), one.get("value")) == same for one in view.page.with_role("combobox"))


@cache
def _calendar_words(locale: str) -> set[str]:
    from babel.dates import get_day_names, get_month_names  # slow to import

    names = (
        source(width, locale=locale_named(one))
        for one in {locale or "en", "en"}
        for source in (get_month_names, get_day_names)
        for width in ("wide", "abbreviated")
    )
    return {name.casefold() for group in names for name in group.values()} | {"am", "pm"}
