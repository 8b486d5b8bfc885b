"""A person who sends a form also agrees to what they left alone, unless that follows the clock or the record."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from wellworn.compiler.moves import moves_before
from wellworn.compiler.nodes import closest, has_columns, is_in_a_record, is_within, number_of
from wellworn.compiler.timeline import PageState, RecordedAction, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.core.page.snapshot import Node, lineage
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
        login = self.line.login_before(self.move.order)
        earlier = (one for one in self.line.moves if login < one.order <= self.move.order)
        return [one for one in earlier if one.sets_a_value and one.document == self.move.document]

    @cached_property
    def fields(self) -> list[Node]:
        """Those that nobody set. A radio button is set with its group."""
        nodes, names = {one.action.node for one in self._edits}, {one.attribute("field") for one in self._edits} - {""}
        shown = (node for node in self.move.view.page.root.iter() if "value" in node.attrib)
        return [node for node in shown if number_of(node) not in nodes and node.get("field") not in names]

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
        own = filter(self.is_steady, self._never_touched_in_form())
        twins = [twin for node in own if (twin := first.view.twin(node)) is not None]
        return [twin for twin in twins if twin.get("name") and twin.get("type") not in ("file", "password")]

    def _never_touched_in_form(self) -> list[Node]:
        form, touched = _form_of(self.move.node), {one.action.node for one in self.line.moves}
        return [node for node in self.fields if form in lineage(node) and number_of(node) not in touched]

    def _follows_a_value(self) -> bool:
        """A choice may bring other fields and defaults, and so may a value on an earlier page of the form."""
        earlier = moves_before(self.line, self.move.order)
        since = max((one.order for one in earlier if one.writes), default=-1)
        given = list(filter(self._gives_a_parameter, earlier))
        is_carried = any(one.document != self.move.document or one.order <= since for one in given)
        return is_carried or any(one.verb == "select" and one.calls for one in given)

    def _gives_a_parameter(self, move: RecordedAction) -> bool:
        return not move.signs_in and bool(names_in([move.step.with_, str(move.target)]) & {*self.flow.parameters})

    def is_steady(self, node: Node) -> bool:
        """Whether the field holds a default that another run should find too."""
        value = node.get("value", "")
        if self._has_changed(node) or _is_in_a_listed_row(node):
            return False
        return not (self._may_follow_the_clock(value) or self.flow.may_derive(value))

    def _has_changed(self, node: Node) -> bool:
        views = [view for view in self.line.views_between(-1, self.move.order) if view.document == self.move.document]
        first = next((view.twin(node) for view in views if view.order >= self._first_edit()), node)
        return first is None or first.get("value") != node.get("value", "")

    def _may_follow_the_clock(self, value: str) -> bool:
        """Whether it has a longer number or a masked text in it, or is the name of a day or a month."""
        if re.search(r"\d\d|⟦", _without_prices(value)):
            return True
        return value.casefold() in _calendar_words(self.flow.spelling.locale)

    def _first_edit(self) -> int:
        """Until then, the page may still have been filling in its defaults."""
        return self._edits[0].view.order if self._edits else self.move.view.order

    def holds_a_default(self, name: str, text: str) -> bool:
        """Whether a request's field comes from such a field: by its name, or in JSON by its value."""
        found = [node for node in self.fields if node.get("field") == name] or self._sending(text)
        if not found or not all(map(self.is_steady, found)):
            return False
        is_a_plain_number = text.isdigit() and text not in ("0", "1") and not all(map(_is_list_or_box, found))
        return not is_a_plain_number

    def _sending(self, text: str) -> list[Node]:
        """The fields with this value, or with an option that is sent so. A number counts only in a list."""
        chosen = self.move.action.chosen
        alike = [
            node for node in self.fields if text == node.get("value") or text in chosen.get(node.get("value", ""), [])
        ]
        return [node for node in alike if not text.isdigit() or node.get("tag") == "select"]

    def switches(self, first_page: PageState | None) -> list[Node]:
        """The lists beside the form, such as the branch at the top. The site remembers them, and none is sent."""
        forms = self._forms_acted_in()
        lists = [node for node in self.fields if node.get("tag") == "select" and self.is_steady(node)]
        apart = [node for node in lists if _stands_apart(node, forms)]
        return [node for node in apart if first_page is None or _shows_the_same(first_page, node)]

    def _forms_acted_in(self) -> set[Node]:
        acted = [node for one in (*self._edits, self.move) if (node := one.twin_in(self.move.view)) is not None]
        return {outer for node in acted for outer in lineage(node) if outer.get("tag") == "form"}

    def filters(self) -> list[Node]:
        """The fields that may narrow a list."""
        outside = (node for node in self.fields if not is_in_a_record(node))
        return [
            node for node in outside if node.get("type") != "password" and node.get("name") and self.is_steady(node)
        ]


def _form_of(node: Node | None) -> Node | None:
    return None if node is None else closest(node, tags=["form"], roles=["dialog"])


def _is_in_a_listed_row(node: Node) -> bool:
    return any(outer.get("role") == "row" and has_columns(outer) for outer in lineage(node))


def _is_list_or_box(node: Node) -> bool:
    return node.get("tag") == "select" or node.get("value") in _TICKED


def _stands_apart(node: Node, forms: set[Node]) -> bool:
    """Whether the field is outside these forms: at the top of the page, or in another form."""
    is_elsewhere = is_within(node, tags=["header", "nav"]) or (bool(forms) and is_within(node, tags=["form"]))
    return is_elsewhere and forms.isdisjoint(lineage(node))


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
