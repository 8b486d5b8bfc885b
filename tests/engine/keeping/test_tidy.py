"""`tidy` and `stats`: what many runs change, and what they must not."""

import json

import pytest

from tests.support.shelf import SITE, publish, workflow
from wellworn.core.errors import BadInput
from wellworn.core.result import Entry, Heal, Result, Write
from wellworn.core.workflow import workflow_file
from wellworn.engine.keeping.tidying import Tidier, site_of_reset
from wellworn.engine.running.engine import Engine
from wellworn.library.runs.history import Run, days_ago, digest, new_run_id
from wellworn.library.versions.lifecycle import open_library
from wellworn.library.versions.matcher import match
from wellworn.library.versions.tidy_log import TidyLog
from wellworn.library.versions.tidy_planner import Planner

pytestmark = pytest.mark.usefixtures("no_timers")

RENT = {"title": "Pay rent"}
HEAL = [Heal(was='textbox "text"', now='textbox "words"')]
RESULTS = {
    "healed": Result(status="succeeded", healed=HEAL),
    "otherwise": Result(status="succeeded", healed=[Heal(was='textbox "text"', now='textbox "title"')]),
    "plain": Result(status="succeeded"),
    "outage": Result(status="failed", cause="unreachable", healed=HEAL),
    "unproved": Result(status="uncertain", healed=HEAL, writes=[Write(number=1, what="", proof_failed=True)]),
}
NOTE = workflow("note", "Write down ${text}", {"text": "milk"})


@pytest.fixture
def engine_here(home):
    """No browser is started for any of this."""
    engine = Engine(home=home)
    yield engine
    engine.runs.close()


def past_run(engine, kind="plain", *, days=0, key=None, write=None, claim="", file=NOTE):
    name, run = file.workflow.name, new_run_id()
    engine.runs.begin(Run(run, key, "", name, "", digest(file.text), SITE, {}, days_ago(days), None), file.text)
    if write:
        engine.runs.record(run, Entry(number=1, what="", state=write, claim=claim or run))
    if kind:
        engine.runs.finish(run, RESULTS[kind])
    return run


def plan(engine, unused_days=90):
    return Planner(engine.library, engine.runs, unused_days, 180, can_reset=False).plan([])


def apply(engine, proposals):
    tidier = Tidier(engine)
    for proposal in proposals:
        with pytest.raises(StopIteration) as end:  # it awaits nothing where there is no gate to pass
            tidier.apply(proposal).send(None)
        assert end.value.value[0]


def test_a_heal_is_folded_in_and_undone(note_site, pages, replay, cli):
    def told(*command):
        return json.loads(cli(*command, "--json").stdout)

    def apply_all():
        return cli("tidy", "--apply", "--reset", "true", "--timeout", 1)

    path = note_site.workflow()
    publish(open_library(), workflow_file.load(path))
    note_site.button = "Submit"
    runs = [replay(path, RENT).run]
    assert "in 1 of the 3 runs needed" in apply_all().stdout
    runs += [replay(path, RENT).run for _ in range(2)]
    (proposal,) = told("tidy")["proposals"]
    assert proposal.keys() >= {"id", "kind", "workflow", "summary", "applied", "outcome"}
    assert (sorted(proposal["runs_for"]), proposal["runs_against"]) == (sorted(runs), [])
    assert '-  - click: button "Save"\n' in proposal["diff"]
    assert "open:" not in proposal["diff"]

    pages["/"] = 503, {}, "Down"
    assert apply_all().returncode == 1
    pages["/"] = note_site.page
    assert "add-note@2 passed the gate" in apply_all().stdout
    result = told("run", "add-note", "--param=title=Feed cat")
    assert (result["status"], result["healed"]) == ("succeeded", [])

    assert "Undone" in told("tidy", "--undo")["undone"][0]
    listed = [(row["version"], row["state"], row["runs"]) for row in told("list")]
    assert listed == [(1, "validated", 3), (2, "candidate", 1)]
    assert told("tidy", "--reset", "true")["proposals"] == []
    assert cli("tidy", "--undo").returncode == 2
    (stats,) = told("stats")
    assert (stats["runs"], stats["success_rate"], stats["heals"], stats["fallbacks"]) == (4, 1, 3, 0)
    assert stats["model_calls_saved"] >= 4 * 3
    assert "100%" in cli("stats", "add-note").stdout


