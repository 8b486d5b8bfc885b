"""One demonstration holds accidents. The right record gets the right values all the same, or the run says so."""

import pytest

from wellworn.compiler import compile_trace
from wellworn.core.errors import BadInput
from wellworn.core.trace import read_trace
from wellworn.core.workflow.workflow_file import loads
from wellworn.fixtures.demonstrations import type_into
from wellworn.review.linting import lint

LIST = '<ul id="stored"></ul>'


def form(*labels):
    fields = "".join(f'<label>{label} <input name="{label.lower()}"></label>' for label in labels)
    return f'<form method="post" action="/records">{fields}<button>Save</button></form>'


def filling(**values):
    async def perform(page):
        for label, text in values.items():
            await type_into(page.get_by_label(label, exact=True), text)
        async with page.expect_navigation():
            await page.get_by_role("button").click()
        await page.wait_for_load_state("networkidle")

    return perform


def table(headers, rows):
    head = "".join(f"<th>{header}</th>" for header in headers)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead>{body}</table>"


@pytest.mark.usefixtures("nothing_comes_late")
def test_a_key_counts_only_in_its_own_column(pages, compile_stored, replay):
    def orders(_):
        gone = [record["order"] for record in pages.records]
        button = '<form method="post" action="/records"><button name="order" value="%s">Delete</button></form>'
        rows = [("117", "5"), ("118", "120"), ("119", "117")]
        return "<h1>Orders</h1>" + table(["Order", "Qty", ""], [(*r, button % r[0]) for r in rows if r[0] not in gone])

    async def perform(page):
        async with page.expect_navigation():
            await page.locator("[value='119']").click()

    pages["/"] = orders
    file = compile_stored(pages.url, perform, {"order": "119"})
    assert replay(file, {"order": "120"}, patience=0.3).cause == "no_match"
    assert replay(file, {"order": "117"}).status == "succeeded"
    assert pages.records == [{"order": "119"}, {"order": "117"}]


def test_text_that_is_added_keeps_each_records_own_old_text(pages, compile_stored, replay):
    def editor(_):
        text = [record["text"] for record in pages.records][-1]
        return f'<form method="post" action="/records"><textarea name="text" aria-label="Text">{text}</textarea><button>Save</button></form>'

    async def perform(page):
        await page.get_by_label("Text").click()
        await page.keyboard.press("ControlOrMeta+End")
        await page.keyboard.type("\nBuy milk")
        async with page.expect_navigation():
            await page.get_by_role("button").click()

    pages["/"] = editor
    pages.store({"text": "Things to do"})
    file = compile_stored(pages.url, perform, {"line": "Buy milk"})
    pages.store({"text": "Another list\n  indented\n"})
    assert replay(file, {"line": "Call Bo"}).status == "succeeded"
    assert pages.records[-1] == {"text": "Another list\r\n  indented\r\nCall Bo"}


def test_an_amount_that_was_read_in_another_format_is_read_afresh(pages, compile_stored, replay):
    page = "<dl><dt>Balance</dt><dd>%s</dd></dl>" + form("Amount") + LIST
    pages["/"] = page % "$1,096.35"
    file = compile_stored(pages.url, filling(Amount="1096.35"), {})
    pages["/"] = page % "$22,010.50"
    assert replay(file).status == "succeeded"
    assert pages.records[-1] == {"amount": "22010.50"}


def test_a_parameter_does_not_take_over_an_equal_constant(pages, compile_stored):
    pages["/"] = form("Floor", "Quantity") + LIST
    workflow = compile_stored(pages.url, filling(Floor="1", Quantity="1"), {"floor": "1"}).workflow
    assert workflow.writes[0].sends[0].fields == {"floor": "${floor}", "quantity": "1"}


def test_a_date_that_fits_both_orders_is_a_doubt(pages, compile_stored, replay):
    pages["/"] = form("Day") + LIST
    file = compile_stored(pages.url, filling(Day="04/04/2027"), {"day": "2027-04-04"})
    assert "fits both orders" in file.workflow.parameters["day"].doubt
    with pytest.raises(BadInput, match="fitted both orders"):
        replay(file, {"day": "2027-03-09"})


