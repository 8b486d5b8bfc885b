"""What the recorder keeps, and what the compiler makes of it."""

import base64
import gzip
import os
from itertools import groupby
from urllib.parse import quote_plus

from tests.replayer.test_structure import FORM, add_ann
from tests.replayer.test_widgets import SAVE, save
from wellworn.core.trace import read_trace
from wellworn.engine.teaching.compiling import compile_to_file
from wellworn.fixtures.demonstrations import DEMONSTRATIONS, type_into


def test_nothing_is_lost_at_a_fast_pace_across_navigations(pages, record):
    pages["/"] = "<form><input name=n autofocus></form>"

    async def perform(page):
        for number in range(8):
            await page.locator("input").focus()
            await page.keyboard.type(f"word{number}")
            async with page.expect_navigation():
                await page.keyboard.press("Enter")

    actions = [(e.verb, e.value) for e in read_trace(record(pages.url, perform)).events if e.kind == "action"]
    assert actions == [action for n in range(8) for action in (("fill", f"word{n}"), ("press", "Enter"))]


def test_the_back_button_a_beacon_and_a_changed_address_are_recorded(pages, record):
    pages["/"] = """<a href="/help">Help</a>
    <button onclick="history.replaceState(null, '', '/moved'); navigator.sendBeacon('/beacon', 'hello')">Move</button>"""
    pages["/help"] = "<h1>Help</h1>"

    async def perform(page):
        await page.get_by_role("link").click()
        await page.get_by_role("heading").click()
        await page.go_back()
        async with page.expect_response("**/beacon"):
            await page.get_by_role("button").click()

    events = read_trace(record(pages.url, perform)).events
    assert [(e.type, e.fields) for e in events if e.kind == "request" and e.method == "POST"] == [
        ("ping", {"body": ["hello"]})
    ]
    addresses = [e.url.removeprefix(pages.url) for e in events if e.kind == "page" and e.tab == 1]
    assert [address for address, _ in groupby(addresses)] == ["/", "/help", "/", "/moved"]


def test_no_secret_reaches_the_trace(pages, record):
    password, token = 'k&9 "quay"+é', "tok-8f3a-77c1-secret"
    pages["/"] = """<label>Password <input type="password" id="p"></label><label>Token <input id="t"></label><p></p>
    <button onclick="$('p').textContent = p.value; p.type = 'text';
      store({a: p.value, b: btoa('me:' + t.value)}, '/in?x=' + encodeURIComponent(p.value))">Go</button>
    <script>t.oninput = () => fetch("/check?t=" + t.value)</script>"""

    async def perform(page):
        await type_into(page.get_by_label("Password"), password)
        await type_into(page.get_by_label("Token"), token)
        async with page.expect_response("**/in?*"):
            await page.get_by_role("button").click()

    content = gzip.decompress(record(pages.url, perform, {}, f"Use {token}", {"token": token}).read_bytes()).decode()
    assert "⟦password⟧" in content and "⟦token⟧" in content
    for spelled in ("quay", quote_plus(password), token[:6], base64.b64encode(f"me:{token}".encode()).decode()[4:-4]):
        assert spelled not in content


def test_parameters_are_proposed_and_a_cut_trace_compiles(site, stored_trace, replay, cli, tmp_path, monkeypatch):
    trace = stored_trace(site.url, DEMONSTRATIONS["send-mail"].perform)
    file, _ = compile_to_file(trace)
    assert list(file.workflow.parameters) == ["to", "subject", "message"]
    assert replay(file, {"to": "bo@example.com", "subject": "Hi", "message": "Yes"}).status == "succeeded"
    assert site.sent()[-1]["subject"] == "Hi"
    monkeypatch.setitem(os.environ, "PYTHONHASHSEED", "7")
    assert cli("compile", trace, "--out", "again.yaml").returncode == 0
    assert (tmp_path / "again.yaml").read_text() == file.text.replace(file.workflow.name, "again")
    trace.write_bytes(trace.read_bytes()[:-30])
    cut, warnings = compile_to_file(trace, tmp_path / "cut.yaml")
    assert "cut off" in warnings[0] and any(step.fill for step in cut.workflow.steps)


def test_a_word_that_stands_elsewhere_by_chance_is_no_parameter(pages, compile_stored, replay):
    pages["/"] = f'<h1>Save</h1>{FORM}<button onclick="store({{wiped: 1}})">Wipe</button>'

    async def perform(page):
        await type_into(page.get_by_label("Name"), "Save")
        await save(page)

    assert replay(compile_stored(pages.url, perform, {"name": "Save"}), {"name": "Wipe"}).status == "succeeded"
    assert pages.records[1:] == [{"name": "Wipe"}]


def test_two_parameters_with_one_value_keep_their_own_fields(pages, compile_stored, replay):
    pages["/"] = f"""<label>Width <input id="w"></label><label>Height <input id="h"></label>{SAVE}
    <script>const record = () => ({{width: w.value, height: h.value}})</script>"""

    async def perform(page):
        for label in ("Height", "Width"):
            await type_into(page.get_by_label(label), "120")
        await save(page)

    file = compile_stored(pages.url, perform, {"width": "120", "height": "120"})
    assert "width and height had the same value" in compile_stored.warnings[0]
    assert replay(file, {"width": "30", "height": "45"}, patience=1).status != "failed"
    assert pages.records[1:] == [{"width": "30", "height": "45"}]


def test_detours_and_corrections_are_dropped(pages, compile_stored):
    pages["/"], pages["/help"] = f'<a href="/help">Help</a>{FORM}', "<h1>Help</h1>"

    async def perform(page):
        await page.get_by_role("link").click()
        await page.get_by_role("heading").click()
        await page.go_back()
        await type_into(page.get_by_label("Name"), "Anne")
        await page.keyboard.press("Tab")
        await add_ann(page)

    steps = compile_stored(pages.url, perform, {"name": "Ann"}).workflow.steps
    assert list(map(str, steps)) == ["open /", 'fill textbox "Name" with ${name}', 'click button "Save"']


def test_reads_drafts_and_beacons_are_not_writes(pages, compile_stored, replay):
    pages[
        "/"
    ] = f"""{FORM}<script>const post = (path, body) => fetch(path, {{method: "POST", body: JSON.stringify(body)}});
    $("input").onchange = () => {{
      post("/draft", record());
      post("/graphql", {{query: "query Names {{ names }}"}});
      navigator.sendBeacon("/b", JSON.stringify(record()));
    }}</script>"""
    file = compile_stored(pages.url, add_ann, {"name": "Ann"})
    assert [sends.request for step in file.workflow.writes for sends in step.sends] == ["POST /records"]
    result = replay(file, {"name": "Bo"})
    assert (result.status, result.blocked, pages.records[1:]) == ("succeeded", [], [{"name": "Bo"}])


def test_a_parameter_that_no_step_uses_takes_no_other_value(pages, compile_stored):
    pages["/"] = FORM
    file = compile_stored(pages.url, add_ann, {"name": "Ann", "colour": "Red"})
    assert file.workflow.parameters["colour"].enum == ["Red"]
    assert "No step uses colour" in compile_stored.warnings[0]


def test_a_parameter_that_is_sent_but_never_entered_is_warned_of(pages, compile_stored):
    pages["/"] = FORM.replace("({name:", '({colour: "Crimson", name:')
    compile_stored(pages.url, add_ann, {"name": "Ann", "colour": "Crimson"})
    assert "No step enters colour" in compile_stored.warnings[0]
