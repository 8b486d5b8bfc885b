"""The ways in which sites have a person pick a record or an option. Each must pick rightly with other values."""

import json
from urllib.parse import quote

import pytest

from tests.support.ordersite import as_json
from tests.support.stocksite import ITEMS, NEW, SHOWN, Stock, open_item, set_price
from wellworn.fixtures.demonstrations import type_into

pytestmark = pytest.mark.usefixtures("no_timers")

LIST = '<ul id="stored"></ul>'


def test_an_option_may_have_words_of_its_own_beside_the_value(pages, stored_trace, try_out, replay):
    labels = ["Ann Lee (alee)", "Ann Leeds (ann)", "Omar Haddad (omar)", "Bo Ek (bo)", "Bo Ek (ek)"]
    options = "".join(f'<option value="{number}">{label}' for number, label in enumerate(labels, 11))
    pages["/"] = f"""<form method="post" action="/records"><label>Title <input name="title"></label>
    <label>For <select name="who"><option>{options}</select></label><button>Add</button></form>{LIST}"""

    async def perform(page):
        await type_into(page.get_by_label("Title"), "First title")
        await page.get_by_label("For").select_option("13")
        await page.get_by_role("button").click()
        await page.get_by_role("listitem").wait_for()

    written = try_out(stored_trace(pages.url, perform, {"title": "First title", "person": "Omar Haddad"}))
    results = [replay(written.file, {"title": "Second", "person": name}) for name in ("Ann Lee", "Bo Ek", "Ann")]
    assert (written.readiness.problem, [one.status for one in results]) == (None, ["succeeded", "failed", "failed"])
    assert pages.records[1:] == [{"title": "Second", "who": "11"}]


def test_a_records_slug_may_have_accents(pages, compile_stored, replay):
    slugs = {"11": "enclume-11", "12": "soufflet-12", "13": "creuset-13", "14": "perceuse-à-colonne-14"}

    class Slugged(Stock):
        def row(self, number):
            return super().row(number).replace(f"/item?id={number}", f"/item/{quote(slugs[number])}")

    stock = Slugged(pages)
    for number, slug in slugs.items():
        address = f"/item/{quote(slug)}"
        form = f'<h1>{ITEMS[number]}</h1><form method="post">{stock.fields(number)}<button>Save</button></form>'
        pages[address] = lambda fields, number=number, form=form: (
            stock.save(fields | {"id": number}) if fields else form
        )

    file = compile_stored(pages.url, set_price, SHOWN)
    assert "${item|id}" in file.workflow.writes[0].sends[0].request
    assert (replay(file, NEW).status, pages.records[-1]) == ("succeeded", {"id": "14", "price": "640"})


def test_a_card_with_generated_classes_and_buttons_that_show_only_icons(pages, stored_trace, try_out, replay):
    names = ["Facture Roux", "Facture Roux Sud", "Facture Morel", "Facture Blanc", "Facture Petit"]

    def card(number, name):
        again = f"fetch('/retry/{number}', {{method: 'PUT'}}).then(() => location.reload())"
        icons = (
            f'<li><button onclick="{action}"><i class="icon icon-{icon}" style="padding: 8px"></i></button></li>'
            for icon, action in (("refresh", again), ("trash", "store({wrong: 1})"))
        )
        return f'<div class="x9Kq2"><div class="h7Zp1"><b>{name}</b></div><div><ul>{"".join(icons)}</ul></div></div>'

    def listing(_):
        left = [(number, name) for number, name in enumerate(names, 11) if {"retried": name} not in pages.records]
        return f"<h1>Failed</h1><div>{''.join(card(*one) for one in left[:4])}</div>"

    pages["/"] = listing
    for number, name in enumerate(names, 11):
        pages[f"/retry/{number}"] = lambda _, name=name: pages.store({"retried": name}) or as_json({})

    async def perform(page):
        async with page.expect_navigation():
            await page.locator(".icon-refresh").first.click()

    file = try_out(stored_trace(pages.url, perform, {"job": "Facture Roux"})).file
    assert replay(file, {"job": "Facture Blanc"}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"job": "Facture Morel"}, brief=True).status == "uncertain"
    assert pages.records == [{"retried": "Facture Roux"}, {"retried": "Facture Blanc"}]