@pytest.fixture
def payments(pages):
    """A site in German that lists what it stored. `payments.spoil(record)` gives what it then shows."""

    def page(_):
        records = [record | {"state": "Bezahlt"} for record in pages.records]
        records[1:] = [page.spoil(record) for record in records[1:]]
        rows = [(r["payee"], r["note"], r["bank"], f"{float(r['sum']):.2f} €".replace(".", ","), r["state"]) for r in records]  # fmt: skip
        listing = table(["An", "Text", "Bank", "Betrag", "Lage"], rows)
        return '<html lang="de">' + form("Payee", "Note", "Bank", "Sum", "Memo") + listing

    page.spoil = dict
    pages["/"] = page
    return page


PAYMENT = {"payee": "Oak Yard", "note": "Timber for May", "bank": "Nordbank", "sum": "12.5", "memo": "Never shown"}
NEXT_PAYMENT = {"payee": "Tin Works", "note": "Sheets", "bank": "Südbank", "sum": "21.75", "memo": "Unseen"}


@pytest.mark.parametrize("spoilt", [{}, {"sum": "2175"}, {"note": "She"}, {"bank": ""}, {"state": "Abgelehnt"}])
def test_a_proof_covers_all_that_the_site_showed(pages, payments, compile_stored, replay, spoilt):
    file = compile_stored(pages.url, filling(**{name.title(): text for name, text in PAYMENT.items()}), PAYMENT)
    payments.spoil = lambda record: record | spoilt
    result = replay(file, NEXT_PAYMENT, brief=bool(spoilt))
    assert (result.status, result.unproved) == ("uncertain" if spoilt else "succeeded", ["memo"])


@pytest.mark.usefixtures("nothing_comes_late")
def test_the_one_result_of_a_search_must_be_the_one_asked_for(pages, compile_stored, replay):
    def search(fields):
        asked, locked = fields.get("q", ""), [record["user"] for record in pages.records]
        found = [name for name in ("ana", "daniel", "mira") if asked and asked in name]
        row = '<li><b>{}</b> <form method="post" action="/lock"><button name="user" value="{}">{}</button></form></li>'
        rows = (
            row.format(name.replace(asked, f"<mark>{asked}</mark>"), name, "Unlock" if name in locked else "Lock")
            for name in found
        )
        return f'<form><input type="search" name="q" aria-label="Find" value="{asked}"></form><p>Results for <em>{asked}</em></p><ul>{"".join(rows)}</ul>'

    async def perform(page):
        await type_into(page.get_by_label("Find"), "mira")
        await page.keyboard.press("Enter")
        await page.get_by_role("button", name="Lock", exact=True).click()
        await page.get_by_role("button", name="Unlock").wait_for()

    pages["/"] = search
    pages["/lock"] = lambda fields: pages.store(fields) or (303, {"Location": f"/?q={fields['user']}"}, "")
    file = compile_stored(pages.url, perform, {"user": "mira"})
    assert replay(file, {"user": "dan"}, patience=0.3).cause == "no_match"
    for _ in range(2):  # the second run finds it locked
        assert replay(file, {"user": "ana"}).status == "succeeded"
    assert pages.records == [{"user": "mira"}, {"user": "ana"}]


def test_a_switch_is_set_and_not_clicked(pages, compile_stored, replay):
    def lamps(_):
        turns = [record["lamp"] for record in pages.records]
        row = """<li><b>{0}</b> <button role="switch" aria-checked="{1}" aria-label="Power"
            onclick="store({{lamp: '{0}'}}).then(() => {{ ariaChecked = ariaChecked !== 'true' }})">o</button></li>"""
        rows = (row.format(lamp, str(turns.count(lamp) % 2 == 1).lower()) for lamp in ("Porch", "Attic"))
        return f"<ul>{''.join(rows)}</ul>"

    async def perform(page):
        await page.get_by_role("switch").first.click()
        await page.get_by_role("switch", checked=True).wait_for()

    pages["/"] = lamps
    file = compile_stored(pages.url, perform, {"lamp": "Porch"})
    assert [replay(file, {"lamp": lamp}).status for lamp in ("Porch", "Attic")] == ["succeeded"] * 2
    assert pages.records == [{"lamp": "Porch"}, {"lamp": "Attic"}]


def test_a_redirect_that_keeps_the_method_is_no_refusal(pages, compile_stored, replay):
    pages["/"] = form("Item") + LIST
    file = compile_stored(pages.url, filling(Item="First"), {"item": "First"})
    pages["/records"] = lambda fields: (
        pages.store(fields) or (307, {"Location": "/done"}, "") if fields else (200, {}, "[]")
    )
    pages["/done"] = 405, {}, "Method not allowed"
    assert replay(file, {"item": "Second"}, brief=True).status == "uncertain"
    assert pages.records[1:] == [{"item": "Second"}]


