"""Labels the GETs: most load a page, some are held open, and a few write."""

from collections import defaultdict

from wellworn.compiler.calls import Address, address_of, said_by
from wellworn.compiler.classify.effects import count_showing, has_changed, has_like, is_in_address, is_same_place
from wellworn.compiler.timeline import PageState, RecordedAction, RecordedRequest, Ruling, Timeline
from wellworn.compiler.words import DESTROYING, words_in
from wellworn.core.masking import TOKEN
from wellworn.core.records.on_pages import records_in
from wellworn.core.workflow.field_rules import carries

LONG_POLL_S, SHORT_POLL_S = 8.0, 2.0
AT_ONCE_S = 0.5
SHORTEST_SIGNATURE = 8
_SIGNATURES = {"confirm", "csrf", "xsrf", "nonce", "wpnonce", "sesskey", "token"}
_SUSPECT = DESTROYING | {"save", "send", "update", "approve", "archive"}


def label_gets(line: Timeline, *, has_outputs: bool, is_a_part: bool) -> None:
    _label_loads(line, has_outputs)
    _label_writes(line, has_outputs or is_a_part)


def _label_loads(line: Timeline, has_outputs: bool) -> None:
    gets = [call for call in (*line.calls, *line.second_look_calls) if call.event.method == "GET"]
    rulings = {address: _as_background(line, calls, has_outputs) for address, calls in _scripted(gets).items()}
    for call in gets:
        if not call.is_settled:
            ruling = None if call.is_page else rulings.get(address_of(call.request))
            call.rule(ruling or Ruling("navigation", ""))


def _scripted(calls: list[RecordedRequest]) -> dict[Address, list[RecordedRequest]]:
    """The requests that a script made, by their address."""
    by_address: dict[Address, list[RecordedRequest]] = defaultdict(list)
    for call in calls:
        if call.event.type in ("xhr", "fetch"):
            by_address[address_of(call.request)].append(call)
    return by_address


def _label_writes(line: Timeline, has_a_purpose: bool) -> None:
    has_a_purpose = has_a_purpose or any(move.writes or move.downloads for move in line.moves)
    for move in reversed(line.moves):
        own = _own_get(move) if _may_write_by_get(move) else None
        if own and (why := _why_it_writes(line, move, own, has_a_purpose)):
            (_later_removal(line, move) or own).rule(Ruling("write", why))
            has_a_purpose = True


def _later_removal(line: Timeline, opening: RecordedAction) -> RecordedRequest | None:
    """A record that was opened and is then gone from its list was removed by the last link on its own pages."""
    fresh = _loaded_again(line, opening)
    if fresh is None or opening.record is None or not opening.loads or opening.label in fresh.page.by_text:
        return None
    own_page = line.outcome(opening)
    if own_page is None or opening.label not in own_page.page.by_text or opening.loads[0].is_redirected:
        return None  # it was a command itself, and not the record's name
    return next(reversed(_new_links_between(line, opening.order, fresh.order)), None)


def _new_links_between(line: Timeline, start: int, end: int) -> list[RecordedRequest]:
    """The GETs that clicks asked for, without those that only led back to an earlier page."""
    seen = {view.url for view in line.views_between(-1, start)}
    clicks = [move for move in line.moves if start < move.order < end and _may_write_by_get(move)]
    return [call for move in clicks if (call := _own_get(move)) and call.event.url not in seen]


def _may_write_by_get(move: RecordedAction) -> bool:
    return move.verb in ("click", "press") and not (move.writes or move.changes_nothing or move.is_in_field)


def _own_get(move: RecordedAction) -> RecordedRequest | None:
    """The move's first request for a page or for data, if that is a GET with no other label."""
    own = next((call for call in move.calls if call.event.type in ("document", "frame", "xhr", "fetch")), None)
    if own is None or own.role != "navigation" or own.event.method != "GET" or own.is_settled:
        return None
    return own


def _as_background(line: Timeline, calls: list[RecordedRequest], has_outputs: bool) -> Ruling | None:
    """A ruling for all the GETs to one address, if no step should wait for them."""
    is_incidental = not any(call in move.calls[:1] for move in line.moves[1:] for call in calls)
    if is_incidental and all(_is_failure(call, has_outputs) for call in calls):
        return Ruling("background", "it failed in the recording too")
    is_polled = _is_asked_again_at_once(calls)
    if any(_is_held_open(line, call, is_polled) for call in calls):
        return Ruling("background", "the site holds it open")
    return None


