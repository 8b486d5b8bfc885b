"""One demonstration on a small page, then a replay with other values, judged by what the site stored."""

from wellworn.fixtures.demonstrations import type_into
from wellworn.replayer.page import finder

SAVE = '<button onclick="store(record())">Save</button><ul id="stored"></ul>'


async def save(page):
    await page.get_by_role("button", name="Save").click()
    await page.locator("#stored li").first.wait_for()


def test_custom_dropdown_is_not_named_after_its_choice(pages, teach, replay):
    page = """<p>Size</p><div class="picker" onclick="$('.menu').hidden = false">%s</div>
    <div class="menu" hidden onclick="$('.picker').textContent = event.target.textContent; this.hidden = true">
    <div>Extra large</div><div>Large</div><div>Small</div><div>Medium</div></div>
    <script>const record = () => ({size: $(".picker").textContent})</script>"""
    pages["/"] = page % "Medium" + SAVE

    async def perform(page):
        await page.locator(".picker").click()
        await page.get_by_text("Small").click()
        await save(page)

    file = teach(pages.url, perform, {"size": "Small"})
    pages["/"] = page % "Small" + SAVE
    assert replay(file, {"size": "Large"}).status == "succeeded"
    assert replay(file, {"size": "Huge"}).cause == "no_match"
    assert pages.records[1:] == [{"size": "Large"}]


def test_autocomplete_typed_in_part_takes_the_whole_value(pages, teach, replay):
    pages["/"] = f"""<label>City <input role="combobox"></label><ul role="listbox"></ul>{SAVE}<script>
    let city;
    const record = () => ({{city}});
    $("input").onkeyup = async () => {{
      await slow(80);
      $("[role=listbox]").innerHTML = ["York Beach", "York", "Leeds"].filter((c) => c.startsWith($("input").value))
        .map((c) => `<li role="option">${{c}}</li>`).join("");
    }};
    $("[role=listbox]").onclick = (e) => {{ city = $("input").value = e.target.textContent; e.target.parentNode.innerHTML = ""; }};
    </script>"""

    async def perform(page):
        await type_into(page.get_by_label("City"), "Le")
        await page.get_by_role("option", name="Leeds").click()
        await save(page)

    assert replay(teach(pages.url, perform, {"city": "Leeds"}), {"city": "York"}).status == "succeeded"
    assert pages.records[1:] == [{"city": "York"}]


def test_list_parameter_in_a_multi_select_and_in_checkboxes(pages, teach, replay):
    boxes = "".join(f'<label><input type="checkbox" value="{day}">{day}</label>' for day in ("Mon", "Tue", "Wed"))
    pages["/"] = f"""<label>Title <input id="t"></label>{boxes}
    <label>Rooms <select multiple><option>Oak<option>Elm<option>Ash</select></label>{SAVE}<script>
    const all = (selector) => [...document.querySelectorAll(selector)].map((element) => element.value);
    const record = () => ({{title: $("#t").value, days: all("input:checked"), rooms: all("option:checked")}});</script>"""

    async def perform(page):
        await type_into(page.get_by_label("Title"), "Yoga")
        for day in ("Mon", "Wed"):
            await page.get_by_label(day).click()
        await page.get_by_label("Rooms").select_option(["Oak", "Elm"])
        await save(page)

    file = teach(pages.url, perform, {"title": "Yoga", "days": ["Mon", "Wed"], "rooms": ["Oak", "Elm"]})
    assert replay(file, {"title": "Chess", "days": ["Mon", "Tue", "Wed"], "rooms": ["Ash"]}).status == "succeeded"
    assert pages.records[1:] == [{"title": "Chess", "days": ["Mon", "Tue", "Wed"], "rooms": ["Ash"]}]


def test_date_time_and_masked_fields(pages, teach, replay):
    pages["/"] = f"""<label>Day <input id="d" type="date"></label><label>At <input id="t" type="time"></label>
    <label>Card <input id="c"></label>{SAVE}<script>
    let digits = "";
    $("#c").oninput = () => $("#c").value = digits.replace(/(....)(?=.)/g, "$1 ");
    $("#c").onkeydown = (e) => {{
      if (e.ctrlKey) return;
      e.preventDefault();
      digits = e.key === "Backspace" ? "" : (digits + e.key).slice(0, 8);
      $("#c").oninput();
    }};
    const record = () => ({{day: $("#d").value, at: $("#t").value, card: $("#c").value}});</script>"""

    async def perform(page):
        await page.get_by_label("Day").fill("2025-03-31")
        await page.get_by_label("At").fill("09:30")
        await type_into(page.get_by_label("Card"), "12345678")
        await save(page)

    file = teach(pages.url, perform, {"day": "31.03.2025", "at": "09:30", "card": "12345678"})
    assert replay(file, {"day": "01.02.2026", "at": "17:05", "card": "87654321"}).status == "succeeded"
    assert replay(file, {"day": "01.02.2026", "at": "17:05", "card": "876543210"}).status == "failed"
    assert pages.records[1:] == [{"day": "2026-02-01", "at": "17:05", "card": "8765 4321"}]


def test_rich_text_sent_as_markup_with_a_keyboard_shortcut(pages, teach, replay):
    pages[
        "/"
    ] = """<div contenteditable aria-label="Note" style="min-height: 40px"><p>Old draft</p></div><div id="all"></div>
    <script>
    const show = async () => $("#all").innerHTML =
      (await (await fetch("/records")).json()).map(({html}) => `<article>${html}</article>`).join("");
    show();
    onkeydown = async (e) => {
      if (!e.ctrlKey || e.key !== "Enter") return;
      await store({html: $("[contenteditable]").innerHTML});
      show();
    };</script>"""

    async def perform(page):
        await type_into(page.get_by_label("Note"), "Fish and chips")
        await page.keyboard.press("Control+Enter")
        await page.get_by_role("article").wait_for()

    assert replay(teach(pages.url, perform, {"note": "Fish and chips"}), {"note": "Salt & <b>"}).status == "succeeded"
    assert pages.records[1:] == [{"html": "<p>Salt &amp; &lt;b&gt;</p>"}]


