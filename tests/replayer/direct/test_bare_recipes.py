"""What a recipe makes of a page's requests, with no browser."""

import json
import time
from dataclasses import replace

import pytest

from tests.support.datasite import WORKFLOW
from wellworn.batch.item import Item
from wellworn.batch.schedule import Schedule
from wellworn.cli.work.direct_advice import DirectAdvice
from wellworn.core.masking import Masker
from wellworn.core.result import Result
from wellworn.core.run_errors import NeedsBrowser
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.bodies import read_fields
from wellworn.core.workflow.data_request import body_of, url_of
from wellworn.core.workflow.template import RunValues
from wellworn.engine.preparing.job import prepare
from wellworn.engine.running.direct.describing import advice_to_go_direct
from wellworn.replayer.bare.drafting import Draft
from wellworn.replayer.bare.obstacles import obstacles
from wellworn.replayer.bare.page_reads import PageReads
from wellworn.replayer.bare.parts import parts_of, put_together, taken_apart
from wellworn.replayer.bare.sources import Supply
from wellworn.replayer.bare.traffic import Exchange
from wellworn.replayer.session import Settings
from wellworn.replayer.writes.exchange import WireReply, WireRequest

SITE = "http://site.test"
TEXT = WORKFLOW.replace("SITE", SITE)
VALUES = {"title": "Broken door", "owner": "Ann Lee", "team": "Doors", "urgency": "Low"}
TICKET = {"id": 17, "title": "Broken door", "note": "", "cost": 12.5, "tags": [{"id": 4}, {"id": 9}]}
SENT = {"title": "Broken door", "owner": "Ann Lee", "team": 71, "urgency": "p3"}
JSON, FORM = {"content-type": "application/json"}, {"content-type": "application/x-www-form-urlencoded"}
PART = '--b\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n{}\r\n'
MULTIPART = {"content-type": "multipart/form-data; boundary=b"}


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        (JSON, '{"a":[1,{"b":null}],"é":"\\"","c":{},"d":[]}'),
        (FORM, "a=1&a=2&b=x+%26+y&c=%7B%22d%22%3A1%7D"),
        (MULTIPART, PART.format("a", "", "x\r\ny") + PART.format("@json", "", '{"b":"é"}') + "--b--\r\n"),
        ({}, ""),
    ],
)
def test_a_write_is_put_together_as_it_was(headers, body):
    real = WireRequest("PUT", f"{SITE}/a/b%2Fc%20d/?e=f%26g", headers, body.encode())
    envelope, tree = taken_apart(real)
    ours = put_together(envelope, dict(parts_of(tree)))
    assert ours.url == real.url
    assert read_fields(ours.url, ours.headers, ours.body) == read_fields(real.url, real.headers, real.body)
    assert ours.boundary or ours.body == real.body


@pytest.mark.parametrize(
    ("headers", "body"),
    [(FORM, "a=1&b=2&a=3"), (FORM, "a=%E9"), (MULTIPART, PART.format("a", '; filename="x"', "y") + "--b--\r\n")],
)
def test_a_write_that_would_come_out_differently_is_refused(headers, body):
    with pytest.raises(NeedsBrowser):
        taken_apart(WireRequest("POST", SITE, headers, body.encode()))


def asked(address, data, body=""):
    request = WireRequest("POST" if body else "GET", SITE + address, JSON, body.encode())
    return Exchange(request, False, False, WireReply(request.url, 200, [], json.dumps(data).encode()))


def drafted(sent, *more, headers=JSON):
    workflow, values = workflow_file.loads(TEXT).workflow, RunValues(VALUES)
    exchanges = [asked("/api/tickets?q=Broken+door&page=1&_=1700000000000", {"items": [TICKET]}), *more]
    page, supply = PageReads(workflow, values, Masker()), Supply(values, {}, {})
    for exchange in exchanges:
        page.add(exchange)
    write = WireRequest("PUT", f"{SITE}/api/tickets/17", headers, json.dumps(SENT | sent).encode())
    recipe = Draft(write, page, supply, [one.request for one in exchanges]).recipe("run")
    recipe.refuse_if_unexplained(workflow, values)
    return recipe, supply


