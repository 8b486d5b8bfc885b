"""Habits that many applications share. Each must work from one recording, with other values."""

import json

import pytest

from tests.support.ordersite import as_json
from tests.support.stocksite import ITEMS, NEW, SHOWN, Stock, open_item, set_price
from wellworn.core.workflow.target import parse_target
from wellworn.engine.teaching.compiling import compile_to_file
from wellworn.fixtures.demonstrations import type_into

LIST = '<ul id="stored"></ul>'
SECRETS = {"password": "plum-Otter-4471"}


async def send(page, locator):
    async with page.expect_navigation():
        await locator.click()
    await page.wait_for_load_state("networkidle")


def test_a_run_does_not_open_a_login_page_that_signs_out(pages, stored_trace, try_out, replay):
    logins, is_in = [], [False]

    def login(fields):
        is_in[0] = bool(fields)
        logins.extend([fields["user"]] if fields else [])
        form = """<form method="post" action="/login"><label>User <input name="user"></label>
        <label>Password <input type="password" name="word"></label><button>Enter</button></form>"""
        return (303, {"Location": "/", "Set-Cookie": "seen=1"}, "") if fields else form

    async def perform(page):
        await type_into(page.get_by_label("User"), "admin@example.org")
        await type_into(page.get_by_label("Password"), SECRETS["password"])
        await send(page, page.get_by_role("button"))
        await type_into(page.get_by_label("Domain"), "example.org")
        await send(page, page.get_by_role("button"))

    form = f'<form method="post" action="/records"><label>Domain <input name="domain"></label><button>Add</button></form>{LIST}'
    pages["/login"] = login
    pages["/"] = lambda _: form if is_in[0] and pages.cookies else (303, {"Location": "/login"}, "")
    trace = stored_trace(f"{pages.url}/login", perform, {"domain": "example.org"}, secrets=SECRETS)
    logins.clear()
    written = try_out(trace, SECRETS)
    assert written.readiness.problem is None
    for domain in ("example.net", "example.com"):
        assert replay(written.file, {"domain": domain}, secrets=SECRETS).status == "succeeded"
    assert (len(pages.records), logins) == (3, ["admin@example.org"] * 2)


def test_a_menu_and_an_applications_own_link_become_one_address(pages, compile_stored, replay):
    pages["/"] = """<nav><button onclick="$('a').hidden = false">More</button><a hidden href="#/notes">Notes</a></nav>
    <main hidden><label>Note <input></label><button onclick="store({note: $('input').value})">Add</button><ul id="stored"></ul></main>
    <script>(onhashchange = () => $("main").hidden = !location.hash)()</script>"""

    async def perform(page):
        await page.get_by_role("button", name="More").click()
        await page.get_by_role("link").click()
        await type_into(page.get_by_label("Note"), "First note")
        await page.get_by_role("button", name="Add").click()
        await page.get_by_role("listitem").wait_for()

    file = compile_stored(pages.url, perform, {"note": "First note"})
    assert [step.action for step in file.workflow.steps] == ["open", "fill", "click"]
    assert [replay(file, {"note": note}).status for note in ("Second", "Third")] == ["succeeded"] * 2
    assert len(pages.records) == 3


def test_an_option_is_chosen_without_the_marks_that_indent_it(pages, compile_stored, replay):
    folders = {"1": "Root", "2": "↳ Forms", "3": "&nbsp; ↳ ↳ Notices", "4": "↳ Old", "5": "-- Old"}
    options = "".join(f'<option value="{number}">{label}' for number, label in folders.items())
    pages["/"] = f"""<form method="post" action="/records"><label>Title <input name="title"></label>
    <label>Folder <select name="folder">{options}</select></label><button>Add</button></form>{LIST}"""

    async def perform(page):
        await type_into(page.get_by_label("Title"), "First title")
        await page.get_by_label("Folder").select_option("2")
        await send(page, page.get_by_role("button"))

    file = compile_stored(pages.url, perform, {"title": "First title", "folder": "Forms"})
    statuses = [replay(file, {"title": f"In {name}", "folder": name}).status for name in ("Notices", "Root", "Old")]
    assert statuses == ["succeeded", "succeeded", "failed"]
    assert [one["folder"] for one in pages.records] == ["2", "3", "1"]


