"""A try-out finds what one recording cannot show, and the workflow then works with other values."""

import json

import pytest

from tests.conftest import PATIENCE_S
from tests.support.stocksite import ITEMS, NEW, SHOWN, Owned, Stock, open_item, set_owned_price, set_price
from wellworn.compiler import compile_trace
from wellworn.compiler.steps import sends
from wellworn.core.trace import read_trace
from wellworn.core.workflow import workflow_file
from wellworn.engine.teaching.compiling import compile_to_file, write_workflow
from wellworn.fixtures.demonstrations import type_into
from wellworn.recorder import second_look


def test_a_workflow_is_ready_only_once_it_was_tried(pages, record, try_out, replay):
    Stock(pages)
    trace = record(pages.url, set_price, SHOWN)
    assert "not been tried" in write_workflow(trace).readiness.problem.cause
    written = try_out(trace)
    assert (written.readiness.problem, written.readiness.untried) == (None, [])
    assert workflow_file.dumps(compile_trace(read_trace(trace)).workflow) == written.file.text
    assert replay(written.file, NEW).status == "succeeded"
    assert pages.records == [{"id": "12", "price": "275"}, {"id": "14", "price": "640"}]


@pytest.mark.usefixtures("nothing_comes_late")
def test_a_records_id_in_a_fields_name_becomes_a_pattern(pages, stored_trace, try_out, replay):
    class Named(Stock):
        def fields(self, number):
            return super().fields(number).replace('name="price"', f'name="item-{number}-price"')

        def save(self, fields):
            return super().save({"id": fields["id"], "price": fields[f"item-{fields['id']}-price"]})

    Named(pages)
    trace = stored_trace(pages.url, set_price, SHOWN)
    assert replay(compile_to_file(trace)[0], NEW).status == "failed"
    file = try_out(trace).file
    assert file.workflow.writes[0].sends[0].fields["item-${*}-price"] == "${price}"
    assert replay(file, NEW).status == "succeeded"
    assert pages.records[1:] == [{"id": "14", "price": "640"}]


@pytest.mark.usefixtures("nothing_comes_late")
def test_a_target_that_froze_the_records_owner_is_replaced(pages, stored_trace, try_out, replay):
    Owned(pages)
    trace = stored_trace(pages.url, set_owned_price, SHOWN)
    assert 'button "Grace"' in compile_to_file(trace)[0].text
    written = try_out(trace)
    assert (written.readiness.problem, "Grace" in written.file.text.partition("fingerprints")[0]) == (None, False)
    assert replay(written.file, NEW).status == "succeeded"
    assert pages.records[1:] == [{"id": "14", "price": "640"}]


def test_fields_that_follow_the_chosen_option_are_left_to_the_site(pages, stored_trace, try_out, replay):
    pages["/"] = """<label>Name <input></label>
    <label>Kind <select><option>Lathe<option>Kiln<option>Loom</select></label>
    <button onclick="add($('select').value)">Add</button><ul id="stored"></ul>
    <script>
    const parts = (kind) => Object.fromEntries(["a", "b", "c", "d"].map((key) => [key + kind[1], "standard"]));
    const add = (kind) => store({name: $("input").value, kind, setup: parts(kind)}, "/add");
    </script>"""
    pages["/add"] = lambda fields: pages.store({"name": fields["name"], "kind": fields["kind"]}) or ""

    async def perform(page):
        await type_into(page.get_by_label("Name"), "First machine")
        await page.get_by_label("Kind").press("ArrowDown")
        await page.get_by_role("button").click()
        await page.get_by_role("listitem").wait_for()

    trace, new = (
        stored_trace(pages.url, perform, {"name": "First machine", "kind": "Kiln"}),
        {"name": "Old", "kind": "Lathe"},
    )
    assert replay(compile_to_file(trace)[0], new).status == "failed"
    file = try_out(trace).file
    assert file.workflow.writes[0].sends[0].free == ["setup.*"]
    assert replay(file, new).status == "succeeded"
    assert pages.records[1:] == [new]


