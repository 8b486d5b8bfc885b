"""The review page in a real browser, judged by the saved workflow and by what a run of it stores."""

import asyncio
import gzip
import html

import pytest
from playwright.async_api import expect

from tests.support.detailed_item import fill_in, serve
from tests.support.stocksite import ITEMS, Stock, set_price
from wellworn.cli.work import review_page
from wellworn.cli.work.review_files import EarlierFiles, NewFiles
from wellworn.cli.work.review_page import ReviewPage
from wellworn.core.trace import read_trace
from wellworn.core.workflow import workflow_file
from wellworn.engine.teaching import trying_meanwhile
from wellworn.engine.teaching.compiling import write_workflow
from wellworn.engine.tryout.starting import Means
from wellworn.fixtures.demonstrations import type_into
from wellworn.review.page.window import Window
from wellworn.review.pictures import Pictures

PATIENCE_MS = 120_000
HOSTILE = '<img src="/seen" onerror="askWellworn({act: \'discard\'})"><b>x</b>'


@pytest.fixture
def reviewing(wait_for, plain_browser, guarded_browser, monkeypatch):
    """Opens the page, and has `async person(page)` use it until it ends. Returns the outcome."""
    monkeypatch.setattr(review_page, "on_interrupt", lambda _: None)  # signals belong to the main thread
    monkeypatch.setattr(trying_meanwhile, "PAUSE_AFTER_A_CHANGE_S", 0)

    async def reviewing(files, person, tries):
        review = files.open({}, ()) if isinstance(files, NewFiles) else files.open()
        async with Window.open(plain_browser) as window:
            window.page.set_default_timeout(PATIENCE_MS)
            serving = asyncio.create_task(
                ReviewPage(window, review, files, Means(browser=guarded_browser)).run(tries=tries)
            )
            try:
                await window.page.get_by_role("heading", name="Values").wait_for()
                await person(window.page)
            except BaseException:
                window.hang_up()
                raise
            finally:
                outcome = await serving
        return outcome

    return lambda files, person, tries=False: wait_for(reviewing(files, person, tries))


async def handled(page):
    await expect(page.locator("body")).to_have_attribute("aria-busy", "false", timeout=PATIENCE_MS)


async def is_ready(page):
    await handled(page)
    await expect(page.locator(".state")).to_have_text("Ready", timeout=PATIENCE_MS)


async def save(page):
    await page.get_by_role("button", name="Save", exact=True).click()
    await page.get_by_role("button", name="Close", exact=True).click()


def test_a_clicked_record_becomes_a_parameter_by_keyboard_alone(pages, stored_trace, reviewing, replay, tmp_path):
    Stock(pages)
    trace, out = stored_trace(pages.url, set_price), tmp_path / "price.yaml"

    async def person(page):
        await page.get_by_text("Always “Bellows”").wait_for()
        for key in ("Tab", "Tab", "ArrowLeft"):  # past the texts that could find the record
            await page.keyboard.press(key)
        await page.get_by_text("The one with item").wait_for()
        await page.keyboard.press("Tab")
        await page.keyboard.type("price")
        await page.keyboard.press("Enter")
        await page.get_by_role("alert").get_by_text("Another value is called price").wait_for()
        await page.keyboard.press("ControlOrMeta+a")
        await page.keyboard.type("the tool")
        await page.keyboard.press("ControlOrMeta+s")
        await page.get_by_role("heading", name="Saved").wait_for()
        await is_ready(page)
        assert "--param the_tool=Bellows --param price=275" in await page.locator("#run-command").inner_text()
        await page.get_by_role("button", name="Create the spreadsheet").press("Enter")
        await page.locator("#batch-command").wait_for()
        await page.get_by_role("button", name="Close").press("Enter")

    assert reviewing(NewFiles(trace, out), person, tries=True) == "done"
    assert (tmp_path / "price.csv").read_text("utf-8-sig") == "the_tool,price\n"
    assert replay(out, {"the_tool": "Drill press", "price": "640"}).status == "succeeded"
    assert pages.records == [{"id": "12", "price": "275"}, {"id": "14", "price": "640"}]
    again = write_workflow(trace, tmp_path / "again.yaml", name="price")
    assert (again.file.text, again.readiness.problem) == (out.read_text(), None)

    async def later(page):
        await is_ready(page)
        await page.get_by_role("button", name="Enlarge the picture of step 4").click()
        assert (
            await page.get_by_role("dialog")
            .locator("img")
            .evaluate("(img) => img.decode().then(() => img.naturalWidth)")
        )
        await page.reload()
        await page.get_by_role("heading", name="Values").wait_for()
        await page.close()

    reviewing(EarlierFiles.named(out, trace), later)


