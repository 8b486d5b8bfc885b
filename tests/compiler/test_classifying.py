"""What is a write is decided by how the site behaves, whatever its words are."""

import gzip
import json
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.sync.server import serve

from wellworn.compiler import compile_trace
from wellworn.core.trace import read_trace
from wellworn.core.workflow.workflow_file import loads
from wellworn.fixtures.demonstrations import type_into

LIST = '<ul id="stored"></ul>'
FIELD = '<label>Xlabel <input name="xfield"></label>'
RPC = """const rpc = (call) => fetch("/xpath", {method: "POST", body: JSON.stringify(call)}).then((reply) => reply.json());
const show = async () => { $("ul").innerHTML = (await rpc({xkey: "xread"})).map((one) => `<li>${one.xfield}</li>`).join("") };
show();"""
# Each word that begins with x is renamed by the property test.
WRITERS = {
    "a form": f'<form method="post" action="/xpath">{FIELD}<button name="xkey" value="xwrite">Xbutton</button></form>{LIST}',
    "a script": f"""{FIELD}<button onclick="store({{xfield: $('input').value, xkey: 'xwrite'}}, '/xpath')">Xbutton</button>{LIST}""",
    "the address of the page's reads": f"""{FIELD}<button>Xbutton</button><ul></ul><script>{RPC}
        $("button").onclick = () => rpc({{xkey: "xwrite", xfield: $("input").value}}).then(show)</script>""",
    "a button alone, at that address": f"""<button>Xbutton</button><ul></ul><script>{RPC}
        $("button").onclick = () => rpc({{xkey: "xwrite", xfield: "First entry"}}).then(show)</script>""",
}
HARMLESS_WORDS = "list search get query read count validate preview filter draft view login cookies suchen 查询 読む"


def serve_writer(pages, kind):
    def endpoint(fields):
        if fields["xkey"] == "xwrite":
            pages.store({"xfield": fields["xfield"]})
        if kind == "a form":
            return 303, {"Location": "/"}, ""
        return 200, {"Content-Type": "application/json"}, json.dumps(pages.records)

    pages["/"], pages["/xpath"] = WRITERS[kind], endpoint


async def add_entry(page):
    if await page.get_by_role("textbox").count():
        await type_into(page.get_by_role("textbox"), "First entry")
    await page.get_by_role("button").click()
    await page.locator("li").wait_for()


@pytest.mark.parametrize("kind", WRITERS)
def test_no_renaming_turns_a_write_into_a_read(pages, stored_trace, tmp_path, kind):
    serve_writer(pages, kind)
    recorded = gzip.decompress(stored_trace(pages.url, add_entry).read_bytes()).decode()
    names = ["Xlabel", "Xbutton", "xpath", "xfield", "xkey", "xread", "xwrite"]

    @settings(max_examples=20)
    @given(st.permutations(HARMLESS_WORDS.split()))
    def holds_for(words):
        renamed, text = dict(zip(names, words, strict=False)), recorded
        for old, new in renamed.items():
            text = text.replace(old, new)
        (tmp_path / "renamed.trace").write_bytes(gzip.compress(text.encode()))
        workflow = compile_trace(read_trace(tmp_path / "renamed.trace")).workflow
        (write,) = workflow.writes
        assert (write.click, write.sends[0].request) == (f'button "{renamed["Xbutton"]}"', f"POST /{renamed['xpath']}")
        assert write.sends[0].fields[renamed["xkey"]] == renamed["xwrite"]
        assert all(read.fields == {renamed["xkey"]: renamed["xread"]} for read in workflow.reads)

    holds_for()


def test_a_write_at_the_address_of_the_reads_has_every_guarantee(pages, compile_stored, replay):
    serve_writer(pages, "the address of the page's reads")
    file = compile_stored(pages.url, add_entry, {"entry": "First entry"})
    assert replay(file, {"entry": "Dry"}, policy="dry run").status == "rehearsed"
    assert replay(file, {"entry": "Second"}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"entry": "Lost"}, brief=True).status == "uncertain"
    assert [record["xfield"] for record in pages.records] == ["First entry", "Second"]