@pytest.mark.parametrize("said_in", ["path", "field"])
def test_the_guard_is_not_widened_to_another_action(said_in, pages, stored_trace, try_out):
    class Switching(Stock):
        def form(self, query):
            action = "approve" if query["id"] == "12" else "reject"
            path, status = (f"/{action}/save", "open") if said_in == "path" else ("/save", action)
            body = f"{{id: '{query['id']}', price: $('input').value, order: {{status: '{status}'}}}}"
            saving = f"store({body}, '{path}').then(() => location = '/')"
            return f'<h1>{ITEMS[query["id"]]}</h1>{self.fields(query["id"])}<button onclick="{saving}">Save</button>'

    Switching(pages)
    pages["/save"] = pages["/approve/save"] = lambda fields: pages.store(fields) or ""
    written = try_out(stored_trace(pages.url, set_price, SHOWN))
    assert "approve" in str(written.file.workflow.writes[0].sends)
    assert written.readiness.problem.remedy == "second example"


def test_a_request_that_no_click_asked_for_stays_blocked(pages, stored_trace, try_out, replay):
    class Tracking(Stock):
        def fields(self, number):
            return super().fields(number).replace("<input", """<input onfocus="store({}, '/touched')" """)

    stock = Tracking(pages)
    written = try_out(stored_trace(pages.url, set_price, SHOWN))
    since = len(pages.requests)
    assert (written.readiness.problem, replay(written.file, NEW).status) == (None, "succeeded")
    assert stock.sent(since) == ["/save"]


def test_a_write_behind_an_offer_to_undo_is_waited_for(pages, stored_trace, try_out, replay, monkeypatch):
    monkeypatch.setattr(sends, "LONGEST_SILENCE_S", PATIENCE_S)
    pages["/"] = """<label>Note <input></label><ul id="stored"></ul>
    <button onclick="setTimeout(() => store({note: $('input').value}), 1500)">Save</button>"""

    async def perform(page):
        await type_into(page.get_by_label("Note"), "First note")
        await page.get_by_role("button").click()
        await page.get_by_role("listitem").wait_for()

    written = try_out(stored_trace(pages.url, perform, {"note": "First note"}))
    assert (written.readiness.problem, replay(written.file, {"note": "Later"}).status) == (None, "succeeded")
    assert pages.records == [{"note": "First note"}, {"note": "Later"}]


@pytest.fixture
def without_data(pages):
    """The list's reply is not marked as data, so only the page can prove a write."""
    head = {"Content-Type": "text/javascript"}
    pages["/records"] = lambda fields: (fields and pages.store(fields)) or (200, head, json.dumps(pages.records))


@pytest.mark.usefixtures("without_data")
def test_a_proof_gets_the_click_that_shows_its_list(pages, stored_trace, try_out, replay):
    pages["/"] = """<button role="tab" onclick="$('section').hidden = false">Notes</button>
    <section hidden><label>Note <input></label><button onclick="store({note: $('input').value})">Save</button>
    <ul id="stored"></ul></section>"""

    async def perform(page):
        await page.get_by_role("tab").click()
        await type_into(page.get_by_label("Note"), "First note")
        await page.get_by_role("button", name="Save").click()
        await page.get_by_role("listitem").wait_for()

    written = try_out(stored_trace(pages.url, perform, {"note": "First note"}))
    assert (written.readiness.problem, list(map(str, written.file.workflow.final[0].steps))) == (
        None,
        ['click tab "Notes"'],
    )
    assert replay(written.file, {"note": "Second note"}).status == "succeeded"


