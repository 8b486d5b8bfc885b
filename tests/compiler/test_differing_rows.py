"""Booleans, optional values and dates such as `yesterday`, judged by what the site stored."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.shopsite import Shop, product, save, search
from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.engine.teaching.compiling import compile_to_file
from wellworn.library.runs.history import Runs

SHOWN = {"name": "Elm stool", "price": "39", "note": "Three legs", "featured": True}


async def change(page):
    await search(page, "Elm stool")
    await page.get_by_role("link", name="Elm stool").click()
    await page.get_by_label("Featured").check()
    await save(page, price="39", note="Three legs")


@pytest.mark.browser
def test_a_spreadsheet_ticks_clears_and_leaves_a_blank_column_alone(pages, stored_trace, cli, tmp_path):
    shop = Shop(pages)
    done = cli("compile", stored_trace(pages.url, change, SHOWN), "--out", "change.yaml", "--optional", "note")
    assert (done.returncode, "unproved" in done.stderr, "warning" in done.stderr) == (0, False, False)
    assert workflow_file.load(tmp_path / "change.yaml").workflow.name == "change"
    shop.products[2] = product("Elm stool", "39", "Three legs", featured=True)  # as the recording left it
    (tmp_path / "rows.csv").write_text("Name;Price;Note;Featured\nOak table;121;;WAHR\nElm stool;40;Wobbly;no\n")
    assert cli("batch", "change.yaml", "rows.csv").returncode == 0
    assert shop.named("Oak table") == [product("Oak table", "121", "Heavy", featured=True)]
    assert shop.named("Elm stool") == [product("Elm stool", "40", "Wobbly")]
    (tmp_path / "bad.csv").write_text("Name,Price,Featured\nOak table,1,maybe\n")
    assert "featured must be true or false" in cli("batch", "change.yaml", "bad.csv").stderr
    assert "cannot do" in cli("export", "change.yaml").stderr


def test_a_box_that_the_site_does_not_store_is_no_success(pages, compile_stored, replay):
    shop = Shop(pages)
    file = compile_stored(pages.url, change, SHOWN)
    edit = pages.routes["/edit"]
    pages["/edit"] = lambda fields: edit({name: text for name, text in fields.items() if name != "featured"})
    assert replay(file, SHOWN | {"name": "Oak table"}, brief=True).status == "uncertain"
    assert not shop.named("Oak table")[0]["featured"]


@pytest.mark.parametrize("recorded", [True, False])
def test_a_switch_that_is_sent_as_json_and_was_never_touched(pages, compile_stored, replay, recorded):
    pages["/"] = f"""<label>Title <input id="title"></label>
    <button role="switch" id="on" aria-checked="{str(recorded).lower()}"
      onclick="this.ariaChecked = this.ariaChecked !== 'true'">Urgent</button>
    <button onclick="store({{title: $('#title').value, isUrgent: $('#on').ariaChecked === 'true'}})">Save</button>
    <ul id="stored"></ul>"""

    async def perform(page):
        await page.get_by_label("Title").fill("Call back")
        await page.get_by_role("button", name="Save").click()
        await page.get_by_role("listitem").wait_for()

    file = compile_stored(
        pages.url, perform, {"title": "Call back", "urgent": recorded}, f"Note Call back, urgent: {recorded}"
    )
    assert file.workflow.task == "Note ${title}, urgent: ${urgent}"
    assert file.workflow.writes[0].sends[0].fields["isUrgent"] == "${urgent}"
    for title, urgent in (("Pay rent", True), ("Water plants", False)):
        assert replay(file, {"title": title, "urgent": urgent}).status == "succeeded"
        assert pages.records[-1] == {"title": title, "isUrgent": urgent}


def test_an_optional_file_skips_its_step_and_the_task_names_no_folder(pages, record, replay, tmp_path):
    pages["/"] = """<label>Title <input id="title"></label> <input type="file" aria-label="Receipt" id="file">
    <button onclick="store({title: $('#title').value, file: $('#file').files[0]?.name ?? ''})">Save</button>
    <ul id="stored"></ul>"""
    (receipt := tmp_path / "taxi.txt").write_text("12.50")

    async def perform(page):
        await page.get_by_label("Title").fill("Ride home")
        await page.get_by_label("Receipt").set_input_files(receipt)
        await page.get_by_role("button", name="Save").click()
        await page.get_by_role("listitem").wait_for()

    trace = record(
        pages.url, perform, {"title": "Ride home", "receipt": str(receipt)}, f"Claim Ride home with {receipt}"
    )
    file, _ = compile_to_file(trace, optional=["receipt"])
    print(file.text)
    assert file.workflow.task == "Claim ${title} with ${receipt}"
    assert replay(file, {"title": "Lunch out"}).status == "succeeded"
    assert pages.records[-1] == {"title": "Lunch out", "file": ""}


DATED = """\
wellworn: 2
name: log
task: Log ${day}
site: %s
browser: {timezone: UTC}
parameters: {day: {type: string, example: 31.03.2025}, word: {type: string, default: today}}
steps:
  - open: /
  - {fill: textbox, with: '${day} ${word}'}
  - click: button
    irreversible: logs
    sends: {request: POST /records, fields: {text: '${day} ${word}'}}
    proof: [{load: /, one_more: 'listitem with "${day} ${word}"'}]
