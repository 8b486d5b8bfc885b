"""The usual proof: a fresh page shows the write's values, in a list's record, in its text or as a new page."""

from collections.abc import Iterator
from urllib.parse import urldefrag

from wellworn.compiler.classify.effects import is_same_place
from wellworn.compiler.proofs.evidence import Evidence, pagers_for
from wellworn.compiler.proofs.new_record import state_on
from wellworn.compiler.proofs.routes import Route, is_foreseen
from wellworn.compiler.proofs.sightings import Pieces, Sighting, words_beside
from wellworn.compiler.steps.checks import new_text, showing
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PageState, RecordedAction
from wellworn.compiler.words import words_in
from wellworn.core.page.snapshot import Node
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.walk import names_in

BARELY_DRAWN = 10  # a page with under a tenth of its texts is still loading
MOST_PLACES = 4  # to which longer routes are offered
MOST_NEIGHBOURS = 50  # of a new record, whose words are compared with its own
_STATE_HEADERS = {"status", "state", "result", "outcome"}


def values_shown(evidence: Evidence) -> Iterator[list[Check]]:
    """A check of each place that shows the values and that a run can load again, the best first."""
    places = sorted(evidence.sightings(), key=lambda one: _strength(evidence, one), reverse=True)
    if evidence.form_kept_the_values():
        places = list(filter(evidence.shows_change, places))
    for seen in places:
        if (holder := seen.node.getparent()) is not None and (route := evidence.router.to_part(seen.view, holder)):
            yield from _by_route(evidence, seen, route)
        if route := evidence.router.to(seen.view):
            yield from _by_route(evidence, seen, route)
        elif _is_lasting_landing(evidence, seen.view):
            yield [_created(evidence, seen.view)]
    for seen in places[:MOST_PLACES]:
        for route in evidence.router.all_to(seen.view):
            yield from _by_route(evidence, seen, route)


def _by_route(evidence: Evidence, seen: Sighting, route: Route) -> Iterator[list[Check]]:
    check = _in_record(evidence, seen, route) if seen.is_record else _in_text(evidence, seen, route)
    if check and not _needs_the_write_first(evidence, check):
        yield [_beside_created(evidence, check, seen)]
        for pager in pagers_for(evidence.namer(seen.view), route) if seen.is_record else ():
            yield [check.model_copy(update={"next": pager})]


def _strength(evidence: Evidence, seen: Sighting) -> tuple[bool, bool, bool, bool, int, bool, int]:
    """Ranks the places that show the values. An earlier item of the tuple counts for more."""
    route = evidence.router.to(seen.view)
    # The route may need a value that only a later write has.
    needed = evidence.value_names(route.load, *map(str, route.steps)) if route else set()
    is_own_way = needed <= {*evidence.names, *evidence.keys}
    # A page that is loaded by a value which the record does not show is no search, but that value's own page.
    is_searched = bool(needed & evidence.value_names(*seen.pieces))
    is_fresh = seen.view.document != evidence.write.document
    is_listed = seen.is_record and route is not None
    return (
        evidence.shows_change(seen),
        is_listed,
        is_own_way,
        is_searched,
        len(evidence.value_names(*seen.pieces)),
        is_fresh,
        -seen.view.order,
    )


def _needs_the_write_first(evidence: Evidence, check: Check) -> bool:
    """Whether the steps click on the new record. They must not, since the count is also taken before the write."""
    clicked = evidence.value_names(*(str(step.target) for step in check.steps if step.target))
    return check.count in ("one_more", "more") and not clicked.isdisjoint(evidence.changes)


def _in_record(evidence: Evidence, seen: Sighting, route: Route) -> Check | None:
    namer = evidence.namer(seen.view)
    keys = namer.records.keys_in(seen.node, evidence.keys)
    if _was_listed_before(evidence, seen, keys):
        if _showed_it_all_along(evidence, seen, keys):
            return None
        if _shows_an_edit(evidence, seen):
            target, has = evidence.with_columns(seen.view, seen.node, seen.pieces, keys)
            return Check(**vars(route), one=str(namer.framed(target)), has=has, next=pagers_for(namer, route)[0])
        if evidence.value_names(*seen.pieces) <= {*evidence.keys}:
            return None  # it was listed before too, if only under another address
    return _as_further_record(evidence, seen, route, namer)


def _was_listed_before(evidence: Evidence, seen: Sighting, keys: Pieces) -> bool:
    """Whether the keys find just one record, both here and on a view of the list before the write."""
    by_key = evidence.record_target(seen.view, seen.node, keys)
    if not keys or evidence.count(seen.view, by_key) != 1:
        return False
    return any(evidence.count(one, by_key) == 1 for one in _earlier_at(evidence, seen.view))