def test_a_value_that_becomes_a_secret_is_in_no_file_and_no_picture(
    pages, stored_trace, reviewing, replay, tmp_path, home
):
    pages["/"] = """<h1>Doors</h1><label>Door <input id="door"></label> <label>Code <input id="code"></label>
    <button onclick="store({door: $('#door').value, code: $('#code').value})">Add</button><ul id="stored"></ul>"""

    async def perform(page):
        await type_into(page.get_by_label("Door"), "Cellar")
        await type_into(page.get_by_label("Code"), "walrus-7731")
        await page.get_by_role("button").click()
        await page.get_by_role("listitem").wait_for()

    trace, out, before = stored_trace(pages.url, perform), tmp_path / "door.yaml", []

    async def person(page):
        await is_ready(page)
        before.extend(await page.locator("img").evaluate_all("(all) => all.map((img) => img.src.split(',')[1])"))
        code = page.get_by_role("form", name="Code")
        await code.get_by_label("Secret", exact=True).check()
        await code.get_by_label("Constant").check()  # a slip can be undone
        await code.get_by_text("walrus-7731").wait_for()
        await code.get_by_label("Secret per row").check()
        await is_ready(page)
        assert "walrus" not in await page.content()
        await save(page)

    reviewing(NewFiles(trace, out), person, tries=True)
    assert "alrus-" not in out.read_text() + gzip.decompress(trace.read_bytes()).decode()
    after = {shot.jpeg for shot in Pictures.kept(home, read_trace(trace)).shots.values()}
    assert before and after and after.isdisjoint(before)
    workflow = workflow_file.load(out).workflow
    assert (list(workflow.parameters), workflow.row_secrets) == (["door"], ["code"])
    assert replay(out, {"door": "Attic"}, secrets={"code": "heron-2210"}).status == "succeeded"
    assert pages.records[1:] == [{"door": "Attic", "code": "heron-2210"}]


def test_a_table_is_chosen_and_its_columns_are_dropped_and_renamed(pages, stored_trace, reviewing, replay, tmp_path):
    rows = "".join(f"<tr><td>{name}</td><td>{html.escape(HOSTILE)}</td><td>{n}</td></tr>" for n, name in ITEMS.items())
    pages["/"] = '<a href="/report">Report</a>'
    pages["/report"] = (
        f"<table><thead><tr><th>Item</th><th>{html.escape(HOSTILE)}</th><th>Bin</th></tr></thead>{rows}</table>"
    )

    async def perform(page):
        await page.get_by_role("link").click()
        await page.get_by_role("table").wait_for()

    out = tmp_path / "report.yaml"

    async def person(page):
        await page.get_by_role("button", name="The table with Item").click()
        await page.get_by_role("cell", name=HOSTILE).first.wait_for()
        assert await page.locator("b, img").count() == 0
        assert (
            await page.evaluate("(url) => fetch(url, {mode: 'no-cors'}).catch(() => 'none')", f"{pages.url}/seen")
            == "none"
        )
        await page.get_by_label(f"Keep {HOSTILE}").uncheck()
        await page.get_by_label("Name of the column Bin").fill("Shelf no.")
        await page.get_by_label("Name of the output").fill("stock")
        await save(page)

    reviewing(NewFiles(stored_trace(pages.url, perform), out), person)
    assert replay(out).outputs == {"stock": [{"Item": name, "Shelf no.": n} for n, name in ITEMS.items()]}
    assert "/seen" not in [path for _, path, _ in pages.requests]


@pytest.mark.parametrize("button", ["Record again", "Discard", None])
def test_only_a_confirmed_press_loses_a_recording(pages, stored_trace, reviewing, tmp_path, button):
    serve(pages)
    trace, out = stored_trace(pages.url, fill_in), tmp_path / "price.yaml"
    out.write_text("# mine")

    async def person(page):
        await page.get_by_role("form", name="Item").get_by_label("Parameter").check()
        await page.get_by_role("button", name=button or "Discard").click()
        await page.get_by_role("dialog").get_by_role("button", name=button or "Cancel").click()
        if not button:
            await handled(page)
            await page.close()

    outcome = reviewing(NewFiles(trace, out), person)
    assert (outcome, out.read_text(), trace.exists()) == (
        "again" if button == "Record again" else "done",
        "# mine",
        False,
    )
    kept = sorted(path.name for path in tmp_path.glob("price.*") if path != out)
    assert kept == ([] if button else ["price.interrupted.trace", "price.interrupted.yaml"])
    if not button:
        assert workflow_file.load(tmp_path / kept[1]).workflow.examples["item"] == "Bellows"