def test_a_proof_gets_the_click_that_loads_its_frame(pages, stored_trace, try_out, replay):
    pages["/"] = '<a href="/notes" target="main">Notes</a><iframe name="main" title="Main" src="/welcome"></iframe>'
    pages["/welcome"] = "<h1>Welcome</h1>"
    pages["/notes"] = """<label>Note <input></label><button onclick="store({note: $('input').value})">Save</button>
    <ul id="stored"></ul>"""

    async def perform(page):
        await page.get_by_role("link").click()
        frame = page.frame_locator("iframe")
        await type_into(frame.get_by_label("Note"), "First note")
        await frame.get_by_role("button").click()
        await frame.get_by_role("listitem").wait_for()

    written = try_out(stored_trace(pages.url, perform, {"note": "First note"}))
    assert (written.readiness.problem, replay(written.file, {"note": "Second note"}).status) == (None, "succeeded")


def test_a_click_in_a_drawer_that_the_task_needs_is_a_step(pages, stored_trace, try_out, replay):
    pages["/"] = """<div role="dialog" aria-label="Terms"><button onclick="agree()">Agree</button></div>
    <label>Note <input></label><button onclick="store({note: $('input').value, terms})">Save</button>
    <ul id="stored"></ul><script>let terms = "open"; const agree = () => { terms = "agreed"; $("div").remove() }</script>"""

    async def perform(page):
        await page.get_by_role("button", name="Agree").click()
        await type_into(page.get_by_label("Note"), "First note")
        await page.get_by_role("button", name="Save").click()
        await page.get_by_role("listitem").wait_for()

    written = try_out(stored_trace(pages.url, perform, {"note": "First note"}))
    assert (written.readiness.problem, replay(written.file, {"note": "Second note"}).status) == (None, "succeeded")
    assert pages.records[1:] == [{"note": "Second note", "terms": "agreed"}]


@pytest.mark.usefixtures("nothing_comes_late")
def test_a_result_that_no_fresh_page_shows_is_no_proof(pages, stored_trace, try_out):
    class Fleeting(Stock):
        views_left = 0

        def save(self, fields):
            self.views_left = 2  # the reply, and the second look
            return super().save(fields)

        def listing(self, query):
            self.views_left -= 1
            return super().listing(query)

        def price(self, number):
            return super().price(number) if self.views_left >= 0 else "100"

    Fleeting(pages)
    problem = try_out(stored_trace(pages.url, set_price, SHOWN)).readiness.problem
    assert (problem.step, problem.remedy) == ('click button "Save"', "show the result")
    assert "not true of the recorded values" in problem.cause


def test_a_page_that_echoes_its_address_is_no_proof(pages, stored_trace, try_out):
    pages["/"] = (
        '<form method="post" action="/save"><label>Note <input name="note"></label><button>Save</button></form>'
    )
    pages["/save"] = lambda fields: pages.store(fields) or (303, {"Location": f"/done?note={fields['note']}"}, "")
    pages["/done"] = lambda query: f"<h1>Notes</h1><p>{query['note']}</p>"

    async def perform(page):
        await type_into(page.get_by_label("Note"), "Reminder")
        async with page.expect_navigation():
            await page.get_by_role("button").click()

    problem = try_out(stored_trace(pages.url, perform, {"note": "Reminder"})).readiness.problem
    assert "also true with another note" in problem.cause


@pytest.mark.usefixtures("without_data")
def test_a_proof_waits_for_the_request_that_brings_its_own_list(pages, stored_trace, try_out, replay):
    pages["/"] = """<label>Note <input></label><button onclick="save()">Save</button><ul id="stored"></ul>
    <script>
    async function save() {
      await fetch("/records", {method: "POST", body: new URLSearchParams({note: $("input").value})});
      await fetch("/count");
      $("#stored").append(Object.assign(document.createElement("li"), {textContent: $("input").value}));
    }
    fetch("/count");
    </script>"""
    pages["/count"] = lambda _: str(len(pages.records))
    pages.store({"note": "Older note"})

    async def perform(page):
        await type_into(page.get_by_label("Note"), "First note")
        await page.get_by_role("button").click()
        await page.get_by_role("listitem").nth(1).wait_for()

    trace = stored_trace(pages.url, perform, {"note": "First note"})
    assert compile_to_file(trace)[0].workflow.final[0].fetches == "GET /count"
    written = try_out(trace)
    assert (written.readiness.problem, written.file.workflow.final[0].fetches) == (None, "GET /records")
    assert replay(written.file, {"note": "Second note"}).status == "succeeded"


