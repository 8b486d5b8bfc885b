"""Ledger entries of format 1, which the first release stored, still settle by their proof."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.folders import TESTS
from wellworn.core.result import Entry
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.engine.preparing.job import prepare
from wellworn.library.runs.history import Runs
from wellworn.replayer.session import Settings
from wellworn.replayer.writes.state import ProofHeld, settle_by_proof

RELEASE = TESTS / "released" / "1"
RECORDED_ON = "http://127.0.0.1:8025"
IN_DOUBT = "ba98c5da9375"  # a mail that was sent when the site listed one just like it


def released_database(path, site_url=RECORDED_ON):
    db = sqlite3.connect(path)
    db.executescript((RELEASE / "wellworn.sql").read_text().replace(RECORDED_ON, site_url))
    return closing(db)


def stored_entry(**changes):
    with released_database(":memory:") as db:
        (text,) = db.execute("SELECT entry FROM writes WHERE run = ?", [IN_DOUBT]).fetchone()
    return json.dumps(json.loads(text) | changes)


@pytest.fixture
def released_home(site, home):
    """Ask for it before `engine`, which would make a database of its own."""
    home.mkdir()
    with released_database(home / "wellworn.db", site.url):
        return home


@pytest.fixture
def settle_released(released_home, engine, wait_for):
    """Returns a function that repeats the proof of the run in doubt, on this test's site."""

    async def settle(changes):
        run = engine.runs.get(IN_DOUBT)
        job = prepare(engine.settler.file_of(run), run.params, settings=Settings(patience=1))
        with engine.runs.db.atomic():  # a request's digest covers the site's address
            engine.runs.db["runs"].update(IN_DOUBT, {"request": job.request})
            if changes:
                engine.runs.db["writes"].update((IN_DOUBT, 1), {"entry": stored_entry(**changes)})
        return await engine.settler.by_proof(run, job)

    return lambda **changes: wait_for(settle(changes))


@pytest.fixture
def send_mail(released_home, example, replay):
    """Stands for a record that the site lists late. The stored claim covers the old address, so this is no rival."""

    def send():
        mail = {"recipient": "bo@example.com", "subject": "Q3", "message": "Hello"}
        assert replay(example("send-mail"), mail).status == "succeeded"

    return send


def test_a_write_in_doubt_is_proved_once_the_site_lists_one_more(settle_released, send_mail, site, home):
    send_mail()
    early = settle_released()
    assert early.status == "uncertain" and "there is 1 of row" in early.reason and "1 before" in early.reason
    send_mail()
    late = settle_released()
    assert (late.status, late.proof, len(site.sent())) == ("succeeded", "fresh page", 2)
    with closing(Runs(home)) as runs:
        assert [entry.state for entry in runs.entries(IN_DOUBT)] == ["proved"]


def test_an_agents_write_does_not_take_the_proof_of_the_last_write(settle_released, send_mail):
    send_mail()
    result = settle_released(step=-1, baseline=[0])
    assert result.status == "uncertain" and "the agent made it" in result.reason


def test_ids_are_parted_from_values_and_the_entry_is_stored_again_without_loss():
    entry = Entry.from_stored(stored_entry(values={"name": "Ann", "name|id": ["7", "c-7"]}))
    assert (entry.values, entry.ids, entry.baseline) == ({"name": "Ann"}, {"name": ["7", "c-7"]}, [1])
    assert Entry.from_stored(entry.model_dump_json()) == entry


@pytest.mark.parametrize(("place", "what"), [(0, "places the order"), (1, "pays"), (2, None), (-1, None)])
def test_a_place_counts_writes_and_not_steps(place, what):
    plan = WritePlan(workflow_file.load(RELEASE / "everything.yaml").workflow)
    write = plan.named(Entry.from_stored(stored_entry(step=place)).write)
    assert (write and write.step.irreversible) == what


def test_the_final_checks_prove_the_earlier_write_that_waited_for_them():
    file = workflow_file.loads("""{wellworn: 1, name: order, task: Order, site: 'http://a', steps: [
      {click: button "Add", irreversible: adds, sends: POST /cart, proof: final},
      {click: button "Note", irreversible: notes, sends: POST /notes, proof: response},
      {click: button "Pay", irreversible: pays, sends: POST /pay}], final: [{load: /orders, one_more: row}]}""")
    entries = [Entry.from_stored(stored_entry(number=place + 1, step=place)) for place in range(3)]
    settle_by_proof(entries[-1], ProofHeld(file.workflow.final), entries, WritePlan(file.workflow))
    assert [entry.state for entry in entries] == ["proved", "sent", "proved"]
