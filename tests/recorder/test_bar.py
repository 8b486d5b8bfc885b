"""The recorder's bar, pressed with the mouse, and judged by the workflow that comes out and what the site stores."""

import asyncio
import gzip

import pytest

from tests.support.barview import bar_says, middle_of, pick, press
from wellworn.core.trace import Action, read_trace
from wellworn.engine.teaching.compiling import compile_to_file

FORM = """<h1>Notes</h1><a href="/help">Help</a>
<label>Title <input id="title"></label> <label>Key <input id="key" oninput="fetch('/slow?ms=0&key=' + this.value)"></label>
<button onclick="store({title: $('#title').value, key: $('#key').value})">Save</button>"""
LISTED = FORM + '<ul id="stored"></ul>'


def compiled(trace):
    file, warnings = compile_to_file(trace)
    print(file.text, *warnings, sep="\n")
    return file, warnings


def steps_of(file):
    return [str(step) for step in file.workflow.steps]


async def save(page, title):
    await page.get_by_role("button", name="Save").click()
    await page.get_by_role("listitem").filter(has_text=title).wait_for()


def test_the_bar_survives_a_strict_policy_a_modal_and_a_wiped_page_and_leaves_no_mark(pages, with_bar):
    policy = "default-src 'none'; frame-src *; require-trusted-types-for 'script'"
    html = '<style></style><a href="/next">On</a><input aria-label="Name"><dialog><button>Fine</button></dialog>'
    pages["/"] = pages["/next"] = 200, {"Content-Security-Policy": policy}, html

    async def perform(page, _):
        await page.get_by_label("Name").fill("Ann")
        await page.evaluate(
            "heard = 0; for (const type of ['click', 'mousedown']) addEventListener(type, () => heard++, true)"
        )
        await press(page, "move", 'fill textbox "Name"')
        assert await page.evaluate("[document.activeElement.ariaLabel, heard]") == ["Name", 0]
        assert await page.get_by_text("Finish").count() == 0
        await page.get_by_role("link").click()
        await page.wait_for_url("**/next")
        await bar_says(page, '2. click link "On"')
        await page.evaluate("document.querySelector('dialog').showModal()")
        await press(page, "pause", "Paused")
        await page.evaluate("document.documentElement.replaceChildren(document.createElement('body'))")
        await press(page, "pause", "Recording")

    trace = with_bar(pages.url, perform)
    assert [e.verb for e in read_trace(trace).events if isinstance(e, Action)] == ["fill", "click"]
    assert not any(word in gzip.decompress(trace.read_bytes()) for word in (b"Finish", b"wellworn-ui"))


def test_undo_and_pause_leave_steps_out(pages, with_bar, replay):
    pages["/"], pages["/help"] = LISTED, "<h1>Help</h1><label>Diary <input></label><a href='/'>Back</a>"

    async def perform(page, _):
        await page.get_by_role("link", name="Help").click()
        await page.get_by_label("Diary").wait_for()
        await press(page, "undo", 'Left out: click link "Help"')
        assert page.url == f"{pages.url}/"
        await press(page, "pause", "Paused")
        await page.get_by_role("link", name="Help").click()
        await page.get_by_label("Diary").fill("private words")
        await page.get_by_role("link", name="Back").click()
        await page.get_by_label("Title").wait_for()
        await press(page, "pause", "Recording")
        await page.get_by_label("Key").click()
        await page.keyboard.type("oops")
        await press(page, "undo", "The page still shows it")
        await page.get_by_label("Title").fill("Plan")
        await save(page, "Plan")

    trace = with_bar(f"{pages.url}/", perform)
    file, warnings = compiled(trace)
    assert steps_of(file) == ["open /", 'fill textbox "Title" with ${title}', 'click button "Save"']
    assert b"private" not in gzip.decompress(trace.read_bytes())
    assert any("paused" in warning for warning in warnings)


