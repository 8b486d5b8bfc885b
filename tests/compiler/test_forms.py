"""Forms that send more than their submit: a file ahead, a check of the values, a look-up of the account."""

import json
import time

from tests.support.ordersite import as_json
from tests.support.stocksite import ITEMS, Stock
from wellworn.fixtures.demonstrations import type_into

LIST = '<ul id="stored"></ul>'
SECRETS = {"password": "plum-Otter-4471"}
NOTE = f'<form method="post" action="/records"><label>Note <input name="note"></label><button>Add</button></form>{LIST}'


async def add_note(page, text="First note"):
    await type_into(page.get_by_label("Note"), text)
    await page.get_by_role("button", name="Add").click()
    await page.get_by_role("listitem").filter(has_text=text).wait_for()


def test_a_file_that_is_sent_ahead_is_proved_with_its_form(pages, record, try_out, replay, tmp_path):
    staged, ids = {}, iter(["JnkguqYtwWWTPHpADDbU8w", "QxbrTTmaLwPPzoeRRvK4ds", "ZZpolwMkaUUneBBqxcT7fe"])

    def stage(fields):
        staged[key := next(ids)] = fields["file"]
        return 200, {"Content-Type": "text/plain"}, key

    pages["/stage"] = stage
    pages["/save"] = lambda fields: (
        pages.store({"note": fields["note"], "file": staged[fields["upload"]]}) or as_json({})
    )
    pages["/"] = f"""<label>Note <input id="note"></label><label>File <input type="file" onchange="send(this)"></label>
    <table id="pond"></table><button onclick="save()">Add</button>{LIST}<script>
    async function send(input) {{
      const body = new FormData();
      body.set("file", input.files[0]);
      window.upload = await (await fetch("/stage", {{method: "POST", body}})).text();
      $("#pond").innerHTML = `<tr><td>${{input.files[0].name}}<td>Uploaded`;
    }}
    const save = () => store({{note: $("#note").value, upload}}, "/save").then(() => $("#pond").innerHTML = "");
    </script>"""
    files = [tmp_path / name for name in ("first-letter.txt", "second-letter.txt", "third-letter.txt")]
    for file in files:
        file.write_text("Dear all")

    async def perform(page):
        await page.get_by_label("File").set_input_files(files[0])
        await page.get_by_text("Uploaded").wait_for()
        await add_note(page)

    file = try_out(record(pages.url, perform, {"note": "First note", "letter": str(files[0])})).file
    assert replay(file, {"note": "Second note", "letter": str(files[1])}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"note": "Third note", "letter": str(files[2])}, brief=True).status == "uncertain"
    assert pages.records[1:] == [{"note": "Second note", "file": "second-letter.txt"}]


def test_a_form_that_is_sent_only_after_the_site_has_checked_it_is_ready(pages, stored_trace, try_out, replay):
    check = "fetch('/check', {method: 'POST', body: new URLSearchParams(new FormData(this))}).then(() => this.submit())"
    pages["/"] = NOTE.replace("<form", f'<form onsubmit="{check}; return false"')
    written = try_out(stored_trace(pages.url, add_note, {"note": "First note"}))
    assert (written.readiness.problem, len(pages.records)) == (None, 1)
    assert "a check that was held" in written.readiness.untried[-1]
    assert replay(written.file, {"note": "Second note"}).status == "succeeded"


def test_a_short_value_inside_a_longer_text_follows_its_parameter(pages, compile_stored, replay):
    pages["/"] = NOTE
    file = compile_stored(
        pages.url, lambda page: add_note(page, "Local maps for 14"), {"title": "Local maps", "seats": "14"}
    )
    assert replay(file, {"title": "Old songs", "seats": "6"}).status == "succeeded"
    assert pages.records[-1] == {"note": "Old songs for 6"}


def test_a_few_keys_in_a_long_text_never_replace_all_of_it(pages, compile_stored, replay):
    text = json.dumps({"shelf": "B22", "title": "Gardens of Wales", "year": 2001, "copies": 1, "bought": "in Cardiff"})
    pages["/"] = NOTE.replace('<input name="note">', f"<textarea name='note'>{text}</textarea>")

    async def perform(page):
        await page.get_by_label("Note").evaluate("field => { field.focus(); field.setSelectionRange(11, 14); }")
        await page.keyboard.type("F12")
        await page.get_by_role("button").click()
        await page.get_by_role("listitem").wait_for()

    replay(compile_stored(pages.url, perform, {"shelf": "F12"}), {"shelf": "G7"})
    assert pages.records[1:] == [{"note": text.replace("B22", "G7")}]


