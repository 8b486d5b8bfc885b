"""The agent uses validated workflows as tools, with the stand-in for its model."""

from types import SimpleNamespace

import pytest

from tests.support.agents import SIGN_IN, VALUES, click, fill, finish, mails, scripted
from tests.support.shelf import publish
from wellworn.agent.settings import AgentSettings
from wellworn.compiler.judge import judge
from wellworn.core.result import Spent
from wellworn.core.trace import read_trace
from wellworn.core.workflow import workflow_file
from wellworn.engine.teaching.compiling import compile_to_file
from wellworn.engine.teaching.exploring import skills
from wellworn.engine.teaching.exploring.lesson import Lesson
from wellworn.engine.teaching.exploring.teaching import Teaching
from wellworn.engine.teaching.recording import header_for
from wellworn.library.runs.history import Runs
from wellworn.library.versions.lifecycle import open_library
from wellworn.replayer.session import Settings

TASK = "Give Ann Lee the number 555-0999, and tell bo@example.com"
CHANGE = "use_change-phone", {"name": "Ann Lee", "phone": "555-0999"}
SEND = "use_send-mail", VALUES


def by_hand(recipient, subject, message):
    form = fill("textbox To", recipient), fill("textbox Subject", subject), fill("textbox Message", message)
    return *SIGN_IN, click("link Sent"), click("link Compose"), *form, click("button Send")


def phone_of(site, name):
    return next(contact["phone"] for contact in site.contacts() if contact["name"] == name)


@pytest.fixture
def explore(wait_for, guarded_browser, tmp_path, site, model, example):
    for name in ("send-mail", "change-phone"):
        publish(open_library(), workflow_file.load(example(name)))
    open_library().add(workflow_file.load(example("delete-contact")), "person", "never validated")

    async def explore(settings):
        secrets = {"password": site.password}
        header = header_for(site.url + "/", TASK, None, secrets).model_copy(update={"agent": settings.model})
        lesson = Lesson(tmp_path / "agent.trace", header, secrets, settings, Settings(patience=1))
        async with Teaching.begin(guarded_browser, lesson) as teaching:
            await teaching.explore(Spent())
        findings, told = judge(read_trace(lesson.trace)), [turn.result for turn in model.character.turns]
        print(*findings, *told, sep="\n")
        verdict = {finding.dimension: finding.holds for finding in findings}
        return SimpleNamespace(trace=lesson.trace, verdict=verdict, told=told, entered=lesson.writes.log.entries)

    def call(*moves, **settings):
        model.character = scripted(*moves)
        return wait_for(explore(AgentSettings(**settings)))

    return call


def test_a_used_workflow_keeps_its_ledger_and_its_proof_in_what_is_compiled(explore, site, replay, home):
    ending = finish(name="Ann Lee", phone="555-0999", recipient="bo@example.com")
    session = explore(*by_hand("bo@example.com", "Ann Lee", "555-0999"), CHANGE, ending, allow_writes=True)
    assert all(session.verdict.values()) and len(session.entered) == 2
    (run,) = Runs(home).latest(5)
    assert (run.workflow, [entry.proof for entry in Runs(home).entries(run.id)]) == ("change-phone", ["fresh page"])

    file, _ = compile_to_file(session.trace)
    print(file.text)
    result = replay(file, {"name": "Dev Lee", "phone": "555-0777", "recipient": "cy@example.com"})
    assert (result.status, [write.proof for write in result.writes]) == ("succeeded", ["fresh page"] * 2)
    assert mails(site) == [("bo@example.com", "Ann Lee", "555-0999"), ("cy@example.com", "Dev Lee", "555-0777")]
    assert (phone_of(site, "Ann Lee"), phone_of(site, "Dev Lee")) == ("555-0999", "555-0777")


def test_only_validated_workflows_are_offered_and_a_write_needs_a_persons_word(explore, site, model):
    asked = []
    session = explore(SEND, confirm=asked.append)
    assert [tool["name"] for tool in model.requests[0]["tools"] if "use_" in tool["name"]] == [CHANGE[0], SEND[0]]
    assert "no person has allowed" in session.told[0] and "recipient: bo@example.com" in asked[0]
    assert (site.sent(), site.login_attempts, session.entered) == ([], 0, [])


def test_a_write_leaves_once_whether_by_workflow_or_by_hand(explore, site):
    other = VALUES | {"subject": "Other"}
    again = *by_hand(*VALUES.values()), fill("textbox Subject", "Other"), click("button Send")
    session = explore(SEND, SEND, *again, (SEND[0], other), allow_writes=True)
    assert [at for at, told in enumerate(session.told) if " already" in told] == [1, 10, 13]
    assert mails(site) == [tuple(VALUES.values()), tuple(other.values())]


def test_a_write_in_doubt_ends_the_session(explore, site, monkeypatch, home):
    monkeypatch.setattr(skills, "PROOF_S", 1)
    site.switch(fault="fake", fault_skip=1)
    session = explore(CHANGE, SEND, CHANGE, finish(), allow_writes=True)
    assert (session.verdict["stored"], len(session.told)) == (False, 1)
    assert [run.result.status for run in Runs(home).latest(5)] == ["uncertain", "succeeded"]
    assert [entry.state for entry in session.entered] == ["proved", "sent"]