def test_a_tab_that_moved_during_a_pause_is_opened_there(pages, with_bar, replay):
    pages["/"], pages["/notes"] = "<a href='/notes'>Notes</a>", LISTED

    async def perform(page, _):
        await press(page, "pause", "Paused")
        await page.get_by_role("link").click()
        await page.get_by_label("Title").wait_for()
        await press(page, "pause", "open ")
        await page.get_by_label("Title").fill("Plan")
        await save(page, "Plan")

    file, _ = compiled(with_bar(pages.url, perform))
    assert replay(file, {"title": "Budget"}).status == "succeeded"
    assert [record["title"] for record in pages.records] == ["Plan", "Budget"]


@pytest.mark.parametrize("when", ["before typing", "after typing", "after saving"])
def test_a_value_made_secret_is_nowhere_in_the_trace(when, pages, with_bar, replay):
    pages["/"] = LISTED

    async def perform(page, _):
        async def conceal(now):
            if now == when:
                await pick(page, "secret", page.get_by_label("Key"), "WELLWORN_SECRET_KEY")

        await page.get_by_label("Title").fill("Plan")
        await conceal("before typing")
        await page.get_by_label("Key").press_sequentially("zq9-xw7-kv5")
        await conceal("after typing")
        await save(page, "Plan")
        await conceal("after saving")

    trace = with_bar(pages.url, perform)
    file, _ = compiled(trace)
    assert "zq9" not in gzip.decompress(trace.read_bytes()).decode() + file.text
    assert (file.workflow.secrets, list(file.workflow.parameters)) == (["key"], ["title"])
    assert replay(file, {"title": "Budget"}, secrets={"key": "another-key"}).status == "succeeded"
    assert pages.records[-1] == {"title": "Budget", "key": "another-key"}


def test_picks_reach_into_a_frame_and_do_not_click(pages, with_bar, replay):
    pages["/"] = f'<iframe title="Totals" src="{pages.other_site}/totals"></iframe>'
    pages["/totals"] = "<dl><dt>Total</dt><dd onclick='store({})'>41.20</dd></dl>"

    async def perform(page, _):
        await press(page, "read", "Click the text")
        await page.keyboard.press("Escape")
        await bar_says(page, "Do the task")
        await pick(page, "read", page.frame_locator("iframe").get_by_text("41.20"), "1. read")

    file, _ = compiled(with_bar(pages.url, perform))
    pages["/totals"] = pages.routes["/totals"].replace("41.20", "7.00")
    assert (replay(file).outputs, pages.records) == ({"total": "7.00"}, [])


def test_the_bar_follows_into_a_new_tab_and_reads_a_table(pages, with_bar, replay):
    pages["/"] = '<a href="/stock" target="_blank">Stock</a>'
    pages["/stock"] = "<table aria-label='Stock'><tr><th>Item<th>Left<tr><td>Fern<td>3<tr><td>Moss<td>5</table>"

    async def perform(page, _):
        async with page.expect_popup() as opened:
            await page.get_by_role("link").click()
        tab = await opened.value
        await pick(tab, "read", tab.get_by_role("cell", name="Fern"), "2. read")

    file, _ = compiled(with_bar(pages.url, perform))
    pages["/stock"] = pages.routes["/stock"].replace("<td>5", "<td>4")
    assert replay(file).outputs == {"stock": [{"Item": "Fern", "Left": "3"}, {"Item": "Moss", "Left": "4"}]}


def test_undoing_a_write_says_that_the_site_may_have_kept_it(pages, with_bar):
    pages["/"] = LISTED

    async def perform(page, _):
        await page.get_by_label("Title").fill("Plan")
        await save(page, "Plan")
        await press(page, "undo", "It sent a POST, which the site may have kept")

    assert compiled(with_bar(pages.url, perform))[0].workflow.writes == []


