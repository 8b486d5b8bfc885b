"""What nobody touched is a part of the task: a run finds it as it was, or stops before its write."""

import itertools
import json
import uuid

import pytest

from tests.support.ordersite import APP, Orders, as_json, press_in_row
from tests.support.stocksite import ITEMS, NEW, SHOWN, Stock, set_price
from wellworn.fixtures.demonstrations import type_into

PARCEL = """<header><form><label>Branch <select name="branch"><option>North<option>South</select></label></form></header>
<form method="post" action="/book"><label>Town <input name="town"></label> <label>Copy <input name="copy"></label>
<label>Service <select name="service"><option value="1">Standard<option value="2">Express</select></label>
<label>Day <input name="day" value="2027-01-04"></label><label>Month <select name="month"><option>January</select></label>
<label>Insured <input type="checkbox" name="insured"></label><button>Book</button></form><ul id="stored"></ul>"""
CHANGES = {
    "a restored draft": ('name="copy"', 'name="copy" value="Eve"'),
    "a changed default": ('value="2"', 'value="2" selected'),
    "a box that comes ticked": ('name="insured"', 'name="insured" checked'),
    "a new field": ("<button>", '<select name="extra"><option>Gift wrap</select><button>'),
    "a remembered branch": ("<option>South", "<option selected>South"),
}


def submitting(label, text, button):
    async def perform(page):
        await type_into(page.get_by_label(label), text)
        async with page.expect_navigation():
            await page.get_by_role("button", name=button).click()
        await page.wait_for_load_state("networkidle")

    return perform


def test_a_blank_form_is_sent_only_with_the_defaults_that_were_recorded(pages, compile_stored, replay):
    pages["/"], pages["/book"] = (
        PARCEL,
        lambda sent: pages.store({"town": sent["town"]}) or (303, {"Location": "/"}, ""),
    )
    file = compile_stored(pages.url, submitting("Town", "Leeds", "Book"), {"town": "Leeds"})
    for change, edit in CHANGES.items():
        pages["/"] = PARCEL.replace(*edit)
        assert (change, replay(file, {"town": "Derby"}, patience=0.2).status, len(pages.records)) == (
            change,
            "failed",
            1,
        )
    pages["/"] = PARCEL.replace("2027-01-04", "2027-02-11").replace("January", "February")
    assert replay(file, {"town": "Derby"}).status == "succeeded"


def test_a_form_whose_fields_follow_a_choice_must_come_with_the_defaults_that_were_recorded(
    pages, compile_stored, replay
):
    choice = """<label>Client <select name="client" onchange="slow(0).then(() => phone.value = phones[value])">
    <option><option>Amber<option>Birch</select></label><label>Phone <input name="phone" id="phone"></label>
    <script>const phones = {Amber: "", Birch: "555-0102"}</script>"""
    form = PARCEL.replace("<label>Town", f"{choice}<label>Town")

    async def perform(page):
        await page.get_by_label("Client").select_option("Amber")
        await submitting("Town", "Leeds", "Book")(page)

    pages["/"], pages["/book"] = form, lambda sent: pages.store({"town": sent["town"]}) or (303, {"Location": "/"}, "")
    file = compile_stored(pages.url, perform, {"client": "Amber", "town": "Leeds"})
    assert replay(file, {"client": "Birch", "town": "York"}).status == "succeeded"
    for change in ("a restored draft", "a changed default", "a box that comes ticked"):
        pages["/"] = form.replace(*CHANGES[change])
        status = replay(file, {"client": "Birch", "town": "Derby"}, patience=0.2).status
        assert (change, status, len(pages.records)) == (change, "failed", 2)


