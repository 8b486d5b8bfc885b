"""An old page does not ask for the login again, so its row may count the empty list that a guest gets."""

import json

from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare_to_settle
from wellworn.replayer.session import Settings
from wellworn.replayer.staying import stay

ADD = """
wellworn: 3
name: add
task: Add ${name}
site: SITE
parameters: {name: {type: string}}
login: {when: button "Log in", steps: [{click: button "Log in"}]}
steps:
  - open: /
  - {fill: textbox "Name", with: '${name}'}
  - {click: button "Add", irreversible: add, sends: {request: POST /add, fields: {name: '${name}'}}}
final:
  - backend: {get: /people, in: '$[*]', one_more: {name: '${name}'}}
"""
LOGIN = '<form method="post" action="/login"><button>Log in</button></form>'
APPLICATION = """<label>Name <input></label><button onclick="store({name: $('input').value}, '/add')">Add</button>"""
JSON = {"Content-Type": "application/json"}


def test_settle_does_not_take_a_record_that_was_hidden_from_a_guest(pages, replay, engine, wait_for, monkeypatch):
    monkeypatch.setattr(stay, "OLDEST_PAGE_S", 3600)
    sessions, file = [], workflow_file.loads(ADD.replace("SITE", pages.url))
    pages["/login"] = lambda _: sessions.append("open") or (303, {"Location": "/"}, "")
    pages["/"] = lambda _: APPLICATION if sessions else LOGIN
    pages["/people"] = lambda _: (200, JSON, json.dumps(pages.records if sessions else []))
    pages["/add"] = lambda one: pages.store(one) or (200, JSON, "{}") if sessions else (302, {"Location": "/"}, "")
    pages.store({"name": "Bo"})
    assert replay(file, {"name": "Ann"}, is_batch_row=True).status == "succeeded"
    sessions.clear()
    result = replay(file, {"name": "Bo"}, is_batch_row=True)
    assert (result.status, len(pages.records)) == ("uncertain", 2)

    async def settle():
        job = prepare_to_settle(file, {"name": "Bo"}, settings=Settings(patience=0.5))
        return await engine.settler.by_proof(engine.runs.get(result.run), job)

    assert wait_for(settle()).status == "uncertain"