def test_suggestions_and_a_stash_are_no_writes(pages, compile_stored):
    pages[
        "/"
    ] = f"""<form method="post" action="/records"><label>Titel <input name="t"></label><button>Los</button></form>
    {LIST}<script>let timer; const send = (path) => fetch(path, {{method: "POST", body: new URLSearchParams({{t: $("input").value}})}});
    $("input").oninput = () => {{ clearTimeout(timer); timer = setTimeout(() => send("/save-hints"), 200) }};
    $("input").onchange = () => send("/stash")</script>"""

    async def perform(page):
        async with page.expect_response("**/save-hints"):
            await type_into(page.get_by_role("textbox"), "First entry")
        await page.get_by_role("button").click()
        await page.locator("li").wait_for()

    workflow = compile_stored(pages.url, perform, {"title": "First entry"}).workflow
    assert [sends.request for step in workflow.writes for sends in step.sends] == ["POST /records"]
    assert {sends.request for sends in workflow.background} == {"POST /save-hints", "POST /stash"}


def test_a_form_that_makes_an_account_is_no_login(pages, compile_stored):
    pages["/"] = f"""<label>Name <input></label><label>Kennwort <input type="password"></label>
    <button onclick="store({{name: $('input').value}})">Weiter</button>{LIST}"""

    async def perform(page):
        await type_into(page.get_by_label("Name"), "Marta")
        await type_into(page.get_by_label("Kennwort"), "tide-Otter-81")
        await page.get_by_role("button").click()
        await page.locator("li").wait_for()

    workflow = compile_stored(pages.url, perform, {"name": "Marta"}).workflow
    assert (workflow.login, [step.click for step in workflow.writes]) == (None, ['button "Weiter"'])


@pytest.mark.parametrize("way", ["revealed", "filled by an extension"])
def test_a_login_in_any_language_keeps_its_password_out(pages, stored_trace, way):
    pages["/"] = """<form method="post" action="/eintritt"><label>用户 <input name="u"></label>
    <label>口令 <input name="k" type="password"></label>
    <button type="button" onclick="form.k.type = 'text'">显示</button><button>进入</button></form>"""
    pages["/eintritt"] = 303, {"Location": "/work", "Set-Cookie": "s=1"}, ""
    pages["/work"] = (
        f"""<label>事项 <input></label><button onclick="store({{a: $('input').value}})">保存</button>{LIST}"""
    )

    async def perform(page):
        await type_into(page.get_by_label("用户"), "marta")
        if way == "revealed":
            await page.get_by_text("显示").click()
            await type_into(page.get_by_label("口令"), "tide-Otter-81")
        else:
            await page.get_by_label("口令").evaluate("(field) => { field.value = 'tide-Otter-81' }")
        await page.get_by_text("进入").click()
        await type_into(page.get_by_label("事项"), "First entry")
        await page.get_by_text("保存").click()
        await page.locator("li").wait_for()

    path = stored_trace(pages.url, perform, {"entry": "First entry"})
    workflow = compile_trace(read_trace(path)).workflow
    assert b"Otter" not in gzip.decompress(path.read_bytes()).partition(b"\n")[2]  # the header has the site's log
    assert (workflow.login.steps[-1].click, workflow.secrets) == ('button "进入"', ["password"])
    assert [step.click for step in workflow.writes] == ['button "保存"']


def test_a_question_that_mentions_cookies_is_no_banner(pages, compile_stored):
    pages["/"] = f"""<button onclick="$('dialog').showModal()">Order</button>{LIST}<dialog>Order 12 boxes of cookies?
    <button onclick="$('dialog').close(); store({{what: 'Cookies'}})">Accept</button></dialog>"""

    async def perform(page):
        await page.get_by_role("button", name="Order").click()
        await page.get_by_role("button", name="Accept").click()
        await page.locator("li").wait_for()

    workflow = compile_stored(pages.url, perform).workflow
    assert (workflow.interruptions, [step.click for step in workflow.writes]) == ([], ['button "Accept"'])


def test_a_link_that_changes_its_record_is_guarded(pages, compile_stored, replay):
    def bookings(_):
        gone = [record["n"] for record in pages.records]
        rows = (f'<li><b>Room {n}</b> <a href="/b?n={n}">Storno</a></li>' for n in ("41", "42", "43") if n not in gone)
        return f"<h1>Buchungen</h1><ul>{''.join(rows)}</ul>"

    pages["/"] = bookings
    pages["/b"] = lambda fields: pages.store(fields) or (302, {"Location": "/"}, "")

    async def perform(page):
        await page.get_by_role("listitem").filter(has_text="Room 42").get_by_role("link").click()
        await page.get_by_text("Room 42").wait_for(state="detached")

    file = compile_stored(pages.url, perform, {"room": "Room 42"})
    assert replay(file, {"room": "Room 41"}, policy="dry run").status == "rehearsed"
    assert replay(file, {"room": "Room 43"}).status == "succeeded"
    assert pages.records == [{"n": "42"}, {"n": "43"}]