@pytest.mark.parametrize(("last", "status"), [("Drill press", "succeeded"), ("Crucible", "failed")])
def test_a_record_behind_a_pager_of_buttons_is_found_unless_it_has_a_namesake(
    pages, compile_stored, replay, last, status
):
    class Paged(Stock):
        last = "Drill press"

        def listing(self, _):
            parts = [self.table(part).replace("Drill press", self.last) for part in (["11", "12"], ["13"], ["14"])]
            draw = "$('main').innerHTML = parts[at]; $('#on').disabled = at == 2"
            return f"""<h1>Stock</h1><div><main></main><button id="on" onclick="at++; {draw}">Next page</button></div>
            <script>let at = 0; const parts = {json.dumps(parts)}; {draw}</script>"""

    stock = Paged(pages)
    file = compile_stored(pages.url, set_price, SHOWN)
    stock.last = last
    assert replay(file, {"item": last, "price": "640"}).status == status
    assert pages.records[1:] == [{"id": "14", "price": "640"}] * (status == "succeeded")


def test_a_pick_from_a_fields_own_list_is_a_value_and_no_record(pages, compile_stored, replay):
    levels = ("Beginner", "Intermediate", "Advanced")
    pick = "$('#level').value = textContent; parentNode.style.opacity = 0"
    options = "".join(f'<div class="choice" onclick="{pick}"><span>{one}</span><i></i></div>' for one in levels)
    pages["/"] = f"""<input id="level" role="combobox" aria-label="Level" readonly onclick="$('#list').hidden = false">
    <button onclick="$('#list').hidden = true; store({{level: $('#level').value}})">Enrol</button>
    <div id="list" hidden style="position: absolute; top: 200px">{options}</div>{LIST}"""

    async def perform(page):
        await page.get_by_role("combobox").click()
        await page.get_by_text("Intermediate").click()
        await page.get_by_role("button").click()
        await page.get_by_role("listitem").wait_for()

    file = compile_stored(pages.url, perform, {"level": "Intermediate"})
    assert replay(file, {"level": "Advanced"}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"level": "Beginner"}, brief=True).status == "uncertain"
    assert pages.records == [{"level": "Intermediate"}, {"level": "Advanced"}]


def test_a_line_of_a_tree_is_opened_by_its_value_and_not_by_its_position(pages, compile_stored, replay):
    def branch(name, number):
        expander = '<span class="expander" style="padding: 8px" onclick="parentNode.nextSibling.hidden = false"></span>'
        link = f'<a href="/item?id={number}">{ITEMS[number]}</a>'
        return f'<div id="{name}"><div class="line">{expander}<span>{name}</span></div><div hidden>{link}</div></div>'

    stock = Stock(pages)
    pages["/tree"] = branch("Casting", "13") + branch("Forging", "12") + branch("Machining", "14")

    async def perform(page):
        await page.locator("#Forging .expander").click()
        await set_price(page)

    file = compile_stored(f"{pages.url}/tree", perform, SHOWN | {"shop": "Forging"})
    assert (replay(file, NEW | {"shop": "Machining"}).status, stock.price("14")) == ("succeeded", "640")


def test_a_value_between_quotation_marks_is_read_by_its_caption(pages, compile_stored, replay):
    class Quoted(Stock):
        def form(self, query):
            pairs = {"maker": f"Works {query['id']}", "parcel": f"6A{query['id']}"}
            return "".join(f'<div><span>{name}:</span><span>"{text}"</span></div>' for name, text in pairs.items())

    Quoted(pages)
    file = compile_stored(pages.url, open_item, {"item": "Bellows"}, outputs={"parcel": "6A12"})
    assert replay(file, {"item": "Anvil"}).outputs == {"parcel": "6A11"}


