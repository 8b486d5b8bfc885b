"""The formats that the second release brought open whole. test_released.py runs its workflow, trace and database."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
import trustme

from tests.support.folders import TESTS
from tests.support.outputs import command
from wellworn.batch.queue.tickets import Ticket
from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.result import Entry
from wellworn.core.trace import read_trace
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.settings_file import read_settings
from wellworn.engine.running.direct.standing import Standing
from wellworn.review.camera import album_of

RELEASE = TESTS / "released" / "2"


def is_within(stored, opened):
    """A later version may add fields, but drops and changes none."""
    if isinstance(stored, dict):
        return all(key in opened and is_within(value, opened[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(opened) and all(map(is_within, stored, opened))
    return stored == opened


def test_its_workflow_uses_another():
    steps = workflow_file.load(RELEASE / "use.yaml").workflow.steps
    assert [step.open or step.as_ for step in steps] == ["/notes?q=${customer}", "remark", "/search?q=${remark}"]


@pytest.mark.parametrize("name", ["send-mail.trace", "agent.trace"])
def test_its_traces_lose_no_field(name):
    stored = [json.loads(line) for line in gzip.decompress((RELEASE / name).read_bytes()).splitlines()]
    trace = read_trace(RELEASE / name)
    assert (trace.header.wellworn_trace, trace.cut_off) == (2, False)
    assert is_within(stored, [part.model_dump(mode="json") for part in (trace.header, *trace.events)])


def test_its_conversation_is_exported_as_its_experience():
    talk, stored = (json.loads((RELEASE / name).read_text()) for name in ("agent.talk.json", "experience.jsonl"))
    exported = json.loads(command("experience", RELEASE / "agent.trace").stdout)
    assert (talk.pop("wellworn_talk"), exported["outcome"]) == (1, "verified")
    assert is_within(talk, exported)
    for ruling in stored["verdict"]:
        ruling.pop("evidence")  # words for people, which may change
    assert is_within(stored, exported)


def test_its_ledger_entries_lose_no_field():
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript((RELEASE / "wellworn.sql").read_text())
        texts = [text for (text,) in db.execute("SELECT entry FROM writes")]
    stored = list(map(json.loads, texts))
    assert {(entry["version"], entry["state"]) for entry in stored} == {(2, "proved"), (2, "sent")}
    assert is_within(stored, [Entry.from_stored(text).model_dump(mode="json") for text in texts])


def test_its_settings_file_has_every_setting(tmp_path):
    shutil.copy(RELEASE / "wellworn.toml", tmp_path)
    client = (authority := trustme.CA()).issue_cert("ann@example.com")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    client.cert_chain_pems[0].write_to_path(tmp_path / "client.pem")
    client.private_key_pem.write_to_path(tmp_path / "client.key")
    settings = read_settings(tmp_path, "test")
    assert settings == {
        "account": "sales",
        "timeout": 2.5,
        "retries": 1,
        "downloads": tmp_path / "out",
        "locale": "de-DE",
        "timezone": "Europe/Berlin",
        "viewport": "1280x720",
        "site": "https://test.example.com",
        "proxy": "http://proxy.example.com:3128",
        "proxy_bypass": ".example.org",
        "ca_cert": tmp_path / "ca.pem",
        "client_cert": tmp_path / "client.pem",
        "client_key": tmp_path / "client.key",
        "http_user": "ann",
    }


def test_its_ticket_becomes_the_same_job(home, tmp_path):
    stored = json.loads(text := (RELEASE / "ticket.json").read_text())
    job = Ticket.model_validate_json(text).job(home, tmp_path, BrowserSettings())
    assert is_within(stored, Ticket.of(job).model_dump(mode="json"))


def test_its_screenshots_lose_no_field(home):
    (home / "screenshots").mkdir(parents=True)
    (home / "screenshots" / "run.json").write_text(text := (RELEASE / "screenshots.json").read_text())
    album = album_of(home, "run")
    assert album.shots and is_within(json.loads(text), album.model_dump(mode="json"))


def test_what_a_workflow_had_earned_for_direct_rows_still_counts():
    stored = json.loads(text := (RELEASE / "direct.json").read_text())
    standing = Standing.model_validate_json(text)
    assert standing.why_not_earned() is None
    assert stored.keys() <= Standing.model_fields.keys()
    assert stored["familiar"].keys() <= standing.familiar.model_fields_set