def test_fields_go_back_as_the_record_has_them_now():
    recipe, supply = drafted({"note": "", "cost": "12.5", "tags": [4, 9]}, headers=JSON | {"if-match": '"17"'})
    supply.records[recipe.reads[0].name] = TICKET | {"id": 18, "note": "New", "cost": 3.0, "tags": [{"id": 5}]}
    request = recipe.request(supply)
    assert (request.url, request.header("if-match")) == (f"{SITE}/api/tickets/18", '"18"')
    assert json.loads(request.body) == SENT | {"note": "New", "cost": "3", "tags": [5]}


def test_a_value_stays_text_in_a_read():
    detail = asked("/api/one", {"ticket": TICKET}, '{"filter":{"ticketId":17,"title":"Broken door"},"limit":17}')
    search, one = drafted({}, detail)[0].reads
    other = RunValues({"title": 'a"&${b}'}, {"title": ["18"]})
    assert url_of(search, SITE, other) == f"{SITE}/api/tickets?q=a%22%26%24%7Bb%7D&page=1"
    assert json.loads(body_of(one, other)[0]) == {"filter": {"ticketId": 18, "title": 'a"&${b}'}, "limit": 17}


def test_a_setting_of_the_account_is_read_in_each_row():
    recipe, supply = drafted({"branch": "north"}, asked("/api/me", {"branch": "north", "roles": []}))
    supply.records[recipe.reads[-1].name] = {"branch": "south"}
    assert json.loads(recipe.request(supply).body)["branch"] == "south"


@pytest.mark.parametrize(
    ("sent", "headers", "part"),
    [
        ({"day": "2027-01-04"}, {}, "the field day"),
        ({"owner": "ANN LEE"}, {}, "the field owner"),
        ({}, {"idempotency-key": "5f1c0a7d93be"}, "the header idempotency-key"),
    ],
)
def test_a_part_without_a_source_is_named(sent, headers, part):
    with pytest.raises(NeedsBrowser, match=f"computes {part}:"):
        drafted(sent, headers=JSON | headers)


def test_a_recipe_holds_no_token():
    token = "5f1c0a7d93be44c1"
    with_token = asked(f"/api/tickets/17?api_key={token}", TICKET | {"roles": []})
    recipe, _ = drafted({"csrf": token}, with_token, headers=JSON | {"authorization": token})
    assert token not in recipe.model_dump_json()


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("irreversible: save", """irreversible: save\n    untouched: {'combobox "Branch"': North}""", "no step sets"),
        ("irreversible: save", "irreversible: save\n    fresh_form: true", "only the page has"),
        ("- open: /", """- open: /\n  - {read: 'heading "A"', as: a}""", "needs a drawn page"),
        ("final:", """final:\n  - {load: /, shows: 'text "${owner}"'}""", "not proved by a `backend` request alone"),
    ],
)
def test_what_only_a_page_shows_is_an_obstacle(old, new, why):
    assert obstacles(workflow_file.loads(TEXT).workflow) == []
    [found] = obstacles(workflow_file.loads(TEXT.replace(old, new)).workflow)
    assert why in found


def test_a_batch_is_told_once(tmp_path, capsys):
    item = Item("", prepare(workflow_file.loads(TEXT), VALUES, secrets={"password": "open sesame"}))
    item.result, advice = Result(status="succeeded"), DirectAdvice(tmp_path, 10**12)
    for _ in range(20):
        advice.note(item)
    assert capsys.readouterr().err.count("may go direct") == 1


def test_a_site_on_another_machine_gets_at_most_600_rows_a_minute(wait_for):
    job, starts = prepare(workflow_file.loads(TEXT), VALUES, secrets={"password": "open sesame"}), []

    async def run(_):
        starts.append(time.monotonic())
        return Result(status="succeeded")

    began = time.monotonic()
    wait_for(Schedule(run).work_off([Item("", job) for _ in range(3)]))
    assert starts[2] - began >= 0.199


def test_a_long_batch_is_told_what_it_would_save(tmp_path):
    job = prepare(workflow_file.loads(TEXT), VALUES, secrets={"password": "open sesame"})
    assert "about 20 min, and --direct may save 18 min" in advice_to_go_direct(job, tmp_path, 2, 600)
    assert advice_to_go_direct(job, tmp_path, 2, 20) is None
    assert advice_to_go_direct(replace(job, settings=Settings(policy="dry run")), tmp_path, 2, 600) is None