def test_menu_that_a_script_opens_on_hover(pages, teach, replay):
    pages[
        "/"
    ] = """<div onmouseenter="this.lastElementChild.hidden = false" onmouseleave="this.lastElementChild.hidden = true">
    <span>Export</span><div hidden onclick="store({format: event.target.textContent})"><button>PDF</button><button>CSV</button></div>
    </div><ul id="stored"></ul>"""

    async def perform(page):
        await page.get_by_text("Export").hover()
        await page.get_by_role("button", name="PDF").click()
        await page.locator("#stored li").wait_for()

    assert replay(teach(pages.url, perform, {"format": "PDF"}), {"format": "CSV"}).status == "succeeded"
    assert pages.records[1:] == [{"format": "CSV"}]


def test_nameless_icon_in_a_virtual_list(pages, teach, replay):
    pages[
        "/"
    ] = """<div id="view" style="height: 200px; overflow: auto"><div style="height: 8000px; position: relative"></div></div>
    <ul id="stored"></ul><script>
    const draw = () => $("#view > div").innerHTML = [...Array(7).keys()].map((n) => n + ($("#view").scrollTop / 40 | 0)).map((n) =>
      `<div class="line" style="position: absolute; top: ${n * 40}px"><span>Part ${n}</span>
       <i class="star" style="padding: 8px" onclick="store({part: 'Part ${n}'})"></i></div>`).join("");
    $("#view").onscroll = draw;
    draw();</script>"""

    async def perform(page):
        await page.locator(".line", has_text="Part 2").locator("i").click()
        await page.locator("#stored li").wait_for()

    assert replay(teach(pages.url, perform, {"part": "Part 2"}), {"part": "Part 61"}).status == "succeeded"
    assert pages.records[1:] == [{"part": "Part 61"}]


def test_an_endless_list_that_asks_the_same_for_each_part(pages, teach, replay, monkeypatch):
    monkeypatch.setattr(finder, "LONG_POLL_S", 1)
    pages["/"] = """<ul id="stored"></ul><main></main><footer>More</footer><script>let next = 0;
    const more = () => $("main").insertAdjacentHTML("beforeend",
      `<p style="height: 1000px"><span>Lot ${++next}</span> <button onclick="store({lot: 'Lot ${next}'})">Watch</button></p>`);
    more(); more();
    new IntersectionObserver(([end]) => end.isIntersecting && slow(200).then(more)).observe($("footer"))</script>"""

    async def perform(page):
        await page.get_by_role("button").first.click()
        await page.locator("#stored li").wait_for()

    assert replay(teach(pages.url, perform, {"lot": "Lot 1"}), {"lot": "Lot 9"}).status == "succeeded"
    assert pages.records[1:] == [{"lot": "Lot 9"}]


def test_drag_with_plain_mouse_events(pages, teach, replay):
    lanes = "".join(f'<section style="height: 70px"><h3>{lane}</h3></section>' for lane in ("Soon", "Never"))
    pages[
        "/"
    ] = f"""<body style="user-select: none"><div><p class="card">Mow</p><p class="card">Rake</p></div><div>{lanes}</div>
    <ul id="stored"></ul><script>let card;
    onmousedown = (e) => card = e.target.textContent;
    onmouseup = (e) => e.target.closest("section") && store({{card, lane: e.target.closest("section").textContent}});</script>"""

    async def perform(page):
        await page.get_by_text("Mow").drag_to(page.locator("section").first)
        await page.locator("#stored li").wait_for()

    file = teach(pages.url, perform, {"card": "Mow", "lane": "Soon"})
    assert replay(file, {"card": "Rake", "lane": "Never"}).status == "succeeded"
    assert pages.records[1:] == [{"card": "Rake", "lane": "Never"}]


def test_upload_keeps_the_content(pages, teach, replay, tmp_path):
    pages["/"] = """<form method="post" action="/records" enctype="multipart/form-data">
    <label>File <input type="file" name="file"></label><button>Save</button></form><ul id="stored"></ul>"""
    for name in ("one", "twö"):
        (tmp_path / f"{name}.txt").write_text(f"about {name}")

    async def perform(page):
        await page.get_by_label("File").set_input_files(tmp_path / "one.txt")
        await save(page)

    file = teach(pages.url, perform, {"file": str(tmp_path / "one.txt")})
    assert replay(file, {"file": str(tmp_path / "twö.txt")}).status == "succeeded"
    assert pages.records[1:] == [{"file": "twö.txt", "text": "about twö"}]


def test_copied_text_is_read_afresh(pages, teach, replay):
    pages["/"] = '<p>Your voucher is <b>A1B2C3</b></p><a href="/form">Redeem</a>'
    pages["/form"] = (
        f'<label>Code <input></label>{SAVE}<script>const record = () => ({{code: $("input").value}})</script>'
    )

    async def perform(page):
        await page.get_by_text("A1B2C3").dblclick()
        await page.keyboard.press("Control+c")
        await page.get_by_role("link").click()
        await page.get_by_label("Code").click()
        await page.keyboard.press("Control+v")
        await save(page)

    file = teach(pages.url, perform, {})
    pages["/"] = pages.routes["/"].replace("A1B2C3", "Z9Y8")
    assert replay(file).status == "succeeded"
    assert pages.records == [{"code": "A1B2C3"}, {"code": "Z9Y8"}]
