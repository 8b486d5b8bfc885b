"""Traffic belongs to the action that came before it in the browser, in whatever order the recorder hears of them."""

import asyncio
import threading

import pytest
from websockets.sync.server import serve

from wellworn.compiler.clean.marks import as_meant
from wellworn.compiler.events import timeline_of
from wellworn.core.trace import Action, Header, Request, Sending, Signal, Trace, read_trace
from wellworn.recorder.journal import Journal

URL = "http://127.0.0.1/notes"
FIRST = Action(verb="click", page="top.1", label="first", time=1, clock=1000)
SECOND = Action(verb="click", page="top.1", label="second", time=5, clock=5000)


def sent(clock, document="", time=4.9):
    told = Sending(method="POST", url=URL, document=document, clock=clock, time=time)
    return [told, Request(id=clock, method="POST", url=URL, type="fetch", time=time)]


def order_of(*events):
    """The actions' labels and the requests' ids, as the compiler takes them."""
    meant = as_meant(Trace(Header(wellworn_trace=3, url=URL), list(events))).events
    return [one.label if isinstance(one, Action) else one.id for one in meant if isinstance(one, Action | Request)]


@pytest.mark.parametrize(
    ("traffic", "expected"),
    [
        pytest.param(sent(5002), ["first", "second", 5002], id="a worker's"),
        pytest.param(sent(5002, "frame"), ["first", "second", 5002], id="another frame's"),
        pytest.param(sent(5000), ["first", "second", 5000], id="in the click's millisecond"),
        pytest.param(sent(4999), ["first", 4999, "second"], id="sent before the click"),
        pytest.param(sent(4999) + sent(5002), ["first", 4999, "second", 5002], id="one on each side"),
        pytest.param(sent(5000, "top"), ["first", 5000, "second"], id="the clicked document's own"),
        pytest.param(sent(9000, time=2), ["first", 9000, "second"], id="by a clock that was set back"),
    ],
)
def test_traffic_that_was_heard_before_a_click_is_placed_by_the_browsers_clock(traffic, expected):
    assert order_of(FIRST, *traffic, SECOND) == expected


def test_traffic_goes_behind_every_action_that_it_overtook():
    hover = SECOND.model_copy(update={"verb": "hover", "label": "hover", "time": 4.95})
    assert order_of(FIRST, *sent(5002), hover, SECOND) == ["first", "hover", "second", 5002]


def test_an_undo_takes_back_the_traffic_that_overtook_its_step():
    assert order_of(FIRST, *sent(5002), SECOND, Signal(kind="undo", since=SECOND.time, time=6)) == ["first"]


def test_a_trace_without_the_browsers_clock_keeps_its_order():
    assert order_of(FIRST, *sent(0), SECOND.model_copy(update={"clock": 0})) == ["first", 0, "second"]


def test_a_fill_begins_at_its_first_key(tmp_path):
    journal = Journal(tmp_path / "typed.trace", Header(wellworn_trace=3, url=URL), {})
    for clock, value in enumerate(("a", "ab"), 1):
        journal.add(Action(verb="fill", page="top.1", value=value, clock=clock))
    journal.close()
    assert [(fill.value, fill.clock) for fill in read_trace(tmp_path / "typed.trace").events] == [("ab", 1)]


@pytest.fixture
def socket_url():
    with serve(list, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}/live"


def test_what_a_worker_and_a_frame_send_belongs_to_a_click_that_is_heard_last(pages, record, socket_url, monkeypatch):
    worker = f"""const socket = new WebSocket("{socket_url}");
    socket.onopen = () => {{ socket.send('{{"type": "watch"}}'); postMessage("ready") }};
    onmessage = () => {{ socket.send('{{"type": "put"}}'); fetch("/by-worker") }};"""
    pages["/worker.js"] = 200, {"Content-Type": "text/javascript"}, worker
    pages["/frame"] = """<script>onmessage = () => fetch("/by-frame", {method: "POST"})</script>"""
    pages["/"] = """<iframe src="/frame"></iframe><button disabled>OK</button><script>
    const worker = new Worker("/worker.js");
    worker.onmessage = () => { $("button").disabled = false };
    $("button").onclick = () => { worker.postMessage(1); frames[0].postMessage(1) }</script>"""
    add, held, overtaking, is_heard = Journal.add, [], [], asyncio.Event()

    def add_the_click_last(journal, event, *given):
        if isinstance(event, Action):
            held.append(event)
        else:
            add(journal, event, *given)
        if isinstance(event, Request) and ("/by-" in event.url or event.fields.get("type") == ["put"]):
            overtaking.append(event.url)
        if held and len(overtaking) == 3:
            add(journal, held.pop())
            is_heard.set()

    async def perform(page):
        await page.get_by_role("button", disabled=False).wait_for()
        await page.workers[0].evaluate("0")  # answered after the recorder's own script
        await page.get_by_role("button").click()
        await is_heard.wait()

    monkeypatch.setattr(Journal, "add", add_the_click_last)
    opening, click = timeline_of(as_meant(read_trace(record(pages.url, perform)))).moves
    assert sorted(call.event.url for call in click.calls) == sorted(overtaking)
    assert [call.event.fields for call in opening.calls if call.event.method == "WS"] == [{"type": ["watch"]}]