def test_a_list_that_is_read_by_post_is_no_write_when_it_is_asked_for_again(pages, compile_stored, replay):
    stock = Stock(pages)
    pages["/list"] = lambda asked: as_json(
        {
            "items": [
                {"id": id_, "name": name, "price": stock.price(id_)}
                for id_, name in ITEMS.items()
                if asked["name"] in name
            ]
        }
    )
    pages["/save"] = lambda fields: pages.store(fields) or as_json({})
    pages["/"] = """<label>Name <input id="name"></label><button onclick="draw()">Find</button>
    <table><thead><tr><th>Item</th><th>Price</th><th></th></tr></thead><tbody></tbody></table>
    <div hidden id="form"><label>Price <input id="price"></label><button onclick="save()">Save</button></div><script>
    const post = (path, body) => fetch(path, {method: "POST", body: JSON.stringify(body)}).then((reply) => reply.json());
    const row = ({id, name, price}) => `<tr><td>${name}<td>${price}<td><button onclick="edit('${id}')">Edit</button>`;
    const draw = async () => $("tbody").innerHTML = (await post("/list", {page: 1, name: $("#name").value})).items.map(row).join("");
    const edit = (id) => { $("#form").hidden = false; window.id = id; };
    const save = () => post("/save", {id, price: $("#price").value}).then(() => { $("#form").hidden = true; draw(); });
    draw()</script>"""

    async def perform(page):
        await page.get_by_text("Anvil").wait_for()
        await type_into(page.get_by_label("Name"), "Bellows")
        await page.get_by_role("button", name="Find").click()
        await page.get_by_text("Anvil").wait_for(state="hidden")
        await page.get_by_role("button", name="Edit").click()
        await type_into(page.get_by_label("Price"), "275")
        await page.get_by_role("button", name="Save").click()
        await page.get_by_role("cell", name="275").wait_for()

    file = compile_stored(pages.url, perform, SHOWN)
    assert [sends.request for write in file.workflow.writes for sends in write.sends] == ["POST /save"]
    assert (replay(file, NEW).status, stock.price("14")) == ("succeeded", "640")


def test_a_value_that_the_record_showed_all_along_proves_nothing(pages, compile_stored):
    class Starred(Stock):
        def row(self, number):
            star = f"""<td><button onclick="store({{star: {number}}})">Star</button></td>"""
            return f"<tr><td>{ITEMS[number]}</td><td>Made in Leeds</td>{star}</tr>"

        def listing(self, query):
            return f"<label>Town <select><option>York<option>Leeds</select></label>{super().listing(query)}"

    async def perform(page):
        await page.get_by_label("Town").select_option("Leeds")
        async with page.expect_response("**/records"):
            await page.get_by_role("button").nth(1).click()

    Starred(pages)
    file = compile_stored(pages.url, perform, {"item": "Bellows", "town": "Leeds"})
    assert [check for check in file.workflow.final if check.count] == []


def test_a_toolbar_that_follows_the_mouse_acts_on_the_row_that_was_asked_for(pages, compile_stored, replay):
    class Hovered(Stock):
        def row(self, number):
            follow = f"window.id = '{number}'; $('#bar').hidden = false; $('#bar').style.top = getBoundingClientRect().top + 'px'"
            return f'<tr onmouseenter="{follow}"><td>{ITEMS[number]}</td><td width="300">on the shelf</td></tr>'

        def listing(self, query):
            found = [number for number in ITEMS if query.get("q", "")[:1] and {"gone": number} not in pages.records]
            remove = "store({gone: window.id}).then(() => location.reload())"
            bar = f'<div id="bar" hidden style="position: absolute; left: 350px"><button onclick="{remove}">Delete</button></div>'
            search = f'<form><label>Find <input name="q" value="{query.get("q", "")}"></label></form>'
            return f'<h1>Stock</h1>{search}<div class="results">{self.table(found)}{bar}</div>'

    async def perform(page):
        await type_into(page.get_by_label("Find"), "Bellows")
        await page.keyboard.press("Enter")
        await page.get_by_role("cell", name="Bellows").hover()
        async with page.expect_navigation():
            await page.get_by_role("button").click()

    Hovered(pages)
    file = compile_stored(pages.url, perform, {"item": "Bellows"})
    assert replay(file, {"item": "Drill press"}).status == "succeeded"
    assert pages.records == [{"gone": "12"}, {"gone": "14"}]


