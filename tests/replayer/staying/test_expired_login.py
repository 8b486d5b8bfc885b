"""An old page does not ask for the login again, so its row may count the empty list that a guest gets."""

import json

import pytest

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


@pytest.fixture
def settle(engine, wait_for, monkeypatch):
    monkeypatch.setattr(stay, "OLDEST_PAGE_S", 3600)

    async def settle(file, result):
        job = prepare_to_settle(file, {"name": "Bo"}, settings=Settings(patience=0.5))
        return await engine.settler.by_proof(engine.runs.get(result.run), job)

    return lambda file, result: wait_for(settle(file, result)).status


def serve(pages, for_a_guest):
    sessions, file = [], workflow_file.loads(ADD.replace("SITE", pages.url))

    def is_in():
        return bool(sessions) and "in=1" in pages.asked.headers.get("Cookie", "")

    pages["/login"] = lambda _: sessions.append("open") or (303, {"Location": "/", "Set-Cookie": "in=1"}, "")
    pages["/"] = lambda _: APPLICATION if is_in() else LOGIN
    pages["/people"] = lambda _: (200, JSON, json.dumps(pages.records)) if is_in() else for_a_guest
    pages["/add"] = lambda one: pages.store(one) or (200, JSON, "{}") if is_in() else (302, {"Location": "/"}, "")
    return sessions, file


def test_settle_does_not_take_a_record_that_was_hidden_from_a_guest(pages, replay, settle):
    sessions, file = serve(pages, (200, JSON, "[]"))
    pages.store({"name": "Bo"})
    assert replay(file, {"name": "Ann"}, is_batch_row=True).status == "succeeded"
    sessions.clear()
    result = replay(file, {"name": "Bo"}, is_batch_row=True)
    assert (result.status, len(pages.records)) == ("uncertain", 2)
    assert settle(file, result) == "uncertain"


def test_an_outage_is_no_sign_that_the_site_refuses_a_guest(pages, replay, settle):
    sessions, file = serve(pages, (200, JSON, "[]"))
    pages.store({"name": "Bo"})
    replay(file, {"name": "Ann"}, is_batch_row=True)
    sessions.clear()
    result, people = replay(file, {"name": "Bo"}, is_batch_row=True), pages.routes["/people"]
    pages["/people"] = lambda fields: people(fields) if "Cookie" in pages.asked.headers else (503, {}, "Busy")
    assert (result.status, settle(file, result)) == ("uncertain", "uncertain")


def test_settle_takes_a_late_record_where_the_site_refuses_a_guest(pages, replay, settle):
    _, file = serve(pages, (401, JSON, "{}"))
    assert replay(file, {"name": "Ann"}, is_batch_row=True).status == "succeeded"
    pages["/add"] = 202, JSON, "{}"
    result = replay(file, {"name": "Bo"}, is_batch_row=True)
    pages.store({"name": "Bo"})
    assert (result.status, settle(file, result)) == ("uncertain", "succeeded")
