"""Turns a trace's events into a timeline."""

from collections import defaultdict, deque

from wellworn.compiler.timeline import BLANK, PageState, RecordedAction, RecordedRequest, Timeline
from wellworn.core import trace
from wellworn.core.tried import LaterPage

SAME_MOMENT_S = 2.0


def timeline_of(recorded: trace.Trace) -> Timeline:
    events = recorded.events
    line = Timeline(recorded.header, [RecordedAction(trace.Action(verb="open", value=recorded.header.url), -1)], [], [])
    line.decisions.tried, line.choices = recorded.tried, recorded.choices
    end = next((at for at, event in enumerate(events) if event.kind == "second_look"), len(events))
    typed_addresses = _typed_addresses(events[:end])
    reader = _Reader(line, end)
    for order, event in enumerate(events):
        if order in typed_addresses and isinstance(event, trace.Request):
            address = _with_fragment(event, events[order:])
            opening = trace.Action(verb="open", value=address, time=event.time, tab=event.tab)
            line.moves.append(RecordedAction(opening, order))
        reader.read(event, order)
    _add_holders(reader.views, events)
    _add_views(line, list(reader.views.values()), end)
    line.later_pages = _later_pages(recorded)
    _add_replies(reader.calls, events)
    _add_causes(reader.calls, events)
    _add_blocks(reader.calls, events)
    if recorded.cut_off:
        line.warn("The trace was cut off. The workflow ends where the trace ends: check its last steps.")
    return line


class _Reader:
    """Goes through the events in order. An action begins a move, and what follows belongs to that move."""

    def __init__(self, line: Timeline, end: int) -> None:
        self.line = line
        self.end = end  # the place where the person stopped, and the second look began
        self.views: dict[str, PageState] = {}
        self.calls: list[RecordedRequest] = []
        self._controls: dict[str, trace.Controls] = {}  # by document
        self._urls: dict[int, str] = {}  # by tab
        self._afterwards = RecordedAction(trace.Action(verb="open"), -1, calls=line.second_look_calls)

    def read(self, event: trace.Event, order: int) -> None:
        move = self.line.moves[-1] if order < self.end else self._afterwards
        match event:
            case trace.Page():
                self._add_view(event, order)
            case trace.Controls():
                self._controls[event.document] = event
            case trace.Action(verb="mark", value="harmless"):
                move.changes_nothing = True
            case trace.Action():
                self._add_move(event, order)
            case trace.Request():
                self.calls.append(RecordedRequest(event, order))
                move.calls.append(self.calls[-1])
            case trace.NativeDialog():
                move.dialogs.append(event)
            case trace.Signal():
                self._note_signal(event, move)

    def _add_view(self, page: trace.Page, order: int) -> None:
        if not page.frame:
            self._urls[page.tab] = page.url
        if order < self.end and _is_late(page, self.line.moves, self.views):
            order = self.line.moves[-1].order - 1
        self.views[page.id] = PageState(page, order, self._urls.get(page.tab, page.url))

    def _add_move(self, action: trace.Action, order: int) -> None:
        if order < self.end and (action.verb == "open" or action.page in self.views):
            move = RecordedAction(action, order, self.views.get(action.page, BLANK))
            move.controls = self._controls.get(move.document)
            self.line.moves.append(move)

    def _note_signal(self, signal: trace.Signal, move: RecordedAction) -> None:
        if signal.kind == "opened":
            move.opens_tab = True
        elif signal.kind == "download":
            move.downloads, move.opens_tab = True, False  # a tab that only showed the file
            move.file_name = signal.text
        elif signal.kind == "unsupported":
            self.line.warn(f"The recording has {signal.text}. That is not supported, so the replay may fail.")