@pytest.fixture
def socket_page(pages):
    def answer(socket):
        for message in map(json.loads, socket):
            if message["type"] == "put":
                pages.store({"text": message["text"]})
            socket.send(json.dumps(pages.records))

    with serve(answer, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"""<label>Text <input></label><button disabled>OK</button><ul></ul><script>
        const socket = new WebSocket("ws://127.0.0.1:{server.socket.getsockname()[1]}/live");
        const send = (message) => socket.send(JSON.stringify(message));
        socket.onopen = () => {{ send({{type: "watch"}}); $("button").disabled = false }};
        socket.onmessage = ({{data}}) => {{ $("ul").innerHTML = JSON.parse(data).map((one) => `<li>${{one.text}}</li>`).join("") }};
        $("button").onclick = () => {{ %s }}</script>"""


def test_a_message_on_a_socket_is_held_checked_and_sent_once(pages, socket_page, teach, replay):
    put = 'send({type: "put", text: $("input").value});'
    pages["/"] = socket_page % put
    file = teach(pages.url, add_entry, {"entry": "First entry"})
    assert replay(file, {"entry": "Dry"}, policy="dry run").status == "rehearsed"
    pages["/"] = socket_page % (put + put)
    assert replay(file, {"entry": "Second"}).status == "succeeded"
    pages["/"] = socket_page % put.replace(".value", ".value.slice(1)")
    assert replay(file, {"entry": "Third"}).status == "failed"
    assert [record["text"] for record in pages.records] == ["First entry", "Second"]


def test_a_list_that_a_socket_draws_late_is_counted_only_then(pages, socket_page, teach, replay):
    pages["/"] = page = socket_page % 'send({type: "put", text: $("input").value});'
    file = teach(pages.url, add_entry, {"entry": "First entry"})
    drawing = "socket.onmessage = "
    pages["/"] = page.replace(drawing, f"{drawing}(event) => setTimeout(draw, 700, event); const draw = ")
    assert replay(file, {"entry": "Second"}, patience=5).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"entry": "Second"}, patience=3).status == "uncertain"


@pytest.mark.parametrize("has_own_socket", [False, True])
def test_a_socket_in_a_worker_is_not_used_in_a_dry_run_and_its_write_is_proved(
    has_own_socket, pages, socket_page, teach, replay
):
    address = socket_page.partition('WebSocket("')[2].partition('"')[0]
    pages["/worker.js"] = (
        200,
        {"Content-Type": "text/javascript"},
        f"""const socket = new WebSocket("{address}");
    socket.onopen = () => socket.send('{{"type": "watch"}}');
    socket.onmessage = ({{data}}) => postMessage(data);
    onmessage = ({{data}}) => socket.send(JSON.stringify(data));""",
    )
    pages["/"] = (
        """<body aria-busy="true"><label>Text <input></label><button disabled>OK</button><ul></ul><script>
    const worker = new Worker("/worker.js");
    worker.onmessage = ({data}) => {
      $("ul").innerHTML = JSON.parse(data).map((one) => `<li>${one.text}</li>`).join("");
      $("body").ariaBusy = $("button").disabled = false;
    };
    $("button").onclick = () => worker.postMessage({type: "put", text: $("input").value})</script>"""
        + f'<script>new WebSocket("{address.rstrip("/")}/news")</script>' * has_own_socket
    )
    file = teach(pages.url, add_entry, {"entry": "First entry"})
    assert replay(file, {"entry": "Dry"}, policy="dry run").status == "rehearsed"
    result = replay(file, {"entry": "Second"}, patience=3)
    assert (result.status, result.at_most_once) == ("succeeded", False)
    assert [record["text"] for record in pages.records] == ["First entry", "Second"]


def test_a_healed_button_cannot_send_another_decision(pages, compile_stored, replay):
    page = f"""<label>Bike <input></label><button id="go" onclick="store({{bike: $('input').value, as: '%s'}})">%s</button>{LIST}"""
    pages["/"] = page % ("new", "Register bike")
    file = compile_stored(pages.url, add_entry, {"bike": "First entry"})
    pages["/"] = page % ("stolen", "Report bike")
    assert "as was 'stolen', not 'new'" in replay(file, {"bike": "Second"}).reason
    assert len(pages.records) == 1