def test_marked_words_prove_a_write_that_shows_none_of_its_values(pages, with_bar, replay):
    pages["/"] = FORM + '<a href="/log">Log</a>'
    pages["/log"] = lambda _: (
        "<h1>Log</h1>" + "".join(f"<p>Note {n} was filed</p>" for n, _ in enumerate(pages.records))
    )

    async def perform(page, recording):
        await page.get_by_label("Title").fill("Plan")
        await pick(page, "parameter", page.get_by_label("Title"), "parameter title")
        await page.get_by_label("Key").fill("always")
        async with page.expect_response("**/records"):
            await page.get_by_role("button", name="Save").click()
        await bar_says(page, "Nothing shows the stored result")
        await press(page, "finish", "Finish anyway")
        assert not recording.recorder.closed.is_set()
        await page.get_by_role("link", name="Log").click()
        await pick(page, "proof", page.get_by_text("was filed"), "proof is")
        await press(page, "finish")
        await asyncio.wait_for(recording.recorder.closed.wait(), 20)

    file, warnings = compiled(with_bar(pages.url, perform))
    assert (list(file.workflow.parameters), warnings) == (["title", "key"], [])  # a mark freezes no other value
    assert replay(file, {"title": "Budget", "key": "other"}).status == "succeeded"
    assert pages.records[-1] == {"title": "Budget", "key": "other"}
    pages.forgets = True
    assert replay(file, {"title": "Lost", "key": "other"}, brief=True).status == "uncertain"


def test_a_toast_marked_as_proof_is_refused(pages, with_bar):
    pages["/"] = FORM.replace(".value})", ".value}).then(() => $('p').textContent = 'Saved')") + '<p role="status"></p>'

    async def perform(page, _):
        await page.get_by_label("Title").fill("Plan")
        await page.get_by_role("button", name="Save").click()
        await pick(page, "proof", page.get_by_text("Saved"), "proof is")

    file, warnings = compiled(with_bar(pages.url, perform))
    assert not file.workflow.final
    assert any("'Saved', was not used" in warning for warning in warnings)


def test_a_parameter_is_renamed_the_steps_are_listed_and_the_bar_keeps_clear(pages, with_bar, replay):
    pages["/"] = (
        LISTED
        + """<label><input type="checkbox" id="pin"> Pinned</label>
    <style>button { position: fixed; bottom: 20px; left: 50% } h1 { margin-top: 200px }</style>"""
    )

    async def perform(page, _):
        async with asyncio.timeout(20):
            while (await middle_of(page, "finish"))[1] > 100:
                await asyncio.sleep(0.05)
        await page.get_by_label("Title").fill("Buy milk")
        await pick(page, "parameter", page.get_by_label("Title"), "parameter title")
        await press(page, "rename", "Type the name")
        await page.keyboard.type("my notx")
        await page.keyboard.press("Backspace")
        await page.keyboard.type("e\n")
        await bar_says(page, "parameter my_note")
        await pick(page, "parameter", page.get_by_label("Pinned"), "parameter pinned")
        await press(page, "last", '1. fill textbox "Title"')
        await save(page, "Buy milk")

    file, _ = compiled(with_bar(pages.url, perform))
    assert {name: (one.type, one.example) for name, one in file.workflow.parameters.items()} == {
        "my_note": ("string", "Buy milk"),
        "pinned": ("boolean", "false"),
    }
    assert replay(file, {"my_note": "Feed the cat", "pinned": True}).status == "succeeded"
    assert [record["title"] for record in pages.records] == ["Buy milk", "Feed the cat"]


def test_typos_idle_clicks_and_stray_keys_stay_out_and_a_bare_field_gets_a_name(pages, teach):
    pages["/"] = LISTED.replace('Key <input id="key" oninput', '<input name="shelf" id="key" data-was')

    async def perform(page):
        title, key = page.get_by_label("Title"), page.locator("#key")
        await page.get_by_role("heading").click()
        await key.click()
        await title.click()
        await page.keyboard.type("Buy mlik")
        for stray in ("Backspace", "Backspace", "Backspace", "Home", "End", "ArrowLeft", "End"):
            await page.keyboard.press(stray)
        await page.keyboard.type("ilk")
        await page.keyboard.press("Tab")
        await page.keyboard.type("Top")
        await page.keyboard.press("Escape")
        await title.click()
        await page.keyboard.press("ArrowDown")
        await key.fill("Top left")
        await key.click()
        await save(page, "Buy milk")

    workflow = teach(pages.url, perform).workflow
    assert [step.action for step in workflow.steps] == ["open", "fill", "fill", "click"]
    assert {name: one.example for name, one in workflow.parameters.items()} == {
        "title": "Buy milk",
        "shelf": "Top left",
    }
