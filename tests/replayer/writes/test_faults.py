"""Each fault of the demo site, judged by its database."""

from dataclasses import replace

import pytest

from tests.conftest import MAIL_PROOF
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.replayer.session import Settings

MAIL = {"recipient": "bo@example.com", "subject": "Q3", "message": "They are in."}
TASKS = {
    "send-mail": MAIL,
    "change-phone": {"name": "Ann Lee", "phone": "555-0999"},
    "delete-contact": {"name": "Ann Lee"},
}
ROW_PROOF = f"  - load: /sent\n    {MAIL_PROOF}\n"


def is_done(site, task):
    phones = [contact["phone"] for contact in site.contacts() if contact["name"] == "Ann Lee"]
    return {"send-mail": bool(site.sent()), "change-phone": phones == ["555-0999"], "delete-contact": not phones}[task]


@pytest.fixture
def arrivals(site):
    stages = []
    site.on_write = stages.append
    return lambda: stages.count("received")


@pytest.mark.parametrize(
    ("tasks", "fault", "status", "cause"),
    [
        (TASKS, "fake", "uncertain", "unproved"),
        (TASKS, "refuse", "failed", "refused"),
        (TASKS, "drop", "succeeded", None),
        (["send-mail"], "error", "uncertain", "unproved"),
        (["send-mail"], "lose", "succeeded", None),
    ],
)
def test_a_spoilt_write_is_sent_once_and_told_truly(site, example, replay, arrivals, tasks, fault, status, cause):
    for count, task in enumerate(tasks, 1):
        site.switch(fault=fault)
        result = replay(example(task), TASKS[task], retries=2, brief=status != "succeeded")
        assert (result.status, result.cause, result.retryable) == (status, cause, False), task
        assert (is_done(site, task), arrivals()) == (status == "succeeded", count), task
        assert [w.state for w in result.writes] == [{"succeeded": "proved", "failed": "refused"}.get(status, "sent")]


def test_a_record_that_is_listed_late_proves_the_write(site, example, replay):
    site.switch(fault="late", lag=1)
    assert replay(example("send-mail"), MAIL, patience=8).status == "succeeded"
    assert len(site.sent()) == 1


def test_an_old_identical_record_proves_nothing(site, example, replay):
    site.add_sent("bo@example.com", "Q3", "They are in.")
    site.switch(fault="fake")
    assert replay(example("send-mail"), MAIL, patience=0.5).status == "uncertain"


def test_a_refusal_is_no_success_where_the_proof_held_before(site, example, replay):
    site.switch(fault="refuse")
    result = replay(example("change-phone"), {"name": "Ann Lee", "phone": site.contacts()[0]["phone"]})
    assert (result.status, result.writes[0].response) == ("uncertain", 422)


@pytest.mark.parametrize(
    ("fault", "status", "subjects"), [("clear", "succeeded", ["Q3"]), ("clear_always", "failed", [])]
)
def test_a_field_that_empties_itself_is_never_sent_empty(site, example, replay, fault, status, subjects):
    site.switch(fault=fault)
    assert replay(example("send-mail"), MAIL, patience=0.5).status == status
    assert [mail["subject"] for mail in site.sent()] == subjects


def test_the_guard_blocks_a_wrong_field(site, example, replay, arrivals):
    site.switch(fault="clear")
    unchecked = example("send-mail", (', textbox "Subject", textbox "Message"]', "]"))
    result = replay(unchecked, MAIL)
    assert (result.status, result.cause, result.writes, arrivals()) == ("failed", "changed", [], 0)
    assert "subject was '', not 'Q3'" in result.reason


def test_the_form_sent_back_is_a_refusal(site, example, replay):
    result = replay(example("send-mail"), MAIL | {"recipient": "nobody"}, brief=True)
    assert (result.status, result.cause, site.sent()) == ("failed", "refused", [])
    assert "is not an email address" in result.reason


def test_a_session_that_ends_at_the_write_is_no_response_proof(site, example, engine, wait_for):
    path = example("send-mail", ("final:\n" + ROW_PROOF, ""), ("    sends:", "    proof: response\n    sends:"))
    job = prepare(workflow_file.load(path), MAIL)
    result = wait_for(engine.run(replace(job, may_write=lambda step: site.expire_sessions() or True)))
    assert (result.status, site.sent()) == ("uncertain", [])


