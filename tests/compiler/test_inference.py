"""What the compiler must not mistake: a preview for the write, a record's name for a command, a read for the end."""

import pytest

from tests.replayer.test_widgets import SAVE, save
from wellworn.fixtures.demonstrations import type_into

LIST = '<ul id="stored"></ul>'


def test_a_preview_while_typing_is_not_the_write(pages, compile_stored, replay):
    pages["/"] = f"""<label>Title <input oninput="clearTimeout(t); t = setTimeout(preview, 200)"></label>{SAVE}<script>
    let t; const record = () => ({{title: $("input").value}});
    const preview = () => fetch("/render", {{method: "POST", body: new URLSearchParams(record())}})</script>"""

    async def perform(page):
        async with page.expect_response("**/render"):
            await type_into(page.get_by_label("Title"), "First")
        await save(page)

    file = compile_stored(pages.url, perform, {"title": "First"})
    assert [step.click for step in file.workflow.writes] == ['button "Save"']
    assert replay(file, {"title": "Second"}).status == "succeeded"
    assert pages.records[1:] == [{"title": "Second"}]


def test_a_field_that_saves_itself_stays_a_write_though_its_value_is_searched_for(pages, compile_stored):
    pages["/"] = f"""<label>Title <input onchange="store({{title: value}})"></label>{LIST}
    <form onsubmit="fetch('/records?q=' + q.value); return false"><label>Search <input id="q"></label></form>"""

    async def perform(page):
        await type_into(page.get_by_label("Title"), "First")
        await page.get_by_label("Title").blur()
        await page.locator("#stored li").wait_for()
        await type_into(page.get_by_label("Search"), "First")
        async with page.expect_response("**/records?q=*"):
            await page.keyboard.press("Enter")

    assert [step.action for step in compile_stored(pages.url, perform, {"title": "First"}).workflow.writes] == ["fill"]


def test_an_autosave_that_moves_the_form_is_blocked(pages, compile_stored, replay):
    def submit(fields):
        if "publish" not in fields:
            return 200, {}, ""
        pages.store({"title": fields["title"]})
        return 303, {"Location": "/list"}, ""

    form = """<form method="post"><label>Title <input name="title"></label><input type="hidden" name="body" value="x">
    <button name="publish" value="1">Publish</button></form><script>let t;
    const autosave = () => fetch("", {method: "POST", body: new URLSearchParams(new FormData($("form")))})
      .then(() => fetch("/editors/7", {method: "POST"})).then(() => history.replaceState(null, "", "/pages/7/edit"));
    $("input").oninput = () => { clearTimeout(t); t = setTimeout(autosave, 1500) }</script>"""
    pages["/new"] = pages["/pages/7/edit"] = lambda fields: submit(fields) if fields else form
    pages["/list"] = LIST

    async def perform(page):
        await type_into(page.get_by_label("Title"), "First")
        await page.wait_for_url("**/edit")
        await page.get_by_role("button").click()
        await page.locator("#stored li").wait_for()

    file = compile_stored(f"{pages.url}/new", perform, {"title": "First"})
    del pages.requests[:]
    assert replay(file, {"title": "Second"}).status == "succeeded"
    assert [path for method, path, _ in pages.requests if method == "POST"] == ["/new"]
    assert pages.records[1:] == [{"title": "Second"}]


