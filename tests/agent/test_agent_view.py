"""What the model is shown, and what it is sent again. Its part is played by the stand-in."""

import asyncio
import json
from itertools import pairwise

import pytest

from tests.engine.teaching.test_exploring import explore, steps_of  # noqa: F401 - a fixture
from tests.support.agents import click, fill, finish, scripted
from wellworn.agent.tools import Outcome, Tool, arguments, call_tool, text
from wellworn.agent.transcript import Transcript
from wellworn.fixtures.stand_in import protocol

MENU = "<nav>" + "".join(f'<a href="/{name}">Go to {name}</a> ' for name in ("a", "b", "c", "d")) + "</nav>"
NOTE = """<label>Text <textarea id="text">First line
Second line</textarea></label>
<button onclick="store({text: $('#text').value}, '/records?do=save')">Save</button><ul id="stored"></ul>"""


def told(model):
    return [model.character.brief, *(turn.result for turn in model.character.turns)]


def test_the_page_is_shown_as_a_person_sees_it(explore, model, pages):
    picker = "".join(f"<button>Sign {number}</button>" for number in range(30))
    pages["/"] = f"""<button>Attach</button><div role="combobox" tabindex="0">Labels</div>
    <div style="position: absolute; left: -9999px">{picker}</div>
    <div style="height: 0; overflow: hidden">{picker}</div>
    <a href="#" onclick="this.className = 'item checked'">Bug</a>
    <span onclick="this.className = 'on'">Star</span>{NOTE}"""
    model.character = scripted(
        click("link Bug"),
        click("text Star"),
        ("read", {"ref": "textbox Text"}),
        ("append", {"ref": "textbox Text", "text": "\nThird line"}),
        click("button Save"),
    )
    explore(pages, allow_writes=True)
    page, ticked, starred, read, _, saved = told(model)
    assert "Sign" not in page
    assert 'combobox "Labels"' in page
    assert '= "First line\\nSecond line"' in page
    assert ("selected" in ticked, "looks different" in starred) == (True, True)
    assert json.loads(read) == "First line\nSecond line"
    assert "POST /records?do=save was sent" in saved
    assert pages.records == [{"do": "save", "text": "First line\nSecond line\nThird line"}]


def test_links_are_told_once_and_old_pages_are_dropped_seldom(explore, model, pages, monkeypatch):
    monkeypatch.setattr("wellworn.agent.transcript.MOST_OLD_CHARACTERS", 6_000)
    for name in ("", "a", "b", "c", "d"):
        pages[f"/{name}"] = MENU + "".join(f"<p>Paragraph {number} of page {name}.</p>" for number in range(100))
    visits = [click(f"link Go to {name}") for name in "abcdabc"]
    model.character = scripted(*visits, ("back", {}), ("wait", {"seconds": 0.1}))
    explore(pages)
    assert [path for _, path, _ in pages.requests][:8] == ["/", *(f"/{name}" for name in "abcdabc")]
    *_, went_back, waited = told(model)
    assert (f"Page {pages.url}/b" in went_back, "Go to" in went_back, "as it was" in waited) == (True, False, True)
    sizes = [len(json.dumps(request["messages"])) for request in model.requests]
    assert max(sizes) < 5 * sizes[0]
    drops = sum(later < earlier for earlier, later in pairwise(sizes))
    assert 1 <= drops <= len(visits) / 2


def test_finish_hands_back_the_steps_so_that_a_parameter_can_be_named(explore, model, pages, replay):
    pages["/"] = NOTE.replace("First line\nSecond line", "")
    model.character = scripted(
        fill("textbox Text", "Buy milk"), click("button Save"), finish(), finish(note="Buy milk")
    )
    session = explore(pages, "Note down Buy milk", params={}, allow_writes=True)
    assert all(session.verdict.values())
    file, _ = steps_of(session)
    assert replay(file, {"note": "Pay rent"}).status == "succeeded"
    assert [record["text"] for record in pages.records] == ["Buy milk", "Pay rent"]


def test_a_blocked_request_is_no_write_of_the_workflow(explore, model, pages):
    pages["/"] = """<button onclick="store({a: 'b'}).catch(() => {}); location = '/next'">Open</button>"""
    pages["/next"] = "<p>Total: <b>41</b></p>"
    model.character = scripted(click("button Open"), ("read", {"ref": "text 41", "name": "total"}), finish(), finish())
    file, _ = steps_of(explore(pages, "Tell the total"))
    assert (pages.records, file.workflow.writes, file.workflow.reads) == ([], [], [])


@pytest.mark.parametrize("given", [{"argument_1": "甲", "uberschrift": "B"}, {"名称": "甲", "überschrift": "B"}])
def test_a_parameter_in_any_script_is_offered_under_a_plain_name(given):
    async def echo(**values):
        return Outcome(json.dumps(values, ensure_ascii=False))

    tool, talk = Tool("use", "Uses it.", arguments({"名称": text(""), "überschrift": text("")}), echo), Transcript()
    talk.begin("System", [tool], "Task")
    request = {"model": "m", "max_tokens": 1, **talk.request()}
    assert list(protocol.faults(request)) == []
    assert "Property keys" in next(protocol.faults(request | {"tools": [{"name": "use", "input_schema": tool.schema}]}))
    assert asyncio.run(call_tool([tool], "use", given)).text == '{"名称": "甲", "überschrift": "B"}'


def test_going_back_lets_no_write_through(explore, model, pages):
    pages["/"] = """<button onclick="history.pushState(null, '', '/editor')">Edit</button>
    <script>onpopstate = () => store({state: "discarded"})</script>"""
    model.character = scripted(click("button Edit"), ("back", {}))
    explore(pages)
    assert pages.records == []
    assert "POST /records was blocked" in told(model)[-1]


def test_a_page_that_is_gone_back_to_may_load_its_data(explore, model, pages):
    pages["/data"], pages["/next"] = (200, {}, "Three orders"), "<h1>Next</h1>"
    pages["/"] = """<a href="/next">Next</a><p id="shown"></p><script>onunload = () => {};
    fetch("/data", {method: "POST"}).then((reply) => reply.text()).then((text) => shown.innerText = text)</script>"""
    model.character = scripted(click("link Next"), ("back", {}))
    explore(pages)
    assert "Three orders" in told(model)[-1]