@pytest.mark.parametrize(("fault", "status"), [(None, "succeeded"), ("refuse", "failed"), ("lose", "uncertain")])
def test_proof_by_response(site, example, replay, fault, status):
    site.switch(fault=fault)
    path = example("send-mail", ("final:\n" + ROW_PROOF, ""), ("    sends:", "    proof: response\n    sends:"))
    result = replay(path, MAIL)
    assert (result.status, result.proof) == (status, None if fault else "response")


def test_a_write_without_proof_is_uncertain(site, example, replay):
    assert replay(example("send-mail", ("final:\n" + ROW_PROOF, "")), MAIL).status == "uncertain"
    assert len(site.sent()) == 1


@pytest.mark.parametrize("fault", [None, "drop"])
def test_the_page_after_the_last_write_cannot_undo_its_proof(site, example, replay, fault):
    site.switch(fault=fault)
    path = example("send-mail", ("    sends:", '    after: {shows: text "Reworded since"}\n    sends:'))
    assert (replay(path, MAIL).status, len(site.sent())) == ("succeeded", 1)


@pytest.mark.parametrize(
    "backend", ["{get: /api/sent, one_more: {to: '${recipient}', subject: '${subject}'}}", "count"]
)
def test_a_backend_proof(site, example, replay, backend):
    def count(values):
        return sum(mail["subject"] == values["subject"] for mail in site.sent())

    path = example("send-mail", (ROW_PROOF, f"  - backend: {backend}\n"))
    result = replay(path, MAIL, functions={"count": count})
    assert (result.status, result.proof) == ("succeeded", "backend")
    site.switch(fault="fake")
    assert replay(path, MAIL, functions={"count": count}, brief=True).status == "uncertain"


def test_a_proof_function_that_raises(site, example, replay):
    path = example("send-mail", (ROW_PROOF, "  - backend: count\n"))
    before = replay(path, MAIL, functions={"count": lambda values: 1 // len(site.sent())})
    assert (before.status, site.sent()) == ("failed", [])
    after = replay(path, MAIL, functions={"count": lambda values: 0 // (1 - len(site.sent()))}, brief=True)
    assert (after.status, len(site.sent())) == ("uncertain", 1)
    assert "ZeroDivisionError" in after.reason


def test_a_retry_follows_an_outage_and_writes_once(site, example, engine, wait_for):
    site.switch(down=True)
    job = prepare(workflow_file.load(example("send-mail")), MAIL)
    result = wait_for(engine.run(replace(job, retries=0)))
    assert (result.status, result.cause, result.retryable) == ("failed", "unreachable", True)
    result = wait_for(engine.run(replace(job, retries=1, on_step=lambda record: site.switch(down=False))))
    assert (result.status, len(site.sent())) == ("succeeded", 1)


@pytest.mark.usefixtures("nothing_comes_late")
def test_retries_are_bounded_and_only_for_what_is_retryable(site, example, engine, wait_for):
    def tries(path, params):
        steps = []
        job = prepare(workflow_file.load(path), params, settings=Settings(patience=0.5))
        assert wait_for(engine.run(replace(job, retries=1, on_step=steps.append))).status == "failed"
        return sum(record.step.startswith("open") for record in steps)

    assert tries(example("delete-contact"), {"name": "Nobody"}) == 1
    site.switch(down=True)
    assert tries(example("send-mail"), MAIL) == 2


def test_a_dry_run_shows_the_write_and_sends_no_draft(site, example, replay, arrivals):
    result = replay(example("send-mail"), MAIL, policy="dry run", key="k")
    assert (result.status, result.exit_code, result.writes) == ("rehearsed", 0, [])
    assert [(held.request, held.fields["subject"]) for held in result.blocked] == [("POST /compose", ["Q3"])]
    assert (arrivals(), site.drafts()) == (0, [])
    assert replay(example("send-mail"), MAIL, key="k").status == "succeeded"
    assert site.drafts()


def test_native_send_says_that_it_may_repeat(site, example, replay):
    result = replay(example("send-mail"), MAIL, policy="send natively")
    assert (result.status, result.at_most_once, len(site.sent())) == ("succeeded", False, 1)


def test_a_write_stays_in_when_the_ledger_cannot_take_it(site, example, replay, engine, wait_for, arrivals):
    async def fill_the_disk():
        engine.runs.db.execute("CREATE TRIGGER full BEFORE INSERT ON writes BEGIN SELECT RAISE(FAIL, 'full'); END")

    wait_for(fill_the_disk())
    result = replay(example("send-mail"), MAIL)
    assert (result.status, arrivals()) == ("failed", 0)
    assert "the ledger failed" in result.reason