def test_an_edit_that_the_list_does_not_show_is_proved_in_its_form(pages, compile_stored, replay):
    def edit(fields):
        if "tag" in fields:
            pages.store({"name": fields["name"], "tag": fields["tag"]})
            return 303, {"Location": "/"}, ""
        tag = ["", *(record["tag"] for record in pages.records if record["name"] == fields["name"])][-1]
        return f"""<h1>{fields["name"]}</h1><form method="post"><input type="hidden" name="name" value="{fields["name"]}">
        <label>Tag <input name="tag" value="{tag}"></label><button>Save</button></form>"""

    rows = "".join(f'<tr><td><a href="/edit?name={name}">{name}</a><td>Tree' for name in ("Alder", "Birch"))
    pages["/"] = f"<table></table><script>slow(300).then(() => $('table').innerHTML = `{rows}`)</script>"
    pages["/edit"] = edit

    async def perform(page):
        await page.get_by_role("link", name="Alder").click()
        await type_into(page.get_by_label("Tag"), "Wet ground")
        await page.get_by_role("button").click()
        await page.get_by_role("link", name="Alder").click()
        await page.get_by_label("Tag").click()

    file = compile_stored(pages.url, perform, {"name": "Alder", "tag": "Wet ground"})
    assert replay(file, {"name": "Birch", "tag": "Silver bark"}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"name": "Birch", "tag": "Catkins"}, brief=True).status == "uncertain"
    assert pages.records[1:] == [{"name": "Birch", "tag": "Silver bark"}]


def test_the_only_row_of_a_search_is_not_opened_by_its_recorded_name(pages, compile_stored, replay):
    people = {"ann": ("Ann Lee", "555-0101"), "bo": ("Bo Ray", "555-0102")}
    pages["/"] = lambda fields: (
        "<form><label>Login <input name=q></label></form>"
        + (
            f"""<table><tr><th>Name<th>Login<tr><td><a href="/person?who={fields["q"]}">{people[fields["q"]][0]}</a>
        <td>{fields["q"]}</table>"""
            if fields
            else ""
        )
    )
    pages["/person"] = lambda fields: f"<dl><dt>Phone<dd>{people[fields['who']][1]}</dl>"

    async def perform(page):
        await type_into(page.get_by_label("Login"), "ann")
        await page.keyboard.press("Enter")
        await page.get_by_role("link").click()
        await page.get_by_text("555").wait_for()

    file = compile_stored(pages.url, perform, {"login": "ann"}, outputs={"phone": "555-0101"})
    assert replay(file, {"login": "bo"}).outputs == {"phone": "555-0102"}


def test_steps_after_a_read_stay_where_no_write_is_seen(pages, compile_stored, replay):
    pages["/"] = """<p>Code: <b>A1B2</b></p><label>Answer <input></label>
    <button onclick="fetch('/score?' + new URLSearchParams({answer: $('input').value}))">Check</button>"""

    async def perform(page):
        await type_into(page.get_by_label("Answer"), "A1B2")
        async with page.expect_response("**/score?*"):
            await page.get_by_role("button").click()

    file = compile_stored(pages.url, perform, {})
    pages["/"] = pages.routes["/"].replace("A1B2", "Z9Y8")
    assert replay(file).status == "succeeded"
    assert [fields for _, path, fields in pages.requests if path == "/score"][1:] == [{"answer": "Z9Y8"}]


def test_a_page_that_is_missing_until_the_write_proves_it(pages, compile_stored, replay):
    def note(fields):
        texts = [record["text"] for record in pages.records if record["name"] == fields["name"]]
        return f"<p>{texts[0]}</p>" if texts else (404, {}, "No such note")

    pages["/note"] = note
    pages["/"] = """<label>Name <input id="n"></label><label>Text <input id="t"></label>
    <button onclick="store({name: n.value, text: t.value}).then(() => location = '/note?name=' + n.value)">Save</button>"""

    async def perform(page):
        await type_into(page.get_by_label("Name"), "alpha")
        await type_into(page.get_by_label("Text"), "Water the ferns")
        await page.get_by_role("button").click()
        await page.get_by_text("Water the ferns").wait_for()

    file = compile_stored(pages.url, perform, {"name": "alpha", "text": "Water the ferns"})
    assert replay(file, {"name": "beta", "text": "Mow"}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"name": "gamma", "text": "Rake"}, brief=True).status == "uncertain"