"""


def test_a_relative_date_is_fixed_for_its_key(pages, replay, home):
    pages["/"] = """<input><button onclick="store({text: $('input').value})">Log</button><ul id="stored"></ul>"""
    file = workflow_file.loads(DATED % pages.url)
    pages["/"], page = (503, {}, ""), pages.routes["/"]
    assert replay(file, {"day": "-7d"}, key="monday").status == "failed"
    pages["/"], runs = page, Runs(home)
    began = datetime.now(UTC) - timedelta(3)
    runs.db.execute("UPDATE runs SET started = ?, digest = 'before the fix'", [began.isoformat()])
    runs.close()
    first, again = (replay(file, {"day": "-7d"}, key="monday") for _ in range(2))
    assert (first.status, again.run) == ("succeeded", first.run)
    assert pages.records == [{"text": f"{began - timedelta(7):%d.%m.%Y} today"}]


def test_a_relative_date_needs_a_known_order():
    file = workflow_file.loads((DATED % "https://shop.example.com").replace("31.03.2025", "04/05/2025"))
    with pytest.raises(BadInput, match="whether the day or the month comes first"):
        prepare(file, {"day": "-20000d" if (datetime.now(UTC) - timedelta(20000)).day > 12 else "-20013d"})


@pytest.mark.parametrize(("default", "flags"), [("", ["--param", "day=today"]), (", default: today", [])])
def test_a_batch_refuses_a_relative_date(default, flags, cli, tmp_path):
    (tmp_path / "log.yaml").write_text((DATED % "http://127.0.0.1:1").replace("31.03.2025", f"31.03.2025{default}"))
    (tmp_path / "rows.csv").write_text("word\nfirst\n")
    done = cli("batch", "log.yaml", "rows.csv", *flags)
    assert (done.returncode, "Give the date itself" in done.stderr) == (2, True)


def test_a_relative_default_is_no_obstacle_where_each_row_has_its_date(cli, tmp_path):
    (tmp_path / "log.yaml").write_text(
        (DATED % "http://127.0.0.1:1").replace("31.03.2025", "31.03.2025, default: today")
    )
    (tmp_path / "rows.csv").write_text("word,day\nfirst,30.03.2025\nsecond,\n")
    done = cli("batch", "log.yaml", "rows.csv")
    assert (done.returncode, "row 3" in done.stderr.lower(), "row 2" in done.stderr.lower()) == (2, True, False)
