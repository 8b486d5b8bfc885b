"""Infers what proves a write, from how the recorded pages differ before and after it."""

from collections.abc import Iterator
from itertools import islice

from wellworn.compiler.calls import said_by
from wellworn.compiler.classify.effects import is_same_list
from wellworn.compiler.proofs.evidence import Evidence, pagers_for
from wellworn.compiler.proofs.shown_values import values_shown
from wellworn.compiler.proofs.sightings import words_beside
from wellworn.compiler.steps.checks import in_words, new_text
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PageState
from wellworn.compiler.values.boxes import shown_state
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import DESTROYING, has_digit, words_in
from wellworn.core.page.snapshot import Node
from wellworn.core.records.on_pages import record_of
from wellworn.core.workflow import template
from wellworn.core.workflow.compare import spelled
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.target import Target, parse_target
from wellworn.core.workflow.walk import names_in

MOST_ROUTES = 4


def infer_proof(evidence: Evidence) -> list[Check]:
    """The best proof that the site has not refuted, or no check at all."""
    write, decisions = evidence.write, evidence.line.decisions
    proof = (
        decisions.choose("proof", write.order, f"What proves `{write.step}`?", _proofs(evidence), spell=in_words) or []
    )
    if len(proof) < 2:
        return proof
    # A form may have fields that the site does not keep with the record, such as a summary of the edit.
    question = f"Is this a part of the proof of `{write.step}`?"
    parts = (
        decisions.choose("check", write.order, question, ([one], []), part=spelled(one), spell=in_words)
        for one in proof
    )
    return [check for part in parts for check in part or []]


def _proofs(evidence: Evidence) -> Iterator[list[Check]]:
    if evidence.is_sent_again():
        return
    # Only the form shows that the old text was kept.
    first = [_kept_in_form] if evidence.old_texts else []
    weak = []  # they show that something happened to the record, but none of its new values
    for kind in (*first, _switched, _removed, values_shown, _in_the_new_records_form, _kept_in_form, _state_changed):
        for checks in filter(None, kind(evidence)):
            proof = checks + _boxes_in_form(evidence, checks)
            if evidence.changes and evidence.value_names(in_words(proof)).isdisjoint(evidence.changes):
                weak.append(proof)
            else:
                yield proof
    yield from weak


def _switched(evidence: Evidence) -> Iterator[list[Check]]:
    """Proves a checkbox that saves itself: a fresh page must show the same state."""
    write, target = evidence.write, evidence.write.target
    if write.step.action not in ("check", "uncheck") or target is None or evidence.changes:
        return
    state = "checked" if write.step.check else "unchecked"
    state = shown_state(evidence.flow.boxes[write]) if write in evidence.flow.boxes else state
    for view in reversed(evidence.later_at(write.view)):
        node = view.page.find_one(target.split_frame()[0], evidence.flow.values)
        is_so = node is not None and template.matches(state, evidence.flow.values, node.get("value", ""))
        for route in evidence.router.all_to(view) if is_so else ():
            yield [Check(**vars(route), value=str(target), equals=state)]


def _removed(evidence: Evidence) -> Iterator[list[Check]]:
    """Proves a removal: the chosen record must be gone from its list."""
    said = words_in(" ".join(move.label for move in evidence.own[-2:]))
    said = said.union(*(said_by(call.request) for call in evidence.write.writes))
    is_delete = bool(said & DESTROYING) or any(call.event.method == "DELETE" for call in evidence.write.writes)
    for view, record, target in _chosen_records(evidence) if not evidence.changes else []:
        later = [one for one in evidence.later_at(view) if _would_list(evidence, one, target)]
        is_gone = not evidence.count(later[-1], target) if later else is_delete
        # An application may show another of its lists at the same address, once it is loaded again.
        at_the_end = [one for one in later if one.document == evidence.write.document][-1:]
        is_gone &= is_delete or not any(evidence.count(one, target) for one in at_the_end)
        if not is_gone or (not is_delete and any(seen.is_record for seen in evidence.sightings(after_last=later))):
            continue
        namer = Namer(evidence.line, evidence.flow, view)
        shows = [str(namer.framed(Target("heading", title))) for title in _titles(evidence, view, later)[:1]]
        routes, holder = list(islice(evidence.router.all_to(view, searches=True), MOST_ROUTES)), record.getparent()
        if holder is not None and not any(route.is_searched for route in routes[:1]):
            routes[:0] = filter(None, [evidence.router.to_part(view, holder)])
        for route in routes:
            for pager in pagers_for(namer, route):
                yield [Check(**vars(route), shows=shows, none=str(namer.framed(target)), next=pager)]