@pytest.mark.usefixtures("nothing_comes_late")
def test_a_switch_that_springs_back_and_asks_first_is_clicked_and_proved(pages, stored_trace, try_out, replay):
    def listing(_):
        on = {one["id"] for one in pages.records}
        switch = (
            """<input type="checkbox" role="switch" aria-label="Live" %s oninput="checked = !checked; ask('%s')">"""
        )
        rows = "".join(f"<tr><td>{name}<td>{switch % ('checked' * (n in on), n)}" for n, name in ITEMS.items())
        return f"""<table><thead><tr><th>Item<th>Live</thead>{rows}</table><dialog><form method="post" action="/records">
        <input type="hidden" name="id"><button>Go live</button></form></dialog>
        <script>const ask = (id) => {{ $("[name=id]").value = id; $("dialog").showModal() }}</script>"""

    async def perform(page):
        await page.get_by_role("row", name="Anvil").get_by_role("switch").click()
        await send(page, page.get_by_role("button"))

    pages["/"] = listing
    file = try_out(stored_trace(pages.url, perform, {"item": "Anvil"})).file
    assert replay(file, {"item": "Crucible"}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"item": "Bellows"}, brief=True).status == "uncertain"
    assert pages.records == [{"id": "11"}, {"id": "13"}]


@pytest.mark.usefixtures("nothing_comes_late")
def test_an_edit_is_proved_by_its_new_value_and_not_by_a_list_of_recent_edits(pages, stored_trace, try_out, replay):
    class Noted(Stock):
        keeps_the_price = True

        def fields(self, number):
            prices = [one["price"] for one in pages.records if one["id"] == number]
            name = f'<label>Name <input name="name" value="{ITEMS[number]}"></label>'
            return f'{name}<label>Price <input name="price" value="{"".join(prices[-1:])}"></label>'

        def listing(self, _):
            links = "".join(f'<li><a href="/item?id={number}">{name}</a>' for number, name in ITEMS.items())
            recent = "".join(f"<tr><td>{ITEMS[one['id']]}<td>just now" for one in pages.records)
            return f"<ul>{links}</ul><table><thead><tr><th>Edited<th>When</thead>{recent}</table>"

        def save(self, fields):
            return super().save(fields if self.keeps_the_price else fields | {"price": ""})

    stock = Noted(pages)
    file = try_out(stored_trace(pages.url, set_price, SHOWN)).file
    assert replay(file, NEW).status == "succeeded"
    stock.keeps_the_price = False
    assert replay(file, {"item": "Anvil", "price": "90"}, brief=True).status == "uncertain"


def test_a_search_that_leads_straight_to_its_record_is_tried_with_another(pages, stored_trace, try_out, replay):
    def order(number):
        if {"order": number} in pages.records:
            return f"<h1>Order {number}</h1><table><thead><tr><th>Step<th>By</thead><tr><td>Sent<td>us</table>"
        return f'<h1>Order {number}</h1><form method="post" action="/orders/{number}/send"><button>Send</button></form>'

    def sending(number):
        return lambda _: pages.store({"order": number}) or (303, {"Location": f"/orders/{number}/"}, "")

    numbers = ["100231", "100232", "100233", "100290"]
    for number in numbers:
        pages[f"/orders/{number}/"], pages[f"/orders/{number}/send"] = lambda _, n=number: order(n), sending(number)
    rows = "".join(f'<tr><td><a href="/orders/{number}/">{number}</a><td>New' for number in numbers[:3])
    pages["/"] = (
        f'<form action="/find"><label>Number <input name="number"></label><button>Go</button></form><table>{rows}</table>'
    )
    pages["/find"] = lambda query: (302, {"Location": f"/orders/{query['number']}/"}, "")

    async def perform(page):
        await type_into(page.get_by_label("Number"), "100290")
        await send(page, page.get_by_role("button"))
        await send(page, page.get_by_role("button"))

    written = try_out(stored_trace(pages.url, perform, {"order": "100290"}))
    assert (written.readiness.problem, "another value for order" in written.readiness.untried) == (None, False)
    assert written.file.workflow.writes[0].sends[0].request == "POST /orders/${order}/send"
    assert replay(written.file, {"order": "100233"}).status == "succeeded"
    assert pages.records == [{"order": "100290"}, {"order": "100233"}]


