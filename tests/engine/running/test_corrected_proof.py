"""`settle` with a proof that was corrected after the run."""

import json

import pytest

from tests.support.outputs import command
from wellworn.core.errors import BadInput
from wellworn.core.result import Entry
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import Check
from wellworn.engine.preparing.job import prepare_to_settle
from wellworn.engine.running.corrected_proof import Correction, reading_of
from wellworn.replayer.session import Settings

pytestmark = pytest.mark.usefixtures("no_timers")

MAIL = {"recipient": "bo@example.com", "subject": "Q3", "message": "They are in."}
NOTE = {"title": "Pay rent"}
WRONG_PAGE = ("load: /sent", "load: /contacts")
ROW = 'row with "${name}"'
ADDED, GONE = Check(load="/a", one_more=ROW), Check(load="/a", none=ROW)
STATE = Check(load="/a", one=ROW, has={"Phone": "${phone}", "State": "Open"})
CREATED = Check(created="/a/*", shows=[ROW], listed=ADDED)


def changed(check, **keys):
    return check.model_copy(update=keys or {"load": "/b"})


@pytest.mark.parametrize(
    ("old", "counts", "new", "is_new", "baseline", "doubt"),
    [
        ([STATE, ADDED], [None, 2], [ADDED, changed(STATE)], False, [2, None], None),
        ([ADDED], [0], [changed(ADDED)], False, [0], "add --new"),
        ([ADDED], [3], [changed(ADDED)], True, [0], None),
        ([], [], [ADDED], False, [0], "add --new"),
        ([ADDED], [0], [changed(ADDED, one_more="row")], True, [0], "fits any record"),
        ([ADDED], [0], [STATE], True, [None], "may have been so before"),
        ([], [], [STATE], False, [None], "may have been so before"),
        ([GONE], [1], [changed(GONE)], True, [0], "never seen"),
        ([STATE], [None], [changed(STATE)], False, [None], None),
        ([STATE], [None], [changed(STATE, has={"State": "Open", "Kind": "A"})], False, [None], "fewer values"),
        ([STATE], [None], [changed(STATE, has={"Phone": "${phone}"})], False, [None], "fewer values"),
        ([CREATED], [1], [changed(CREATED, shows=['text "${name}"'])], False, [1], None),
        ([CREATED], [1], [changed(CREATED, listed=None)], False, [None], "add --new"),
    ],
)
def test_what_a_corrected_proof_can_settle(old, counts, new, is_new, baseline, doubt):
    reading = reading_of(old, new, Entry(number=1, what="save", baseline=counts), is_new=is_new)
    assert reading.baseline == baseline
    assert doubt in (reading.doubt or "") if doubt else reading.doubt is None


@pytest.fixture
def settle(engine, wait_for):
    async def settle(run_id, path, is_new=False):
        run, correction = engine.runs.get(run_id), Correction(workflow_file.load(path).workflow, is_new)
        job = prepare_to_settle(engine.settler.file_of(run, correction), run.params, settings=Settings(patience=0.5))
        return await engine.settler.by_proof(run, job, correction)

    return lambda *arguments, **options: wait_for(settle(*arguments, **options))


def test_an_older_record_or_another_runs_does_not_pass_for_a_lost_write(site, example, replay, settle):
    site.add_sent(MAIL["recipient"], MAIL["subject"])
    site.switch(fault="fake")
    lost = replay(example("send-mail", WRONG_PAGE), MAIL, patience=0.5).run
    with pytest.raises(BadInput, match="Give the same workflow"):
        settle(lost, example("change-phone"))
    result = settle(lost, example("send-mail"))
    assert (result.status, "may be an older one" in result.reason) == ("uncertain", True)

    site.reset(keep_sessions=True)
    assert settle(lost, example("send-mail"), is_new=True).status == "uncertain"
    other = replay(example("send-mail"), MAIL | {"message": "Another"}).run
    result = settle(lost, example("send-mail"), is_new=True)
    assert (result.status, f"that of run {other}" in result.reason, len(site.sent())) == ("uncertain", True, 1)


def test_a_later_record_under_an_edited_proof_does_not_settle_a_lost_write(site, example, replay):
    site.switch(fault="fake")
    assert replay(example("send-mail"), MAIL, key="lost", patience=0.5).status == "uncertain"
    site.switch(fault=None)
    other = replay(example("send-mail", ("load: /sent", "load: /sent?page=1")), MAIL | {"message": "Another"})
    again = replay(example("send-mail"), MAIL, key="lost")
    assert (other.status, again.status, f"that of run {other.run}" in again.reason) == ("succeeded", "uncertain", True)


def test_an_edit_is_settled_by_its_corrected_proof(site, example, replay, settle):
    values = {"name": site.contacts()[0]["name"], "phone": "555 0199"}
    result = replay(example("change-phone", ("has: {Phone:", "has: {Email:")), values, patience=0.5)
    assert result.status == "uncertain"
    result = settle(result.run, example("change-phone"))
    assert (result.status, result.proof, site.contacts()[0]["phone"]) == ("succeeded", "fresh page", "555 0199")


def test_status_offers_the_corrected_proof_and_a_new_record_takes_a_persons_word(note_site, pages, replay, cli):
    pages["/archive"] = "<table><tr><th>Title<th>Owner</table>"
    run = replay(note_site.workflow(("load: /", "load: /archive")), NOTE, patience=0.5).run
    path = note_site.workflow()
    assert f"wellworn settle {run} --workflow {path}\n" in command("status").output
    result = json.loads(cli("settle", run, "--workflow", path, "--new", "--json").stdout)
    assert (result["status"], result["proof"], note_site.added) == ("succeeded", "person", ["Pay rent"])


@pytest.mark.parametrize("flags", [["--new"], ["--done", "--workflow", "a.yaml"]])
def test_flags_that_do_not_go_together(flags):
    done = command("settle", "abc", *flags)
    assert done.exit_code == 2 and "--workflow" in done.output
