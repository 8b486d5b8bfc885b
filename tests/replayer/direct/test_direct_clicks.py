"""Menus, dialogs, links that write and uploads go direct, unless a script does more than the HTML shows."""

import pytest

from tests.replayer.direct.test_direct import keep_standing
from wellworn.core.workflow import workflow_file
from wellworn.engine.running.direct.standing import standings_of
from wellworn.engine.running.direct.ways import Obstacles
from wellworn.replayer import pace

HEAD = "wellworn: 2\nname: task\ntask: Do ${name}\nsite: SITE\nparameters: {name: {type: string}}\nsteps:\n"
REMOVE = """
  - open: /people?q=${name}
  - {click: button "Remove", in: 'row with "${name}" at "Name"'}
  - {click: TARGET, irreversible: remove, sends: SENDS}
final:
  - {load: /people, none: 'row with "${name}" at "Name"'}
"""
NOTE = """
  - open: /people?q=${name}
  - hover: text "Tools"
  - {click: 'text "${name}"', in: 'row with "${name}" at "Name"'}
  - click: button "More"
  - {fill: textbox after "Note", with: 'About ${name}'}
  - {select: combobox "Owner", with: 'Kim (${*})'}
  - click: button "Save"
    irreversible: save
    sends: {request: POST /note, fields: {note: 'About ${name}'}, free: [id, owner, rebate]}
final:
  - {load: /notes, one_more: 'listitem with "About ${name}"'}
"""
NOTE_FORM = """<style>.closed, .locked {display: none}</style><form method="post" action="/note">
<input type="hidden" name="id" value="ID"><input type="hidden" name="rebate" value="REBATE">
<button type="button" aria-controls="more" onclick="$('#more').className = ''; SCRIPT">More</button>
<div id="more" class="closed"><p>Note</p><textarea name="note" class="KIND"></textarea></div>
<label>Owner <select name="owner"><option value="1">Al (a1)<option value="2">-- Kim (k2)</select></label>
<button>Save</button></form><script>
for (const area of document.querySelectorAll('.rich')) {
  const editor = Object.assign(document.createElement('div'), {contentEditable: true, style: 'height: 3em'});
  editor.oninput = () => area.value = editor.innerText;
  area.style.display = 'none';
  area.after(editor);
}</script>"""


class People:
    """A list with a search. `cell` is what each row ends with, and `below` follows the table."""

    def __init__(self, pages, replay):
        self.pages, self._replay = pages, replay
        self.names = dict(enumerate(["Jo Anna", "Bea", "Cem", "Dov", "Eli", "Ann", "Fay"], 1))
        self.cell = self.below = self.script = self.rebate = ""
        self.form, self.kind, self.locked = NOTE_FORM, "rich", []
        pages["/people"], pages["/remove"], pages["/person"] = self._listing, self.remove, self._person
        pages["/note"] = lambda fields: pages.store(fields) or (303, {"Location": "/notes"}, "")
        pages["/notes"] = lambda _: "<ul>" + "".join(f"<li>{one['note']}" for one in pages.records)

    def _listing(self, fields):
        found = {id_: name for id_, name in self.names.items() if fields.get("q", "") in name}
        cells = {id_: "" if id_ in self.locked else self.cell.replace("ID", str(id_)) for id_ in found}
        rows = "".join(f"<tr><td>{name}<td>{cells[id_]}" for id_, name in found.items())
        below = self.below.replace("FIRST", str(next(iter(found), 0)))
        return f"<p>Tools</p><table><tr><th>Name<th>Actions{rows}</table>{below}"

    def remove(self, fields):
        del self.names[int(fields["id"])]
        return 303, {"Location": "/people"}, ""

    def _person(self, fields):
        parts = {"KIND": self.kind, "ID": fields["id"], "REBATE": self.rebate, "SCRIPT": self.script}
        form = self.form
        for mark, text in parts.items():
            form = form.replace(mark, text)
        return form

    def load(self, steps):
        self.file = workflow_file.loads((HEAD + steps).replace("SITE", self.pages.url))

    def learn(self, steps):
        self.load(steps)
        assert [self.do(name).status for name in ("Bea", "Cem", "Dov")] == ["succeeded"] * 3

    def do(self, name, **settings):
        return self._replay(self.file, {"name": name}, direct=True, **settings)