FLAGS = """<label>Name <input></label><button id="kind" onclick="$('#kinds').hidden = false">Release</button>
<div id="kinds" hidden style="position: absolute; background: white"><p>Release</p><p>Kill switch</p><p>Experiment</p></div>
<button id="add">Add</button><h1></h1><script>
$("#kinds").onclick = ({target}) => { $("#kind").textContent = target.textContent; $("#kinds").hidden = true };
$("#add").onclick = async () => {
  const flag = {name: $("input").value, kind: $("#kind").textContent.toLowerCase().replace(" ", "-")};
  await fetch("/api/flags", {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(flag)});
  location.hash = `/flags/${flag.name}`;
};
(onhashchange = async () => {
  const reply = location.hash && await fetch(`/api${location.hash.slice(1)}`);
  if (reply.ok) $("h1").textContent = (await reply.json()).name;
})();
</script>"""


@pytest.mark.parametrize("is_tried", [True, False])
def test_a_new_record_is_proved_at_an_address_that_answers_404_before(is_tried, pages, stored_trace, try_out, replay):
    def add(flag):
        pages.store(flag)
        if flag in pages.records:
            pages[f"/api/flags/{flag['name']}"] = as_json(flag)
        return 201, {"Content-Type": "application/json"}, json.dumps(flag)

    async def perform(page):
        await type_into(page.get_by_label("Name"), "gift-cards")
        await page.get_by_role("button", name="Release").click()
        await page.get_by_text("Experiment").click()
        await page.get_by_role("button", name="Add").click()
        await page.get_by_role("heading", name="gift-cards").wait_for()

    pages["/"], pages["/api/flags"] = FLAGS, add
    shown = {"name": "gift-cards", "kind": "Experiment"}
    trace = stored_trace(pages.url, perform, shown)
    pages["/api/flags/gift-cards"] = as_json(pages.records[0])  # as the recording left it
    file = try_out(trace).file if is_tried else compile_to_file(trace)[0]
    result = replay(file, {"name": "dark-mode", "kind": "Kill switch"})
    assert (result.status, result.proof) == ("succeeded", "backend" if is_tried else "fresh page")
    pages.forgets = True
    assert replay(file, {"name": "lost-flag", "kind": "Release"}, brief=True).status == "uncertain"
    assert pages.records[1:] == [{"name": "dark-mode", "kind": "kill-switch"}]


def test_a_field_that_hides_its_label_on_focus_and_a_button_that_its_wrapper_names(pages, compile_stored, replay):
    class Terse(Stock):
        def fields(self, number):
            hides = "onfocus=\"this.placeholder = ''\""
            return f'<input name="price" placeholder="Price" {hides} value="{self.price(number)}">'

        def form(self, query):
            icon = '<span id="tip-7" aria-label="Store"><button aria-labelledby="tip-7">&nbsp;</button></span>'
            return super().form(query).replace("<button>Save</button>", icon)

    async def perform(page):
        await open_item(page)
        await type_into(page.locator("[name=price]"), SHOWN["price"])
        await send(page, page.get_by_role("button"))

    Terse(pages)
    file = compile_stored(pages.url, perform, SHOWN)
    assert [str(step.target) for step in file.workflow.steps[2:]] == ['textbox "Price"', 'button "Store"']
    assert (replay(file, NEW).status, pages.records[-1]) == ("succeeded", {"id": "14", "price": "640"})


