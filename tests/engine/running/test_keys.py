"""`--key`, `settle` and `runs`: one request is done once, however often it is asked."""

import asyncio
import json
from dataclasses import replace

import pytest

from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare, prepare_to_settle
from wellworn.replayer.session import Settings

MAIL = {"recipient": "bo@example.com", "subject": "Q3", "message": "They are in."}
NOTE = {"title": "Pay rent"}


@pytest.fixture
def mail(example):
    return example("send-mail")


@pytest.fixture
def note(note_site):
    return note_site.workflow()


@pytest.fixture
def in_doubt(note_site, note, replay):
    """A run whose write got a 503, and was not stored."""
    note_site.fails_with = 503
    result = replay(note, NOTE, key="k", patience=0.5)
    note_site.fails_with = None
    assert result.status == "uncertain"
    return result.run


@pytest.fixture
def settle(engine, wait_for):
    async def settle(run_id, is_done=None, account=""):
        run = engine.runs.get(run_id)
        if is_done is not None:
            return await engine.settler.by_word(run, is_done=is_done)
        job = prepare_to_settle(engine.settler.file_of(run), run.params, settings=Settings(patience=0.5))
        return await engine.settler.by_proof(run, replace(job, account=account))

    return lambda *arguments, **options: wait_for(settle(*arguments, **options))


def test_the_same_key_gives_the_same_result_and_leaves_no_lock(note_site, note, replay, home):
    first = replay(note, NOTE, key="k")
    assert replay(note, NOTE, key="k") == first
    assert (first.status, len(note_site.added)) == ("succeeded", 1)
    with pytest.raises(BadInput, match=f"belongs to run {first.run}"):
        replay(note, {"title": "Feed cat"}, key="k")
    assert (replay(note, NOTE, key="other").status, len(note_site.added)) == ("succeeded", 2)
    assert [path.name for path in (home / "locks").iterdir()] == ["database"]


def test_a_key_runs_again_after_a_failure(note_site, note, replay):
    note_site.fails_with = 422
    assert replay(note, NOTE, key="k").status == "failed"
    note_site.fails_with = None
    assert (replay(note, NOTE, key="k").status, len(note_site.added)) == ("succeeded", 1)


def test_a_key_never_repeats_an_uncertain_write_and_settles_it_when_it_shows(note_site, note, replay, in_doubt):
    assert (replay(note, NOTE, key="k", patience=0.5).status, note_site.added) == ("uncertain", [])
    note_site.titles.append("Pay rent")
    result = replay(note, NOTE, key="k")
    assert (result.status, result.proof, result.run, len(note_site.added)) == ("succeeded", "fresh page", in_doubt, 1)


def test_a_known_result_needs_no_secret(site, mail, replay, monkeypatch):
    site.switch(fault="error")
    replay(mail, MAIL, key="k", patience=0.5)
    site.switch(fault=None)
    done = replay(mail, MAIL | {"subject": "Q4"}, key="done")
    monkeypatch.delenv("WELLWORN_SECRET_PASSWORD")
    assert replay(mail, MAIL | {"subject": "Q4"}, key="done") == done
    unsettled = replay(mail, MAIL, key="k")
    assert unsettled.status == "uncertain"
    assert "WELLWORN_SECRET_PASSWORD" in unsettled.reason
    with pytest.raises(BadInput, match="WELLWORN_SECRET_PASSWORD"):
        replay(mail, MAIL, key="new")


@pytest.mark.parametrize("key", ["", " ", "k" * 1001, "\udcff"], ids=["empty", "blank", "long", "not unicode"])
def test_a_key_that_cannot_be_kept_is_bad_input(mail, key):
    with pytest.raises(BadInput, match="The key is"):
        prepare(workflow_file.load(mail), MAIL, key=key)


def test_a_value_that_cannot_be_kept_is_bad_input(mail):
    with pytest.raises(BadInput, match="subject is not Unicode"):
        prepare(workflow_file.load(mail), MAIL | {"subject": "\udcff"})


def test_the_word_not_done_frees_the_key(note_site, note, replay, settle, in_doubt):
    assert settle(in_doubt, is_done=False).status == "failed"
    with pytest.raises(BadInput, match="settled already"):
        settle(in_doubt, is_done=True)
    assert (replay(note, NOTE, key="k").status, len(note_site.added)) == ("succeeded", 1)


def test_a_later_identical_write_does_not_settle_an_earlier_one(note_site, note, replay, settle, in_doubt):
    assert replay(note, NOTE).status == "succeeded"
    assert settle(in_doubt).status == "uncertain"
    note_site.titles.append("Pay rent")
    assert settle(in_doubt).status == "succeeded"


def test_another_account_cannot_settle(note_site, settle, in_doubt):
    note_site.titles.append("Pay rent")
    result = settle(in_doubt, account="other")
    assert result.status == "uncertain"
    assert "--account" in result.reason


def test_a_value_that_equals_the_secret_is_masked_and_still_settles(site, mail, replay, settle, home):
    site.switch(fault="fake")
    run = replay(mail, MAIL | {"subject": site.password}, patience=0.5).run
    site.add_sent("bo@example.com", site.password)
    assert settle(run).status == "succeeded"
    assert not [path for path in home.rglob("*") if path.is_file() and site.password.encode() in path.read_bytes()]


def test_runs_that_share_an_engine_take_turns(note_site, note, engine, wait_for):
    async def both():
        jobs = [prepare(workflow_file.load(note), {"title": title}) for title in "ab"]
        return await asyncio.gather(*map(engine.run, jobs))

    assert [result.status for result in wait_for(both())] == ["succeeded"] * 2
    assert sorted(note_site.added) == ["a", "b"]


@pytest.mark.browser
def test_two_processes_racing_on_one_key_write_once(note_site, note, cli):
    racers = [cli.start("run", note, "--param=title=Pay rent", "--key", "k", "--json") for _ in range(2)]
    results = [json.loads(racer.communicate(timeout=200)[0]) for racer in racers]
    assert results[0] == results[1]
    assert (results[0]["status"], len(note_site.added)) == ("succeeded", 1)


def test_the_commands_list_a_run_and_take_a_persons_word(note, cli, in_doubt):
    [row] = json.loads(cli("runs", "--json").stdout)
    assert (row["run"], row["status"], row["key"], row["params"]) == (in_doubt, "uncertain", "k", NOTE)
    mistyped = cli("run", note, "--key", "k")
    assert mistyped.returncode == 2
    assert f"{in_doubt} (uncertain)" in mistyped.stderr
    settled = cli("settle", in_doubt[:6], "--done")
    assert (settled.returncode, settled.stdout.split(",")[0]) == (0, "succeeded: proof: person")
