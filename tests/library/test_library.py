"""Versions, their states and their log, with real SQLite and real processes."""

import signal
import sqlite3
import stat
import subprocess
import sys

import pytest

from tests.support.folders import ROOT
from tests.support.shelf import SITE, publish, workflow
from wellworn.core.errors import BadInput
from wellworn.engine.running.library_updates import load_workflow
from wellworn.library.versions.lifecycle import PROBATION_RUNS, Passed, Superseded, open_library
from wellworn.library.versions.matcher import Match, match

PRELUDE = """
import os, signal, sys
from tests.support.shelf import publish, workflow
from wellworn.library.versions.lifecycle import Superseded, open_library
library = open_library()
"""
PUBLISH_MANY = """
for number in range(8):
    while True:
        try:
            publish(library, workflow("ping", "Ping", comment=f"{sys.argv[1]} {number}"))
            break
        except Superseded:
            pass
"""
# A child for each statement of the publishing, killed just before it.
KILL_AT_EACH_STATEMENT = """
file = workflow("ping", "Ping", comment="new")
library.db.close()
for last in range(1, 500):
    if not (child := os.fork()):
        library, left = open_library(), iter(range(last, 0, -1))
        library.db.conn.set_trace_callback(lambda _: next(left) == 1 and os.kill(os.getpid(), signal.SIGKILL))
        publish(library, file)
        os._exit(0)
    status = os.waitpid(child, 0)[1]
    library = open_library()
    print(status, *(version.state for version in library.select()), len(library.history("ping")))
    library.db.close()
    if not status:
        break
"""


def ping(comment):
    return workflow("ping", "Ping", comment=comment)


def states(library):
    return [version.state for version in library.select()]


def python(script, *arguments):
    command = [sys.executable, "-c", PRELUDE + script, *arguments]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)


@pytest.fixture
def library():
    return open_library()


@pytest.fixture
def two(library):
    return publish(library, ping("one")), publish(library, ping("two"))


def test_a_version_that_served_its_probation_is_not_rolled_back(library, two):
    for number in range(PROBATION_RUNS):
        library.note_run(two[1], f"run {number}", "proved", "")
    library.note_run(two[1], "late", "changed", "Found no button.")
    assert states(library) == ["retired", "invalid"]
    assert library.history("ping")[-1].evidence == ["run late: Found no button."]


def test_outages_and_the_gates_own_runs_serve_no_probation(library, two):
    for number in range(PROBATION_RUNS):
        library.note_run(two[1], f"outage {number}", "neutral", "")
        library.note_run(two[1], f"gate {number}", "proved", "", is_gate=True)
    library.note_run(two[1], "run", "unproved", "")
    assert states(library) == ["validated", "suspended"]
    assert match(library, "Ping").version.number == 1


@pytest.mark.parametrize("state", ["suspended", "retired"])
def test_a_suspended_or_retired_version_never_returns_by_itself(library, state):
    first = publish(library, ping("one"))
    library.retire("ping") if state == "retired" else library.note_run(first, "a", "unproved", "")
    library.note_run(publish(library, ping("two")), "b", "changed", "")
    assert states(library) == [state, "invalid"]


def test_an_invalid_version_returns_when_a_run_shows_that_it_fits_again(library):
    first = publish(library, ping("one"))
    library.note_run(first, "a", "changed", "")
    library.note_run(first, "b", "proved", "", is_gate=True)
    assert states(library) == ["invalid"]
    library.note_run(first, "c", "proved", "")
    assert states(library) == ["validated"]


@pytest.mark.parametrize(
    ("outcome", "after"), [("changed", ["invalid", "invalid"]), ("unproved", ["invalid", "suspended"])]
)
def test_a_version_that_is_known_to_fail_does_not_return_when_its_successor_fails(library, outcome, after):
    library.note_run(publish(library, ping("one")), "a", "changed", "")
    library.note_run(publish(library, ping("two")), "b", outcome, "")
    assert states(library) == after


def test_a_late_failure_of_a_replaced_version_leaves_its_successor_alone(library, two):
    library.note_run(two[0], "slow", "changed", "")
    assert states(library) == ["retired", "validated"]


