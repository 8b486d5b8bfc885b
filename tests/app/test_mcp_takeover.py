"""A client takes over a run whose site has changed. What the site stored is the judge."""

import pytest

from tests.app.test_mcp import connect  # noqa: F401 - a fixture
from tests.support.shelf import publish
from wellworn.core.workflow.workflow_file import loads
from wellworn.library.runs.history import Runs
from wellworn.library.versions.lifecycle import open_library

pytestmark = pytest.mark.usefixtures("no_timers")

NOTE = """{wellworn: 3, name: note, task: Add a note, site: SITE, parameters: {title: {type: string}}, steps: [
  {open: /}, {fill: textbox "Title", with: '${title}'},
  {click: button "Save", irreversible: save, sends: {request: POST /records, fields: {title: '${title}'}}}],
 final: [{load: /list, one_more: 'listitem with "${title}"'}]}"""


@pytest.fixture
def session(connect, pages):  # noqa: F811
    pages["/list"] = '<ul id="stored"></ul>'
    pages["/"] = """<label>Title <input id="title"></label> <button onclick="store({}, '/wipe')">Wipe</button>
    <button onclick="store({title: $('#title').value})">Publish</button>"""
    publish(open_library(), loads(NOTE.replace("SITE", pages.url)))
    return connect("--allow", "note", "--timeout", 1)


@pytest.mark.browser
def test_a_client_goes_on_under_the_guard_and_its_repair_runs_the_next_call(session, pages, wait_for):
    async def work():
        async with session as client:
            for _ in range(2):  # as after a time-out
                paused = await client.call("run_note", title="Milk", key="first")
                assert (paused.structured_content["status"], paused.is_error) == ("paused", True)
            await client.is_refused("got no answer", "run_note", title="Milk", key="other")
            await client.is_refused("has not been done", "finish")
            await client.is_refused("no person has allowed it", "click", ref=client.ref('button "Wipe"'))
            done = await client.does("click", 'button "Publish"', writes=True)
            assert (done.structured_content["status"], done.structured_content["proof"]) == ("succeeded", "fresh page")
            assert "run_note" in await client.tools()
            await client.does("run_note", title="Milk", key="first")
            await client.does("run_note", title="Tea", key="second")

    wait_for(work())
    assert (pages.records, "/wipe" in str(pages.requests)) == ([{"title": "Milk"}, {"title": "Tea"}], False)


@pytest.mark.browser
def test_a_client_that_goes_away_leaves_a_verdict(session, pages, wait_for, home):
    async def work():
        async with session as client:
            await client.is_refused("The run is paused", "run_note", title="Milk", key="first")

    wait_for(work())
    runs = Runs(home)
    [run] = runs.latest(5)
    runs.close()
    assert (run.result.status, run.result.writes, pages.records) == ("failed", [], [])


@pytest.mark.browser
def test_a_server_that_requires_approval_runs_no_repair(session, connect, pages, wait_for):  # noqa: F811
    async def work():
        async with session as client:
            await client.call("run_note", title="Milk", key="first")
            await client.does("click", 'button "Publish"', writes=True)
        async with connect("--allow", "note", "--approved-only") as client:
            return await client.tools()

    assert "run_note" not in wait_for(work())
    assert pages.records == [{"title": "Milk"}]