def test_a_row_that_was_ticked_already_blocks_the_write(pages, compile_stored, replay):
    def listing(ticked):
        def page(_):
            gone = [record["ids"] for record in pages.records]
            row = '<li><input type="checkbox" name="ids" value="{0}" aria-label="Pick" {1}> <b>File {0}</b></li>'
            rows = (row.format(n, "checked" * (n == ticked)) for n in ("41", "42", "43") if n not in gone)
            return f'<h1>Files</h1><form method="post" action="/records"><ul>{"".join(rows)}</ul><button>Weg</button></form>'

        return page

    async def perform(page):
        await page.get_by_role("listitem").filter(has_text="File 42").get_by_role("checkbox").click()
        await page.get_by_role("button").click()
        await page.get_by_text("File 42").wait_for(state="detached")

    pages["/"] = listing("")
    file = compile_stored(pages.url, perform, {"file": "File 42"})
    pages["/"] = listing("41")
    assert replay(file, {"file": "File 43"}).status == "failed"
    assert pages.records == [{"ids": "42"}]


def test_a_form_in_a_legacy_charset_binds_its_fields(pages, compile_stored, replay):
    form = '<form method="post" action="/take" accept-charset="gbk"><label>货品 <input name="g"></label><button>登记</button></form>'
    pages["/"], pages["/take"] = form, (303, {"Location": "/"}, "")

    async def perform(page):
        await type_into(page.get_by_role("textbox"), "不锈钢螺丝")
        async with page.expect_navigation():
            await page.get_by_role("button").click()

    file = compile_stored(pages.url, perform, {"goods": "不锈钢螺丝"})
    assert file.workflow.writes[0].sends[0].fields == {"g": "${goods}"}
    assert replay(file, {"goods": "防水胶带"}, policy="dry run").blocked[0].fields == {"g": ["防水胶带"]}


def test_a_token_in_a_form_or_a_link_stays_out_of_the_trace(pages, stored_trace):
    pages["/"] = f"""<a href="/out?access_token=Zq81kkPw03mmXv72aa">Leave</a><form method="post" action="/take">{FIELD}
    <input type="hidden" name="csrf_token" value="Hd77ffQe19ssLk40bb"><button>Add</button></form>"""
    pages["/take"] = "<ul><li>Taken</li></ul>"
    recorded = gzip.decompress(stored_trace(pages.url, add_entry).read_bytes()).decode().partition("\n")[2]
    assert ("csrf_token" in recorded, "Zq81kk" in recorded, "Hd77ff" in recorded) == (True, False, False)


def test_a_run_never_retries_once_its_values_went_out_as_a_read(pages, replay):
    pages["/"] = f'<form method="post" action="/mailing-list">{FIELD}<button>Join</button></form>'
    pages["/mailing-list"] = lambda fields: pages.store(fields) or (504, {}, "Late")
    text = f"""{{wellworn: 1, name: join, task: Join, site: '{pages.url}', parameters: {{mail: {{type: string}}}},
    reads: POST /mailing-list, steps: [{{open: /}}, {{fill: textbox, with: '${{mail}}'}}, {{click: button, after: {{shows: list}}}}]}}"""
    result = replay(loads(text), {"mail": "bo@example.com"}, retries=2)
    assert (result.retryable, len(pages.records)) == (False, 1)
    assert "got this run's values in POST /mailing-list" in result.reason


def test_a_form_that_is_sent_into_a_new_tab_is_a_write(pages, compile_stored, replay):
    pages["/"] = f'<form method="post" action="/records" target="_blank">{FIELD}<button>Add</button></form>{LIST}'

    async def perform(page):
        await type_into(page.get_by_role("textbox"), "First entry")
        async with page.expect_popup() as opened:
            await page.get_by_role("button").click()
        await (await opened.value).locator("li").wait_for()

    assert (
        replay(compile_stored(pages.url, perform, {"entry": "First entry"}), {"entry": "Second"}).proof == "fresh page"
    )
    assert pages.records[1:] == [{"xfield": "Second"}]


def test_a_beacon_that_reports_the_values_is_no_part_of_the_write(pages, compile_stored):
    pages["/"] = f"""{FIELD}<button>Add</button>{LIST}<script>$("button").onclick = () => {{
    navigator.sendBeacon("/usage", JSON.stringify({{typed: $("input").value}})); store({{entry: $("input").value}}) }}</script>"""
    workflow = compile_stored(pages.url, add_entry, {"entry": "First entry"}).workflow
    assert [[one.request for one in part] for part in (workflow.writes[0].sends, workflow.background)] == [
        ["POST /records"],
        ["POST /usage"],
    ]
