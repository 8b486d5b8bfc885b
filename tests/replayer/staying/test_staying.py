"""The rows of a batch stay in a single-page application, and what its old page holds never reaches the site."""

import json

import pytest

from wellworn.core.workflow import workflow_file
from wellworn.replayer import browser
from wellworn.replayer.staying import stay

# It keeps each record that it has seen, and its form keeps what was entered, for as long as the page lives.
APPLICATION = """
<a href="#/people">People</a> <a href="#/new">New</a> <main></main> <p role="status"></p>
<script>
const seen = {}, draft = {};
const send = async (method, path, record) => {
  const headers = {"Content-Type": "application/json", ...TOKEN};
  const reply = await (await fetch(path, {method, headers, body: JSON.stringify(record)})).json();
  $("[role=status]").textContent = reply.complaint ? $("[role=status]").textContent : "Saved";
  if (reply.complaint) document.body.insertAdjacentHTML("beforeend", `<p class="alert-danger">${reply.complaint}</p>`);
};
async function search(text) {
  const found = ASKS || !seen[text] ? await (await fetch("/people?q=" + text)).json() : [];
  seen[text] ??= found[0];
  $("ul").innerHTML = seen[text] ? `<li><button data-id="${seen[text].id}">${text}</button>` : "";
  $("ul").onclick = () => edit(seen[text]);
}
function edit(person) {
  $("main").innerHTML = '<label>Phone <input></label><button>Save</button>';
  if (person.locked) $("main button").remove();
  else $("main button").onclick = async () => {
    await send("PATCH", "/people/" + person.id, {name: person.name, town: person.town, tags: person.tags, phone: $("input").value});
    draw();
  };
}
function draw() {
  const screens = {
    "#/people": '<label>Search <input onchange="search(this.value)"></label><ul></ul>',
    "#/new": '<label>Name <input></label><button onclick="add()">Add</button>',
  };
  $("main").innerHTML = screens[location.hash] ?? "Welcome";
}
async function add() {
  const name = $("input").value;
  if (name.startsWith("Dr")) draft.title = "doctor";
  await send("POST", "/add", {name, title: draft.title ?? ""});
  location.hash = "#/people";
}
addEventListener("hashchange", draw);
draw();
</script>"""
EDIT = """
wellworn: 3
name: edit
task: Give ${name} the phone ${phone}
site: SITE
parameters: {name: {type: string}, phone: {type: string}}
steps:
  - open: /
  - click: link "People"
  - {fill: textbox "Search", with: '${name}'}
  - {press: Enter, in: textbox "Search"}
  - click: button "${name}"
  - {fill: textbox "Phone", with: '${phone}'}
  - click: button "Save"
    irreversible: save
    confirmed_by: Saved
    sends: {request: 'PATCH /people/${name|id}', fields: {name: '${name}', phone: '${phone}'}, free: [town, tags]}
final:
  - backend: {get: /people, query: {q: '${name}'}, in: '$[*]', one: {name: '${name}'}, has: {phone: '${phone}'}}
"""
ADD = """
wellworn: 3
name: add
task: Add ${name}
site: SITE
parameters: {name: {type: string}}
steps:
  - open: /#/new
  - {fill: textbox "Name", with: '${name}'}
  - click: button "Add"
    irreversible: add
    sends: {request: POST /add, fields: {name: '${name}'}, free: [title]}
final:
  - backend: {get: /people, query: {q: '${name}'}, in: '$[*]', one_more: {name: '${name}'}}
"""
JSON = {"Content-Type": "application/json"}


class Office:
    def __init__(self, pages, replay):
        self.pages, self._replay = pages, replay
        self.people = {11: {"name": "Ann", "town": "Oslo"}, 12: {"name": "Bo", "town": "Rome"}}
        self.asks_again, self.has_tokens, self.complaint, self.tokens = True, False, None, set()
        pages["/"], pages["/people"], pages["/add"] = self._application, self._search, lambda fields: self._save(fields)
        for number in self.people:
            pages[f"/people/{number}"] = lambda fields, number=number: self._save(fields, number)

    @property
    def loads(self):
        return sum(path == "/" for _, path, _ in self.pages.requests)

    @property
    def writes(self):
        return [path for method, path, _ in self.pages.requests if method != "GET"]

    def row(self, text, is_batch_row=True, **values):
        return self._replay(
            workflow_file.loads(text.replace("SITE", self.pages.url)), values, is_batch_row=is_batch_row
        )

    def _application(self, _):
        self.tokens.add(token := f"t{self.loads}")
        headers = json.dumps({"X-Once": token} if self.has_tokens else {})
        return APPLICATION.replace("ASKS", json.dumps(self.asks_again)).replace("TOKEN", headers)

    def _search(self, fields):
        found = [{"id": number, **one} for number, one in self.people.items() if one["name"] == fields["q"]]
        return 200, JSON, json.dumps(found)

    def _save(self, fields, number=None):
        if self.has_tokens:
            if (token := self.pages.asked.headers["X-Once"]) not in self.tokens:
                return 403, JSON, "{}"
            self.tokens.remove(token)
        self.people.setdefault(number or max(self.people) + 1, {}).update(fields)
        return 200, JSON, json.dumps({"complaint": self.complaint})


