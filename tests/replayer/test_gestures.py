"""Several gestures give one value, and a target may have to be brought up first."""

import pytest

from tests.replayer.test_widgets import SAVE, save
from wellworn.fixtures.demonstrations import type_into

LIST = '<ul id="stored"></ul>'
# In German, with weeks that run over the month's ends, and arrows whose markup says nothing.
CALENDAR = """<html lang="de"><label>Termin <input readonly onclick="draw()"></label>
<div id="pop" style="position: absolute; top: 60px; left: 200px; background: white"></div><script>
let month = new Date(2031, 2, 1);
const record = () => ({day: $("input").value});
const turn = (by) => { month.setMonth(month.getMonth() + by); draw() };
const take = (day) => { $("input").value = new Date(day).toLocaleDateString("de", {dateStyle: "medium"}); pop.innerHTML = "" };
function draw() {
  const days = Array.from({length: 42}, (_, at) => new Date(month.getFullYear(), month.getMonth(), at - 3));
  pop.innerHTML = `<p><button onclick="turn(-12)">A</button><button onclick="turn(-1)">B</button>
    ${month.toLocaleDateString("de", {month: "long", year: "numeric"})}
    <button onclick="turn(1)">C</button><button onclick="turn(12)">D</button></p>
    <div>${days.map((day) => `<span onclick="take(${+day})">${day.getDate()}</span>`).join(" ")}</div>`;
}</script>"""


def test_a_day_is_picked_in_any_month(pages, compile_stored, replay):
    pages["/"] = CALENDAR + SAVE

    async def perform(page):
        await page.get_by_label("Termin").click()
        await page.get_by_role("button", name="C", exact=True).click()
        await page.get_by_text("17", exact=True).click()
        await save(page)

    file = compile_stored(pages.url, perform, {"day": "2031-04-17"})
    assert [step.action for step in file.workflow.steps] == ["open", "fill", "click"]
    assert [replay(file, {"day": day}).status for day in ("2033-01-30", "2031-01-02")] == ["succeeded"] * 2
    assert pages.records[1:] == [{"day": "30.01.2033"}, {"day": "02.01.2031"}]


def test_a_slider_and_boxes_for_digits_each_take_one_value(pages, compile_stored, replay):
    pages[
        "/"
    ] = f"""<div style="width: 400px; padding: 9px; background: silver" onclick="set(Math.round(event.offsetX / 40) * 10)">
    <i role="slider" aria-label="Volume" tabindex="0" aria-valuenow="10" style="pointer-events: none"
      onkeydown="set(+ariaValueNow + (event.key === 'ArrowUp' ? 10 : -10))">o</i></div>
    <p>PIN</p><p>{'<input maxlength="1" oninput="nextElementSibling?.focus()">' * 4}</p>{SAVE}<script>
    const set = (level) => {{ $("i").ariaValueNow = level }};
    const record = () => ({{level: $("i").ariaValueNow, pin: [...document.querySelectorAll("input")].map((box) => box.value).join("")}})</script>"""

    async def perform(page):
        await page.locator("div").click(position={"x": 280, "y": 9})
        await page.locator("input").first.click()
        await page.keyboard.type("4821", delay=20)
        await save(page)

    file = compile_stored(pages.url, perform, {"level": "70", "pin": "4821"})
    assert replay(file, {"level": "30", "pin": "0770"}).status == "succeeded"
    assert replay(file, {"level": "35", "pin": "0770"}).status == "failed"
    assert pages.records[1:] == [{"level": "30", "pin": "0770"}]


def test_a_code_editor_gets_its_lines_exactly(pages, teach, replay):
    pages["/"] = f"""<p>Script</p><div class="CodeMirror" onclick="$('textarea').focus()" style="min-height: 40px">
    <textarea style="opacity: 0; width: 1px"></textarea><pre class="CodeMirror-line"></pre></div>{SAVE}<script>
    const add = (text) => {{ $("pre").textContent += text; $("textarea").value = "" }};
    $("textarea").oninput = ({{target}}) => add(target.value.replaceAll("\\n", "\\n    "));
    $("textarea").onpaste = (event) => {{ event.preventDefault(); add(event.clipboardData.getData("text/plain")) }};
    const record = () => ({{code: $("pre").textContent}})</script>"""

    async def perform(page):
        await page.locator(".CodeMirror").click()
        await page.keyboard.type("first line", delay=10)
        await save(page)

    file = teach(pages.url, perform, {"code": "first line"})
    assert replay(file, {"code": "if a:\n  b\nc"}).status == "succeeded"
    assert pages.records[1:] == [{"code": "if a:\n  b\nc"}]


