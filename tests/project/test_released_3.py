"""The formats that the third release brought open whole. test_released.py runs its workflow, trace and database."""

import gzip
import json
import shutil
import sqlite3
import tomllib
from contextlib import closing

import psycopg
import pytest
from pydantic import BaseModel

from tests.project.test_released_2 import is_within
from tests.support.folders import TESTS
from tests.support.outputs import command
from tests.support.postgres import Postgres, programs
from wellworn.batch.queue.postgres import Postgres as Queue
from wellworn.batch.queue.tickets import Ticket
from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.result import Entry
from wellworn.core.trace import read_trace
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import Workflow
from wellworn.engine.preparing.job import prepare
from wellworn.engine.preparing.settings_file import KEYS, read_settings
from wellworn.engine.running.direct.standing import standings_of
from wellworn.engine.running.next_request import repair_of
from wellworn.engine.running.resuming.resumption import Resumption
from wellworn.engine.teaching.compiling import write_workflow
from wellworn.fixtures import DemoSite
from wellworn.library.home import open_home
from wellworn.library.runs.history import Runs
from wellworn.library.versions.lifecycle import Library

RELEASE = TESTS / "released" / "3"
SECRETS = {"password": DemoSite.password}
# Keys that came after this release, such as ("Step", "until"). The next release's folder gets a file that uses them.
LATER_KEYS = set()


@pytest.fixture
def runs(home, tmp_path):
    """The release's home folder, as if it had been made here."""
    shutil.copytree(RELEASE, tmp_path, dirs_exist_ok=True)
    with closing(sqlite3.connect(home / "wellworn.db")) as db:
        db.executescript((RELEASE / "wellworn.sql").read_text().replace("/srv/mail", str(tmp_path)))
    with closing(Runs(open_home())) as runs:
        yield runs


def keys_set(value):
    """As pairs of the class that declares the key, and the key."""
    if isinstance(value, BaseModel):
        for name in value.model_fields_set:
            field = type(value).model_fields[name]
            if getattr(value, name) != field.get_default(call_default_factory=True):
                yield type(value).__name__.removeprefix("Other"), field.alias or name
            yield from keys_set(getattr(value, name))
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from keys_set(item)


def test_its_workflow_uses_every_key():
    schema = Workflow.model_json_schema()
    parts = {"Workflow": schema, **schema["$defs"]}
    declared = {(name.removeprefix("Other"), key) for name, part in parts.items() for key in part.get("properties", {})}
    assert declared - set(keys_set(workflow_file.load(RELEASE / "everything.yaml").workflow)) <= LATER_KEYS


def test_its_settings_file_has_the_settings_that_the_second_release_lacked():
    earlier = tomllib.loads((RELEASE.with_name("2") / "wellworn.toml").read_text())
    settings = read_settings(RELEASE, None)
    assert settings == {"approved_only": True}
    assert {("settings", key) for key in KEYS if key not in earlier | earlier["env"]["test"] | settings} <= LATER_KEYS


def test_its_trace_loses_no_field_of_the_recording_the_review_or_the_try_out(tmp_path):
    stored = [json.loads(line) for line in gzip.decompress((RELEASE / "send-mail.trace").read_bytes()).splitlines()]
    trace = read_trace(RELEASE / "send-mail.trace")
    parts = (trace.header, *trace.events, *trace.choices, *trace.tried)
    assert (trace.header.wellworn_trace, bool(trace.choices), bool(trace.tried)) == (3, True, True)
    assert is_within(stored, [part.model_dump(mode="json") for part in parts])
    assert not write_workflow(RELEASE / "send-mail.trace", tmp_path / "mail.yaml").endings[-1].problem


def test_its_ledger_entries_lose_no_field(runs):
    texts = [text for (text,) in runs.db.execute("SELECT entry FROM writes")]
    stored = list(map(json.loads, texts))
    assert {entry["state"] for entry in stored} == {"proved", "sent", "refused"}
    assert is_within(stored, [Entry.from_stored(text).model_dump(mode="json") for text in texts])


def test_its_open_runs_still_need_a_person_and_the_partial_one_can_go_on(runs):
    concerns = json.loads(command("status", "--json").stdout)["concerns"]
    assert {"in-doubt", "half"} <= {concern["key"] for concern in concerns}
    run = runs.by_key("half")["half"]
    job = prepare(workflow_file.loads(runs.workflow_text(run)), run.params, secrets=SECRETS)
    assert Resumption.of(run, job, runs).point


def test_its_repair_is_still_in_use(runs):
    broken = workflow_file.load(RELEASE / "moved.yaml")
    repair = repair_of(Library(runs.home, runs.db), broken.text, broken.workflow.site)
    assert [repair.text] == [path.read_text() for path in RELEASE.glob("moved.*.yaml")]


def test_its_encrypted_login_opens():
    file = workflow_file.load(RELEASE / "send-mail.yaml")
    (stored,) = [json.loads(path.read_text()) for path in (RELEASE / "home" / "sessions").iterdir()]
    state = prepare(file, file.workflow.examples, secrets=SECRETS).saved_login(RELEASE / "home").state()
    assert (stored["wellworn_session"], "state" in stored) == (2, False)
    assert [cookie["name"] for cookie in state["cookies"]] == ["session"]


def test_what_its_workflow_had_earned_for_direct_rows_still_counts():
    (standing,) = standings_of(RELEASE / "home", (RELEASE / "send-mail.yaml").read_text())
    assert standing.why_not_earned() is None


@pytest.mark.skipif(not programs(), reason="PostgreSQL is not installed")
def test_its_queue_keeps_its_ledger_and_its_waiting_row(home, tmp_path, monkeypatch):
    monkeypatch.setenv("WELLWORN_SECRET_PASSWORD", DemoSite.password)
    with Postgres() as postgres:
        with psycopg.connect(url := postgres.new_database(), autocommit=True) as server:
            server.execute((RELEASE / "queue.sql").read_bytes())
        with closing(Queue(url)) as queue:
            assert queue.query("SELECT status FROM runs", []) == [("succeeded",)]
            waiting = queue.query("SELECT args FROM procrastinate_jobs WHERE status = 'todo'", [])
    jobs = [Ticket.model_validate_json(args["ticket"]).job(home, tmp_path, BrowserSettings()) for (args,) in waiting]
    assert [job.params["subject"] for job in jobs] == ["y"]