def test_a_count_is_not_taken_behind_a_click_on_the_new_record(pages, compile_stored, replay):
    pages["/"] = """<label>Title <input id="t"></label><label>Note <input id="n"></label>
    <button onclick="store({title: t.value, note: n.value}).then(draw)">Save</button><ul id="all"></ul><div id="one"></div>
    <script>const show = (title, note) => one.innerHTML = `<ul><li><b>${title}</b> <i>${note}</i></li></ul>`;
    const draw = async () => all.innerHTML = (await (await fetch("/records")).json())
      .map((r) => `<li><button onclick="show('${r.title}', '${r.note}')">${r.title}</button></li>`).join(""); draw()</script>"""
    pages.store({"title": "Earlier one", "note": "Old note"})

    async def perform(page):
        await type_into(page.get_by_label("Title"), "First")
        await type_into(page.get_by_label("Note"), "Some words")
        await page.get_by_role("button", name="Save").click()
        await page.get_by_role("button", name="First").click()
        await page.get_by_text("Some words").wait_for()

    file = compile_stored(pages.url, perform, {"title": "First", "note": "Some words"})
    [proof] = file.workflow.final
    assert (bool(proof.one_more), proof.steps) == (True, [])
    assert replay(file, {"title": "Second", "note": "Other words"}).status == "succeeded"


@pytest.mark.parametrize("is_save_shown_at_once", [False, True])
def test_a_preview_button_is_not_proved_by_its_own_reply(is_save_shown_at_once, pages, compile_stored, replay):
    def form(fields):
        if fields.get("tun") == "sichern":
            pages.store({"text": fields["text"], "state": fields["state"]})
            return 303, {"Location": "/list"}, ""
        options = "".join(f"<option {'selected' * (one == fields.get('state'))}>{one}" for one in ("Neu", "Alt", "Weg"))
        save = '<button name="tun" value="sichern">Sichern</button>' * (is_save_shown_at_once or bool(fields))
        return f"""<ul><li>{fields.get("text", "")}</li></ul><form method="post">
        <label>Text <input name="text" value="{fields.get("text", "")}"></label>
        <label>Lage <select name="state">{options}</select></label>
        <button name="tun" value="zeigen">Vorschau</button>{save}</form>"""

    pages["/"], pages["/list"] = form, LIST

    async def perform(page):
        await type_into(page.get_by_label("Text"), "Erster Eintrag")
        await page.get_by_label("Lage").select_option("Alt")
        await page.get_by_text("Vorschau").click()
        await page.locator("li", has_text="Erster").wait_for()
        await page.get_by_text("Sichern").click()
        await page.locator("#stored li").wait_for()

    file = compile_stored(pages.url, perform, {"text": "Erster Eintrag", "state": "Alt"})
    assert replay(file, {"text": "Zweiter", "state": "Weg"}).status == "succeeded"
    assert pages.records[1:] == [{"text": "Zweiter", "state": "Weg"}]
    pages.forgets = True
    assert replay(file, {"text": "Dritter", "state": "Neu"}, brief=True).status == "uncertain"


def test_the_one_card_that_a_search_leaves_is_still_a_record(pages, compile_stored, replay):
    def listing(fields):
        gone = {record["ref"] for record in pages.records}
        card = """<div class="fiche"><div class="tete"><b>{1}</b></div><div class="pied"><span><i>1</i></span>
        <span><form method="post" action="/retirer"><button name="ref" value="{0}">Retirer</button></form></span></div></div>"""
        named = enumerate(["Pain noir", "Pain noir bio", "Tarte fine", "Soupe froide"], 71)
        cards = [card.format(ref, name) for ref, name in named if fields.get("q", "") in name and str(ref) not in gone]
        return f"""<h1>Recettes</h1><form><label>Mot <input name="q"></label></form>
        <div><div><p>Filtre: <em>{fields.get("q", "")}</em></p></div><div>{"".join(cards)}</div></div>"""

    pages["/"] = listing
    pages["/retirer"] = lambda fields: pages.store(fields) or (303, {"Location": "/"}, "")

    async def perform(page):
        await type_into(page.get_by_label("Mot"), "Tarte fine")
        await page.keyboard.press("Enter")
        await page.wait_for_url("**?q=*")
        await page.get_by_role("button").click()
        await page.get_by_text("Soupe").wait_for()

    file = compile_stored(pages.url, perform, {"nom": "Tarte fine"})
    assert replay(file, {"nom": "Soupe"}, patience=0.3).status == "failed"
    assert replay(file, {"nom": "Pain noir"}).status == "succeeded"
    assert pages.records == [{"ref": "73"}, {"ref": "71"}]