def test_a_rollback_never_reaches_an_unproven_version(library, two):
    library.add(ping("three"), "agent", "a repair")
    with pytest.raises(BadInput, match="never passed the gate"):
        library.rollback("ping@3")
    assert library.rollback("ping").number == 1
    with pytest.raises(BadInput, match="none to go back to"):
        library.rollback("ping")
    assert states(library) == ["validated", "retired", "candidate"]


def test_a_retired_workflow_is_neither_matched_nor_run_by_name(library, two):
    library.retire("ping")
    assert not isinstance(match(library, "Ping"), Match)
    with pytest.raises(BadInput, match="retired"):
        load_workflow(library, "ping")
    with pytest.raises(BadInput, match="Did you mean ping"):
        load_workflow(library, "pong")


def test_a_version_is_held_to_the_one_in_use_when_it_is_published(library, two):
    with pytest.raises(Superseded):
        library.publish(library.add(ping("three"), "user", "a test"), Passed(SITE, two[0], [], ()))


def test_an_edit_in_the_library_is_a_new_candidate_and_changes_nothing_in_use(library):
    path = library.path(publish(library, ping("one")))
    path.write_text(ping("edited").text)
    assert load_workflow(library, "ping").text == path.read_text() == ping("one").text
    assert load_workflow(library, "ping", to_validate=True).text == ping("edited").text
    assert states(library) == ["validated", "candidate"]
    path.write_text("half: [an edit")
    assert (load_workflow(library, "ping").text, path.read_text()) == (ping("one").text, "half: [an edit")
    path.unlink()
    assert load_workflow(library, "ping").text == path.read_text()


def test_a_file_that_git_brought_is_not_overwritten(library):
    brought = library.path(publish(library, ping("one"))).with_name("v2.yaml")
    brought.write_text(ping("theirs").text)
    assert publish(library, ping("ours")).number == 3
    assert brought.read_text() == ping("theirs").text


def test_the_log_cannot_be_rewritten(library, two):
    for statement in ("DELETE FROM changes", "UPDATE changes SET reason = ''"):
        with pytest.raises(sqlite3.IntegrityError):
            library.db.execute(statement)


def test_only_its_owner_can_read_the_home(home):
    home.mkdir(mode=0o755)
    publish(open_library(), ping("one"))
    assert [path for path in (home, *home.iterdir()) if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_several_processes_publish_at_once():
    assert [process.wait() for process in [python(PUBLISH_MANY, name) for name in "abc"]] == [0, 0, 0]
    library = open_library()
    assert sorted(states(library)) == ["retired"] * 23 + ["validated"]
    assert len({library.path(version).read_text() for version in library.select()}) == 24


def test_a_kill_at_any_statement_of_a_publish_loses_nothing(library):
    publish(library, ping("old"))
    *killed, last = python(KILL_AT_EACH_STATEMENT).communicate()[0].splitlines()
    assert len(killed) > 10
    assert set(killed) == {f"{signal.SIGKILL} validated 2", f"{signal.SIGKILL} validated candidate 3"}
    assert last.startswith("0 retired validated")
    assert [library.path(version).read_text() for version in library.select()] == [ping("old").text, ping("new").text]


@pytest.mark.parametrize(
    ("task", "kept"), [("Remove ${name}", True), ("Delete ${name}", True), ("Archive ${name}", False)]
)
def test_a_successor_keeps_the_wordings_unless_its_task_is_new(task, kept):
    library = open_library()
    old = publish(library, workflow("drop", "Delete ${name}", {"name": "Ann"}, keys=["name"]))
    for wording in ("Remove ${name}", "Get rid of ${name}"):
        library.add_wording(old, wording, "a run")
    new = publish(library, workflow("drop", task, {"name": "Ann"}, keys=["name"], comment="relearnt"))
    for sentence in ("Delete Bo", "Remove Bo", "Get rid of Bo"):
        found = match(library, sentence)
        assert (isinstance(found, Match) and found.version.id == new.id) == kept
