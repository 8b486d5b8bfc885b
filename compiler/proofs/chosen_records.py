"""Proves a write by what became of the record that it chose: that is gone, or in another state."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from wellworn.compiler.calls import said_by
from wellworn.compiler.moves import moves_until
from wellworn.compiler.proofs.evidence import Evidence, pagers_for
from wellworn.compiler.proofs.routes import Route
from wellworn.compiler.proofs.sightings import Sighting, words_beside
from wellworn.compiler.steps.checks import new_text
from wellworn.compiler.timeline import PageState
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import DESTROYING, has_digit, words_in
from wellworn.core.page.snapshot import Node, Snapshot, classes
from wellworn.core.records.on_pages import record_of
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.walk import names_in

MOST_ROUTES = 4
_WORDS = re.compile(r"[^\W\d_]+([ _-]+[^\W\d_]+)*")
_INCIDENTAL = {"hover", "hovered", "focus", "focused", "selected", "odd", "even", "first", "last", "visited", "read"}


def removed(evidence: Evidence) -> Iterator[list[Check]]:
    """Proves a removal: the chosen record must be gone from its list."""
    if evidence.changes:
        return
    is_delete = _says_it_deletes(evidence)
    for view, record, target in _chosen_records(evidence):
        later = [one for one in evidence.later_at(view) if _would_list(evidence, one, target)]
        if not _is_gone(evidence, target, later, is_delete=is_delete):
            continue
        namer = evidence.namer(view)
        shows = [str(namer.framed(Target("heading", title))) for title in _titles(evidence, view, later)[:1]]
        for route in _routes_to_list(evidence, view, record):
            for pager in pagers_for(namer, route):
                yield [Check(**vars(route), shows=shows, none=str(namer.framed(target)), next=pager)]


def _says_it_deletes(evidence: Evidence) -> bool:
    said = words_in(" ".join(move.label for move in evidence.own[-2:]))
    said = said.union(*(said_by(call.request) for call in evidence.write.writes))
    return bool(said & DESTROYING) or any(call.event.method == "DELETE" for call in evidence.write.writes)


def _is_gone(evidence: Evidence, record: Target, later: list[PageState], *, is_delete: bool) -> bool:
    """`later` are the views of the record's list after the write. A write that says it deletes needs none."""
    if not later:
        return is_delete
    if evidence.count(later[-1], record):
        return False
    if is_delete:
        return True
    # An application may show another of its lists at the same address, once it is loaded again.
    in_place = [one for one in later if one.document == evidence.write.document]
    if in_place and evidence.count(in_place[-1], record):
        return False
    return not any(seen.is_record and _may_be(record, seen) for seen in evidence.sightings(after_last=later))


def _may_be(record: Target, seen: Sighting) -> bool:
    """A longer name that begins with the record's own is that of another record."""
    return any(piece in record.holding or len(template.parse(piece)) == 1 for piece in seen.pieces)


def _routes_to_list(evidence: Evidence, view: PageState, record: Node) -> list[Route]:
    routes = list(islice(evidence.router.all_to(view, searches=True), MOST_ROUTES))
    holder = record.getparent()
    if holder is None or (routes and routes[0].is_searched):
        return routes
    to_part = evidence.router.to_part(view, holder)
    return [to_part, *routes] if to_part else routes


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
    """The records that the write's moves picked by a value, the latest first. A second write may pick none itself."""
    picks_its_own = any(move.picked_by for move in evidence.own)
    for move in reversed(evidence.own if picks_its_own else moves_until(evidence.line, evidence.write.order)):
        if move.node is None or not move.picked_by:
            continue
        records = evidence.namer(move.view).records
        for record in (record_of(move.node), records.around(move.node)):
            if record is None or "dialog" in record.get("role", ""):
                continue
            if keys := records.keys_in(record, evidence.keys):
                yield move.view, record, evidence.record_target(move.view, record, keys)
                break


def _titles(evidence: Evidence, view: PageState, later: list[PageState]) -> list[str]:
    """Headings that show that an empty list is on the right page. The list's own title comes before the site's."""
    headings = _steady_headings(view, evidence.flow)
    lasting = [one for one in headings if not later or one in later[-1].page.text(later[-1].page.root)]
    elsewhere = evidence.write.view.page.text(evidence.write.view.page.root)
    return [evidence.flow.literal(one) for one in sorted(lasting, key=lambda heading: heading in elsewhere)]


def _steady_headings(view: PageState, flow: Flow) -> list[str]:
    """The headings outside the records that hold neither a value nor a number."""
    headings = [node.get("name", "") for node in view.page.with_role("heading") if record_of(node) is None]
    return [one for one in headings if one and not names_in(flow.within(one)) and not has_digit(one)]


def state_changed(evidence: Evidence) -> Iterator[list[Check]]:
    """Proves a write that has no values, such as closing or archiving, by words that are new on the page."""
    write = evidence.write
    if evidence.changes or evidence.constants or any(move in evidence.flow.boxes for move in evidence.own):
        return
    yield from _in_each_later_view(evidence, _record_changed)
    if not _is_made_in_a_record(evidence):
        # The write's own page may have been only a question, without the usual parts.
        usual = [move.view.page for move in moves_until(evidence.line, write.order) if move.url == write.url]
        # And a menu that was open for the write may have offered the new state by its name.
        yield from ([check] for pages in (usual, usual[:1]) if (check := _page_changed(evidence, pages)))
    yield from _in_each_later_view(evidence, _record_looks_different)