def _is_asked_again_at_once(calls: list[RecordedRequest]) -> bool:
    ends = [call.event.time + call.seconds for call in calls if call.seconds is not None]
    return any(0 <= call.event.time - end < AT_ONCE_S for call in calls for end in ends)


def _is_held_open(line: Timeline, call: RecordedRequest, is_polled: bool) -> bool:
    seconds = line.moves[-1].action.time - call.event.time if call.seconds is None else call.seconds
    spans_an_action = any(0 < move.action.time - call.event.time < seconds for move in line.moves)
    return seconds > LONG_POLL_S or (is_polled and spans_an_action and seconds > SHORT_POLL_S)


def _is_failure(call: RecordedRequest, has_outputs: bool) -> bool:
    """A list is not read as empty after any request has failed, so a task that reads must know of each."""
    fails_a_read = has_outputs and call.status in (0, *range(400, 500))
    return fails_a_read or (call.status or 0) >= 500 or call.status in (401, 403)


def _why_it_writes(line: Timeline, move: RecordedAction, call: RecordedRequest, has_a_purpose: bool) -> str | None:
    if _says_it_changes(move, call):
        return "its address says that it changes something"
    if not has_a_purpose and _looks_final(move, call):
        return "nothing else in the task changes or reads anything, and its link looks like a command"
    fresh = _loaded_again(line, move)
    if fresh is None and not has_a_purpose and _leaves_without_its_record(line, move):
        return "nothing else in the task changes or reads anything, and the record no longer showed after its link"
    if fresh is None or move.node is None:
        return None
    if has_a_purpose and not _stays_on_its_page(line, move, call):
        return None
    if _added_a_record(line, move, call, fresh):
        return "a fresh page then listed what it carried"
    return _why_its_page_changed(move, fresh, is_last_resort=call.is_redirected and not has_a_purpose)


def _says_it_changes(move: RecordedAction, call: RecordedRequest) -> bool:
    is_alone = all(other.event.method == "GET" for other in move.calls)
    return bool(said_by(call.request) & _SUSPECT) and is_alone and (call.is_redirected or not call.is_page)


def _looks_final(move: RecordedAction, call: RecordedRequest) -> bool:
    """A link may write and answer with a plain page. A site signs such a link, so that no other site can forge it."""
    if said_by(call.request) & DESTROYING:
        return True
    links = [link.get("href", "") for link in move.view.page.with_role("link")]
    for name, texts in call.event.fields.items():
        is_on_most_links = sum(f"{name}=" in link for link in links) > len(links) / 2  # as a session's id is
        if words_in(name) & _SIGNATURES and (TOKEN in texts or len(texts[0]) >= SHORTEST_SIGNATURE):
            return not is_on_most_links
    return False


def _leaves_without_its_record(line: Timeline, move: RecordedAction) -> bool:
    """Whether the click led to a page that no longer names the record that was opened, as a link that deletes does."""
    outcome = line.outcome(move)
    if not move.loads or outcome is None:
        return False
    was, now = (view.page.text(view.page.root) + view.event.xml for view in (move.view, outcome))
    names = [name for name in _names_of_picked_records(line, move) if name and name in was]
    return bool(names) and not any(name in now for name in names)


def _names_of_picked_records(line: Timeline, move: RecordedAction) -> list[str]:
    """The values that earlier moves clicked or searched for. With no values named, the last record that was opened."""
    earlier = [one for one in line.moves if one.order < move.order]
    if line.header.params is None:
        return [one.label for one in earlier if one.loads and one.record is not None][-1:]
    records = [one.view.page.text(one.record) for one in earlier if one.record is not None]
    touched = "\n".join([*records, *(text for one in earlier for text in (one.label, *one.texts))])
    return [value for value in line.header.params.values() if isinstance(value, str) and value in touched]


def _stays_on_its_page(line: Timeline, move: RecordedAction, call: RecordedRequest) -> bool:
    if not call.is_page:
        return True
    outcome = line.outcome(move)
    return call.is_redirected and outcome is not None and is_same_place(outcome, move.view)


def _why_its_page_changed(move: RecordedAction, fresh: PageState, *, is_last_resort: bool) -> str | None:
    """As the last resort, it is enough that the clicked element is gone."""
    if fresh.url != move.view.url:
        return None
    if (record := move.record) is not None and has_changed(move.view, record, fresh):
        return "its record had changed on a fresh page"
    if is_last_resort and not has_like(fresh, move):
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
