"""Turns a trace's events into a timeline."""

from collections import defaultdict, deque

from wellworn.compiler.timeline import BLANK, PageState, RecordedAction, RecordedRequest, Timeline
from wellworn.core import trace
from wellworn.core.tried import LaterPage

SAME_MOMENT_S = 2.0


def timeline_of(recorded: trace.Trace) -> Timeline:
    line = Timeline(recorded.header, [RecordedAction(trace.Action(verb="open", value=recorded.header.url), -1)], [], [])
    line.decisions.tried = recorded.tried
    views: dict[str, PageState] = {}
    calls: list[RecordedRequest] = []
    controls: dict[str, trace.Controls] = {}
    urls: dict[int, str] = {}
    afterwards = RecordedAction(trace.Action(verb="open"), -1, calls=line.second_look_calls)
    ends = (at for at, event in enumerate(recorded.events) if event.kind == "second_look")
    end = next(ends, len(recorded.events))
    typed_addresses = _typed_addresses(recorded.events[:end])
    for order, event in enumerate(recorded.events):
        if order in typed_addresses and isinstance(event, trace.Request):
            address = _with_fragment(event, recorded.events[order:])
            line.moves.append(
                RecordedAction(trace.Action(verb="open", value=address, time=event.time, tab=event.tab), order)
            )
        move = line.moves[-1] if order < end else afterwards
        match event:
            case trace.Page():
                if not event.frame:
                    urls[event.tab] = event.url
                shown_at = move.order - 1 if order < end and _is_late(event, line.moves, views) else order
                views[event.id] = PageState(event, shown_at, urls.get(event.tab, event.url))
            case trace.Controls():
                controls[event.document] = event
            case trace.Action(verb="mark", value="harmless"):
                move.changes_nothing = True
            case trace.Action() if order < end and (event.verb == "open" or event.page in views):
                line.moves.append(RecordedAction(event, order, views.get(event.page, BLANK)))
                line.moves[-1].controls = controls.get(line.moves[-1].document)
            case trace.Request():
                calls.append(RecordedRequest(event, order))
                move.calls.append(calls[-1])
            case trace.NativeDialog():
                move.dialogs.append(event)
            case trace.Signal(kind="opened"):
                move.opens_tab = True
            case trace.Signal(kind="download"):
                move.downloads, move.opens_tab = True, False  # a tab that only showed the file
                move.file_name = event.text
            case trace.Signal(kind="unsupported"):
                line.warn(f"The recording has {event.text}. That is not supported, so the replay may fail.")
    holders = {
        e.frame: (views[e.page], e.node) for e in recorded.events if isinstance(e, trace.Frame) and e.page in views
    }
    for view in views.values():
        view.holder = holders.get(view.event.frame)
    line.views = [v for v in views.values() if v.url.startswith("http") and (v.holder or not v.event.frame)]
    line.second_look = list({(v.event.tab, v.event.frame): v for v in line.views if v.order > end}.values())
    line.views = [view for view in line.views if view.order < end]
    line.later_pages = _later_pages(recorded)
    _add_replies(calls, recorded.events)
    _add_causes(calls, recorded.events)
    _add_blocks(calls, recorded.events)
    if recorded.cut_off:
        line.warn("The trace was cut off. The workflow ends where the trace ends: check its last steps.")
    return line


def _later_pages(recorded: trace.Trace) -> list[PageState]:
    views = []
    for order, later in enumerate(recorded.tried, len(recorded.events)):
        if isinstance(later, LaterPage):
            name = f"later-{later.move}"
            page = trace.Page(id=name, document=name, url=later.url, xml=later.xml)
            views.append(PageState(page, order, later.url, repeats=later.move))
    return views


def _is_late(page: trace.Page, moves: list[RecordedAction], views: dict[str, PageState]) -> bool:
    """Whether this snapshot belongs before the last move, an address that the person typed.

    The recorder may save a page only after the next page was requested.
    """
    if len(moves) < 2 or moves[-1].verb != "open" or any(view.order >= moves[-1].order for view in views.values()):
        return False
    before, now = ({call.event.url for call in move.calls if call.is_page} for move in moves[-2:])
    return page.url in before - now