def test_a_login_may_look_the_account_up_before_it_is_sent(pages, compile_stored, replay):
    look_up = "fetch('/in', {method: 'POST', body: new URLSearchParams({op: 'profiles', user: form.user.value})})"
    login = f"""<form method="post" action="/in"><label>User <input name="user"></label>
    <label>Password <input type="password" name="word" onfocus="{look_up}"></label><button>Enter</button></form>"""
    pages["/"] = lambda _: NOTE if pages.cookies else login
    pages["/in"] = lambda fields: (
        (303, {"Location": "/", "Set-Cookie": "key=1"}, "") if "word" in fields else as_json([])
    )

    async def perform(page):
        await type_into(page.get_by_label("User"), "alice")
        await type_into(page.get_by_label("Password"), SECRETS["password"])
        await page.get_by_role("button").click()
        await add_note(page)

    file = compile_stored(pages.url, perform, {"note": "First note"}, secrets=SECRETS)
    assert replay(file, {"note": "Second note"}, secrets=SECRETS).status == "succeeded"


def test_a_page_may_replace_the_browsers_own_array_methods(pages, compile_stored, replay):
    replaced = (
        "Array.prototype.entries = function () { return this.slice() }; Array.from = (items) => [].slice.call(items)"
    )
    pages["/"] = f"<script>{replaced}</script>{NOTE}"
    assert (
        replay(compile_stored(pages.url, add_note, {"note": "First note"}), {"note": "Second note"}).status
        == "succeeded"
    )


def test_the_step_after_a_write_waits_until_the_application_has_left_its_form(pages, compile_stored, replay):
    pages["/"] = f"""<a href="#/tags">Tags</a><main></main>{LIST}<script>
    const form = (name) => `<label>${{name}} <input></label><button onclick="save('${{name}}')">Add</button>`;
    const views = {{"": form("Note"), "#/tags": form("Tag"), "#/done": "<h1>All notes</h1>"}};
    const later = `setTimeout(() => postMessage(1), 700)`;
    const ticker = new Worker(URL.createObjectURL(new Blob([`onmessage = () => ${{later}}`])));
    ticker.onmessage = () => location.hash = "#/done";
    const save = (name) => store({{[name]: $("input").value}}).then(() => name == "Note" && ticker.postMessage(1));
    (onhashchange = () => $("main").innerHTML = views[location.hash])()</script>"""

    async def perform(page):
        await add_note(page)
        await page.get_by_role("heading").wait_for()
        await page.get_by_role("link").click()
        await type_into(page.get_by_label("Tag"), "First tag")
        await page.get_by_role("button").click()
        await page.get_by_role("listitem").nth(1).wait_for()

    file = compile_stored(pages.url, perform, {"note": "First note", "tag": "First tag"})
    assert file.workflow.writes[0].after[0].shows == ['heading "All notes"']
    assert replay(file, {"note": "Second note", "tag": "Second tag"}, patience=10).status == "succeeded"
    assert pages.records[2:] == [{"Note": "Second note"}, {"Tag": "Second tag"}]


def test_a_plain_field_that_only_switches_suggestions_off_takes_its_parameter(pages, teach, replay):
    pages["/"] = NOTE.replace("<input", '<input autocomplete="new-password"')
    file = teach(pages.url, add_note, {"note": "First note"})
    assert (file.workflow.secrets, replay(file, {"note": "Second note"}).status) == ([], "succeeded")
    assert teach(pages.url, lambda page: add_note(page, "not-given-7"), {}).workflow.secrets == ["password"]


def test_a_field_that_is_named_after_the_files_size(pages, record, try_out, replay, tmp_path):
    pages["/"] = f"""<label>File <input type="file" onchange="send(files[0])"></label>{LIST}<script>
    function send(file) {{
      const body = new FormData();
      body.set(file.size, file);
      fetch("/records", {{method: "POST", body, redirect: "manual"}}).then(list);
    }}</script>"""
    first, second = tmp_path / "first-letter.txt", tmp_path / "second-letter.txt"
    first.write_text("Dear all")
    second.write_text("Dear colleagues")

    async def perform(page):
        await page.get_by_label("File").set_input_files(first)
        await page.get_by_role("listitem").wait_for()

    file = try_out(record(pages.url, perform, {"letter": str(first)})).file
    replay(file, {"letter": str(second)})
    assert pages.records[1:] == [{"file": "second-letter.txt", "text": "Dear colleagues"}]