@pytest.fixture
def people(pages, replay):
    pace.pace_of.cache_clear()
    return People(pages, replay)


@pytest.fixture
def notes(people):
    people.cell = '<a href="/person?id=ID">Open</a>'
    people.below = "<script>for (const row of $('table').rows) row.onclick = () => row.querySelector('a:last-child').click()</script>"
    return people


def test_a_dialog_for_a_whole_list_removes_the_rows_record_by_a_link_that_is_sent_once(people, pages):
    people.cell = """<button data-target="#sure" data-href="/remove?id=ID" data-held=""
    onclick="$('#sure').hidden = !!this.dataset.held; $('#sure a').href = this.dataset.href">Remove</button>"""
    people.below = '<div id="sure" hidden><a>Yes</a></div>'
    people.learn(REMOVE.replace("TARGET", 'link "Yes"').replace("SENDS", "{request: GET /remove, free: [id]}"))
    result = people.do("Ann")
    assert (result.status, result.way) == ("succeeded", "direct"), result.why_browser
    assert list(people.names.values()) == ["Jo Anna", "Eli", "Fay"]

    pages["/remove"] = 429, {"Retry-After": "0"}, "Too fast"
    pages.requests.clear()
    result = people.do("Eli")
    assert (result.status, result.way) == ("failed", "direct")
    assert [fields for _, path, fields in pages.requests if path == "/remove"] == [{"id": "5"}]

    pages["/remove"], people.cell = people.remove, people.cell.replace('data-held=""', 'data-held="yes"')
    assert (people.do("Fay", patience=0.3).status, people.names[7]) == ("failed", "Fay")


@pytest.mark.parametrize("locked", [[], [1]])
def test_a_dialog_whose_html_names_the_right_record_by_chance_removes_no_other(people, locked):
    people.locked = locked
    people.cell = (
        """<button data-target="#sure" onclick="$('#sure').hidden = false; $('input').value = ID">Remove</button>"""
    )
    people.below = """<form id="sure" hidden method="post" action="/remove">
    <input type="hidden" name="id" value="FIRST"><button>Yes</button></form>"""
    people.learn(REMOVE.replace("TARGET", 'button "Yes"').replace("SENDS", "{request: POST /remove, free: [id]}"))
    assert people.do("Ann").status == "succeeded"
    assert list(people.names.values()) == ["Jo Anna", "Eli", "Fay"]


def test_a_row_that_acts_as_a_link_a_folded_part_and_an_editor_go_direct(notes, pages):
    notes.learn(NOTE)
    result = notes.do("Ann")
    assert (result.status, result.way) == ("succeeded", "direct"), result.why_browser
    assert pages.records[-1] == {"id": "6", "rebate": "", "note": "About Ann", "owner": "2"}

    cell = notes.cell
    notes.cell = f'<a href="/person?id=1">Boss</a>{cell}'
    assert (notes.do("Fay").status, pages.records[-1]["id"]) == ("succeeded", "7")

    notes.kind, notes.cell = "locked", cell
    assert (notes.do("Eli", patience=0.3).status, len(pages.records)) == ("failed", 5)


@pytest.mark.parametrize(
    ("script", "why"),
    [("fetch('/branch')", "sends GET /branch"), ("document.cookie = 'b=' + Math.random()", "sets a cookie")],
)
def test_a_click_that_the_site_may_remember_is_not_left_out(notes, pages, home, script, why):
    notes.script, pages["/branch"] = script, "Switched"
    notes.load(NOTE)
    result = notes.do("Ann")
    [standing] = standings_of(home, notes.file.text)
    assert (result.status, standing.is_barred) == ("succeeded", True)
    assert why in result.why_browser


def test_a_click_that_clears_a_field_which_was_empty_so_far_is_not_left_out(notes, pages):
    clear = """<button type="button" onclick="form.rebate.value = ''">No rebate</button><i hidden>Cleared</i>"""
    notes.form = NOTE_FORM.replace("<button>Save", f"{clear}<button>Save")
    notes.learn(NOTE.replace('  - click: button "Save"', '  - click: button "No rebate"\n  - click: button "Save"'))
    notes.rebate = "30"
    assert notes.do("Ann").status == "succeeded"
    assert pages.records[-1]["rebate"] == ""


