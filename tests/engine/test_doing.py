"""`do` with a model at hand, which is the stand-in, and the whole life of a workflow."""

import json

import pytest

from tests.support.agents import MAIL, finish, mails, scripted
from tests.support.notesite import TASK, adding
from tests.support.shelf import publish, workflow
from wellworn.agent.settings import AgentSettings
from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file
from wellworn.engine.by_sentence import TaskRequest, do
from wellworn.engine.keeping.gate import validate
from wellworn.replayer.session import Settings

pytestmark = pytest.mark.usefixtures("no_timers")

ANA = ("ana@example.com", "Lunch", "See you at noon")
BO = ("bo@example.com", "Q3", "Soon")
OWN_WORDING = "Send {} a mail with the subject {} that says {}"
OTHER_WORDING = "Mail {} about {}, saying {}"


@pytest.fixture
def ask(wait_for, engine, model):
    def ask(task, *, policy="send", allow_writes=True, **more):
        given = {"agent": AgentSettings(allow_writes=allow_writes), "settings": Settings(policy, patience=1)}
        result = wait_for(do(engine, TaskRequest(task, **given | more)))
        print(result.status, result.reason)
        return result

    return ask


@pytest.fixture
def library(wait_for, engine):
    """Calls `use(library)` on the thread that its database belongs to."""

    async def call(use):
        return use(engine.library)

    return lambda use: wait_for(call(use))


@pytest.fixture
def in_use(library, example):
    return library(lambda library: publish(library, workflow_file.load(example("send-mail"))))


@pytest.fixture
def note_in_use(library, note_site):
    return library(lambda library: publish(library, workflow_file.load(note_site.workflow())))


@pytest.mark.browser
def test_the_whole_life_of_a_workflow(cli, site, model):
    def result(*arguments):
        return json.loads(cli(*arguments, "--json").stdout)

    def states():
        return [version["state"] for version in result("list", "--all")]

    explored = result("do", MAIL, "--url", site.url, "--secret", "password", "--allow-writes")
    assert (explored["status"], explored["model_calls"], mails(site)) == ("succeeded", model.calls, [ANA])
    assert explored["steps"][-1]["step"] == 'click button "Send"' and site.password not in json.dumps(explored)
    name = workflow_file.load(explored["candidate"]).workflow.name
    unproved = cli("do", OWN_WORDING.format(*BO), "--approved-only")
    assert (unproved.returncode, "only a candidate" in unproved.stdout, mails(site)) == (1, True, [ANA])

    replayed = result("do", OWN_WORDING.format(*BO))
    assert (replayed["status"], model.calls, mails(site)) == ("succeeded", explored["model_calls"], [ANA, BO])

    site.reset()
    site.switch(design="review")
    stopped = result("do", MAIL, "--no-agent", "--timeout", "1")
    assert (stopped["cause"], stopped["writes"], mails(site), states()) == ("changed", [], [], ["invalid"])
    repaired = result("do", MAIL, "--timeout", "1")
    assert (repaired["status"], mails(site), states()) == ("succeeded", [ANA], ["invalid", "candidate"])

    calls = model.calls
    assert result("do", OWN_WORDING.format(*BO))["status"] == "succeeded"
    assert (model.calls, mails(site)) == (calls, [ANA, BO])

    assert cli("rollback", name).returncode == 0
    assert [(change["version"], change["now"], change["by"]) for change in result("history", name)] == [
        (1, "candidate", "agent"),
        (1, "validated", "gate"),
        (1, "invalid", "run"),
        (2, "candidate", "agent"),
        (2, "validated", "gate"),
        (2, "retired", "user"),
        (1, "validated", "user"),
    ]


def test_another_wording_costs_one_call_until_a_run_has_proved_it(ask, site, model, in_use):
    assert ask(OTHER_WORDING.format(*ANA), policy="dry run").status == "rehearsed"
    site.switch(fault="refuse")
    assert ask(OTHER_WORDING.format(*ANA)).cause == "refused"
    site.switch(fault=None)
    assert (ask(OTHER_WORDING.format(*ANA)).model_calls, model.calls) == (1, 3)
    assert (ask(OTHER_WORDING.format(*BO), agent=None).status, mails(site)) == ("succeeded", [ANA, BO])