def test_enter_may_start_a_new_field_or_send_the_text(pages, teach, replay):
    pages["/"] = f"""<div contenteditable aria-label="Heading" id="a"></div>
    <div contenteditable role="document" aria-label="Empty block" id="b" hidden oninput="ariaLabel = 'Paragraph'"></div>{LIST}<script>
    const onEnter = (then) => (event) => {{ if (event.key === "Enter") {{ event.preventDefault(); then() }} }};
    a.onkeydown = onEnter(() => {{ b.hidden = false; b.focus() }});
    b.onkeydown = onEnter(() => {{ store({{title: a.innerText, text: b.innerText}}); b.innerText = "" }})</script>"""

    async def perform(page):
        await page.locator("#a").click()
        await page.keyboard.type("First title\nFirst text\n", delay=30)
        await page.locator("#stored li").wait_for()

    file = teach(pages.url, perform, {"title": "First title", "text": "First text"})
    assert replay(file, {"title": "Other", "text": "Words"}).status == "succeeded"
    assert pages.records[1:] == [{"title": "Other", "text": "Words"}]


ROW = """<li><b>{0}</b> <span class="more"><i>⋯</i><span class="menu">
<span title="删除" onclick="store({{gone: '{0}'}}).then(() => location.reload())"><svg width="14" height="14"></svg></span></span></span></li>"""


@pytest.mark.parametrize(
    "style",
    [
        ".more, .menu { display: none } :is(li:hover) .more, :is(.more:hover) .menu { display: inline }",
        ".menu { position: relative; left: -9999em } li:hover .menu { position: static }",
    ],
)
def test_a_row_action_that_the_mouse_reveals(pages, compile_stored, replay, style):
    def listing(_):
        left = [name for name in ("Anvil", "Bellows", "Chisel") if {"gone": name} not in pages.records]
        return f"<style>{style}</style><h1>Tools</h1><ul>{''.join(map(ROW.format, left))}</ul>"

    async def perform(page):
        row = page.get_by_role("listitem").filter(has_text="Bellows")
        await row.hover()
        await row.locator(".more i").hover()
        await row.locator("svg").click()
        await row.wait_for(state="detached")

    pages["/"] = listing
    file = compile_stored(pages.url, perform, {"tool": "Bellows"})
    assert " of " not in file.workflow.writes[0].click
    assert replay(file, {"tool": "Chisel"}).status == "succeeded"
    assert pages.records[1:] == [{"gone": "Chisel"}]


def test_a_branch_is_opened_once_and_holds_its_own_items(pages, compile_stored, replay):
    pages["/"] = f"""<div role="tree"></div>{LIST}<script>
    const opened = new Set(["North"]), towns = {{North: ["Mill", "Quay"], South: ["Ford", "Mill"], West: ["Cove"]}};
    const item = (level, more, inner) => `<div role="treeitem" aria-level="${{level}}" ${{more}}>${{inner}}</div>`;
    const arrow = (name) => `<i style="cursor: pointer; padding: 8px" onclick="opened.delete('${{name}}') || opened.add('${{name}}'); draw()"></i>`;
    const leaf = (area, town) => item(2, "", `<button onclick="store({{area: '${{area}}', town: '${{town}}'}})">${{town}}</button>`);
    $("div").innerHTML = Object.entries(towns).map(([area, all]) =>
      item(1, `id="${{area}}"`, arrow(area) + `<b>${{area}}</b>`) + all.map((town) => leaf(area, town).replace(">", ` data-of="${{area}}">`)).join("")).join("");
    function draw() {{
      for (const area in towns) $("#" + area).ariaExpanded = opened.has(area);
      for (const one of document.querySelectorAll("[data-of]")) one.hidden = !opened.has(one.dataset.of);
    }}
    draw()</script>"""

    async def perform(page):
        await page.locator("#West i").click()
        await page.get_by_role("button", name="Cove").click()
        await page.locator("#stored li").wait_for()

    file = compile_stored(pages.url, perform, {"area": "West", "town": "Cove"})
    wanted = [{"area": "South", "town": "Mill"}, {"area": "North", "town": "Quay"}]
    assert [replay(file, values).status for values in wanted] == ["succeeded"] * 2
    assert pages.records[1:] == wanted


