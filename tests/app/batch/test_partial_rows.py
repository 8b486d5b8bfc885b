"""Which rows go on with a partial run, and from where. The tests fill the ledger, so no browser is needed."""

from contextlib import closing
from dataclasses import replace

import pytest

from tests.app.batch import test_queue
from tests.support.usersite import WORKFLOW
from wellworn.batch.item import Item
from wellworn.batch.plan import plan
from wellworn.batch.queue.ledger import SharedRuns
from wellworn.batch.row_ids import identify
from wellworn.batch.table import Cell, Row, Table
from wellworn.core.bookmark import Bookmark, Sighting
from wellworn.core.errors import BadInput
from wellworn.core.result import Entry, Result, StepRecord
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.engine.preparing.offered_options import OfferedOptions
from wellworn.engine.running.resuming.resumption import Resumption
from wellworn.library.home import open_home
from wellworn.library.runs.history import Runs

postgres, url = test_queue.postgres, test_queue.url
SITE = "http://127.0.0.1:1"
TEXT = WORKFLOW.replace("SITE", SITE)
SELECT = '  - select: combobox "Team"\n'
ON_ITS_PAGE = Bookmark(url=f"{SITE}/edit", shown={"name": Sighting(place="heading", words="User ann")})
LOOP = f"""\
wellworn: 3
name: tags
task: Tag
site: {SITE}
parameters: {{tags: {{type: list}}}}
steps:
  - open: /
  - each: tags
    as: tag
    steps:
      - open: /new
      - {{fill: textbox "Tag", with: '${{tag}}'}}
      - {{click: button "Add", irreversible: add, sends: POST /add, proof: response}}
"""


@pytest.fixture
def runs(home):
    with closing(Runs(open_home())) as runs:
        yield runs


def row(name, team, identity=None, text=TEXT):
    job = prepare(workflow_file.loads(text), {"name": name, "team": team}, secrets={"first_password": "tulip-7"})
    return Item(name, job, identity=identity)


def planned(runs, *items):
    plan(list(items), "users", runs)
    return items


def ran(runs, item, status="partial", bookmark=ON_ITS_PAGE, created=None, **result):
    """Enters a run of the row that has proved its first write."""
    run = item.job.new_run(item.key or planned(runs, item)[0].key)
    runs.begin(run, item.job.file.text)
    made = Entry(number=1, what="add", write="POST /add", state="proved", bookmark=bookmark, created=created)
    runs.record(run.id, made)
    runs.finish(run.id, Result(status=status, run=run.id, **result))
    return runs.get(run.id)


def test_each_corrected_row_takes_its_own_run(runs):
    ann, bo = (ran(runs, row(name, "Suport")) for name in ("ann", "bo"))
    items = planned(runs, row("bo", "Support"), row("cy", "Support"), row("ann", "Support"))
    assert [(item.goes_on, item.key in (ann.key, bo.key)) for item in items] == [(True,) * 2, (False,) * 2, (True,) * 2]
    assert (items[0].key, all(item.is_due for item in items)) == (bo.key, True)


def test_two_rows_that_could_be_the_correction_are_held_unless_an_id_tells(runs):
    run = ran(runs, row("ann", "Suport", "T-1"))
    held = planned(runs, row("ann", "Sales"), row("ann", "Support"))
    assert [(item.is_due, "Several rows could be" in item.result.reason) for item in held] == [(False, True)] * 2
    other, own = planned(runs, row("ann", "Sales", "T-2"), row("ann", "Support", "T-1"))
    assert (own.goes_on, own.key, other.is_due, other.goes_on) == (True, run.key, True, False)


@pytest.mark.parametrize(
    ("status", "edited", "words"),
    [
        ("partial", ("anne", "Support", "T-1"), 'has used name as "ann"'),
        ("succeeded", ("ann", "Support", "T-1"), "sent it already, with other values"),
        ("uncertain", ("ann", "Support", "T-1"), "wellworn settle"),
        ("succeeded", ("ann", "Sales", "T-9"), "under another id"),
    ],
)
def test_a_row_with_an_id_is_never_sent_again(runs, status, edited, words):
    ran(runs, row("ann", "Sales", "T-1"), status)
    [item] = planned(runs, row(*edited))
    assert (item.is_due, item.result.status, words in item.result.reason) == (False, "failed", True)


@pytest.mark.parametrize(
    ("column", "cells", "words"),
    [
        ("Tiket", ("1", "2"), "names 0"),
        ("ticket", ("1", ""), "bo, column Ticket: It is empty"),
        ("ticket", ("007", "7"), "the same as in ann"),
        ("ticket", ("tulip-7", "2"), "It holds a secret"),
    ],
)
def test_each_row_needs_an_id_of_its_own(column, cells, words):
    table = Table(["Ticket"], [Row(number, [Cell(text)]) for number, text in enumerate(cells, 2)])
    with pytest.raises(BadInput, match=words):
        identify([row("ann", "Sales"), row("bo", "Sales")], table, column)