def _would_list(evidence: Evidence, later: PageState, record: Target) -> bool:
    """False for a list that is no longer searched, and that lacked the record before the search too."""
    is_searched = any(
        evidence.flow.whole(node.get("value", ""), names=evidence.keys) for node in later.page.root.iter()
    )
    if is_searched or later.repeats is not None or evidence.count(later, record):
        return True
    searches = [move for move in evidence.own if move.verb == "fill" and move.url == later.url]
    return all(evidence.count(move.view, record) for move in searches if names_in(move.step.with_) & {*evidence.keys})


def _chosen_records(evidence: Evidence) -> Iterator[tuple[PageState, Node, Target]]:
    """The records that the write's moves picked by a value, the latest first."""
    for move in reversed(evidence.own):
        if move.node is None or not move.picked_by:
            continue
        namer = Namer(evidence.line, evidence.flow, move.view)
        for record in (record_of(move.node), namer.records.around(move.node)):
            if (
                record is not None
                and "dialog" not in record.get("role", "")
                and (keys := namer.records.keys_in(record, evidence.keys))
            ):
                yield move.view, record, evidence.record_target(move.view, record, keys)
                break


def _titles(evidence: Evidence, view: PageState, later: list[PageState]) -> list[str]:
    """Headings that show that an empty list is on the right page. The list's own title comes before the site's."""
    headings = [node.get("name", "") for node in view.page.with_role("heading") if record_of(node) is None]
    steady = [one for one in headings if one and not names_in(evidence.flow.within(one)) and not has_digit(one)]
    lasting = [one for one in steady if not later or one in later[-1].page.text(later[-1].page.root)]
    elsewhere = evidence.write.view.page.text(evidence.write.view.page.root)
    return [evidence.flow.literal(one) for one in sorted(lasting, key=lambda heading: heading in elsewhere)]


def _kept_in_form(evidence: Evidence) -> Iterator[list[Check]]:
    """Proves an edit by its form. A prefilled form shows what is stored, so a fresh one must show the new values."""
    edits, view = evidence.edits, evidence.write.view
    came_filled = any(move.attribute("value") and (move.verb == "fill" or evidence.keys) for move in edits)
    ticks = [move for move in evidence.own[:-1] if move.verb == "check" and not move.picked_by]
    if not (evidence.changes or evidence.constants or evidence.flow.boxes):
        edits = [move for move in ticks if move.twin_in(view) is not None] or edits
    came_filled |= bool(edits and evidence.keys) and _is_a_records_form(evidence)
    if not (came_filled or evidence.form_kept_the_values()) or edits[0].node is None:
        return
    entered = {
        str(move.target)
        for move in edits
        if not evidence.value_names(str(move.step.with_)) & {*evidence.keys} or not evidence.changes
    }
    first = next((move for move in edits if str(move.target) in entered), edits[0])
    telling = [check for check in evidence.write.step.before if check.value in entered and check.equals != template.ANY]
    for route in filter(None, [evidence.router.to_form(view, first)]):
        asked = names_in([route.load, route.steps])  # a search box only shows what it was given
        yield [check.model_copy(update=vars(route)) for check in telling if not names_in(check.equals) & asked]


def _in_the_new_records_form(evidence: Evidence) -> Iterator[list[Check]]:
    """A site may answer a new record with its form, at an address of its own. The form was loaded again to see this."""
    landing = evidence.line.outcome(evidence.write)
    if landing is None or is_same_list(landing, evidence.write.view):
        return
    address = evidence.addresses.to_recognise(landing.url)
    is_foreseen = bool(names_in(address)) and "*" not in address
    if not (is_foreseen or evidence.addresses.is_of_one_record(landing.url)):
        return
    for view in (view for view in evidence.line.second_look if view.url == landing.url and not view.event.frame):
        checks = [
            Check(created=address, value=check.value, equals=check.equals)
            for check in evidence.write.step.before
            if check.value and check.equals and names_in(check.equals) & {*evidence.changes}
            if (field := view.page.find_one(parse_target(check.value), evidence.flow.values)) is not None
            if template.matches(check.equals, evidence.flow.values, view.page.value(field))
        ]
        for first in checks[:1] if is_foreseen else ():
            first.listed = Check(load=address, one_more=first.value)
        yield checks