@pytest.fixture
def office(pages, replay, monkeypatch):
    """A second row about one record stays on the page too, as if the page had its copy from a list."""
    monkeypatch.setattr(stay, "OLDEST_PAGE_S", 3600)
    monkeypatch.setattr(stay.Stay, "_has_a_copy", lambda *_: False)
    return Office(pages, replay)


def test_edits_go_on_where_the_last_row_ended_until_a_record_comes_again(pages, replay, monkeypatch):
    monkeypatch.setattr(stay, "OLDEST_PAGE_S", 3600)
    office = Office(pages, replay)
    rows = [("Ann", "1"), ("Bo", "2"), ("Ann", "3")]
    assert [office.row(EDIT, name=name, phone=phone).status for name, phone in rows] == ["succeeded"] * 3
    assert [(one["town"], one["phone"]) for one in office.people.values()] == [("Oslo", "3"), ("Rome", "2")]
    assert office.loads == 2
    assert office.row(EDIT, is_batch_row=False, name="Bo", phone="4").status == "succeeded"
    assert office.loads == 3


def test_a_stale_copy_does_not_undo_a_colleagues_change(office):
    office.row(EDIT, name="Ann", phone="1")
    office.people[11]["town"] = "Bergen"
    result = office.row(EDIT, name="Ann", phone="2")
    assert (result.status, result.blocked, result.steps[0].step) == ("succeeded", [], "open /")
    assert office.people[11] == {"name": "Ann", "town": "Bergen", "phone": "2"}
    assert len(office.writes) == 2


def test_a_stale_copy_does_not_empty_a_list_that_a_colleague_has_begun(office):
    office.people[11]["tags"] = []
    office.row(EDIT, name="Ann", phone="1")
    office.people[11]["tags"] = ["key account"]
    assert office.row(EDIT, name="Ann", phone="2").status == "succeeded"
    assert office.people[11]["tags"] == ["key account"]


@pytest.mark.parametrize(("old", "new"), [([], ["key account"]), ("Oslo", "Bergen")])
def test_a_stale_copy_does_not_undo_a_change_that_the_proofs_list_does_not_show(office, old, new):
    def summaries(fields):
        summary = {name: value for name, value in office.people[11].items() if name != "tags"}
        return 200, JSON, json.dumps([{"id": 11, **summary}])

    office.pages["/summaries"], office.people[11]["tags"] = summaries, old
    edit = EDIT.replace("get: /people", "get: /summaries")
    office.row(edit, name="Ann", phone="1")
    office.people[11]["tags"] = new
    assert office.row(edit, name="Ann", phone="2").status == "succeeded"
    assert office.people[11]["tags"] == new


def test_a_leftover_does_not_pass_for_a_wildcard(office):
    add = ADD.replace("}, free: [title]", ", title: '${*}'}")
    assert [office.row(add, name=name).status for name in ("Dr Ek", "Fay")] == ["succeeded"] * 2
    assert [one["title"] for one in list(office.people.values())[2:]] == ["doctor", ""]


def test_a_stale_list_does_not_lead_to_the_record_that_had_the_name(office):
    office.row(EDIT, name="Ann", phone="1")
    office.people |= {11: {"name": "Ann Berg", "town": "Oslo", "phone": "1"}, 12: {"name": "Ann", "town": "Oslo"}}
    assert office.row(EDIT, name="Ann", phone="2").status == "succeeded"
    assert office.writes == ["/people/11", "/people/12"]


def test_a_page_that_does_not_ask_about_its_record_may_not_offer_the_write(office):
    office.asks_again = False
    office.row(EDIT, name="Ann", phone="1")
    office.people[11]["locked"] = True
    assert office.row(EDIT, name="Ann", phone="2").status == "failed"
    assert office.people[11]["phone"] == "1"


def test_the_last_rows_confirmation_does_not_excuse_a_complaint(office):
    office.row(EDIT, name="Ann", phone="1")
    office.complaint = "Somebody else has set this"
    assert (office.row(EDIT, name="Bo", phone="2").status, office.loads) == ("uncertain", 1)


def test_the_application_is_led_to_its_form_and_a_leftover_is_not_sent(office):
    assert [office.row(ADD, name=name).status for name in ("Cy", "Di")] == ["succeeded"] * 2
    assert office.loads == 1
    assert [office.row(ADD, name=name).status for name in ("Dr Ek", "Fay")] == ["succeeded"] * 2
    assert [one["title"] for one in list(office.people.values())[2:]] == ["", "", "doctor", ""]


def test_between_two_rows_the_page_may_read_but_not_write(office, guarded_browser, wait_for, monkeypatch):
    monkeypatch.setattr(browser, "BETWEEN_ROWS_S", 3600)
    office.row(ADD, name="Cy")
    context = guarded_browser.browser.contexts[-1]
    attempts = """Promise.allSettled([fetch("/people?q=Cy"), send("POST", "/add", {name: "Cy", title: ""})])"""
    assert [one["status"] for one in wait_for(context.pages[0].evaluate(attempts))] == ["fulfilled", "rejected"]
    assert office.writes == ["/add"]


def test_a_token_for_one_write_keeps_each_row_on_a_fresh_page(office):
    office.has_tokens = True
    assert [office.row(ADD, name=name).status for name in ("Cy", "Di", "Ek")] == ["succeeded"] * 3
    assert len(office.writes) == 3