@pytest.mark.parametrize(
    "shape",
    [
        '<span class="found" style="background: lime">{}</span>{}',
        "<b>{}</b>{}",
        '<span><mark>{}</mark><span class="">{}</span></span>',
        '<span><span class="css-1azd5cc" style="background: yellow">{}</span><span>{}</span></span>',
    ],
)
@pytest.mark.usefixtures("nothing_comes_late")
def test_the_highlighted_part_of_a_longer_name_is_not_that_name(shape, pages, compile_stored, replay):
    def listing(query):
        asked, gone = query.get("q", ""), {one["id"] for one in pages.records}
        names = {
            n: name for n, name in {"11": "Anvil", "12": "Bellows", "13": "Crucible 2019"}.items() if n not in gone
        }
        row = '<tr><td>{}<td><form method="post" action="/records"><button name="id" value="{}">Delete</button></form>'
        rows = (
            row.format(shape.format(asked, name[len(asked) :]), n)
            for n, name in names.items()
            if name.startswith(asked)
        )
        return f'<form><input type="search" name="q" value="{asked}"></form><table><thead><tr><th>Item<th></thead>{"".join(rows)}</table>'

    async def perform(page):
        await type_into(page.get_by_role("searchbox"), "Anvil")
        async with page.expect_navigation():
            await page.keyboard.press("Enter")
        await send(page, page.get_by_role("button"))

    pages["/"] = listing
    file = compile_stored(pages.url, perform, {"item": "Anvil"})
    assert replay(file, {"item": "Crucible"}, patience=0.3).status == "failed"
    assert replay(file, {"item": "Bellows"}).status == "succeeded"
    assert pages.records == [{"id": "11"}, {"id": "12"}]


@pytest.mark.parametrize("button", ["Add page", "Weiter"])
def test_a_form_that_leads_to_its_new_record_is_no_search_and_the_try_out_holds_it(
    button, pages, stored_trace, try_out
):
    links = "".join(f'<li><a href="/edit?title={name}">{name}</a>' for name in ITEMS.values())
    pages[
        "/"
    ] = f"""<ul>{links}</ul><label>Title <input></label><button onclick="add($('input').value)">{button}</button>
    <script>const add = (title) => store({{title}}, "/new").then(() => location = `/edit?title=${{title}}`)</script>"""
    pages["/new"] = lambda fields: pages.store(fields) or as_json(fields)
    pages["/edit"] = lambda query: (
        f"""<h1>{query["title"]}</h1><form method="post" action="/records">
    <label>Title <input name="title" value="{query["title"]}"></label><label>Text <input name="text"></label><button>OK</button></form>"""
    )

    async def perform(page):
        await type_into(page.get_by_label("Title"), "Open day")
        await send(page, page.get_by_role("button"))
        await type_into(page.get_by_label("Text"), "The gates open at ten")
        await send(page, page.get_by_role("button"))

    file = try_out(stored_trace(pages.url, perform, {"title": "Open day", "text": "The gates open at ten"})).file
    assert (len(file.workflow.writes), len(pages.records)) == (2, 2)


def test_a_list_behind_a_tab_is_opened_for_the_proof(pages, compile_stored, replay):
    pages["/"] = '<ul><li><a href="/project/31">Pilot</a><li><a href="/project/32">Main study</a></ul>'
    pages["/project/31"] = pages["/project/32"] = """<button role="tab" onclick="$('div').hidden = false">Tags</button>
    <div hidden><ul id="stored"></ul><label>Tag <input></label><button onclick="store({tag: $('input').value})">Add</button></div>"""

    async def perform(page):
        await send(page, page.get_by_role("link", name="Pilot"))
        await page.get_by_role("tab").click()
        await type_into(page.get_by_label("Tag"), "Loyalty")
        await page.get_by_role("button", name="Add").click()
        await page.get_by_role("listitem").wait_for()

    file = compile_stored(pages.url, perform, {"project": "Pilot", "tag": "Loyalty"})
    assert replay(file, {"project": "Main study", "tag": "Deadlines"}).status == "succeeded"
    assert pages.records == [{"tag": "Loyalty"}, {"tag": "Deadlines"}]


