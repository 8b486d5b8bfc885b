"""Every value that a person typed, chose or clicked in a recording, and what the workflow makes of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal
from urllib.parse import parse_qsl, unquote, urlsplit

from wellworn.compiler import Compiled
from wellworn.compiler.classify.login import TOTP
from wellworn.compiler.merge.alignment import picks_by_name
from wellworn.compiler.moves import write_of
from wellworn.compiler.nodes import is_within
from wellworn.compiler.page_parts import CHOICE_ROLES
from wellworn.compiler.steps.actions import entries_of
from wellworn.compiler.timeline import RecordedAction
from wellworn.compiler.values.boxes import state_after
from wellworn.compiler.words import has_digit, words_in
from wellworn.core.choices import Text
from wellworn.core.masking import MARK
from wellworn.core.names import free_name, identifier
from wellworn.core.page.snapshot import Node, column, own_pieces
from wellworn.core.records.on_pages import is_record, twins
from wellworn.core.trace import Action
from wellworn.core.workflow import template
from wellworn.core.workflow.booleans import TRUE, as_text
from wellworn.core.workflow.walk import names_in
from wellworn.recorder.censor import SHORTEST_SECRET

Role = Literal["parameter", "constant", "secret", "row_secret"]
How = Literal["typed", "chosen", "clicked", "checkbox", "uploaded", "given"]
ROLE_WORDS: dict[Role, str] = {
    "parameter": "Parameter",
    "constant": "Constant",
    "secret": "Secret",
    "row_secret": "Secret per row",
}
LONGEST_KEY, MOST_KEYS = 120, 6  # of the texts by which a record can be found
LONGEST_LABEL = 40
_MENU_WORDS = {"menu", "nav", "navbar", "navigation", "tabs", "breadcrumb", "breadcrumbs"}
_HOWS: dict[str, How] = {"select": "chosen", "upload": "uploaded"}


@dataclass(frozen=True)
class Value:
    key: str  # the same whatever is chosen for it
    label: str  # what the page calls it
    how: How
    text: Text  # empty for a secret
    action: Action | None = None
    other_texts: dict[str, str] = field(default_factory=dict)  # all that tell a clicked record apart, with labels
    names_the_record: bool = False  # that a write is made to
    writes_before: int = 0  # how many the task had made by then
    signs_in: bool = False
    role: Role = "constant"
    name: str = ""  # for a constant, the name that it would get
    roles: tuple[Role, ...] = ("parameter", "constant")

    @property
    def is_secret(self) -> bool:
        return self.role in ("secret", "row_secret")

    @property
    def shown(self) -> str:
        return self.text if isinstance(self.text, str) else ", ".join(self.text)

    @property
    def worded(self) -> str:
        if self.how == "checkbox":
            return "Ticked" if self.text == TRUE else "Not ticked"
        return self.shown


def values_of(compiled: Compiled) -> list[Value]:
    """In the order of the recording. A text that was entered twice is one value."""
    return _Lister(compiled).values() if compiled.analysis else []


class _Lister:
    def __init__(self, compiled: Compiled) -> None:
        assert compiled.analysis
        self.line, self.flow = compiled.analysis
        self.workflow = compiled.workflow
        signing_in = set(map(str, self.workflow.login_steps))
        self.login = [move for move in self.line.moves if str(move.step) in signing_in]
        self.moves = [move for move in self.line.moves if move in self.login or move in compiled.moves]

    def values(self) -> list[Value]:
        found: dict[object, Value] = {}
        for move in self.moves:
            for value in filter(None, (self._with_role(one, move) for one in self._entered(move))):
                value = replace(
                    value, writes_before=sum(bool(one.writes) for one in self.moves if one.order < move.order)
                )
                same = value.name or (value.key if value.how == "checkbox" else value.shown)
                # A few letters in a search stand for the record that is clicked next.
                if same not in found or (value.how == "clicked" and not self._was_entered(found[same])):
                    found[same] = value
        for name in self.flow.parameters:
            given = Value(name, name.replace("_", " "), "given", self.workflow.examples[name], role="parameter")
            found.setdefault(name, replace(given, name=name))
        return list(self._named(found))

    def _named(self, found: dict[object, Value]) -> Iterator[Value]:
        taken = set(self.flow.values)
        for value in found.values():
            name = value.name or free_name("login_" * value.signs_in + identifier(value.label), taken)
            taken.add(name)
            yield replace(value, name=name)

    def _was_entered(self, value: Value) -> bool:
        return value.action is not None and value.text in (value.action.value, *value.action.values)

    def _entered(self, move: RecordedAction) -> Iterator[Value]:
        action, how = move.action, _HOWS.get(move.verb, "typed")
        entries: list[tuple[str, Text]] = [*entries_of(self.line, move, [])]
        if move.verb == "select" and len(action.values) > 1:
            entries.append((move.attribute("name"), action.values))
        for number, (label, text) in enumerate(entries):
            if text:
                yield Value(f"{action.time}-{number}", _tidy(label), how, text, action, signs_in=move in self.login)
        if move.verb in ("click", "check") and move not in self.login:
            yield from self._clicked(move)

    def _clicked(self, move: RecordedAction) -> Iterator[Value]:
        key = f"{move.action.time}-click"
        keys = {} if move in self.flow.boxes or _is_in_a_menu(move) else _keys_of_record(move)
        if keys:
            text = next((one for one in keys if self._parameter_with(one)), next(iter(keys)))
            yield Value(key, keys[text], "clicked", text, move.action, keys, self._opens_the_record(move))
        else:
            yield from self._clicked_outside_a_record(move, key)

    def _clicked_outside_a_record(self, move: RecordedAction, key: str) -> Iterator[Value]:
        state = state_after(move)
        if label := self._name_of_filter(move):
            yield Value(key, label, "chosen", move.label, move.action)
        elif state == "checked" and self._is_one_of_a_group(move):
            yield Value(key, _name_of_group(move), "chosen", move.label, move.action)
        elif state:
            yield Value(key, _tidy(move.label), "checkbox", as_text(state == "checked"), move.action)
        elif move.role in CHOICE_ROLES and move.label:
            yield Value(key, _name_of_group(move), "chosen", move.label, move.action)
        elif move.role == "link" and move.label and not _is_in_a_menu(move) and self._opens_the_record(move):
            yield Value(key, "Record", "clicked", move.label, move.action, names_the_record=True)

    def _is_one_of_a_group(self, move: RecordedAction) -> bool:
        """Whether the box alone was set, of several that are sent in one field. Its label is then the value."""
        control = move.attribute("field")
        boxes = [node for node in move.view.page.with_role("checkbox") if node.get("field") == control]
        were_set = [one for one in self.moves if one.document == move.document and one.attribute("field") == control]
        return len(boxes) > 1 and were_set == [move] and bool(move.label) and move not in self.flow.boxes

    def _name_of_filter(self, move: RecordedAction) -> str:
        """Empty unless a link asked for the same page with another query. It may also just send a form."""
        outcome = self.line.outcome(move)
        if outcome is None or move.role not in ("link", "menuitem", "tab") or move.writes or not move.label:
            return ""
        is_only_a_tab = _is_in_a_menu(move) and not any(call.is_page or call.role == "read" for call in move.calls)
        if is_only_a_tab or self._sends_a_form(move):
            return ""
        return _name_of_added_field(move.url, outcome.url)

    def _sends_a_form(self, move: RecordedAction) -> bool:
        entered = {one.attribute("field") for one in self.moves if one.sets_a_value and one.document == move.document}
        return any(entered & call.event.fields.keys() for call in move.loads)

    def _opens_the_record(self, move: RecordedAction) -> bool:
        """Whether a write follows in the clicked list, or on a page of the clicked record alone."""
        write, outcome = write_of(self.line, move), self.line.outcome(move)
        if write is None or move.is_choice:
            return False
        is_in_the_list = write.url == move.url and move.record is not None and is_record(move.record)
        added = _parts_of(outcome.url) - _parts_of(move.url) if outcome else set()
        names = {
            part
            for part in added
            if has_digit(part) or part.casefold() in (move.label.casefold(), template.slug(move.label))
        }
        return is_in_the_list or bool(names & _parts_of(write.url))

    def _with_role(self, value: Value, move: RecordedAction) -> Value | None:
        """None for a value that a run takes from a page."""
        if secret := MARK.fullmatch(value.shown):
            is_a_code = move.action.name == TOTP  # a run makes it from a seed, whose name is fixed
            return None if is_a_code else self._as_secret(value, secret[1])
        if name := self._name_of(value, move):
            if name not in self.flow.parameters:
                return None
            value = replace(value, role="parameter", name=name, text=self.workflow.examples[name])
        if MARK.search(value.shown):
            return None
        if value.how == "uploaded":  # a recording knows no file's folder
            return replace(value, roles=("parameter",))
        if move.verb == "fill" and value.text == move.action.value and len(value.shown) >= SHORTEST_SECRET:
            return replace(value, roles=(*value.roles, *_secret_roles(value)))
        return value

    def _as_secret(self, value: Value, name: str) -> Value:
        value = replace(value, signs_in=name in names_in(self.workflow.logins))
        role: Role = "row_secret" if name in self.workflow.row_secrets else "secret"
        return replace(value, text="", role=role, name=name, roles=_secret_roles(value))

    def _name_of(self, value: Value, move: RecordedAction) -> str | None:
        if value.how == "checkbox":
            return self.flow.boxes.get(move)
        parts = template.parse(move.step.with_) if isinstance(move.step.with_, str) else []
        if len(parts) == 1 and not isinstance(parts[0], str):
            return self.flow.name_of(str(move.step.with_))
        if value.how in ("clicked", "chosen") and move.picked_by:
            return self._parameter_with(value.text) or self.flow.name_of(template.slot(move.picked_by[-1]))
        return None if parts and not names_in(move.step.with_) else self._parameter_with(value.text)

    def _parameter_with(self, text: Text) -> str | None:
        return next((name for name in self.flow.parameters if self.flow.values[name] == text), None)


def _secret_roles(value: Value) -> tuple[Role, ...]:
    return ("secret",) if value.signs_in else ("secret", "row_secret")


def _parts_of(url: str) -> set[str]:
    return set(map(unquote, re.split(r"[/?&=#]", url)))


def _tidy(label: str) -> str:
    label = label.strip(" :*") or "Text"
    return label if len(label) <= LONGEST_LABEL else f"{label[:LONGEST_LABEL].rstrip()}…"


def _name_of_group(move: RecordedAction) -> str:
    groups = () if move.node is None else move.node.iterancestors()
    named = (one.get("name") for one in groups if one.get("role") in ("listbox", "radiogroup", "group", "menu"))
    innermost = "".join(re.findall(r"[^\[\]]+", move.attribute("field"))[-1:])  # of user[team_ids][]
    field_words = re.sub(r"_ids?$", "", innermost).replace("_", " ").capitalize()
    return _tidy(next(filter(None, named), None) or field_words or "Choice")


def _is_in_a_menu(move: RecordedAction) -> bool:
    """Whether the move clicks a link in a list that the markup calls a menu or tabs. Such a link is no record."""
    item = move.record
    if move.role != "link" or item is None or item.get("tag") != "li" or move.picked_by:
        return False
    holders = islice(item.iterancestors(), 2)
    return any(words_in(f"{one.get('id', '')} {one.get('class', '')}") & _MENU_WORDS for one in holders)


def _name_of_added_field(old_url: str, new_url: str) -> str:
    """Empty unless the new address is the same page, with something new in its query."""
    before, after = urlsplit(old_url), urlsplit(new_url)
    added = [pair for pair in parse_qsl(after.query) if pair not in parse_qsl(before.query)]
    if before.path != after.path or not added:
        return ""
    word = identifier(added[0][0]).partition("_")[0]
    return word.capitalize() if len(word) > 2 else "Filter"


def _keys_of_record(move: RecordedAction) -> dict[str, str]:
    """The texts that only the clicked record has, each with its label. The likeliest name comes first."""
    record, page = move.record, move.view.page
    if record is None or move.role in CHOICE_ROLES - {"checkbox"} or not _is_one_of_a_list(move, record):
        return {}
    others = [*record.itersiblings(), *record.itersiblings(preceding=True)]
    common = {text for other in others for text in page.texts_in(other)}
    parts = [node for node in record.iter() if not is_within(node, roles=["button", "combobox", "listbox"])]
    parts.sort(key=lambda node: (node is not move.node, not is_within(node, roles=["link", "rowheader", "heading"])))
    keys: dict[str, str] = {}
    for node in parts:
        for text in own_pieces(node):
            if text not in common and _may_be_a_name(text, node, move):
                keys.setdefault(text, _tidy(column(node) or "Record"))
    return dict(list(keys.items())[:MOST_KEYS])


def _may_be_a_name(text: str, node: Node, move: RecordedAction) -> bool:
    is_a_command = node is move.node and not picks_by_name(move) and move.role != "link"
    return len(text) <= LONGEST_KEY and any(map(str.isalnum, text)) and not (is_a_command or MARK.search(text))


def _is_one_of_a_list(move: RecordedAction, record: Node) -> bool:
    """A form's lines are built alike too, and may be the rows of a table."""
    if move.role == "checkbox" or move.is_in_field:
        return is_record(record) and (_is_labelled_alike(move, record) or _has_columns(record))
    if is_record(record):  # a search may leave one row, but a list with one item is a toolbar
        return _has_columns(record) or record.getnext() is not None or record.getprevious() is not None
    alike = twins(record)
    has_like = any(move.view.page.label(node) == move.label for twin in alike for node in twin.iter())
    return has_like or (picks_by_name(move) and len(alike) > 1)


def _is_labelled_alike(move: RecordedAction, record: Node) -> bool:
    return any(move.label == node.get("name") for twin in twins(record) for node in twin.iter())


def _has_columns(record: Node) -> bool:
    return any(column(cell) for cell in record)
