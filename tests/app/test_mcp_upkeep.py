"""Mending workflows and settling runs over MCP."""

import json

import pytest

from tests.app.test_mcp import connect, shelve  # noqa: F401 - fixtures
from tests.conftest import EXAMPLES, MAIL_PROOF
from tests.support.agents import VALUES
from tests.support.past_runs import PastRuns
from tests.support.shelf import publish, workflow
from wellworn.core.errors import BadInput
from wellworn.core.workflow.workflow_file import load, loads
from wellworn.engine.keeping.checked_edits import edited
from wellworn.engine.running.engine import Engine
from wellworn.library.versions.lifecycle import open_library

SEND, COMPOSE = '- click: button "Send"', "- open: /compose"


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("button", "link", "must occur once"),
        ("Nowhere", "Here", "occurs 0 times"),
        (SEND, "- clack: button", "clack"),
        (COMPOSE, f"# a remark\n  {COMPOSE}", "changes nothing"),
        (MAIL_PROOF, 'more: row with "${recipient}" at "To"', "proof"),
        ("subject: '${subject}'", "subject: Fixed", "guard's field subject"),
        ("name: send-mail", "name: other", "name, the task and the site must stay"),
        ('click: button "Log in"', 'click: button "Delete"', "login must stay"),
        (COMPOSE, f"{COMPOSE}\n  - open: /sent?q=${{password}}", "outside the login"),
        (COMPOSE, f'{COMPOSE}\n  - {{upload: file "File", with: notes.txt}}', "another file"),
        (COMPOSE, f"{COMPOSE}\n  - open: /sent?q=ana@example.com  # lint: allow recorded-value", "ana@example.com"),
    ],
)
def test_an_edit_that_gives_something_up_is_refused(old, new, why):
    with pytest.raises(BadInput, match=why):
        edited(load(EXAMPLES / "send-mail.yaml"), [(old, new)])


def test_an_edit_keeps_the_mark_of_a_step_that_may_write():
    text = (EXAMPLES / "send-mail.yaml").read_text()
    file = loads(text.replace(COMPOSE, f"- open: /\n  - {{click: link, may_write: adds}}\n  {COMPOSE}"))
    with pytest.raises(BadInput, match="no longer marked"):
        edited(file, [(", may_write: adds", "")])


def test_a_client_sees_no_other_site_and_no_secret_and_signs_in_only_as_granted(connect, wait_for):  # noqa: F811
    library, mail = open_library(), load(EXAMPLES / "send-mail.yaml")
    library.add(mail, "user", "given")
    library.add(
        loads(mail.text.replace("name: send-mail", "name: leaky").replace("${password}", "hunter2")), "user", ""
    )
    publish(library, workflow("elsewhere", "Look", site="http://127.0.0.1:9"))

    async def session():
        async with connect("--url", mail.workflow.site) as agent:
            await agent.does("show")
            assert ("send-mail@1 (candidate)" in agent.heard, "elsewhere" in agent.heard) == (True, False)
            await agent.is_refused("There is no workflow", "show", workflow="elsewhere")
            await agent.is_refused("secret written out", "show", workflow="leaky")
            await agent.is_refused("--secret password", "try", workflow="send-mail")
            await agent.is_refused("Did you mean subject", "try", workflow="send-mail", values={"subjet": "Hi"})
            assert "hunter2" not in agent.heard

    wait_for(session())


@pytest.mark.browser
def test_a_client_mends_a_workflow_and_cannot_put_it_in_use(site, connect, wait_for, example):  # noqa: F811
    library = open_library()
    publish(library, load(example("send-mail", (COMPOSE, "- open: /write"))))

    async def session():
        async with connect("--url", site.url, "--secret", "password") as agent:
            assert "- open: /write" in (await agent.does("show", workflow="send-mail")).content[0].text
            await agent.does("edit", workflow="send-mail", changes=[{"old": "- open: /write", "new": COMPOSE}])
            await agent.does("try", workflow="send-mail@2", values=VALUES)

    wait_for(session())
    assert ([version.state for version in library.select()], site.sent()) == (["validated", "candidate"], [])


@pytest.mark.browser
def test_a_run_is_settled_by_its_proof_and_not_by_the_clients_word(note_site, connect, wait_for):  # noqa: F811
    publish(open_library(), load(note_site.workflow()))
    note_site.forgets = True

    async def open_runs(agent):
        concerns = json.loads((await agent.does("status")).content[0].text)["concerns"]
        return [concern["run"] for concern in concerns if concern["kind"] == "uncertain"]

    async def session():
        async with connect("--allow", "*", "--timeout", 1) as agent:
            run = (await agent.call("run_add-note", title="Pay rent", key="k")).structured_content["run"]
            await agent.is_refused("Only the proof or the user", "settle", run=run, done=True)
            assert await open_runs(agent) == [run]
            note_site.titles.append("Pay rent")
            assert (await agent.does("settle", run=run)).structured_content["proof"] == "fresh page"
            assert await open_runs(agent) == []

    wait_for(session())
    assert note_site.added == ["Pay rent"]


def test_with_permission_a_client_settles_its_own_accounts_runs_by_word(connect, wait_for, home, tmp_path):  # noqa: F811
    past = PastRuns(Engine(home=home).runs, tmp_path / "work")
    own, other = past.add("uncertain"), past.add("uncertain", account="bo")

    async def session():
        async with connect("--allow-settling") as agent:
            await agent.does("status")
            assert (own in agent.heard, other in agent.heard) == (True, False)
            await agent.is_refused("another site or account", "settle", run=other, done=False)
            await agent.is_refused('"status": "failed"', "settle", run=own, done=False)

    wait_for(session())
    assert [past.runs.get(run).result.status for run in (own, other)] == ["failed", "uncertain"]


@pytest.mark.browser
def test_a_try_stops_before_a_step_that_may_write(pages, connect, wait_for):  # noqa: F811
    pages["/"], pages["/copy"] = '<a href="/copy">Copy</a>', "<h1>Copied</h1>"
    steps = '[{open: /}, {click: link "Copy", may_write: adds}, {read: heading, as: title}]'
    text = f"{{wellworn: 3, name: copy, task: Copy, site: '{pages.url}', outputs: [title], steps: {steps}}}"
    open_library().add(loads(text), "user", "given")

    async def session():
        async with connect() as agent:
            await agent.does("try", workflow="copy")
            pages["/"] = 500, {}, "Down"
            await agent.is_refused("Not ready", "try", workflow="copy")

    wait_for(session())
    assert {path for _, path, _ in pages.requests} - {"/favicon.ico"} == {"/"}