def test_a_new_record_is_proved_by_its_own_form_and_never_by_the_recorded_id(pages, stored_trace, try_out, replay):
    pages["/"] = """<label>Name <input></label><button>Save</button><script>
    const ask = (path, data) => fetch(path, {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(data)}).then((reply) => reply.json());
    const show = async () => { $("input").value = (await ask("/api", {query: "query One { customer }", variables: {id: location.hash.slice(12)}})).data.customer.name };
    $("button").onclick = async () => { location.hash = `/customers/${(await ask("/add", {name: $("input").value})).id}`; await show() };
    if (location.hash) show();
    </script>"""

    def one(fields):
        number = fields["variables"]["id"]
        found = [*pages.records[int(number) - 57 :], {"name": ""}][0]
        return as_json({"data": {"customer": {"id": number, **found}}})

    async def perform(page):
        await type_into(page.get_by_label("Name"), "Frieda Lehmann")
        await page.get_by_role("button").click()
        await page.wait_for_url("**/57")

    pages["/add"], pages["/api"] = (
        lambda fields: as_json({"id": 57 + len(pages.records), "ok": pages.store(fields)}),
        one,
    )
    file = try_out(stored_trace(pages.url, perform, {"name": "Frieda Lehmann"})).file
    assert replay(file, {"name": "Karl Thurnau"}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"name": "Frieda Lehmann"}, brief=True).status == "uncertain"


def test_a_live_search_and_a_question_that_a_post_brings(pages, stored_trace, try_out, replay):
    def rows(fields):
        names = [name for name in ITEMS.values() if fields.get("query", "") in name]
        return "".join(f'<tr><td><a href="/item/{name}">{name}</a><td>In stock' for name in names)

    def item(name, fields):
        if fields.get("action") == "ask":
            return 200, {}, """<p>Really?</p><button onclick="post({action: 'lock'})">Yes</button>"""
        if fields:
            pages.store({"locked": name})
        is_locked = {"locked": name} in pages.records
        state = (
            "<button>Unlock</button>"
            if is_locked
            else f"""<button onclick="post({{action: 'ask', name: '{name}'}})">Lock</button>"""
        )
        post = "const post = async (data) => $('div').innerHTML = await (await fetch('', {method: 'POST', body: new URLSearchParams(data)})).text()"
        return (200, {}, state) if fields else f"<h1>{name}</h1><div>{state}</div><script>{post}</script>"

    for name in ITEMS.values():
        pages[f"/item/{name}"] = lambda fields, name=name: item(name, fields)
    search = "fetch('/find', {method: 'POST', body: new URLSearchParams({query: value})}).then((reply) => reply.text()).then((html) => $('tbody').innerHTML = html)"
    pages["/"] = (
        f'<input type="search" oninput="{search}"><table><thead><tr><th>Item<th>State</thead><tbody>{rows({})}</table>'
    )
    pages["/find"] = lambda fields: (200, {}, rows(fields))

    async def perform(page):
        await page.get_by_role("searchbox").fill("Anvil")
        await page.get_by_role("link", name="Bellows").wait_for(state="hidden")
        await send(page, page.get_by_role("link"))
        await page.get_by_role("button", name="Lock").click()
        await page.get_by_role("button", name="Yes").click()
        await page.get_by_role("button", name="Unlock").wait_for()

    file = try_out(stored_trace(pages.url, perform, {"item": "Anvil"})).file
    assert replay(file, {"item": "Crucible"}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"item": "Bellows"}, brief=True).status == "uncertain"
    assert pages.records == [{"locked": "Anvil"}, {"locked": "Crucible"}]