@pytest.mark.parametrize(
    ("history", "sides"),
    [
        ("healed", None),
        ("healed outage outage", None),
        ("healed healed healed plain", None),
        ("healed healed otherwise healed", None),
        ("healed healed healed unproved", None),
        ("plain healed healed outage healed outage", (3, 0)),
        ("healed plain healed healed healed", (4, 1)),
    ],
)
def test_a_heal_needs_the_three_latest_runs_that_speak_of_it(engine_here, history, sides):
    publish(engine_here.library, NOTE)
    for kind in history.split():
        past_run(engine_here, kind)
    assert [(len(one.runs_for), len(one.runs_against)) for one in plan(engine_here)] == [sides] * bool(sides)


def test_a_rejected_heal_is_not_proposed_again(engine_here, cli):
    for _ in range(3):
        past_run(engine_here, "healed")
    assert cli("tidy", "--reject", "nothing").returncode == 2
    assert "Rejected" in cli("tidy", "--reject", plan(engine_here)[0].id).stdout
    past_run(engine_here, "healed")
    assert plan(engine_here) == []


def test_duplicates_are_merged_and_both_wordings_go_on_working(engine_here):
    library = engine_here.library
    for name, task, key in [("remove", "Remove ${a}", "a"), ("drop", "Get rid of ${b}", "b")]:
        publish(library, workflow(name, task, {key: "Ann"}, keys=[key]))
    publish(library, workflow("elsewhere", "Forget ${a}", {"a": "Ann"}, keys=["a"], site="https://other.example"))
    publish(library, NOTE)
    apply(engine_here, plan(engine_here))
    assert [version.name for version in library.select("state = 'retired'")] == ["drop"]
    found = match(library, "Get rid of Bo")
    assert (found.version.name, found.values) == ("remove", {"a": "Bo"})
    TidyLog(library).undo()
    assert (match(library, "Get rid of Bo").version.name, plan(engine_here)) == ("drop", [])
    with pytest.raises(BadInput, match="--site"):
        site_of_reset(library, [], None)


def test_what_is_unused_is_revalidated_and_much_later_retired(engine_here, monkeypatch):
    library = engine_here.library
    monkeypatch.setattr("wellworn.library.versions.store.now", lambda: days_ago(100))
    publish(library, NOTE)
    library.add(workflow("draft", "Draft"), "user", "a test")
    monkeypatch.undo()
    assert [(one.kind, one.workflow) for one in plan(engine_here)] == [("retire", "draft"), ("revalidate", "note")]
    apply(engine_here, plan(engine_here, unused_days=20))
    assert library.listed() == []
    TidyLog(library).undo()
    assert [version.state for version in library.listed()] == ["candidate", "validated"]
    assert plan(engine_here) == []


def test_pruning_spares_whatever_a_verdict_may_rest_on_and_can_be_undone(engine_here):
    engine, db = engine_here, engine_here.runs.db
    old = [past_run(engine, days=200, write="proved"), past_run(engine, "outage", days=200)]
    past_run(engine, "unproved", days=200, write="sent", claim="same")
    past_run(engine, days=200, write="proved", claim="same")
    past_run(engine, days=200, write="proved", key="k")
    past_run(engine, None, days=200, write="sent")
    for days in [100] + [200] * 20:
        past_run(engine, days=days)

    def tables():
        return [db.execute(f"SELECT rowid, * FROM {table}").fetchall() for table in ("runs", "writes")]

    before = tables()
    apply(engine, plan(engine))
    assert {row[1] for row in before[0]} - {row[1] for row in tables()[0]} == set(old)
    TidyLog(engine.library).undo()
    assert (tables(), plan(engine)) == (before, [])