def test_an_output_that_is_named_later_is_checked_on_the_second_sessions_page(pages, stored_trace, try_out, replay):
    class Detailed(Stock):
        has_a_price_everywhere = True

        def form(self, query):
            number = query["id"]
            is_shown = self.has_a_price_everywhere or number == "12"
            return f"<h1>{ITEMS[number]}</h1>" + f"<dl><dt>Price</dt><dd>{self.price(number)}</dd></dl>" * is_shown

    stock = Detailed(pages)
    trace = stored_trace(pages.url, open_item, {"item": "Bellows"})
    written = try_out(trace, outputs={"price": "120"})
    assert written.readiness.problem is None
    assert replay(written.file, {"item": "Anvil"}).outputs == {"price": "110"}
    stock.has_a_price_everywhere = False
    assert "nothing in that place" in try_out(trace, outputs={"price": "120"}).readiness.problem.cause


def test_a_record_that_is_only_searched_for_is_varied_too(pages, stored_trace, try_out, replay):
    class Searchable(Stock):
        def listing(self, query):
            found = [number for number, name in ITEMS.items() if query.get("q", "") in name]
            return f'<h1>Stock</h1><form><input type="search" name="q" aria-label="Find"></form>{self.table(found)}'

    async def perform(page):
        await type_into(page.get_by_label("Find"), "Bellows")
        async with page.expect_navigation():
            await page.keyboard.press("Enter")

    Searchable(pages)
    written = try_out(stored_trace(pages.url, perform, {"item": "Bellows"}), outputs={"price": "120"})
    assert (written.readiness.problem, written.readiness.untried) == (None, [])
    assert replay(written.file, {"item": "Crucible"}).outputs == {"price": "130"}


def test_a_form_that_was_refused_once_keeps_all_its_values(pages, stored_trace, try_out, replay):
    def form(issue="", hours="", work="", complaint=""):
        given = {"Issue": issue, "Hours": hours, "Work": work}
        fields = "".join(
            f'<label>{label} <input name="{label.lower()}" value="{text}"></label>' for label, text in given.items()
        )
        return f'{complaint}<form method="post" action="/log">{fields}<button>Create</button></form>'

    def as_duration(hours):
        return hours if ":" in hours else f"{int(float(hours))}:{round(float(hours) % 1 * 60):02}"

    def log(fields):
        fields["hours"] = as_duration(fields["hours"])
        if not fields["work"]:
            return form(**fields, complaint='<p class="error">Work cannot be blank</p>')
        pages.store(fields)
        return 303, {"Location": "/entries"}, ""

    def entries(_):
        rows = "".join("<tr><td>{issue}</td><td>{hours}</td><td>{work}</td></tr>".format(**r) for r in pages.records)
        return f"<table><thead><tr><th>Issue</th><th>Hours</th><th>Work</th></tr></thead>{rows}</table>"

    async def perform(page):
        for entered in ({"Issue": "11", "Hours": "2.5"}, {"Work": "Design"}):
            for label, text in entered.items():
                await type_into(page.get_by_label(label), text)
            async with page.expect_navigation():
                await page.get_by_role("button").click()

    pages["/"], pages["/log"], pages["/entries"] = form(), log, entries
    written = try_out(stored_trace(pages.url, perform, {"issue": "11", "hours": "2.5", "work": "Design"}))
    result = replay(written.file, {"issue": "37", "hours": "1.25", "work": "Tests"})
    assert (written.readiness.problem, result.status, result.unproved) == (None, "succeeded", [])
    assert written.file.workflow.writes[0].sends[0].fields.keys() == {"issue", "hours", "work"}
    assert pages.records[1:] == [{"issue": "37", "hours": "1:15", "work": "Tests"}]