def test_a_state_that_shows_only_as_an_icon_is_proved(pages, stored_trace, try_out, replay):
    class Starred(Stock):
        def price(self, number):
            return "5"

        def row(self, number):
            icon = "icon-full" if {"star": number} in pages.records else "icon-hollow"
            star = f"store({{star: '{number}'}}).then(() => firstChild.className = 'icon-full')"
            return (
                super()
                .row(number)
                .replace("</tr>", f'<td><button onclick="{star}"><i class="{icon}">*</i></button></tr>')
            )

    async def perform(page):
        await page.get_by_role("button").nth(1).click()
        await page.locator(".icon-full").wait_for()

    Starred(pages)
    written = try_out(stored_trace(pages.url, perform, {"item": "Bellows"}))
    assert (written.readiness.problem, replay(written.file, {"item": "Anvil"}).status) == (None, "succeeded")
    pages.forgets = True
    assert replay(written.file, {"item": "Crucible"}, brief=True).status == "uncertain"


def test_a_search_for_a_few_letters_of_a_name_becomes_one_for_the_name(pages, stored_trace, try_out, replay):
    class Searched(Stock):
        def listing(self, query):
            found = [number for number, name in ITEMS.items() if query.get("q", "").lower() in name.lower()]
            return f'<h1>Stock</h1><form><label>Find <input name="q"></label></form>{self.table(found)}'

    async def perform(page):
        await type_into(page.get_by_label("Find"), "bell")
        async with page.expect_navigation():
            await page.keyboard.press("Enter")
        await set_price(page)

    stock = Searched(pages)
    written = try_out(stored_trace(pages.url, perform, SHOWN))
    assert (written.readiness.problem, replay(written.file, NEW).status, stock.price("14")) == (
        None,
        "succeeded",
        "640",
    )


@pytest.mark.parametrize(
    ("outputs", "answer"),
    [
        ({"title": "Tides", "artist": "Odile Vance"}, {"title": "Signals", "artist": "Quiet Engines"}),
        ({"title": "Tides"}, {}),
    ],
)
def test_the_top_row_is_never_found_by_its_own_data_alone(pages, compile_stored, replay, outputs, answer):
    class Playlists(Stock):
        def form(self, query):
            rows = ["<tr><td>Odile Vance<td>Tides", "<tr><td>Quiet Engines<td>Signals"][
                :: 1 if query["id"] == "12" else -1
            ]
            return f"<table><thead><tr><th>Artist<th>Title<tbody>{''.join(rows)}</table>"

    Playlists(pages)
    file = compile_stored(pages.url, open_item, {"item": "Bellows"}, outputs=outputs)
    assert replay(file, {"item": "Anvil"}).outputs == answer


SONGS = {"Tides": "Odile Vance", "Signals": "Quiet Engines", "Harbour": "Mira Holt", "Static": "Quiet Engines"}


@pytest.mark.parametrize(
    ("recorded", "outputs", "later", "answer"),
    [
        ("Tides Signals Harbour", {"title": "Signals"}, "Static Tides Harbour", {"title": "Tides"}),
        ("Tides Signals Harbour", {"artist": "Quiet Engines"}, "Signals Tides", {"artist": "Quiet Engines"}),
        ("Tides Signals", {"title": "Signals"}, "Static Tides Harbour", {"title": "Harbour"}),
    ],
    ids=["by position", "by its name", "the last"],
)
def test_a_lower_row_is_never_found_by_data_that_another_record_may_have(
    pages, compile_stored, replay, recorded, outputs, later, answer
):
    def playlist(titles):
        rows = "".join(f"<tr><td>{title}<td>{SONGS[title]}" for title in titles.split())
        return f"<table><thead><tr><th>Title<th>Artist<tbody>{rows}</table>"

    async def perform(page):
        await page.get_by_role("link").click()
        await page.get_by_role("table").wait_for()

    pages["/"], pages["/list"] = '<a href="/list">Playlist</a>', playlist(recorded)
    file = compile_stored(pages.url, perform, {}, outputs=outputs)
    pages["/list"] = playlist(later)
    assert replay(file).outputs == answer