def _in_each_later_view(
    evidence: Evidence, differences: Callable[[Evidence, Node, Target, PageState], Iterator[Check]]
) -> Iterator[list[Check]]:
    for listed, record, target in _chosen_records(evidence):
        for later in reversed(evidence.later_at(listed)):
            yield from ([check] for check in differences(evidence, record, target, later))


def _is_made_in_a_record(evidence: Evidence) -> bool:
    scope = evidence.write.target.split_frame()[0].scope if evidence.write.target else None
    return bool(scope and scope.names())


def _page_changed(evidence: Evidence, usual: list[Snapshot]) -> Check | None:
    write, line = evidence.write, evidence.line
    if not (views := evidence.later_at(write.view)):
        return None
    later = views[-1]
    namer = evidence.namer(later)
    # In a list, a new text may be that of the record which has moved up from the next page.
    is_a_list = any(view.url == write.url for view, _, _ in _chosen_records(evidence))
    route, text = evidence.router.to(later), new_text(namer, *usual, outside_records=is_a_list)
    if text is None and line.is_loaded_afterwards(later):  # a notice that outlasts a new load tells the record's state
        text = new_text(namer, *usual, outside_records=is_a_list, in_notices=True)
    return Check(**vars(route), more=str(text)) if route and text else None


def _record_changed(evidence: Evidence, old: Node, target: Target, later: PageState) -> Iterator[Check]:
    record = later.page.find_one(target, evidence.flow.values)
    if record is None or not (route := evidence.router.to(later, searches=True)):
        return
    namer = evidence.namer(later)
    pager = pagers_for(namer, route)[0]
    new_words = words_beside(record) - words_beside(old)
    if states := frozenset(word for word in new_words if not evidence.flow.may_derive(word)):
        keys = namer.records.keys_in(record, evidence.keys)
        changed, has = evidence.with_columns(later, record, evidence.sights.pieces(record, states), keys)
        yield Check(**vars(route), more=str(namer.framed(changed)), has=has, next=pager)
    for switch, state in _turned_switches(old, record, evidence.flow).items():
        yield Check(**vars(route), value=str(namer.framed(switch.inside(target))), equals=state)
    for control in _controls_only_in(record, old, evidence.flow):
        yield Check(**vars(route), more=str(namer.framed(control.inside(target))), next=pager)
    for control in _controls_only_in(old, record, evidence.flow):
        yield Check(**vars(route), shows=[str(namer.framed(target))], none=str(namer.framed(control.inside(target))))


def _record_looks_different(evidence: Evidence, old: Node, target: Target, later: PageState) -> Iterator[Check]:
    """A state may show only as an icon or a colour. Only a fresh page counts, since a click leaves marks of its own."""
    record = later.page.find_one(target, evidence.flow.values)
    route = evidence.router.to(later, searches=True)
    if record is None or route is None or later.document == evidence.write.document:
        return
    namer = evidence.namer(later)
    pager, had = pagers_for(namer, route)[0], {look for node in old.iter() for look in _looks(node)}
    for node in record.iter():
        for look in (look for look in _looks(node) if look not in had and not evidence.flow.may_derive(look)):
            marked = Target("css", look).inside(target)
            if node is record:
                marked = replace(target, kind="css", name=f"{record.get('tag')}{look}")
            yield Check(**vars(route), more=str(namer.framed(marked)), next=pager)


def _looks(node: Node) -> list[str]:
    """Selectors for the element's tooltip and classes, without those that follow the mouse or the row's position."""
    title = node.get("title", "")
    worded = [word for word in classes(node) if _WORDS.fullmatch(word) and not words_in(word) & _INCIDENTAL]
    return [f'[title="{title}"]'] * bool(_WORDS.fullmatch(title)) + [f".{word}" for word in worded]


def _turned_switches(old: Node, new: Node, flow: Flow) -> dict[Target, str]:
    was = _switches_in(old, flow)
    return {switch: state for switch, state in _switches_in(new, flow).items() if was.get(switch, state) != state}


def _switches_in(record: Node, flow: Flow) -> dict[Target, str]:
    named = [node for node in record.iter() if node.get("role") in ("switch", "checkbox") and node.get("name")]
    return {Target(node.get("role", ""), flow.within(node.get("name", ""))): node.get("value", "") for node in named}


def _controls_only_in(record: Node, other: Node, flow: Flow) -> list[Target]:
    shared = _controls_in(other, flow)
    return [control for control in _controls_in(record, flow) if control not in shared]


def _controls_in(record: Node, flow: Flow) -> list[Target]:
    named = [node for node in record.iter() if node.get("role") in ("button", "link") and node.get("name")]
    steady = [node for node in named if not has_digit(node.get("name", ""))]
    return [Target(node.get("role", ""), flow.within(node.get("name", ""))) for node in steady]
