"""Requests that look like reads and may write, and refusals that are none."""

import threading

import pytest

from wellworn.engine.keeping.gate import validate
from wellworn.replayer.session import Settings

ROWS = "<table><thead><tr><th>Name<th>Owner<th></thead><tbody>{}</tbody></table>"


def invoices(pages):
    """A link makes a copy, and redirects to its form."""
    db, faults = [["Rent", "Ida"], ["Cleaning", "Otto"], ["Storage", "Una"]], []

    def copy(fields):
        db.append([f"Copy {len(db)}", db[int(fields["of"]) - 101][1]])
        return 303, {"Location": f"/invoice?id={len(db) + 100}"}, ""

    def invoice(fields):
        if "owner" in fields:
            db[int(fields["id"]) - 101][1] = fields["owner"]
            return 303, {"Location": "/"}, ""
        if faults:
            return faults.pop(), {}, "Error"
        return f"<h1>Invoice {fields['id']}</h1><form method=post><label>Owner <input name=owner></label><button>Save</button></form>"

    rows = "<tr><td>{}<td>{}<td><a href='/copy?of={}'>Copy</a>"
    pages["/"] = lambda _: ROWS.format("".join(rows.format(*row, at) for at, row in enumerate(db, 101)))
    pages["/copy"], pages["/invoice"] = copy, invoice
    return db, faults


async def copy_the_rent(page):
    await page.get_by_role("row", name="Rent").get_by_role("link").click()
    await page.get_by_label("Owner").fill("Ben Holt")
    await page.get_by_role("button").click()
    await page.get_by_role("table").wait_for()


@pytest.fixture
def copying(pages, compile_stored):
    db, faults = invoices(pages)
    file = compile_stored(pages.url, copy_the_rent, {"name": "Rent", "owner": "Ben Holt"})
    db[3:] = [["Copy 3", "Ben Holt"]]  # as the recording left it
    return file, db, faults


@pytest.mark.usefixtures("nothing_comes_late")
def test_a_link_that_copies_is_neither_rehearsed_nor_repeated(copying, replay):
    file, db, faults = copying
    values = {"name": "Storage", "owner": "Sam Pike"}
    assert (replay(file, values, policy="dry run").status, len(db)) == ("rehearsed", 4)
    assert (replay(file, values | {"name": "Nothing"}, patience=0.3).status, len(db)) == ("failed", 4)
    faults.append(503)
    for _ in range(2):
        assert (replay(file, values, retries=2, key="one").status, len(db)) == ("uncertain", 5)
    assert replay(file, values | {"owner": "Rita Vale"}).status == "succeeded"
    assert [owner for _, owner in db[3:]] == ["Ben Holt", "Una", "Rita Vale"]


@pytest.mark.parametrize(
    "opener",
    ["<a href='/call?id={}'>Open</a>", "<form method=post action='/call?id={}'><button>Open</button></form>"],
    ids=["link", "post"],
)
def test_a_record_that_is_claimed_by_opening_is_opened_once_and_never_in_a_dry_run(
    pages, compile_stored, replay, opener
):
    db, faults = [["Alder", "Nobody"], ["Birch", "Nobody"], ["Cedar", "Nobody"]], []

    def call(fields):
        record = db[int(fields["id"]) - 101]
        record[1] = "imke"
        form = "<form method=post action=/records><label>Note <input name=note></label><button>Save</button></form>"
        return (faults.pop(), {}, "Error") if faults else f"<h1>{record[0]}</h1>{form}"

    def calls(_):
        rows = "".join(f"<tr><td>{name}<td>{owner}<td>{opener.format(at)}" for at, (name, owner) in enumerate(db, 101))
        return ROWS.format(rows) + '<ul id="stored"></ul>'

    pages["/"], pages["/call"] = calls, call

    async def perform(page):
        await page.get_by_role("row", name="Alder").get_by_text("Open").click()
        await page.get_by_label("Note").fill("Wants a quote")
        await page.get_by_role("button").click()
        await page.get_by_text("Wants a quote").wait_for()

    file = compile_stored(pages.url, perform, {"name": "Alder", "note": "Wants a quote"})
    db[0][1] = "imke"  # as the recording left it
    values = {"name": "Birch", "note": "Will ring again"}
    assert (replay(file, values, policy="dry run").status, db[1][1]) == ("rehearsed", "Nobody")
    faults.append(503)
    pages.requests.clear()
    result = replay(file, values, retries=2)
    assert (result.retryable, [path for _, path, _ in pages.requests].count("/call")) == (False, 1)
    assert "may have changed a record" in result.reason
    assert replay(file, values).status == "succeeded"