def test_a_direct_row_is_not_stored_in_a_currency_that_the_site_remembered(pages, compile_stored, replay):
    form = """<form method="post" action="/pay"><label>Payee <input name="payee"></label>
    <select name="currency"><option>EUR<option %s>USD</select><button>Pay</button></form><table><tr><th>Payee%s</table>"""
    selected = [""]
    pages["/"] = lambda _: form % (selected[0], "".join(f"<tr><td>{one['payee']}" for one in pages.records))
    pages["/pay"] = lambda fields: pages.store(fields) or (303, {"Location": "/"}, "")
    file = compile_stored(pages.url, submitting("Payee", "First payee", "Pay"), {"payee": "First payee"})
    ways = [replay(file, {"payee": f"Payee {number}"}, direct=True).way for number in range(5)]
    selected[0] = "selected"
    assert (ways[-1], replay(file, {"payee": "Last"}, direct=True).status) == ("direct", "failed")
    assert {one["currency"] for one in pages.records} == {"EUR"}


def test_a_row_that_comes_ticked_is_not_sent_along(pages, compile_stored, replay):
    ticked = []

    def listing(_):
        done = {name for one in pages.records for name in one}
        rows = "".join(
            f'<tr><td><input type="checkbox" name="pick_{n}" {"checked" * (n in ticked)}><td>{name}'
            f"<td>{'Archived' if f'pick_{n}' in done else 'Open'}"
            for n, name in ITEMS.items()
        )
        return f'<form method="post" action="/archive"><table><tr><th><th>Item<th>State{rows}</table><button>Archive</button></form>'

    async def perform(page):
        await page.get_by_role("row", name="Anvil").get_by_role("checkbox").check()
        async with page.expect_navigation():
            await page.get_by_role("button").click()

    pages["/"], pages["/archive"] = listing, lambda fields: pages.store(fields) or (303, {"Location": "/"}, "")
    file = compile_stored(pages.url, perform, {"item": "Anvil"})
    assert replay(file, {"item": "Bellows"}).status == "succeeded"
    ticked.append("14")
    assert replay(file, {"item": "Crucible"}).status == "failed"
    assert pages.records == [{"pick_11": "on"}, {"pick_12": "on"}]


def test_a_list_is_not_read_through_a_filter_that_the_site_remembered(pages, compile_stored, replay):
    page = """<label>State <select><option>All<option>Open</select></label>
    <table><tr><th>Item<th>State<tr><td>Anvil<td>Open</table>"""
    pages["/"] = page
    file = compile_stored(pages.url, lambda page: page.get_by_role("cell", name="Anvil").click(modifiers=["Alt"]))
    assert replay(file).status == "succeeded"
    pages["/"] = page.replace("<option>Open", "<option selected>Open")
    assert replay(file).status == "failed"


def test_an_order_does_not_take_what_was_left_in_the_basket(pages, compile_stored, replay):
    basket = []

    def table(header, rows):
        return f"<table><tr><th>{header}{''.join(f'<tr><td>{row}' for row in rows)}</table>"

    def order(fields):
        for item in basket:
            pages.store(fields | {"item": item})
        basket.clear()
        return 303, {"Location": "/orders"}, ""

    add = '{0}<td><form method="post" action="/add"><button name="item" value="{0}">Add</button></form>'
    form = (
        '<form method="post" action="/order"><label>Reference <input name="ref"></label><button>Order</button></form>'
    )
    pages["/"], pages["/order"] = "<h1>Shop</h1>" + table("Item<th>", map(add.format, ITEMS.values())), order
    pages["/add"] = lambda fields: basket.append(fields["item"]) or (303, {"Location": "/basket"}, "")
    pages["/basket"] = lambda _: f"<h1>Basket</h1>{table('Item', basket)}{form}"
    pages["/orders"] = lambda _: table("Reference<th>Item", (f"{one['ref']}<td>{one['item']}" for one in pages.records))

    async def perform(page):
        async with page.expect_navigation():
            await page.get_by_role("row", name="Anvil").get_by_role("button").click()
        await submitting("Reference", "PO-4471", "Order")(page)

    file = compile_stored(pages.url, perform, {"item": "Anvil", "reference": "PO-4471"})
    assert replay(file, {"item": "Bellows", "reference": "PO-5902"}).status == "succeeded"
    basket.append("Forklift")
    assert (replay(file, {"item": "Crucible", "reference": "PO-6113"}).status, len(pages.records)) == ("partial", 2)