@pytest.mark.parametrize(
    ("then", "edit", "words"),
    [
        ({"bookmark": None}, ("", ""), "does not say where it stopped"),
        ({"bookmark": Bookmark()}, ("", ""), "page behind its last write is not known"),
        ({"bookmark": Bookmark(url=f"{SITE}/edit")}, ("", ""), "tells its record from another"),
        ({"handed_over": "Found no button."}, ("", ""), "the agent did a part"),
        ({}, ("POST /add", "POST /create"), "no longer begins with the writes"),
        ({}, (SELECT, f"  - open: /latest\n{SELECT}"), "names the record"),
        ({}, (SELECT, f"  - tab: 1\n{SELECT}"), "other tabs"),
        ({}, (SELECT, f'  - {{click: link "Copy", may_write: adds}}\n{SELECT}'), "may add a record"),
    ],
)
def test_a_run_that_cannot_go_on_stays_partial_and_says_why(runs, then, edit, words):
    ran(runs, row("ann", "Sales"), **then)
    [item] = planned(runs, row("ann", "Sales", text=TEXT.replace(*edit)))
    assert (item.is_due, item.result.status, words in item.result.reason) == (False, "partial", True)


def test_a_step_that_may_add_is_no_obstacle_if_it_was_not_reached(runs):
    text = TEXT.replace(
        '  - click: button "Save"', '  - {click: link "Copy", may_write: adds}\n  - click: button "Save"'
    )
    ran(runs, row("ann", "Suport", text=text), steps=[StepRecord(line=11, step="open /new", started=0)])
    assert planned(runs, row("ann", "Sales", text=text))[0].goes_on


def test_a_run_that_was_finished_by_hand_does_not_go_on(runs):
    runs.dismiss(ran(runs, row("ann", "Sales")).id)
    assert not planned(runs, row("ann", "Sales"))[0].is_due


def test_a_value_that_a_later_run_had_too_does_not_tell_the_record(runs):
    run = ran(runs, row("ann", "Sales"))
    assert Resumption.of(run, row("ann", "Sales").job, runs).point.landing.url == f"{SITE}/edit"
    ran(runs, Item("again", row("ann", "Support").job, key="other"), "succeeded")
    with pytest.raises(BadInput, match="tells its record from another"):
        Resumption.of(run, row("ann", "Sales").job, runs)


def test_after_a_lost_reply_a_run_goes_on_at_the_record_that_its_proof_found(runs):
    run = ran(runs, row("ann", "Sales"), bookmark=Bookmark(), created=f"{SITE}/users/7")
    assert Resumption.of(run, row("ann", "Sales").job, runs).point.landing.url == f"{SITE}/users/7"


def test_only_the_items_of_a_list_that_are_not_done_can_be_corrected(runs):
    def job(*tags):
        return prepare(workflow_file.loads(LOOP), {"tags": tags})

    run = ran(runs, Item("row", job("a", "b", "typo"), key="k"), bookmark=Bookmark(rounds=[1], values={"tag": "b"}))
    assert Resumption.of(run, job("a", "b", "c", "d"), runs).point.position.loops[0].round == 1
    for tags in (("a", "x", "c"), ("b", "c"), ("a", "b")):
        with pytest.raises(BadInput, match="the first items of tags"):
            Resumption.of(run, job(*tags), runs)


def test_options_are_certain_only_if_they_depend_on_no_other_value():
    offered, teams = OfferedOptions(), ["North", "South"]
    offered.note(1, teams, {"name": "ann", "department": "Sales"})
    assert offered.certain(1, {"name": "ann", "department": "Sales"}) is None
    offered.note(1, teams, {"name": "bo", "department": "Sales"})
    assert offered.certain(1, {"name": "cy", "department": "Sales"}) == teams
    assert offered.certain(1, {"name": "cy", "department": "Support"}) is None
    offered.note(1, ["Phone"], {"name": "cy", "department": "Support"})
    assert offered.certain(1, {"name": "di", "department": "Support"}) is None


def test_the_queues_ledger_reopens_a_run_without_its_refused_write(url, home):
    with closing(SharedRuns(url, open_home())) as runs:
        run = ran(runs, row("ann", "Suport"))
        runs.record(run.id, Entry(number=2, what="set the team", state="refused"))
        assert not runs.has_later_with(run, "name")
        ran(runs, Item("again", row("ann", "Sales").job, key="other"))
        assert (runs.has_later_with(run, "name"), runs.has_later_with(run, "team")) == (True, False)
        runs.reopen(replace(row("ann", "Support").job.new_run(run.key), id=run.id), TEXT)
        reopened = runs.get(run.id)
        assert (reopened.result, reopened.params["team"], len(runs.entries(run.id))) == (None, "Support", 1)