FORM = "<form method=post action=/add><label>Name <input name=name value='{}'></label><button>Add</button></form>"
LIST = '<ul id="stored"></ul>'


def adding(*names):
    async def perform(page):
        for name in names:
            await page.get_by_label("Name").fill(name)
            async with page.expect_navigation():
                await page.get_by_role("button").click()
        await page.get_by_role("listitem").filter(has_text=names[-1]).wait_for()

    return perform


def test_a_refused_write_that_is_listed_late_has_not_failed(pages, compile_stored, replay):
    def add(fields):
        if fields["name"] == "Ann Lee":
            pages.store(fields)
            return 303, {"Location": "/"}, ""
        if fields["name"] == "Ben Holt":
            threading.Timer(1.5, pages.store, [fields]).start()
        return 400, {}, "The mail could not be sent."

    pages["/"], pages["/add"] = FORM.format("") + LIST, add
    file = compile_stored(pages.url, adding("Ann Lee"), {"name": "Ann Lee"})
    assert replay(file, {"name": "Ben Holt"}, patience=5).status == "succeeded"
    assert replay(file, {"name": "Una Frost"}, brief=True).status == "failed"
    assert pages.records == [{"name": "Ann Lee"}, {"name": "Ben Holt"}]


@pytest.mark.parametrize(
    "marked",
    [
        "<div class=error-slot></div>",
        "<a class=report-error href=/help>Report an error</a>",
        "<p class=no-errors>Done, with no errors</p>",
    ],
)
def test_a_class_that_holds_error_does_not_remove_a_write(pages, compile_stored, marked):
    def add(fields):
        pages.store(fields)
        return marked + FORM.format("") + LIST

    pages["/"], pages["/add"] = FORM.format("") + LIST, add
    file = compile_stored(pages.url, adding("Ann Lee", "Ben Holt"), {"first": "Ann Lee", "second": "Ben Holt"})
    assert len(file.workflow.writes) == len(pages.records) == 2


def test_a_form_that_came_back_with_an_error_is_still_left_out(pages, compile_stored):
    def add(fields):
        if " " not in fields["name"]:
            return "<p class=field-error>Give the full name.</p>" + FORM.format(fields["name"]) + LIST
        pages.store(fields)
        return FORM.format("") + LIST

    pages["/"], pages["/add"] = FORM.format("") + LIST, add
    assert len(compile_stored(pages.url, adding("Anna", "Ann Lee"), {"name": "Ann Lee"}).workflow.writes) == 1


def test_a_complaint_that_the_recording_never_had_leaves_a_write_in_doubt(pages, compile_stored, replay):
    said = ["<p>Member added.</p>"]

    def members(fields):
        page = FORM.format("").replace("/add", "/") + LIST
        if not fields:
            return page
        pages.store(fields)  # by us, or by a colleague who was quicker
        return f"{said[0]}<p class=error>{fields['name']} has no photo yet.</p>{page}"

    pages["/"] = members
    file = compile_stored(pages.url, adding("Ann Lee"), {"name": "Ann Lee"})
    assert replay(file, {"name": "Ben Holt"}).status == "succeeded"
    said[0] = "<p>Member added.</p><p class=error>The welcome mail could not be sent.</p>"
    assert replay(file, {"name": "Una Frost"}).status == "succeeded"
    said[0] = "<p class='alert alert-danger'>Somebody else has just done this.</p>"
    for _ in range(2):
        result = replay(file, {"name": "Sam Pike"}, key="one")
        assert (result.status, len(pages.records)) == ("uncertain", 4)
        assert "Somebody else has just done this" in result.reason