def _is_a_records_form(evidence: Evidence) -> bool:
    """Whether the site has put the record's name into a field. That field may be on another tab of the form."""
    typed = {move.action.node for move in evidence.edits}
    views = [move.view for move in evidence.own if move.document == evidence.write.document]
    fields = (node for view in views for node in view.page.with_role("textbox") if int(node.get("n", 0)) not in typed)
    return any(evidence.flow.whole(node.get("value", ""), names=evidence.keys) for node in fields)


def _boxes_in_form(evidence: Evidence, checks: list[Check]) -> list[Check]:
    """Proves booleans by the checkboxes in the record's form. A list often shows them as icons, or not at all."""
    unproved = evidence.flow.booleans.keys() - names_in(checks)
    in_form = next(_kept_in_form(evidence), []) if unproved else []
    return [check for check in in_form if names_in(check.equals) & unproved]


def _state_changed(evidence: Evidence) -> Iterator[list[Check]]:
    """Proves a write that has no values, such as closing or archiving, by words that are new on the page."""
    view = evidence.write.view
    if evidence.changes or evidence.constants or any(move in evidence.flow.boxes for move in evidence.own):
        return
    for listed, record, target in _chosen_records(evidence):
        for later in reversed(evidence.later_at(listed)):
            yield from ([check] for check in _record_changed(evidence, record, target, later))
    scope = evidence.write.target.split_frame()[0].scope if evidence.write.target else None
    for later in evidence.later_at(view)[-1:] if not (scope and scope.names()) else []:
        # The write's own page may have been only a question, without the usual parts.
        moves = [move for move in evidence.line.moves if move.order <= evidence.write.order and move.url == view.url]
        namer, is_fresh = Namer(evidence.line, evidence.flow, later), evidence.line.is_loaded_afterwards(later)
        usual = [move.view.page for move in moves]
        route, text = evidence.router.to(later), new_text(namer, *usual)
        if text is None and is_fresh:  # a notice that outlasts a new load tells the record's state
            text = new_text(namer, *usual, in_notices=True)
        if route and text:
            yield [Check(**vars(route), more=str(text))]


def _record_changed(evidence: Evidence, old: Node, target: Target, later: PageState) -> Iterator[Check]:
    record = later.page.find_one(target, evidence.flow.values)
    if record is None or not (route := evidence.router.to(later, searches=True)):
        return
    namer = Namer(evidence.line, evidence.flow, later)
    pager = pagers_for(namer, route)[0]
    if states := frozenset(words_beside(record) - words_beside(old)):
        keys = namer.records.keys_in(record, evidence.keys)
        changed, has = evidence.with_columns(later, record, evidence.sights.pieces(record, states), keys)
        yield Check(**vars(route), more=str(namer.framed(changed)), has=has, next=pager)
    for switch, state in _switches_in(record, evidence.flow).items():
        if _switches_in(old, evidence.flow).get(switch, state) != state:
            yield Check(**vars(route), value=str(namer.framed(switch.inside(target))), equals=state)
    was, now = _controls_in(old, evidence.flow), _controls_in(record, evidence.flow)
    for control in (one for one in now if one not in was):
        yield Check(**vars(route), more=str(namer.framed(control.inside(target))), next=pager)
    for control in (one for one in was if one not in now):
        yield Check(**vars(route), shows=[str(namer.framed(target))], none=str(namer.framed(control.inside(target))))


def _switches_in(record: Node, flow: Flow) -> dict[Target, str]:
    named = [node for node in record.iter() if node.get("role") in ("switch", "checkbox") and node.get("name")]
    return {Target(node.get("role", ""), flow.within(node.get("name", ""))): node.get("value", "") for node in named}


def _controls_in(record: Node, flow: Flow) -> list[Target]:
    named = [node for node in record.iter() if node.get("role") in ("button", "link") and node.get("name")]
    steady = [node for node in named if not has_digit(node.get("name", ""))]
    return [Target(node.get("role", ""), flow.within(node.get("name", ""))) for node in steady]