def test_a_menu_that_closed_and_a_button_that_waits_for_scrolling(pages, compile_stored, replay):
    page = f"""<button aria-expanded="false" onclick="ariaExpanded = !(box.hidden = skips-- > 0)">Terms</button>
    <div id="box" hidden><div style="height: 80px; overflow: auto" onscroll="ok.disabled = scrollTop < 800"><p style="height: 900px">Long</p></div>
    <button id="ok" disabled onclick="store({{terms: 'Accepted'}})">Accept</button></div>{LIST}<script>let skips = %d</script>"""

    async def perform(page):
        await page.get_by_role("button", name="Terms").click()
        await page.locator("#box div").evaluate("(box) => { box.scrollTop = 1000 }")
        await page.get_by_role("button", name="Accept").click()
        await page.locator("#stored li").wait_for()

    pages["/"] = page % 0
    file = compile_stored(pages.url, perform)
    pages["/"] = page % 1
    assert (replay(file).status, len(pages.records)) == ("succeeded", 2)


def test_a_search_that_waits_for_a_pause_is_waited_for(pages, compile_stored, replay):
    pages[
        "/"
    ] = f"""<input type="search" aria-label="Find" oninput="clearTimeout(t); t = setTimeout(draw, 600)"><ul id="all"></ul>{SAVE}
    <script>let t; const record = () => ({{name: $(":checked")?.value ?? "nobody"}});
    const draw = () => {{ all.innerHTML = ["Anvil", "Bellows"].filter((name) => name.includes($("input").value))
      .map((name) => `<li><label><input type="checkbox" value="${{name}}"> ${{name}}</label></li>`).join("") }}; draw()</script>"""

    async def perform(page):
        await type_into(page.get_by_label("Find"), "Anvil")
        await page.get_by_label("Bellows").wait_for(state="detached")
        await page.get_by_label("Anvil").click()
        await save(page)

    file = compile_stored(pages.url, perform, {"name": "Anvil"})
    pages["/"] = pages.routes["/"].replace("store(record())", "slow(700).then(() => store(record()))")
    assert replay(file, {"name": "Bellows"}).status == "succeeded"
    assert pages.records[1:] == [{"name": "Bellows"}]


def test_a_proof_scrolls_a_list_that_draws_only_what_is_in_view(pages, compile_stored, replay):
    pages[
        "/"
    ] = """<label>Name <input></label><button onclick="store({name: $('input').value}).then(load)">Save</button>
    <div style="height: 100px; overflow: auto" onscroll="draw()"><ul style="position: relative"></ul></div><script>let all = [];
    function draw() {
      const first = Math.floor($("div").scrollTop / 20);
      $("ul").style.height = all.length * 20 + "px";
      $("ul").innerHTML = all.slice(first, first + 6).map((one, at) => `<li style="position: absolute; top: ${(first + at) * 20}px">${one.name}</li>`).join("");
    }
    const load = async () => { all = await (await fetch("/records")).json(); draw() }; load()</script>"""

    async def perform(page):
        await type_into(page.get_by_label("Name"), "First")
        await page.get_by_role("button").click()
        await page.locator("li").wait_for()

    file = compile_stored(pages.url, perform, {"name": "First"})
    for number in range(20):
        pages.store({"name": "Again" if number == 9 else f"Filler {number}"})
    assert replay(file, {"name": "Again"}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"name": "Again"}, brief=True).status == "uncertain"
