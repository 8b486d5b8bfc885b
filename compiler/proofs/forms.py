"""Proves a write by its form: loaded again, the form's fields must hold what was stored."""

from collections.abc import Iterator

from wellworn.compiler.classify.effects import is_same_list
from wellworn.compiler.nodes import number_of
from wellworn.compiler.proofs.evidence import Evidence
from wellworn.compiler.proofs.routes import Route, is_foreseen
from wellworn.compiler.timeline import PageState, RecordedAction
from wellworn.compiler.values.boxes import shown_state
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.target import parse_target
from wellworn.core.workflow.walk import names_in


def switched(evidence: Evidence) -> Iterator[list[Check]]:
    """Proves a checkbox that saves itself: a fresh page must show the same state."""
    write, target = evidence.write, evidence.write.target
    if write.step.action not in ("check", "uncheck") or target is None or evidence.changes:
        return
    state = "checked" if write.step.check else "unchecked"
    state = shown_state(evidence.flow.boxes[write]) if write in evidence.flow.boxes else state
    for view in reversed(evidence.later_at(write.view)):
        node = view.page.find_one(target.split_frame()[0], evidence.flow.values)
        if node is not None and template.matches(state, evidence.flow.values, node.get("value", "")):
            for route in evidence.router.all_to(view):
                yield [Check(**vars(route), value=str(target), equals=state)]


def kept_in_form(evidence: Evidence) -> Iterator[list[Check]]:
    """Proves an edit by its form. A prefilled form shows what is stored, so a fresh one must show the new values."""
    edits = _edits_to_prove(evidence)
    if not (_came_filled(evidence, edits) or evidence.form_kept_the_values()) or edits[0].node is None:
        return
    changing = {str(move.target) for move in edits if not _enters_a_key(evidence, move)}
    first = next((move for move in edits if str(move.target) in changing), edits[0])
    if route := evidence.router.to_form(evidence.write.view, first):
        yield _field_checks(evidence, changing, route)


def ticks_kept(evidence: Evidence) -> Iterator[list[Check]]:
    """Proves a record's form in which only boxes were set, if the recording saw them so on a fresh page."""
    write = evidence.write
    edits = [move for move in evidence.own if move.sets_a_value and move.document == write.document]
    if not (edits and evidence.addresses.is_of_one_record(write.url)) or not all(
        _is_a_sent_box(write, m) for m in edits
    ):
        return
    route = evidence.router.to_form(write.view, edits[0])
    checks = _field_checks(evidence, {str(move.target) for move in edits}, route) if route else []
    fresh = [view for view in evidence.later_at(write.view) if evidence.line.is_loaded_afterwards(view)]
    if any(all(_holds(evidence, check, view) for check in checks) for view in fresh):
        yield checks


def _is_a_sent_box(write: RecordedAction, move: RecordedAction) -> bool:
    """A box that the write does not send may be one that only the browser remembers."""
    return move.verb == "check" and any(move.attribute("field") in call.event.fields for call in write.writes)


def _edits_to_prove(evidence: Evidence) -> list[RecordedAction]:
    """The form's edits. Where no value was entered, the boxes that were ticked in it."""
    if evidence.changes or evidence.constants or evidence.flow.boxes:
        return evidence.edits
    ticks = [move for move in evidence.own[:-1] if move.verb == "check" and not move.picked_by]
    return [move for move in ticks if move.twin_in(evidence.write.view) is not None] or evidence.edits


def _came_filled(evidence: Evidence, edits: list[RecordedAction]) -> bool:
    if any(move.attribute("value") and (move.verb == "fill" or evidence.keys) for move in evidence.edits):
        return True
    return bool(edits and evidence.keys) and _is_a_records_form(evidence)


def _is_a_records_form(evidence: Evidence) -> bool:
    """Whether the site has put the record's name into a field. That field may be on another tab of the form."""
    typed = {move.action.node for move in evidence.edits}
    views = [move.view for move in evidence.own if move.document == evidence.write.document]
    fields = (node for view in views for node in view.page.with_role("textbox") if number_of(node) not in typed)
    return any(evidence.flow.whole(node.get("value", ""), names=evidence.keys) for node in fields)


def _enters_a_key(evidence: Evidence, edit: RecordedAction) -> bool:
    """Whether the edit names the record, in a write that changes other values."""
    return bool(evidence.changes) and not evidence.value_names(str(edit.step.with_)).isdisjoint(evidence.keys)


def _field_checks(evidence: Evidence, fields: set[str], route: Route) -> list[Check]:
    """The checks of these fields before the write, made on the page that the route loads."""
    telling = [check for check in evidence.write.step.before if check.value in fields and check.equals != template.ANY]
    asked = names_in([route.load, route.steps])  # a search box only shows what it was given
    return [check.model_copy(update=vars(route)) for check in telling if not names_in(check.equals) & asked]


def in_the_new_records_form(evidence: Evidence) -> Iterator[list[Check]]:
    """A site may answer a new record with its form, at an address of its own. The form was loaded again to see this."""
    landing = evidence.line.outcome(evidence.write)
    if landing is None or is_same_list(landing, evidence.write.view):
        return
    address = evidence.addresses.to_recognise(landing.url)
    if not (is_foreseen(address) or evidence.addresses.is_of_one_record(landing.url)):
        return
    for view in evidence.line.second_look:
        if view.url == landing.url and not view.event.frame:
            yield _created_with_fields(evidence, view, address)


def _created_with_fields(evidence: Evidence, view: PageState, address: str) -> list[Check]:
    held = [check for check in evidence.write.step.before if _shows_a_change(evidence, check, view)]
    checks = [Check(created=address, value=check.value, equals=check.equals) for check in held]
    if checks and is_foreseen(address):
        checks[0].listed = Check(load=address, one_more=checks[0].value)
    return checks


def _shows_a_change(evidence: Evidence, check: Check, view: PageState) -> bool:
    """Whether the check is of a field with a new value, and holds on this page."""
    return bool(names_in(check.equals) & {*evidence.changes}) and _holds(evidence, check, view)


def _holds(evidence: Evidence, check: Check, view: PageState) -> bool:
    if not check.value or check.equals is None:
        return False
    field = view.page.find_one(parse_target(check.value), evidence.flow.values)
    return field is not None and template.matches(check.equals, evidence.flow.values, view.page.value(field))


def fields_of_the_new_record(evidence: Evidence, checks: list[Check]) -> list[Check]:
    """A new record's page may have its name as a title, and its other values only in the fields of its form."""
    if not any(check.created for check in checks):
        return []
    proved = names_in(checks)
    in_form = next(in_the_new_records_form(evidence), [])
    return [check.model_copy(update={"listed": None}) for check in in_form if names_in(check.equals) - proved]


def boxes_in_form(evidence: Evidence, checks: list[Check]) -> list[Check]:
    """Proves booleans by the checkboxes in the record's form. A list often shows them as icons, or not at all."""
    unproved = evidence.flow.booleans.keys() - names_in(checks)
    in_form = next(kept_in_form(evidence), []) if unproved else []
    return [check for check in in_form if names_in(check.equals) & unproved]