def test_a_session_that_has_become_a_guests_signs_in_again(pages, compile_stored, replay):
    user = [""]

    def login(fields):
        user[0] = fields.get("user", user[0])
        form = '<form method="post"><label>User <input name="user"></label><label>Password <input type="password" name="word"></label><button>Enter</button></form>'
        return (303, {"Location": "/", "Set-Cookie": "seen=1"}, "") if user[0] else form

    def board(fields):
        if fields:
            pages.store(fields | {"by": user[0]})
            return 303, {"Location": "/board"}, ""
        form = '<form method="post"><label>Comment <input name="text"></label><button>Add</button></form>'
        listed = "".join(f"<li>{one['text']}" for one in pages.records)
        return f"<header>{f'Signed in as {user[0]}' * bool(user[0])}</header>{form}<ul>{listed}</ul>"

    async def perform(page):
        await type_into(page.get_by_label("User"), "imke")
        await submitting("Password", "plum-Otter-4471", "Enter")(page)
        await page.goto(f"{pages.url}/board")
        await submitting("Comment", "Boiler checked", "Add")(page)

    pages["/login"], pages["/board"], pages["/"] = login, board, "<h1>Welcome</h1>"
    secrets = {"password": "plum-Otter-4471"}
    file = compile_stored(f"{pages.url}/login", perform, {"comment": "Boiler checked"}, secrets=secrets)
    user[0] = "imke"  # as the recording left it
    for comment in ("Gate locked", "Budget approved", "Roof mended"):
        assert replay(file, {"comment": comment}, secrets=secrets).status == "succeeded"
        user[0] = "" if comment == "Gate locked" else user[0]
    assert {one["by"] for one in pages.records} == {"imke"}


class Shared(Stock):
    """The form has a second field, and a token that each load replaces."""

    def __init__(self, pages):
        super().__init__(pages)
        self.shelf, self.shelves, self.token = "Left", None, None

    def fields(self, number):
        shelf, self.token = self.shelf, uuid.uuid4().hex
        self.shelf = next(self.shelves or iter(()), shelf)  # a colleague saves just after this load
        hidden = f'<input type="hidden" name="csrf_token" value="{self.token}">'
        return f'{super().fields(number)}{hidden}<label>Shelf <input name="shelf" value="{shelf}"></label>'

    def save(self, fields):
        return super().save(fields) if fields["csrf_token"] == self.token else (403, {}, "")


def test_a_form_does_not_undo_a_colleagues_change(pages, stored_trace, try_out, replay):
    stock = Shared(pages)
    file = try_out(stored_trace(pages.url, set_price, SHOWN)).file
    stock.shelves = iter(["Right"])
    assert (replay(file, NEW).status, len(pages.records)) == ("failed", 1)
    stock.shelves = iter(["Top"])
    assert (replay(file, NEW, retries=1).status, pages.records[-1]["shelf"]) == ("succeeded", "Top")


def test_a_form_that_cannot_be_asked_for_again_is_not_sent(pages, compile_stored, replay):
    Shared(pages)
    file = compile_stored(pages.url, set_price, SHOWN)
    for path, page in list(pages.routes.items()):
        pages[path] = lambda fields, page=page: (
            (503, {}, "") if pages.asked.headers["Accept"] == "text/html" else page(fields)
        )
    result = replay(file, NEW)
    assert (result.status, result.retryable, len(pages.records)) == ("failed", True, 1)


def test_a_default_that_differs_at_each_load_is_not_taken_for_a_change(pages, record, try_out, replay):
    Shared(pages).shelves = itertools.cycle(["Right", "Left"])
    written = try_out(record(pages.url, set_price, SHOWN))
    assert (written.readiness.problem, replay(written.file, NEW).status) == (None, "succeeded")