def test_details_beside_a_list_are_read_by_their_labels(pages, compile_stored, replay):
    rows = "".join(f"""<tr onclick="show('{n}')"><td class="name">{name}<td>In stock""" for n, name in ITEMS.items())
    pages["/"] = f"""<input type="search" oninput="narrow(value)"><div class="column">
    <table><thead><tr><th>Item<th>State</thead><tbody>{rows}</table><p>Bin v1:</p><p></p></div><script>
    const narrow = (text) => [...$("tbody").rows].forEach((row) => row.hidden = !row.textContent.includes(text));
    const show = (number) => $("p + p").textContent = `B-${{number}}`;</script>"""

    async def perform(page):
        await page.get_by_role("searchbox").fill("Anvil")
        await page.get_by_text("Anvil").click()
        await page.get_by_text("B-11").wait_for()

    file = compile_stored(pages.url, perform, {"item": "Anvil"}, outputs={"bin": "B-11"})
    assert file.workflow.steps[-1].target == parse_target('paragraph after "Bin v1:"')
    assert replay(file, {"item": "Crucible"}).outputs == {"bin": "B-13"}


def test_the_top_row_of_a_records_table_is_read_whatever_it_holds(pages, compile_stored, replay):
    class Booked(Stock):
        def form(self, query):
            days = {"12": ["2025-09-16", "2025-08-02"], "14": ["2026-01-03", "2025-09-16", "2025-01-09"]}[query["id"]]
            rows = "".join(f"<tr><td>{day}<td>Repair" for day in days)
            return f"<h1>{ITEMS[query['id']]}</h1><table><thead><tr><th>Date<th>What</thead><tbody>{rows}</table>"

    Booked(pages)
    file = compile_stored(pages.url, open_item, {"item": "Bellows"}, outputs={"latest": "2025-09-16"})
    assert replay(file, {"item": "Drill press"}).outputs == {"latest": "2026-01-03"}


def test_a_link_with_its_records_author_a_button_with_its_name_and_a_slug_in_the_address(pages, compile_stored, replay):
    books = {
        "tales-2019": ("Winter Tales", "Ann Lee"),
        "songs": ("Songs", "Omar Haddad"),
        "more": ("Songs 2", "Ann Lee"),
    }
    links = "".join(f'<li><a href="/{slug}/" aria-label="{name} by {by}">▣</a>' for slug, (name, by) in books.items())
    pages["/"] = f"<ul>{links}</ul>"
    for slug, (name, _) in books.items():
        pages[f"/{slug}/"] = lambda _, slug=slug, name=name: (
            f"""<h1>{name}</h1><button onclick="$('form').hidden = false">Notes on {name}</button>
        <form hidden method="post" action="/{slug}/note"><label>Note <input name="note"></label><button>Add</button></form>
        <ul>{"".join(f"<li>{one['note']}" for one in pages.records if one["book"] == slug)}</ul>"""
        )
        pages[f"/{slug}/note"] = lambda fields, slug=slug: (
            pages.store({"book": slug} | fields) or (303, {"Location": f"/{slug}/"}, "")
        )

    async def perform(page):
        await page.get_by_role("link", name="Winter Tales").wait_for()
        await send(page, page.get_by_role("link", name="Winter Tales"))
        await page.get_by_role("button", name="Notes on").click()
        await type_into(page.get_by_label("Note"), "Lent to a friend")
        await send(page, page.get_by_role("button", name="Add"))

    file = compile_stored(pages.url, perform, {"book": "Winter Tales", "note": "Lent to a friend"})
    assert replay(file, {"book": "Songs", "note": "Needs a cover"}).status == "succeeded"
    assert pages.records[1:] == [{"book": "songs", "note": "Needs a cover"}]


def test_a_page_that_only_echoes_its_address_proves_no_new_record(pages, stored_trace, try_out, replay):
    pages["/"] = """<label>Name <input></label><button onclick="add($('input').value)">Create</button><h1></h1><script>
    const add = (name) => fetch("/records", {method: "POST", body: JSON.stringify({name})}).then(() => location.hash = `/database/${name}/new`);
    (onhashchange = () => $("h1").textContent = location.hash.split("/")[2] ?? "")()</script>"""

    async def perform(page):
        await type_into(page.get_by_label("Name"), "vehicles")
        await page.get_by_role("button").click()
        await page.get_by_role("heading", name="vehicles").wait_for()

    written = try_out(stored_trace(pages.url, perform, {"name": "vehicles"}))
    pages.forgets = True
    assert (written.readiness.problem.remedy, replay(written.file, {"name": "permits"}).status) == (
        "show the result",
        "uncertain",
    )