@pytest.mark.parametrize(
    ("typed", "params", "answer", "sent"),
    [
        ({"Day": "04/04/2027"}, {"day": "2027-04-04"}, "The day", {"day": "${day|date %d/%m/%Y}"}),
        ({"Eins": "120", "Zwei": "120"}, {"w": "120", "h": "120"}, "h", {"eins": "${h}", "zwei": "${w}"}),
        ({"Eins": "1", "Zwei": "1"}, {"floor": "1"}, 'textbox "Zwei"', {"zwei": "${floor}", "eins": "1"}),
    ],
)
def test_an_answer_settles_a_doubt(pages, stored_trace, typed, params, answer, sent):
    pages["/"] = form(*typed) + LIST
    recorded = read_trace(stored_trace(pages.url, filling(**typed), params))
    assert any(parameter.doubt for parameter in compile_trace(recorded).workflow.parameters.values())
    workflow = compile_trace(recorded, ask=lambda question, answers: answers.index(answer)).workflow
    assert not any(parameter.doubt for parameter in workflow.parameters.values())
    assert workflow.writes[0].sends[0].fields == sent


def test_a_new_record_whose_reply_is_lost_is_found_through_its_list(pages, compile_stored, replay):
    def create(fields):
        pages.store(fields)
        return (
            (504, {}, "Late") if fields["note"] == "Lost" else (303, {"Location": f"/ticket/{len(pages.records)}"}, "")
        )

    def listing(_):
        rows = ([f'<a href="/ticket/{n}">{one["title"]}</a>', n] for n, one in enumerate(pages.records, 1))
        return '<a href="/new">New</a>' + table(["Title", "Number"], rows)

    async def perform(page):
        await page.get_by_role("link", name="New").click()
        await filling(Title="Lift stuck", Note="Since noon")(page)

    pages["/"], pages["/new"], pages["/create"] = listing, form("Title", "Note").replace("/records", "/create"), create
    pages["/ticket/1"] = pages["/ticket/2"] = lambda _: "<h1>{title}</h1><p>{note}</p>".format(**pages.records[-1])
    file = compile_stored(pages.url, perform, {"title": "Lift stuck", "note": "Since noon"})
    lost = {"title": "Roof leaks", "note": "Lost"}
    result = replay(file, lost)
    assert (result.status, result.unproved) == ("succeeded", [])
    pages.forgets = True
    assert replay(file, lost, brief=True).status == "uncertain"


def test_the_form_of_another_record_is_no_match(pages, replay):
    pages["/find"] = '<label>Name <input value="Ada"></label>'
    text = f"""{{wellworn: 2, name: edit, task: Edit, site: '{pages.url}', parameters: {{name: {{type: string}}}},
    steps: [{{open: '/find?q=${{name}}', after: {{value: 'textbox "Name"', equals: '${{name}}'}}}}]}}"""
    result = replay(loads(text), {"name": "London"}, patience=0.2)
    assert (result.cause, result.fallback_required) == ("no_match", False)


def test_an_address_that_is_the_same_for_every_user_does_not_follow_the_login(pages, compile_stored):
    login = """<form method="post" action="/in"><label>User <input name="user"></label>
    <label>Password <input type="password" name="word"></label><button>Enter</button></form>"""
    pages["/admin/"] = lambda _: form("Note").replace("/records", "/admin/add") if pages.cookies else login
    pages["/in"] = 303, {"Location": "/admin/", "Set-Cookie": "key=1"}, ""
    pages["/admin/add"] = lambda fields: pages.store(fields) or (303, {"Location": "/list"}, "")
    pages["/list"] = LIST

    async def perform(page):
        await filling(User="admin", Password="tulip-harbour-7")(page)
        await filling(Note="First note")(page)

    params, secrets = {"user": "admin", "note": "First note"}, {"password": "tulip-harbour-7"}
    file = compile_stored(f"{pages.url}/admin/", perform, params, secrets=secrets)
    workflow = file.workflow
    assert (workflow.steps[0].open, workflow.writes[0].sends[0].request) == ("/admin/", "POST /admin/add")
    assert workflow.login_steps[0].with_ == "${user}"
    assert "recorded-value" not in [warning.rule for warning in lint(file)]
