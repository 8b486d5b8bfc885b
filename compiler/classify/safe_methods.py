"""Labels the GETs: most load a page, some are held open, and a few write."""

from collections import defaultdict

from wellworn.compiler.calls import Address, address_of, said_by
from wellworn.compiler.classify.effects import count_showing, has_changed, has_like, is_in_address, is_same_place
from wellworn.compiler.timeline import PageState, RecordedAction, RecordedRequest, Ruling, Timeline
from wellworn.compiler.words import DESTROYING
from wellworn.core.records.on_pages import record_of, records_in
from wellworn.core.workflow.field_rules import carries

LONG_POLL_S, SHORT_POLL_S = 8.0, 2.0
AT_ONCE_S = 0.5
_SUSPECT = DESTROYING | {"save", "send", "update", "approve", "archive"}


def label_gets(line: Timeline, *, has_outputs: bool) -> None:
    gets = [call for call in (*line.calls, *line.second_look_calls) if call.event.method == "GET"]
    by_address: dict[Address, list[RecordedRequest]] = defaultdict(list)
    for call in gets:
        if call.event.type in ("xhr", "fetch"):
            by_address[address_of(call.request)].append(call)
    rulings = {address: _as_background(line, calls, has_outputs) for address, calls in by_address.items()}
    for call in gets:
        if not call.is_settled:
            ruling = None if call.is_page else rulings.get(address_of(call.request))
            call.rule(ruling or Ruling("navigation", ""))
    has_a_purpose = has_outputs or any(move.writes or move.downloads for move in line.moves)
    for move in reversed(line.moves):
        own = next((call for call in move.calls if call.event.type in ("document", "frame", "xhr", "fetch")), None)
        if move.verb not in ("click", "press") or move.writes or move.changes_nothing or move.is_in_field:
            continue
        if own is None or own.role != "navigation" or own.event.method != "GET" or own.is_settled:
            continue
        if why := _why_it_writes(line, move, own, has_a_purpose):
            own.rule(Ruling("write", why))
            has_a_purpose = True


def _as_background(line: Timeline, calls: list[RecordedRequest], has_outputs: bool) -> Ruling | None:
    """A ruling for all the GETs to one address, if no step should wait for them."""
    is_incidental = not any(call in move.calls[:1] for move in line.moves[1:] for call in calls)
    if is_incidental and all(_is_failure(call, has_outputs) for call in calls):
        return Ruling("background", "it failed in the recording too")
    ends = [call.event.time + call.seconds for call in calls if call.seconds is not None]
    is_asked_again = any(0 <= call.event.time - end < AT_ONCE_S for call in calls for end in ends)
    for call in calls:
        seconds = line.moves[-1].action.time - call.event.time if call.seconds is None else call.seconds
        spans_an_action = any(0 < move.action.time - call.event.time < seconds for move in line.moves)
        if seconds > LONG_POLL_S or (is_asked_again and spans_an_action and seconds > SHORT_POLL_S):
            return Ruling("background", "the site holds it open")
    return None


def _is_failure(call: RecordedRequest, has_outputs: bool) -> bool:
    """A list is not read as empty after any request has failed, so a task that reads must know of each."""
    fails_a_read = has_outputs and call.status in (0, *range(400, 500))
    return fails_a_read or (call.status or 0) >= 500 or call.status in (401, 403)


def _why_it_writes(line: Timeline, move: RecordedAction, call: RecordedRequest, has_a_purpose: bool) -> str | None:
    is_redirected = call.is_redirected
    is_alone = all(other.event.method == "GET" for other in move.calls)
    if said_by(call.request) & _SUSPECT and is_alone and (is_redirected or not call.is_page):
        return "its address says that it changes something"
    fresh, view, node = _loaded_again(line, move), move.view, move.node
    if fresh is None or node is None:
        return None
    outcome = line.outcome(move)
    stays = not call.is_page or (is_redirected and outcome is not None and is_same_place(outcome, view))
    if has_a_purpose and not stays:
        return None
    if _added_a_record(line, move, call, fresh):
        return "a fresh page then listed what it carried"
    if fresh.url != view.url:
        return None
    if (record := record_of(node)) is not None and has_changed(view, record, fresh):
        return "its record had changed on a fresh page"
    if is_redirected and not has_a_purpose and not has_like(fresh, move):
        return "it led back to the same page, which had changed"
    return None


def _loaded_again(line: Timeline, move: RecordedAction) -> PageState | None:
    """The next fresh load of the page that the move was made on, with no other write in between."""
    view = move.view
    later = line.views_until_next_write(move.order)
    fresh = [one for one in later if one.document != view.document and is_same_place(one, view)]
    fresh = [one for one in fresh if one.url == view.url] or fresh
    return [one for one in fresh if one.document == fresh[0].document][-1] if fresh else None


def _added_a_record(line: Timeline, move: RecordedAction, call: RecordedRequest, fresh: PageState) -> bool:
    view = move.view
    typed = [m.action.value for m in line.moves if m.verb == "fill" and m.document == move.document]
    carried = [text for text in typed if carries(call.event.fields, [text]) and not is_in_address(text, fresh.url)]
    if len(records_in(fresh.page)) <= len(records_in(view.page)):
        return False
    return any(count_showing(fresh, text) > count_showing(view, text) for text in carried)