PHONE = """
  - open: /card?name=${name}
  - click: button "Edit"
  - {fill: textbox "Phone", with: 'Ask ${name}'}
  - click: button "Save"
    irreversible: save
    sends: {request: POST /edit, fields: {name: '${name}', phone: 'Ask ${name}'}}
final:
  - {load: '/card?name=${name}', shows: 'text "Ask ${name}"'}
"""
CARD = """<p>{phone}</p><p id="note">{note}</p>
<button data-target="#edit" onclick="$('#edit').hidden = false; $('#edit').note.value = $('#note').textContent">Edit</button>
<form id="edit" hidden method="post" action="/edit"><input type="hidden" name="name" value="{name}">
<label>Phone <input name="phone" {old_phone}></label><label>Note <input name="note" {old_note}></label>
<button>Save</button></form>"""


@pytest.mark.parametrize(("is_filled_by_the_site", "way"), [(False, "browser"), (True, "direct")])
def test_an_edit_in_a_dialog_erases_no_field_that_was_blank_so_far(people, pages, is_filled_by_the_site, way):
    cards = {name: {"name": name, "phone": "1", "note": ""} for name in people.names.values()}

    def card(fields):
        own = cards[fields["name"]]
        old = {f"old_{key}": f'value="{text}"' if is_filled_by_the_site else "" for key, text in own.items()}
        return CARD.format(**own, **old)

    pages["/card"], pages["/done"] = card, "Saved"
    pages["/edit"] = lambda fields: cards[fields["name"]].update(fields) or (303, {"Location": "/done"}, "")
    people.learn(PHONE)
    assert people.do("Ann").way == way
    cards["Eli"]["note"] = "Pays late"
    assert people.do("Eli").status == "succeeded"
    assert cards["Eli"] == {"name": "Eli", "phone": "Ask Eli", "note": "Pays late"}


ATTACH = """
  - open: /attach
  - {upload: file "File", with: '${name}'}
  - click: button "Send"
    irreversible: attach
    before: {value: file "File", equals: '${name|filename}'}
    sends: {request: POST /store, fields: {paper: '${name|filename}'}}
final:
  - {load: /files, one_more: 'listitem with "${name|filename}"'}
"""


def test_a_file_goes_direct_unless_the_page_may_refuse_its_size_or_type(pages, replay, tmp_path, home):
    pages["/attach"] = """<form method="post" action="/store" enctype="multipart/form-data"
    onsubmit="const [file] = paper.files, most = [50]; return most.every((n) => n > file.size) && /txt$/.test(file.name)">
    <label>File <input type="file" name="paper" required></label><button>Send</button></form>"""
    pages["/store"] = lambda fields: pages.store(fields) or (303, {"Location": "/files"}, "")
    pages["/files"] = lambda _: "<ul>" + "".join(f"<li>{one['file']}" for one in pages.records)
    file = workflow_file.loads((HEAD + ATTACH).replace("SITE", pages.url).replace("type: string", "type: file"))

    def attach(name, content):
        (tmp_path / name).write_bytes(content.encode())
        return replay(file, {"name": str(tmp_path / name)}, direct=True)

    ways = [attach(f"{letter}.txt", f"{letter}é\nb\r\n").way for letter in "abcd"]
    assert ways == ["browser"] * 3 + ["direct"]
    assert pages.records[-1] == {"file": "d.txt", "text": "dé\nb\r\n"}
    restore = keep_standing(home)
    for name, content in (("e.txt", "long " * 20), ("f.exe", "fé\nb\r\n")):
        restore()  # a row that the page refuses bars the workflow
        assert (attach(name, content).status, len(pages.records)) == ("failed", 4)


def test_a_proof_that_needs_a_hover_stays_in_the_browser():
    text = (HEAD + NOTE).replace("SITE", "http://shop.example")
    assert Obstacles.of(workflow_file.loads(text).workflow).first is None
    text = text.replace("load: /notes,", """load: /notes, steps: [{hover: text "All"}],""")
    assert Obstacles.of(workflow_file.loads(text).workflow).first == '`hover text "All"` needs a drawn page.'