def test_a_record_that_is_sent_back_whole_must_be_as_it_is_stored(pages, stored_trace, try_out, replay):
    site = Orders(pages)
    pages["/"] = APP.replace("{order: order.id}", '{...order, margin: undefined, status: "shipped"}')
    pages["/api/ship"] = lambda fields: site.on_ship({"order": fields["id"]})

    file = try_out(stored_trace(pages.url, press_in_row("Ship"), {"article": "Wall lamp"})).file
    assert replay(file, {"article": "Oval mirror"}).status == "succeeded"

    def with_another_client(query):
        """The page gets the old stored_trace, and every later request the new one."""
        reply = json.loads(site.on_orders(query)[2])
        if pages.asked.headers.get("Referer") and not pages.asked.headers.get("Content-Type"):
            reply["items"] = [order | {"client_id": 17} for order in reply["items"]]
        return as_json(reply)

    pages["/api/orders"] = with_another_client
    result = replay(file, {"article": "Low chest"})
    assert (result.status, "client_id" in result.reason, site.named("Low chest")[0]["status"]) == (
        "failed",
        True,
        "draft",
    )


class Deleting:
    def __init__(self, pages, names, style=""):
        self.pages, self.names = pages, names
        script = """<button id="more" onclick="$('tbody').insertAdjacentHTML('beforeend', $('template').innerHTML); this.remove()">Load more</button>"""
        pages["/"] = lambda _: (
            f"{style}<table><tr><th>Name<th>{self.rows()[0]}</table>"
            + (f"<template>{self.rows()[1]}</template>{script}" if self.rows()[1] else "")
        )
        pages["/delete"] = lambda fields: pages.store(fields) or (303, {"Location": "/"}, "")

    def rows(self):
        gone = {one["id"] for one in self.pages.records}
        row = '<tr><td>{1}<td><form method="post" action="/delete"><button name="id" value="{0}">Retire</button></form>'
        rows = [row.format(*one) for one in enumerate(self.names, 101) if str(one[0]) not in gone]
        return "".join(rows[:4]), "".join(rows[4:])

    async def perform(self, page):
        async with page.expect_navigation():
            await page.get_by_role("row", name=self.names[0]).get_by_role("button").click()


def test_a_namesake_behind_load_more_stops_the_run(pages, compile_stored, replay):
    site = Deleting(pages, ["Ida Marsh", "Otto Reed", "Ann Lee", "Una Frost"])
    file = compile_stored(pages.url, site.perform, {"name": "Ida Marsh"})
    site.names += ["Ben Holt", "Rita Vale", "Sam Pike", "Ann Lee"]
    assert replay(file, {"name": "Otto Reed"}).status == "succeeded"
    assert (replay(file, {"name": "Ann Lee"}).matches, len(pages.records)) == ("several", 2)


@pytest.mark.parametrize(("style", "status"), [("<style>td {white-space: pre}</style>", "failed"), ("", "succeeded")])
def test_spaces_count_where_the_page_shows_them(style, status, pages, compile_stored, replay):
    site = Deleting(pages, ["Old scans", "Q3  report", "Photos"], style)
    file = compile_stored(pages.url, site.perform, {"name": "Old scans"})
    assert replay(file, {"name": "Q3 report"}).status == status


def test_a_list_that_the_page_caches_is_proved_from_the_site(pages, compile_stored, replay):
    pages["/"] = """<label>Note <input></label><button onclick="add($('input').value)">Add</button><ul></ul><script>
    const keep = (notes) => { localStorage.notes = JSON.stringify(notes); $("ul").innerHTML = notes.map((one) => `<li>${one.note}`).join("") };
    const add = (note) => { keep([...JSON.parse(localStorage.notes), {note}]); fetch("/records", {method: "POST", body: JSON.stringify({note}), headers: {"Content-Type": "application/json"}}) };
    localStorage.notes ? keep(JSON.parse(localStorage.notes)) : fetch("/records").then((reply) => reply.json()).then(keep);
    </script>"""

    async def perform(page):
        await type_into(page.get_by_label("Note"), "First note")
        async with page.expect_response(lambda reply: reply.request.method == "POST"):
            await page.get_by_role("button").click()

    file = compile_stored(pages.url, perform, {"note": "First note"})
    assert replay(file, {"note": "Second note"}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"note": "Third note"}, brief=True).status == "uncertain"