def _showed_it_all_along(evidence: Evidence, seen: Sighting, keys: Pieces) -> bool:
    """Whether the record had these values whenever it was listed before the write. They then prove nothing."""
    by_key, whole = (evidence.record_target(seen.view, seen.node, held) for held in (keys, seen.pieces))
    return all(evidence.count(one, whole) for one in _earlier_at(evidence, seen.view) if evidence.count(one, by_key))


def _as_further_record(evidence: Evidence, seen: Sighting, route: Route, namer: Namer) -> Check | None:
    view, record = seen.view, seen.node
    whole = evidence.record_target(view, record, seen.pieces)
    counts = [evidence.count(one, whole) for one in _earlier_at(evidence, view) if one.url == view.url]
    now = evidence.count(view, whole)
    if now <= _count_to_exceed(evidence, seen, counts):
        return None
    if not counts and (_is_of_an_earlier_write(evidence, seen, route) or _was_there_at_first(evidence, view, whole)):
        return None
    target, has = evidence.with_columns(view, record, evidence.sights.pieces(record, _states(evidence, seen)), {})
    count = "one_more" if now - 1 in (0, *counts[-1:]) else "more"
    pager = None if _is_on_top(record) else pagers_for(namer, route)[0]
    return Check.model_validate({**vars(route), count: str(namer.framed(target)), "has": has, "next": pager})


def _is_of_an_earlier_write(evidence: Evidence, seen: Sighting, route: Route) -> bool:
    """Whether it shows only what earlier writes sent, and none of this write's own values.

    A first form may make the record, and a second one add to it. The list then has it before the second is sent.
    """
    earlier = [move.step.sends for move in evidence.line.moves if move.order < evidence.write.order]
    sent = names_in(earlier) & {*evidence.names}
    asked = evidence.value_names(*seen.pieces, route.load)  # a filter may name this write's value
    return bool(sent) and sent != {*evidence.names} and asked <= sent


def _was_there_at_first(evidence: Evidence, view: PageState, record: Target) -> bool:
    """The recording may have shown the page only before an earlier write."""
    older = [one for one in evidence.line.views_between(-1, evidence.start) if one.url == view.url]
    return any(evidence.count(one, record) >= evidence.count(view, record) for one in older[-1:])


def _earlier_at(evidence: Evidence, view: PageState) -> list[PageState]:
    return [one for one in evidence.before if is_same_place(one, view)]


def _shows_an_edit(evidence: Evidence, seen: Sighting) -> bool:
    return bool(evidence.changes) and evidence.shows_change(seen)


def _count_to_exceed(evidence: Evidence, seen: Sighting, counts_before: list[int]) -> int:
    """An edited record is listed under its key before and after, except for a moment while the list loads."""
    if _shows_an_edit(evidence, seen):
        return min(counts_before, default=0)
    return max(counts_before, default=0)


def _in_text(evidence: Evidence, seen: Sighting, route: Route) -> Check | None:
    """Counts a text that is in no record. The write's other values on that page must show too."""
    namer = evidence.namer(seen.view)
    target = showing(seen.node, next(iter(seen.pieces)))
    urls = (seen.view.url, seen.view.url.partition("#")[0])
    counts = [evidence.count(one, target) for one in _earlier_at(evidence, seen.view) if one.url in urls]
    if evidence.count(seen.view, target) <= _count_to_exceed(evidence, seen, counts):
        return None
    others = {
        w: n
        for w, n in _texts_on(evidence, seen.view).items()
        if evidence.value_names(w) - evidence.value_names(str(target)) & {*evidence.changes}
    }
    shows = [str(namer.framed(showing(node, written))) for written, node in others.items()]
    return Check(**vars(route), shows=shows, more=str(namer.framed(target)))


def _states(evidence: Evidence, seen: Sighting) -> frozenset[str]:
    """The words of a new record that give its state. Text that the site derived from the values may differ."""
    record = seen.node
    stated = _words_in_state_columns(record)
    if any(_picks_by_a_value(evidence, move) for move in evidence.own):
        return frozenset(stated)
    if not _has_plain_cells(record):
        return frozenset()
    words = words_beside(record)
    if others := [*record.itersiblings(preceding=True), *record.itersiblings()][:MOST_NEIGHBOURS]:
        words &= stated.union(*map(words_beside, others))
    return frozenset(word for word in words if not evidence.flow.may_derive(word))


def _words_in_state_columns(record: Node) -> set[str]:
    cells = [cell for cell in record if words_in(cell.get("column", "")) & _STATE_HEADERS]
    return {word for cell in cells for word in words_beside(cell)}


def _picks_by_a_value(evidence: Evidence, move: RecordedAction) -> bool:
    """Whether a value decides which element the move uses, or what it chooses there."""
    return bool(evidence.value_names(str(move.target)) or (move.verb != "fill" and names_in(move.step.with_)))


