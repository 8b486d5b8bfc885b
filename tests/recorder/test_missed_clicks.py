"""A click that the page never got, and that the person made again, is one step. Clicks that counted all stay."""

import pytest

from wellworn.core.trace import read_trace
from wellworn.fixtures.demonstrations import type_into

FORM = """<label>Name <input id="name"></label>%s
<button id="save" onclick="store(record())">Save</button><ul id="stored"></ul>"""
CITIES = """<p id="city"></p><ul role="listbox"></ul><script>
const record = () => ({name: $("#name").value, city: $("#city").textContent});
function draw(...cities) { $("[role=listbox]").innerHTML = cities.map((c) => `<li role="option">${c}</li>`).join(""); }
$("[role=listbox]").onclick = (e) => { if (e.target.role === "option") { $("#city").textContent = e.target.textContent; draw(); } };
draw("Leeds", "York");
</script>"""


async def press(page, locator, meanwhile=""):
    await locator.hover()
    await page.mouse.down()
    await page.evaluate(meanwhile or "null")
    await page.mouse.up()


async def save(page):
    await page.locator("#save").click()
    await page.locator("#stored li").first.wait_for()


def test_the_recorder_notes_each_press_that_follows_one_with_no_click(pages, record):
    buttons = """<div id="counter"></div><script>let count = 0;
    const drawCounter = () => $("#counter").innerHTML = `<button onmousedown="count++; drawCounter()">Pressed</button>
      <button onclick="drawCounter()">Clicked</button><input value="${count}">`;
    drawCounter()</script>"""
    pages["/"] = buttons + CITIES

    async def perform(page):
        await press(page, page.get_by_role("option", name="Leeds"), 'draw("Leeds")')
        await page.get_by_role("option", name="Leeds").click()
        for name in ("Pressed", "Pressed", "Clicked", "Clicked"):
            await press(page, page.get_by_role("button", name=name))

    events = read_trace(record(pages.url, perform)).events
    clicks = [event for event in events if event.kind == "action"]
    assert [click.repeats for click in clicks] == [False, True, False, True, False, False]
    shown = {event.id: event.xml for event in events if event.kind == "page"}
    assert 'value="0"' in shown[clicks[2].page] and 'value="1"' in shown[clicks[3].page]


@pytest.mark.parametrize("redraw", ['draw("Leeds", "York")', 'draw("Leeds")'])
def test_an_option_that_is_redrawn_under_the_press(pages, compile_stored, replay, redraw):
    pages["/"] = FORM % CITIES

    async def perform(page):
        await type_into(page.get_by_label("Name"), "Ann")
        await press(page, page.get_by_role("option", name="Leeds"), redraw)
        assert await page.locator("#city").text_content() == ""
        await page.get_by_role("option", name="Leeds").click()
        await save(page)

    file = compile_stored(pages.url, perform, {"name": "Ann", "city": "Leeds"})
    assert replay(file, {"name": "Bo", "city": "York"}).status == "succeeded"
    assert pages.records[1:] == [{"name": "Bo", "city": "York"}]


def test_a_button_that_was_still_disabled(pages, teach, replay):
    pages["/"] = FORM % '<script>const record = () => ({name: $("#name").value})</script>'

    async def perform(page):
        await type_into(page.get_by_label("Name"), "Ann")
        await page.evaluate('$("#save").disabled = true')
        await press(page, page.locator("#save"))
        await press(page, page.locator("#save"))
        await page.evaluate('$("#save").disabled = false')
        await save(page)

    file = teach(pages.url, perform, {"name": "Ann"})
    assert file.text.count("click:") == 1
    assert replay(file, {"name": "Bo"}).status == "succeeded"
    assert pages.records == [{"name": "Ann"}, {"name": "Bo"}]


@pytest.mark.parametrize(
    ("event", "shown"),
    [("mousedown", "${count}"), ("mousedown", '<input value="${count}">'), ("click", "")],
    ids=["at the press, in a text", "at the press, in a field", "at the click, unseen"],
)
def test_a_button_that_counts_and_redraws_itself(pages, compile_stored, replay, event, shown):
    counter = f"""<div id="counter"></div><script>
    let count = 0;
    const record = () => ({{name: $("#name").value, count: String(count)}});
    const draw = () => $("#counter").innerHTML = `<button on{event}="count++; draw()">More</button>{shown}`;
    draw();
    </script>"""
    pages["/"] = FORM % counter

    async def perform(page):
        await type_into(page.get_by_label("Name"), "Ann")
        for _ in range(3):
            await press(page, page.get_by_role("button", name="More"))
        await save(page)

    assert replay(compile_stored(pages.url, perform, {"name": "Ann"}), {"name": "Bo"}).status == "succeeded"
    assert pages.records == [{"name": "Ann", "count": "3"}, {"name": "Bo", "count": "3"}]