def test_a_complaint_about_a_request_that_the_guard_blocked_is_none_about_the_write(pages, compile_stored, replay):
    async def perform(page):
        await page.get_by_label("Name").fill("Ann Lee")
        await page.get_by_role("button").click()
        await page.get_by_role("listitem").wait_for()

    page = (
        """<label>Name <input></label><button onclick="%s; store({name: $('input').value})">Add</button><div></div>"""
    )
    pages["/"] = page % "" + LIST
    file = compile_stored(pages.url, perform, {"name": "Ann Lee"})
    complain = "$('div').innerHTML = '<p class=error>No connection.</p>'"
    pages["/"] = page % f"fetch('/suggest', {{method: 'POST'}}).catch(() => {complain})" + LIST
    assert replay(file, {"name": "Ben Holt"}).status == "succeeded"


def test_a_batch_row_sees_a_complaint_on_the_page_that_its_proof_loads_anyway(pages, compile_stored, replay):
    notice = [""]

    def members(_):
        said, notice[0] = notice[0], ""
        return f"{said}<table><tr><th>Name{''.join(f'<tr><td>{name}' for name in names())}</table>"

    def add(fields):
        pages.store(fields)
        notice[0] = "<p class='alert alert-danger'>Somebody else has just done this.</p>" * (len(names()) > 2)
        return 303, {"Location": "/members"}, ""

    def names():
        return [one["name"] for one in pages.records]

    async def perform(page):
        await page.get_by_label("Name").fill("Ann Lee")
        async with page.expect_navigation():
            await page.get_by_role("button").click()

    pages["/"], pages["/add"], pages["/members"] = FORM.format(""), add, members
    file = compile_stored(pages.url, perform, {"name": "Ann Lee"})
    statuses = [replay(file, {"name": name}, is_batch_row=True).status for name in ("Ben Holt", "Sam Pike")]
    assert statuses == ["succeeded", "uncertain"]


@pytest.mark.parametrize(
    ("notice", "status"),
    [
        ('<div role="alert" style="background: #fdeded">%s</div>', "uncertain"),
        ('<div class="el-message el-message--error">%s</div>', "uncertain"),
        ('<div class="toast" style="color: firebrick">%s</div>', "uncertain"),
        ('<div role="alert" style="background: #edf7ed">%s</div>', "succeeded"),
        ('<div role="alert" style="background: #fff4e5; color: #663c00">%s</div>', "succeeded"),
        ('<div class="message" style="color: red">%s</div>', "succeeded"),
    ],
)
def test_a_new_notice_is_a_complaint_if_it_is_red_or_named_as_an_error(notice, status, pages, compile_stored, replay):
    said = ['<p role="alert" style="color: red">Members must sign the rules.</p>']

    def members(fields):
        if fields:
            pages.store(fields)
        return "".join(said if fields else []) + FORM.format("").replace("/add", "/") + LIST

    pages["/"] = members
    file = compile_stored(pages.url, adding("Ann Lee"), {"name": "Ann Lee"})
    said.append(notice % "Das gibt es schon.")
    assert replay(file, {"name": "Ben Holt"}).status == status


def test_a_request_that_was_blocked_before_the_write_excuses_no_complaint(pages, compile_stored, replay):
    async def perform(page):
        await page.get_by_label("Name").fill("Ann Lee")
        await page.get_by_role("button").click()
        await page.get_by_role("listitem").wait_for()

    page = """<label>Name <input oninput="%s"></label>
    <button onclick="%s; store({name: $('input').value})">Add</button><div></div>"""
    pages["/"] = page % ("", "") + LIST
    file = compile_stored(pages.url, perform, {"name": "Ann Lee"})
    complain = "$('div').innerHTML = '<p class=error>Somebody else has just done this.</p>'"
    pages["/"] = page % ("fetch('/suggest', {method: 'POST'})", complain) + LIST
    assert replay(file, {"name": "Ben Holt"}).status == "uncertain"


def test_the_live_gate_follows_a_link_that_copies_only_once(copying, wait_for, engine):
    file, db, _ = copying
    values = {"name": "Storage", "owner": "Sam Pike"}
    verdict = wait_for(validate(engine, file, values, live=True, settings=Settings(patience=1)))
    assert (verdict.result.status, [owner for _, owner in db[3:]]) == ("succeeded", ["Ben Holt", "Sam Pike"])