@pytest.mark.usefixtures("nothing_comes_late")
def test_a_new_record_whose_address_follows_its_name_is_found_though_the_reply_is_lost(
    pages, stored_trace, try_out, replay
):
    def create(fields):
        pages.store(fields)
        address = f"/wiki/page-{fields['title']}"
        pages[address] = "<h1>{title}</h1><p>{text}</p>".format(**fields)
        return (504, {}, "Late") if fields["title"] == "Lost" else (303, {"Location": address}, "")

    async def perform(page):
        await type_into(page.get_by_label("Title"), "Travel")
        await type_into(page.get_by_label("Text"), "Take the train")
        async with page.expect_navigation():
            await page.get_by_role("button").click()

    fields = '<label>Title <input name="title"></label><label>Text <input name="text"></label>'
    pages["/"], pages["/create"] = f'<form method="post" action="/create">{fields}<button>Save</button></form>', create
    trace = stored_trace(pages.url, perform, {"title": "Travel", "text": "Take the train"})
    pages["/wiki/page-Travel"] = "<h1>Travel</h1><p>Take the train</p>"  # as the recording left it
    file = try_out(trace).file
    assert replay(file, {"title": "Lost", "text": "Stored all the same"}).status == "succeeded"
    pages["/create"] = lambda _: (504, {}, "Late")
    assert replay(file, {"title": "Lost", "text": "Stored all the same"}, brief=True).status == "uncertain"


def test_the_proofs_tab_does_not_move_the_tasks_tab(pages, replay):
    pages["/"] = """<label>Note <input></label><button onclick="store({note: $('input').value})">Save</button>
    <script>addEventListener("storage", () => document.body.replaceChildren())</script>"""
    pages["/list"] = '<ul id="stored"></ul><script>localStorage.view = "list"</script>'
    text = f"""{{wellworn: 3, name: note, task: Note, site: '{pages.url}', steps: [{{open: /}},
    {{fill: 'textbox "Note"', with: Reminder}},
    {{click: 'button "Save"', irreversible: saves, sends: {{request: POST /records, fields: {{note: Reminder}}}}}}],
    final: [{{load: /list, one_more: 'listitem with "Reminder"'}}]}}"""
    assert replay(workflow_file.loads(text)).status == "succeeded"
    assert pages.records == [{"note": "Reminder"}]


def test_the_second_look_waits_for_an_application_that_is_slow_to_start(pages, teach, monkeypatch):
    """`pageshow` comes in the same task as `load`, so the page is never idle before its work. No request is open then."""
    monkeypatch.setattr(second_look, "QUIET_S", 2)  # ten times the page's timer, and less than its work
    app = """<label>Note <input></label><button onclick="save()">Save</button><ul>%s</ul><script>
    const count = () => fetch("/count", {method: "POST"});
    const save = () => store({note: $("input").value}).then(count);
    const work = (ms) => { for (const end = Date.now() + ms; Date.now() < end;); };
    if (localStorage.isSlow) onpageshow = () => { work(2500); setTimeout(count, 200) };
    localStorage.isSlow = 1</script>"""
    pages["/"] = lambda _: app % "".join(f"<li>{record['note']}" for record in pages.records)

    async def perform(page):
        await type_into(page.get_by_label("Note"), "First note")
        async with page.expect_response("**/count"):
            await page.get_by_role("button").click()

    workflow = teach(pages.url, perform, {"note": "First note"}).workflow
    assert [(read.request, read.why) for read in workflow.reads] == [("POST /count", "the page sends it by itself")]