def test_a_post_that_only_leads_to_a_question_is_proved_with_the_answer(pages, stored_trace, try_out, replay):
    class Ticked(Stock):
        def price(self, number):
            return "5"

        def row(self, number):
            return f'<tr><td>{ITEMS[number]}<td><input type="checkbox" name="item" value="{number}" aria-label="Pick">'

        def listing(self, _):
            table = self.table(one for one in ITEMS if {"gone": one} not in pages.records)
            return (
                f'<script src="/app.js"></script><form method="post" action="/ask">{table}<button>Weg</button></form>'
            )

    def question(fields):
        if "sure" in fields:
            return pages.store({"gone": fields["sure"]}) or (303, {"Location": "/"}, "")
        hidden = f'<input type="hidden" name="sure" value="{asked[-1]}">'
        table = f"<table><tr><th>Item<tr><td>{ITEMS[asked[-1]]}</table>"
        return f'<form method="post">{table}{hidden}<button>Weg</button></form>'

    Ticked(pages)
    asked = []
    pages["/app.js"] = 200, {"Content-Type": "text/javascript"}, ""
    pages["/ask"] = lambda fields: asked.append(fields["item"]) or (303, {"Location": "/question"}, "")
    pages["/question"] = question

    async def perform(page):
        await page.get_by_role("checkbox").nth(1).check()
        for _ in range(2):
            async with page.expect_navigation():
                await page.get_by_role("button").click()

    trace = stored_trace(pages.url, perform, {"item": "Bellows"})
    asked.append("12")  # as the recording left it
    file = try_out(trace).file
    assert replay(file, {"item": "Anvil"}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"item": "Crucible"}, brief=True).status == "uncertain"


def test_a_page_may_name_the_account_in_a_request_once_it_is_signed_in(pages, compile_stored, replay):
    login = """<form method="post" action="/in"><label>User <input name="user"></label>
    <label>Password <input type="password" name="word"></label><button>Enter</button></form>"""
    hello = "<script>fetch('/hello', {method: 'POST', body: new URLSearchParams({auth: 'alice'})})</script>"
    pages["/"] = lambda query: NOTE + hello * ("welcome" in query) if pages.cookies else login
    pages["/in"] = 303, {"Location": "/?welcome=1", "Set-Cookie": "key=1"}, ""

    async def perform(page):
        await type_into(page.get_by_label("User"), "alice")
        await type_into(page.get_by_label("Password"), SECRETS["password"])
        await page.get_by_role("button").click()
        await add_note(page)

    file = compile_stored(pages.url, perform, {"note": "First note"}, secrets=SECRETS)
    assert replay(file, {"note": "Second note"}, secrets=SECRETS).status == "succeeded"


def test_the_pages_of_a_wizard_are_proved_by_the_record_that_it_creates(pages, stored_trace, try_out, replay):
    pages["/check"] = as_json({})
    pages["/create"] = lambda fields: pages.store(fields) or (201, {"Content-Type": "application/json"}, "{}")
    pages["/"] = f"""<label>Note <input></label><button onclick="check()">Next</button><table id="summary"></table>
    <button hidden id="add" onclick="store({{note: $('input').value}}, '/create'); $('#summary').remove()">Add</button>{LIST}
    <script>const check = () => store({{note: $("input").value}}, "/check").then(() => {{
      $("#summary").innerHTML = `<tr><td>Note<td>${{$("input").value}}`;
      $("#add").hidden = false;
    }})</script>"""

    async def perform(page):
        await type_into(page.get_by_label("Note"), "First note")
        await page.get_by_role("button", name="Next").click()
        await page.get_by_role("button", name="Add").click()
        await page.get_by_role("listitem").wait_for()

    file = try_out(stored_trace(pages.url, perform, {"note": "First note"})).file
    assert replay(file, {"note": "Second note"}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"note": "Third note"}, brief=True).status == "uncertain"


def test_an_application_may_go_to_its_new_record_only_after_loading_more_code(pages, teach, replay):
    def create(fields):
        pages.store(fields)
        pages[f"/notes/{len(pages.records) + 10}"] = f"<h1>{fields['note']}</h1>"
        return 201, {"Content-Type": "application/json"}, json.dumps({"pk": len(pages.records) + 10})

    pages["/create"] = create
    pages["/code.js"] = lambda _: time.sleep(0.5) or (200, {"Content-Type": "text/javascript"}, "")
    pages["/"] = """<main><label>Note <input></label><button onclick="add($('input').value)">Add</button></main><script>
    async function add(note) {
      const {pk} = await (await fetch("/create", {method: "POST", body: JSON.stringify({note})})).json();
      await import("/code.js");
      history.pushState(null, "", `/notes/${pk}`);
      $("main").innerHTML = `<h1>${note}</h1>`;
    }</script>"""

    async def perform(page):
        await type_into(page.get_by_label("Note"), "First note")
        await page.get_by_role("button").click()
        await page.get_by_role("heading").wait_for()

    file = teach(pages.url, perform, {"note": "First note"})
    assert replay(file, {"note": "Second note"}, patience=5).status == "succeeded"