def test_a_page_that_is_built_like_its_sidebar_is_no_record(pages, compile_stored, replay):
    pages["/"] = '<a href="/tier?art=Luchs">Luchs</a> <a href="/tier?art=Dachs">Dachs</a>'
    pages["/tier"] = lambda fields: (
        f"""<div><div><div><button>Menü</button></div></div>
    <div><div><div><h2>{fields["art"]}</h2></div><div><label>Notiz <input></label>
    <button onclick="store({{art: '{fields["art"]}', notiz: $('input').value}})">Merken</button>{LIST}</div></div></div></div>"""
    )

    async def perform(page):
        await page.get_by_text("Luchs").click()
        await type_into(page.get_by_label("Notiz"), "Sehr scheu")
        await page.get_by_text("Merken").click()
        await page.locator("#stored li").wait_for()

    file = compile_stored(pages.url, perform, {"art": "Luchs", "notiz": "Sehr scheu"})
    assert replay(file, {"art": "Dachs", "notiz": "Gräbt viel"}).status == "succeeded"
    assert pages.records[1:] == [{"art": "Dachs", "notiz": "Gräbt viel"}]


def test_an_anchor_in_a_list_is_not_the_new_records_own_page(pages, compile_stored, replay):
    def save(fields):
        pages.store({"titel": fields["titel"], "soort": fields["soort"].lstrip("-")})
        return 303, {"Location": f"/#n{len(pages.records)}x"}, ""

    card = "<article><h2>{titel}</h2><p>{soort}</p></article>"
    pages.store({"titel": "Oud bericht", "soort": "-concept"})
    pages["/"] = lambda _: '<a href="/nieuw">Nieuw</a>' + "".join(card.format(**one) for one in pages.records)
    pages["/nieuw"] = """<form method="post" action="/bewaar"><label>Titel <input name="titel"></label>
    <label>Soort <input name="soort"></label><button>Bewaar</button></form>"""
    pages["/bewaar"] = save

    async def perform(page):
        await page.get_by_text("Nieuw").click()
        await type_into(page.get_by_label("Titel"), "Eerste bericht")
        await type_into(page.get_by_label("Soort"), "verslag")
        await page.get_by_text("Bewaar").click()
        await page.get_by_text("Eerste bericht").wait_for()

    file = compile_stored(pages.url, perform, {"titel": "Eerste bericht", "soort": "verslag"})
    assert replay(file, {"titel": "Tweede", "soort": "notitie"}).status == "succeeded"
    assert replay(file, {"titel": "Derde", "soort": "-concept"}, brief=True).status == "uncertain"