def _with_fragment(load: trace.Request, later: list[trace.Event]) -> str:
    """The address of a page load, with the part after the #, which a request does not have."""
    page = next((e for e in later if isinstance(e, trace.Page) and e.tab == load.tab and not e.frame), None)
    return page.url if page and page.url.partition("#")[0] == load.url else load.url


def _add_replies(calls: list[RecordedRequest], events: list[trace.Event]) -> None:
    by_id: dict[int, list[RecordedRequest]] = defaultdict(list)  # the calls of a batch share one
    for call in calls:
        by_id[call.event.id].append(call)
    for event in events:
        if isinstance(event, trace.Response):
            for call in (call for call in by_id[event.id] if call.status is None):
                call.status, call.seconds = event.status, event.time - call.event.time
        elif isinstance(event, trace.Reply):
            for call in by_id[event.id]:
                call.reply_size = max(call.reply_size, event.size)
                call.hands_a_key |= event.hands_a_key
        elif isinstance(event, trace.Data) and event.id:
            for call in by_id[event.id]:
                call.data = event


def _add_blocks(calls: list[RecordedRequest], events: list[trace.Event]) -> None:
    for event in events:
        if isinstance(event, trace.Signal) and event.kind == "blocked":
            alike = [
                call for call in calls if str(call.request) == event.text and not (call.status or call.was_blocked)
            ]
            if alike:
                nearest = min(alike, key=lambda call: abs(call.event.time - event.time))
                nearest.was_blocked = abs(nearest.event.time - event.time) < SAME_MOMENT_S


def _add_causes(calls: list[RecordedRequest], events: list[trace.Event]) -> None:
    """Pairs the page's report of each request with the browser's. Both come in the same order."""
    told: dict[tuple[int, str, str], deque[trace.Sending]] = defaultdict(deque)
    for event in events:
        if isinstance(event, trace.Sending):
            told[event.tab, event.method, event.url].append(event)
    last: tuple[int, trace.Sending] | None = None
    for call in calls:
        sent, waiting = call.event, told[call.event.tab, call.event.method, call.event.url]
        while waiting and waiting[0].time < sent.time - SAME_MOMENT_S:
            waiting.popleft()
        if last and sent.id and last[0] == sent.id:
            sending = last[1]
        elif waiting and waiting[0].time < sent.time + SAME_MOMENT_S:
            sending = waiting.popleft()
        else:
            continue
        last = sent.id, sending
        call.cause, call.after_navigation = sending.cause, sending.after_navigation
        is_piece = sent.is_piece or sending.is_piece
        call.event = sent.model_copy(update={"fields": sent.fields | sending.fields, "is_piece": is_piece})


def _typed_addresses(events: list[trace.Event]) -> set[int]:
    """Page loads that no page asked for: the address bar, Back, Reload."""
    found: set[int] = set()
    shown: dict[int, str] = {}
    since_shown: dict[int, list[int]] = defaultdict(list)  # by tab, the places of its loads and of what asked for one
    for order, event in enumerate(events):
        is_asking = isinstance(event, trace.Signal) and event.kind in ("leave", "download")
        if is_asking or (isinstance(event, trace.Request) and event.type in ("document", "redirect")):
            since_shown[event.tab].append(order)
        elif isinstance(event, trace.Page) and not event.frame and shown.get(event.tab) != event.document:
            own, since_shown[event.tab] = _split_at_page(events, since_shown[event.tab], event)
            loads = [at for at in own if getattr(events[at], "type", "") == "document"]
            was_asked = any(getattr(events[at], "method", "") != "GET" for at in own)
            if event.tab in shown and loads and not was_asked:
                found.add(loads[-1])
            if event.url.startswith("http"):
                shown[event.tab] = event.document
    return found


def _split_at_page(events: list[trace.Event], places: list[int], page: trace.Page) -> tuple[list[int], list[int]]:
    """Splits `places` into the events that led to this page, and the later ones.

    There are later ones if the snapshot came late: see `_is_late`.
    """
    urls = [getattr(events[at], "url", "") for at in places]
    last = max((index for index, url in enumerate(urls) if url == page.url.partition("#")[0]), default=len(urls))
    has_later_load = any(getattr(events[at], "type", "") == "document" for at in places[last + 1 :])
    return (places[: last + 1], places[last + 1 :]) if has_later_load else (places, [])