def _add_holders(views: dict[str, PageState], events: list[trace.Event]) -> None:
    """Gives each view of a frame the element that holds the frame."""
    frames = [event for event in events if isinstance(event, trace.Frame) and event.page in views]
    holders = {frame.frame: (views[frame.page], frame.node) for frame in frames}
    for view in views.values():
        view.holder = holders.get(view.event.frame)


def _add_views(line: Timeline, views: list[PageState], end: int) -> None:
    usable = [view for view in views if view.url.startswith("http") and (view.holder or not view.event.frame)]
    line.views = [view for view in usable if view.order < end]
    final_states = {(view.event.tab, view.event.frame): view for view in usable if view.order > end}
    line.second_look = list(final_states.values())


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
        if isinstance(event, trace.Response | trace.Reply | trace.Data):
            for call in by_id[event.id]:
                _add_reply(call, event)


def _add_reply(call: RecordedRequest, event: trace.Response | trace.Reply | trace.Data) -> None:
    match event:
        case trace.Response() if call.status is None:
            call.status, call.seconds = event.status, event.time - call.event.time
        case trace.Reply():
            call.reply_size = max(call.reply_size, event.size)
            call.hands_a_key |= event.hands_a_key
        case trace.Data() if event.id:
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
        _drop_older(waiting, sent.time - SAME_MOMENT_S)
        if last and sent.id and last[0] == sent.id:  # a further call of the same batch
            _add_cause(call, last[1])
        elif waiting and waiting[0].time < sent.time + SAME_MOMENT_S:
            last = sent.id, waiting.popleft()
            _add_cause(call, last[1])


def _drop_older(waiting: deque[trace.Sending], time: float) -> None:
    while waiting and waiting[0].time < time:
        waiting.popleft()


def _add_cause(call: RecordedRequest, sending: trace.Sending) -> None:
    sent = call.event
    call.cause, call.after_navigation = sending.cause, sending.after_navigation
    is_piece = sent.is_piece or sending.is_piece
    call.event = sent.model_copy(update={"fields": sent.fields | sending.fields, "is_piece": is_piece})


def _typed_addresses(events: list[trace.Event]) -> set[int]:
    """Page loads that no page asked for: the address bar, Back, Reload."""
    found: set[int] = set()
    shown: dict[int, str] = {}
    since_shown: dict[int, list[int]] = defaultdict(list)  # by tab, the places of its loads and of what asked for one
    for order, event in enumerate(events):
        if _loads_or_asks_to(event):
            since_shown[event.tab].append(order)
        elif isinstance(event, trace.Page) and not event.frame and shown.get(event.tab) != event.document:
            own, since_shown[event.tab] = _split_at_page(events, since_shown[event.tab], event)
            if event.tab in shown and (load := _unasked_load(events, own)) is not None:
                found.add(load)
            if event.url.startswith("http"):
                shown[event.tab] = event.document
    return found


def _loads_or_asks_to(event: trace.Event) -> bool:
    if isinstance(event, trace.Signal):
        return event.kind in ("leave", "download")
    return isinstance(event, trace.Request) and event.type in ("document", "redirect")


def _unasked_load(events: list[trace.Event], places: list[int]) -> int | None:
    """The place of the last page load, unless a signal or a posted form shows that a page asked for it."""
    if any(getattr(events[at], "method", "") != "GET" for at in places):
        return None
    return next((at for at in reversed(places) if getattr(events[at], "type", "") == "document"), None)


def _split_at_page(events: list[trace.Event], places: list[int], page: trace.Page) -> tuple[list[int], list[int]]:
    """Splits `places` into the events that led to this page, and the later ones.

    There are later ones if the snapshot came late: see `_is_late`.
    """
    urls = [getattr(events[at], "url", "") for at in places]
    last = max((index for index, url in enumerate(urls) if url == page.url.partition("#")[0]), default=len(urls))
    has_later_load = any(getattr(events[at], "type", "") == "document" for at in places[last + 1 :])
    return (places[: last + 1], places[last + 1 :]) if has_later_load else (places, [])