def test_a_pager_is_found_without_the_record_that_was_removed(pages, compile_stored, replay):
    def listing(fields):
        gone = [record["boat"] for record in pages.records]
        boats = [name for name in ("Otter", "Heron", "Pike", "Tern", "Wren") if name not in gone]
        at = int(fields.get("from", 0))
        row = '<tr><td>{0}<td><form method="post" action="/records"><button name="boat" value="{0}">Delete</button></form>'
        rows = "".join(map(row.format, boats[at : at + 2]))
        onward = f"""<button onclick="location = '/?from={at + 2}'">Next</button>""" * (at + 2 < len(boats))
        return f"""<div class="panel"><div><table><tr><th>Boat<th>{rows}</table></div><div>{onward}</div></div>
        <div class="panel"><div>Help</div><div><button>Ask</button></div></div>"""

    pages["/"] = listing

    async def perform(page):
        await page.get_by_role("row", name="Heron").get_by_role("button").click()
        await page.get_by_text("Pike").wait_for()

    file = compile_stored(pages.url, perform, {"boat": "Heron"})
    assert [check.next for check in file.workflow.final] == ['button "Next"']
    assert (replay(file, {"boat": "Pike"}).status, pages.records[1:]) == ("succeeded", [{"boat": "Pike"}])


def test_a_route_after_the_hash_waits_for_its_own_data_behind_a_fading_banner(pages, compile_stored, replay):
    pages["/list"] = lambda _: (200, {}, "Linden,Alder")
    pages[
        "/"
    ] = """<main></main><div role="dialog" aria-label="News" style="position: fixed; inset: 0; background: white">
    <button onclick="setTimeout(() => parentNode.hidden = true, 300); parentNode.animate({opacity: [1, 0]}, 300)">Later</button></div>
    <script>async function draw() {
      const name = location.hash.split("/")[2];
      $("main").replaceChildren();
      if (!name) {
        const names = (await (await fetch("/list")).text()).split(",");
        return $("main").innerHTML = names.map((one) => `<p><a href="#/tree/${one}">${one}</a>`).join("");
      }
      const notes = (await (await fetch("/records")).json()).filter((one) => one.tree === name);
      $("main").innerHTML = `<h1>${name}</h1><label>Note <input></label><button>Keep</button><p>${notes.at(-1)?.note ?? ""}`;
      $("main button").onclick = () => store({tree: name, note: $("input").value}).then(draw);
    }
    onhashchange = draw; if (!localStorage.isSlow) draw()</script>"""

    async def perform(page):
        await page.get_by_text("Later").click()
        await page.get_by_text("Linden").click()
        await type_into(page.get_by_label("Note"), "Needs water")
        await page.get_by_text("Keep").click()
        await page.locator("p", has_text="Needs water").wait_for()
        await page.evaluate("localStorage.isSlow = 1")  # so the recorder's second look sees nothing

    file = compile_stored(pages.url + "/#/tree", perform, {"tree": "Linden", "note": "Needs water"})
    assert replay(file, {"tree": "Alder", "note": "Lost a branch"}).status == "succeeded"
    assert pages.records[1:] == [{"tree": "Alder", "note": "Lost a branch"}]


def test_a_page_that_was_still_starting_when_the_recording_ended_takes_no_proof_away(pages, compile_stored, replay):
    menu = "".join(f"<a href='/?part={number}'>Part {number}</a> " for number in range(30))
    pages["/"] = pages["/motto/101"] = pages["/motto/102"] = f"""<main>Starting</main><script>async function draw() {{
      const all = await (await fetch("/records")).json(), one = all[location.pathname.split("/")[2] - 101];
      $("main").innerHTML = `<nav>{menu}</nav>` + (one ? `<h1>${{one.motto}}</h1>` : "<label>Motto <input></label><button>Keep</button>");
      if (!one) $("main button").onclick = () => store({{motto: $("input").value}}).then(() => {{
        history.pushState(null, "", `/motto/${{all.length + 101}}`);
        draw();
      }});
    }}
    if (!localStorage.isSlow) draw()</script>"""

    async def perform(page):
        await type_into(page.get_by_label("Motto"), "Slow and steady")
        await page.get_by_text("Keep").click()
        await page.get_by_role("heading").wait_for()
        await page.evaluate("localStorage.isSlow = 1")

    file = compile_stored(pages.url, perform, {"motto": "Slow and steady"})
    assert (replay(file, {"motto": "Onward"}).proof, pages.records[1:]) == ("fresh page", [{"motto": "Onward"}])