def test_a_models_wrong_or_broken_answer_runs_nothing(ask, site, model, in_use):
    assert "“don't” asks for something else" in ask("Don't mail {} about {}, saying {}".format(*ANA)).reason
    values = dict(zip(("recipient", "subject", "message"), ANA, strict=True))
    right = ("choose", {"workflow": 1, "values": values})
    for answer in (
        [("choose", {"workflow": 1, "values": values | {"recipient": "eve@example.com"}})],
        [("choose", {"workflow": 1, "values": values | {"subject": ["Lunch"]}})],
        [("choose", {"workflow": 2, "values": values})],
        [("choose", {"workflow": 0, "values": values})],
        [right, right],
        "The first.",
    ):
        model.character = lambda talk, answer=answer: answer
        result = ask(OTHER_WORDING.format(*ANA))
        assert (result.cause, result.model_calls) == ("no_workflow", 1)
    model.character, model.mishaps = "competent", ["max_tokens", 401]
    assert ask(OTHER_WORDING.format(*ANA)).cause == "no_workflow"
    assert "ANTHROPIC_API_KEY" in ask(OTHER_WORDING.format(*ANA)).reason
    calls = model.calls
    assert "put it in quotes" in ask(f"{MAIL} unless she has left").reason
    assert (model.calls, site.login_attempts) == (calls, 0)


def test_a_key_holds_from_exploring_to_the_workflow(ask, note_site, model, library):
    other = workflow("add-note", "Add the note for all", site="https://other.example")
    library(lambda library: publish(library, other))
    model.character, url = scripted(*adding()), note_site.url
    assert "dry run" in ask(TASK, url=url, policy="dry run").reason
    blocked = ask(TASK, url=url, key="k", allow_writes=False)
    assert (blocked.status, blocked.candidate, "--allow-writes" in blocked.reason) == ("failed", None, True)
    first = ask(TASK, url=url, key="k")
    file, calls = workflow_file.load(first.candidate), model.calls
    assert (first.status, first.proof, file.workflow.name) == ("succeeded", "fresh page", "add-note-2")
    assert ask(TASK, url=url, key="k") == ask(TASK, url=url, key="k", agent=None) == first
    library(lambda library: publish(library, file))
    assert ask(TASK, url=url, key="k") == first
    with pytest.raises(BadInput, match="belongs to run"):
        ask("Add the note Pay rent", url=url, key="k")
    assert (model.calls, note_site.added) == (calls, ["Buy milk"])


def test_a_key_is_settled_though_its_workflow_is_out_of_use(ask, note_site, model, note_in_use):
    note_site.forgets = True
    first = ask(TASK, key="k", agent=None)
    assert "suspended" in ask("Add the note Pay rent").reason
    note_site.forgets = False
    for again in (ask(TASK, key="k"), ask(TASK, key="k", url=note_site.url)):
        assert (again.status, again.run, model.calls, note_site.added) == ("uncertain", first.run, 0, [])


def test_exploring_succeeds_only_on_the_verdict(ask, note_site, model, library, wait_for, engine):
    stricter, url = workflow_file.load(note_site.workflow(("fields: {", "fields: {owner: Ann, "))), note_site.url
    library(lambda library: library.move(publish(library, stricter), "invalid", "run", "a test"))
    model.character = scripted(*[finish(title="Buy milk")] * 2)
    assert (ask(TASK, url=url).status, note_site.added) == ("failed", [])
    model.character, note_site.forgets = scripted(*adding()), True
    faked = ask(TASK, url=url, key="k")
    assert (faked.status, faked.candidate, faked.writes[0].request) == ("uncertain", None, "POST /add")
    note_site.forgets = False
    assert (ask(TASK, url=url, key="k").run, note_site.added) == (faked.run, [])
    model.character = scripted(*adding("Sell the car"))
    astray = ask(TASK, url=url, key="a second request")
    assert (astray.status, "which the task does not give" in astray.reason) == ("uncertain", True)
    refused = wait_for(validate(engine, workflow_file.load(astray.candidate), reset=note_site.reset))
    assert (refused.version, refused.state, "weaker than add-note@1" in refused.reason) == (2, "candidate", True)
