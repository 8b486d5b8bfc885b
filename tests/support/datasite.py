"""A single-page application on a PageSite: tickets that belong to teams, behind a token."""

import itertools
import json
from unittest.mock import patch

import pytest

from wellworn.core.workflow import workflow_file
from wellworn.engine.running.direct.describing import describe_way
from wellworn.engine.running.direct.row import DirectRow

PAGE = """<form id="login" hidden><label>Password <input type="password"></label><button>Sign in</button></form>
<main hidden><label>Search <input id="search"></label><ul id="list"></ul>
<form id="edit" hidden><label>Owner <input id="owner" maxlength="20"></label>
<label>Team <select id="team"></select></label>
<label>Urgency <select id="urgency"><option value="p3">Low<option value="p1">High</select></label>
<button>Save</button></form></main><script src="/app.js"></script>"""
SCRIPT = """
let ticket;
const api = async (path, method = "GET", body) => {
  const headers = {Authorization: "Bearer " + localStorage.token, "Content-Type": "application/json"};
  const reply = await fetch(path, {method, headers, body: JSON.stringify(body)});
  if (reply.status === 401) { $("#login").hidden = false; $("main").hidden = true; throw new Error(); }
  return reply.json();
};
const start = async () => {
  $("#team").replaceChildren(...(await api("/api/teams")).map((team) => new Option(team.name, team.id)));
  $("#login").hidden = true; $("main").hidden = false;
};
$("#login").onsubmit = async (event) => {
  event.preventDefault();
  localStorage.token = (await api("/login", "POST", {password: $("[type=password]").value})).token;
  await start();
};
const show = async (id) => {
  ticket = await api("/api/tickets/" + id);
  OPENED
  $("#edit").hidden = ticket.locked;
};
$("#search").onchange = async () => {
  const {items} = await api("/api/tickets?q=" + encodeURIComponent($("#search").value));
  $("#list").replaceChildren(...items.map((one) =>
    Object.assign(document.createElement("button"), {textContent: one.title, onclick: () => show(one.id)})));
};
$("#edit").onsubmit = async (event) => {
  event.preventDefault();
  const body = {...ticket, owner: $("#owner").value.trim(), team: +$("#team").value, urgency: $("#urgency").value};
  SAVING
  await api("/api/tickets/" + ticket.id, "PUT", body);
};
start();
"""
WORKFLOW = """
wellworn: 3
name: assign
task: Give ${title} to ${owner} of ${team}, as ${urgency}
site: SITE
parameters: {title: {type: string}, owner: {type: string}, team: {type: string}, urgency: {type: string}}
secrets: [password]
login:
  when: textbox "Password"
  steps: [{fill: textbox "Password", with: '${password}'}, {click: button "Sign in"}]
steps:
  - open: /
  - {fill: textbox "Search", with: '${title}'}
  - {press: Enter, in: textbox "Search"}
  - click: button "${title}"
  - {fill: textbox "Owner", with: '${owner}'}
  - {select: combobox "Team", with: '${team}'}
  - {select: combobox "Urgency", with: '${urgency}'}
  - click: button "Save"
    irreversible: save
    sends:
      request: PUT /api/tickets/*
      fields: {title: '${title}', owner: '${owner}', team: '${team|id}', urgency: '${urgency|id}'}
      free: ['*']
final:
  - backend:
      get: /api/tickets
      query: {q: '${title}'}
      page_headers: [authorization]
      in: $.items[*]
      one: {title: '${title}'}
      has: {owner: '${owner}'}
"""
TEAMS = {"Doors": 71, "Lifts": 72, "Roofs": 73, "Yards": 74}


class _GoesToTheBrowser(Exception):
    pass


class Tickets:
    """`stored` is the truth, by id. `opened` and `saving` are lines of the page's script."""

    def __init__(self, pages, replay):
        self.pages, self._replay, self.token = pages, replay, "tok-5f1c0a7d93be"
        self.opened = self.saving = ""
        self.is_dropping = False
        self.workflow, self._numbers = WORKFLOW.replace("SITE", pages.url), itertools.count(1)
        self.stored = {number: _ticket(number) for number in range(1, 40)}
        pages["/"] = PAGE
        pages["/app.js"] = lambda _: (200, {"Content-Type": "text/javascript"}, self._script())
        pages["/login"] = lambda _: as_json({"token": self.token})
        self.serve("/api/teams", lambda _: [{"id": number, "name": name} for name, number in TEAMS.items()])
        self.serve("/api/tickets", self._search)
        for number in self.stored:
            self.serve(f"/api/tickets/{number}", lambda fields, number=number: self._read_or_store(number, fields))

    def serve(self, path, answer):
        def route(fields):
            if self.pages.asked.headers["Authorization"] != f"Bearer {self.token}":
                return as_json({"error": "no token"}, 401)
            return as_json(answer(fields))

        self.pages[path] = route

    def _script(self):
        return SCRIPT.replace("OPENED", self.opened).replace("SAVING", self.saving)

    def _search(self, fields):
        """As many lists do, it shortens a long text."""
        found = [one for one in self.stored.values() if fields["q"] in one["title"]]
        return {"items": [one | {"note": one["note"][:30]} for one in found]}

    def _read_or_store(self, number, fields):
        if self.pages.asked.method == "PUT" and not self.is_dropping:
            self.stored[number] = fields
        return self.stored[number]

    @property
    def writes(self):
        return [fields for method, _, fields in self.pages.requests if method == "PUT"]

    def next_number(self):
        return next(self._numbers)

    def assign(self, number=None, **values):
        number = number or self.next_number()
        usual = {"title": f"Ticket {number:03}", "owner": f"Owner {number:03}", "team": "Doors", "urgency": "Low"}
        file = workflow_file.loads(self.workflow)
        return self._replay(file, usual | values, secrets={"password": "open sesame"}, direct=True)

    def why_not_direct(self, number, **values):
        """Ends the row where it would go to the browser."""
        with patch.object(DirectRow, "prepare", autospec=True, side_effect=_GoesToTheBrowser) as prepare:
            with pytest.raises(_GoesToTheBrowser):
                self.assign(number, **values)
            return prepare.call_args.args[0].why_browser

    def described(self, home):
        return describe_way(workflow_file.loads(self.workflow), home)

    def earn(self):
        assert [self.assign(team=team).way for team in TEAMS] == ["browser"] * 3 + ["direct"]


def as_json(data, status=200):
    return status, {"Content-Type": "application/json"}, json.dumps(data)


def _ticket(number):
    own = {"id": number, "title": f"Ticket {number:03}", "note": f"Note {number}", "tags": ["x"] * (1 + number % 3)}
    return own | {"owner": "", "team": 71, "urgency": "p2", "locked": False}