def _has_plain_cells(record: Node) -> bool:
    return all(len(part) == 0 or "column" in part.attrib for part in record)


def _is_on_top(record: Node) -> bool:
    """Whether the new record comes before the older ones. Such a list need not be read to its end."""
    before, after = record.itersiblings(preceding=True), record.itersiblings()
    is_first = not any(other.get("tag") == record.get("tag") and _has_data(other) for other in before)
    return is_first and any(other.get("tag") == record.get("tag") for other in after)


def _texts_on(evidence: Evidence, view: PageState) -> Pieces:
    """One place for each value: if possible, one where the value is the whole text."""
    pieces = {w: n for seen in evidence.sightings() if seen.view is view for w, n in reversed(seen.pieces.items())}
    kept: Pieces = {}
    for written in sorted(pieces, key=lambda written: len(template.parse(written))):
        is_telling = len(template.parse(written)) == 1 or not kept or _has_own_format(written)
        if is_telling and (evidence.value_names(written) - evidence.value_names(*kept) or not evidence.names):
            kept[written] = pieces[written]
    return kept


def _has_own_format(written: str) -> bool:
    return template.ANY not in written or any(slot.conversion for slot in template.slots(written))


def _created(evidence: Evidence, view: PageState) -> Check:
    """A check that the new record's page shows its values, and the text that the task's later writes remove."""
    view = _as_loaded(evidence, view)
    namer = evidence.namer(view)
    shows = [namer.framed(showing(node, written)) for written, node in _texts_on(evidence, view).items()]
    last = [other for other in evidence.line.views if other.url == view.url and is_same_place(other, view)][-1]
    # Before the next click, which may have opened a menu.
    untouched = evidence.line.outcome(evidence.write) if view.document != evidence.write.document else view
    is_same_page = untouched is not None and untouched.document == view.document
    at_first = evidence.namer(untouched) if untouched and is_same_page else namer
    if last.order > evidence.end and (unspent := new_text(at_first, last.page)):
        shows.append(unspent)
    address = evidence.addresses.to_recognise(view.url)
    listed = Check(load=address, one_more=str(shows[-1])) if is_foreseen(address) else None
    return Check(created=address, shows=list(map(str, [*shows, *state_on(evidence, view)])), listed=listed)


def _beside_created(evidence: Evidence, check: Check, seen: Sighting) -> Check:
    """Prefers the new record's own page, which shows more than a list. The list is then only used to find it."""
    if not evidence.line.is_loaded_afterwards(seen.view) or not check.one_more:
        return check
    landing = _new_records_page(evidence)
    if landing is None:
        return check
    created = _created(evidence, landing)
    links = {node.get("href", "") for node in seen.node.iter()}
    if landing.url.partition("#")[0] in links:
        created.listed = check
    return created


def _new_records_page(evidence: Evidence) -> PageState | None:
    for seen in filter(evidence.shows_change, evidence.sightings()):
        if not evidence.router.to(seen.view) and _is_lasting_landing(evidence, seen.view):
            return seen.view
    return None


def _as_loaded(evidence: Evidence, view: PageState) -> PageState:
    """The view closest to a fresh load. A page whose address was only changed by a script may show more."""
    same = [other for other in evidence.after if other.url == view.url and other.event.frame == view.event.frame]
    if view.document == evidence.write.document and (fresh := _loaded_anew(view, same)):
        return fresh[-1]
    return [other for other in same if other.document == view.document][-1]


def _loaded_anew(view: PageState, same: list[PageState]) -> list[PageState]:
    # An application that was still starting when the recording ended is no evidence.
    drawn = [other for other in same if len(other.page.pieces) * BARELY_DRAWN >= len(view.page.pieces)]
    return [other for other in drawn if other.document != view.document]


def _is_lasting_landing(evidence: Evidence, view: PageState) -> bool:
    following = evidence.line.following(evidence.write)
    is_landing = not evidence.line.is_loaded_afterwards(view) and (following is None or view.order < following.order)
    return is_landing and not _is_an_anchor(evidence, view) and bool(_texts_on(evidence, _as_loaded(evidence, view)))


def _is_an_anchor(evidence: Evidence, view: PageState) -> bool:
    """Whether the address is only an anchor in a list, where other records could show the values too.

    The list shows the new record without the anchor as well.
    """
    address, anchor = urldefrag(view.url)
    listed = (seen.view for seen in evidence.sightings() if seen.is_record and seen.view.url == address)
    return bool(anchor) and any(evidence.router.to(one) for one in listed)


def _has_data(row: Node) -> bool:
    return not any(cell.get("role") == "columnheader" for cell in row)