def test_a_login_in_two_steps_whose_field_checks_the_name_is_tried_with_one_password(pages, stored_trace, try_out):
    check = "navigator.isSlow || fetch('/who', {method: 'POST', body: new URLSearchParams({user: value})})"
    ask = "fetch('/who', {method: 'POST', body: new URLSearchParams({user: $('input').value})}).then(() => location = '/word')"
    note = f'<form method="post" action="/records"><label>Note <input name="note"></label><button>Add</button></form>{LIST}'
    login = f'<label>User <input class="field" onchange="{check}"></label><button onclick="{ask}">Next</button>'
    pages["/"] = lambda _: note if pages.cookies else login
    pages["/word"] = (
        '<form method="post" action="/in"><label>Password <input class="field" type="password" name="word"></label><button>Enter</button></form>'
    )
    pages["/in"] = (303, {"Location": "/", "Set-Cookie": "key=1"}, "")

    async def perform(page):
        await page.evaluate("navigator.isSlow = true")  # the check is not in the recording
        await type_into(page.get_by_label("User"), "imke")
        await send(page, page.get_by_role("button"))
        await type_into(page.get_by_label("Password"), SECRETS["password"])
        await send(page, page.get_by_role("button"))
        await type_into(page.get_by_label("Note"), "First note")
        await send(page, page.get_by_role("button"))

    written = try_out(stored_trace(pages.url, perform, {"note": "First note"}, secrets=SECRETS), SECRETS)
    with_the_password = [path for _, path, fields in pages.requests if SECRETS["password"] in fields.values()]
    assert (written.readiness.problem, with_the_password) == (None, ["/in", "/in"])


def test_a_cleared_box_is_proved_in_the_records_form(pages, compile_stored, replay):
    class Enabled(Stock):
        def fields(self, number):
            is_on = all(one["id"] != number for one in pages.records)
            name = f'<label>Name <input name="name" value="{ITEMS[number]}"></label>'
            return f'{name}<label>Enabled <input type="checkbox" name="on" {"checked" * is_on}></label>'

        def price(self, number):
            return "5"

    async def perform(page):
        await open_item(page)
        await page.get_by_label("Enabled").uncheck()
        await send(page, page.get_by_role("button"))

    Enabled(pages)
    file = compile_stored(pages.url, perform, {"item": "Bellows"})
    assert replay(file, {"item": "Anvil"}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"item": "Crucible"}, brief=True).status == "uncertain"


@pytest.mark.usefixtures("nothing_comes_late")
def test_a_coloured_part_of_a_word_is_not_a_name(pages, compile_stored, replay):
    def listing(query):
        asked, gone = query.get("q", ""), {one["name"] for one in pages.records}
        names = [name for name in ("otto", "joanna", "una") if asked in name and name not in gone]
        shown = {name: name.replace(asked, f'<span class="found">{asked}</span>') if asked else name for name in names}
        row = '<li>{} <form method="post" action="/records"><button name="name" value="{}">Delete</button></form>'
        return f'<form><input type="search" name="q" value="{asked}"></form><ul>{"".join(row.format(shown[name], name) for name in names)}</ul>'

    async def perform(page):
        await type_into(page.get_by_role("searchbox"), "otto")
        async with page.expect_navigation():
            await page.keyboard.press("Enter")
        await send(page, page.get_by_role("button"))

    pages["/"] = listing
    file = compile_stored(pages.url, perform, {"name": "otto"})
    result = replay(file, {"name": "anna"}, patience=0.3)
    assert (result.matches, pages.records) == ("none", [{"name": "otto"}])
