"""The same sentence, with no key, after a `do` that did not finish."""

import pytest

from tests.engine.test_doing import ask, library, note_in_use  # noqa: F401
from tests.support.agents import scripted
from tests.support.notesite import TASK, adding
from tests.support.shelf import publish
from wellworn.core.workflow import workflow_file

pytestmark = pytest.mark.usefixtures("no_timers")

# ruff: noqa: F811


@pytest.fixture
def settle(wait_for, engine):
    async def settle(run):
        await engine.settler.by_word(engine.runs.get(run), is_done=False)

    return lambda run: wait_for(settle(run))


def test_a_workflow_that_its_uncertain_run_suspended_is_not_explored(ask, note_site, model, note_in_use):
    note_site.forgets = True
    first = ask(TASK, agent=None)
    assert first.status == "uncertain"
    note_site.forgets = False
    for again in (ask(TASK), ask(TASK, url=note_site.url)):
        assert (again.status, again.run, f"wellworn settle {first.run}" in again.reason) == (
            "uncertain",
            first.run,
            True,
        )
    assert (model.calls, note_site.added) == (0, [])


def test_a_workflow_in_use_waits_until_the_run_is_settled(ask, note_site, note_in_use, settle):
    note_site.fails_with = 503
    first = ask(TASK, agent=None)
    note_site.fails_with = None
    assert (first.status, ask(TASK).run, note_site.added) == ("uncertain", first.run, [])
    assert ask("Add the note Pay rent").status == "succeeded"
    settle(first.run)
    assert (ask(TASK).status, note_site.added) == ("succeeded", ["Pay rent", "Buy milk"])


def test_an_uncertain_exploration_is_not_made_again(ask, note_site, model):
    model.character, note_site.forgets = scripted(*adding()), True
    first, calls = ask(TASK, url=note_site.url), model.calls
    note_site.forgets = False
    for again in (ask(TASK, url=note_site.url), ask(f"Please {TASK}.")):
        assert (again.status, again.run) == ("uncertain", first.run)
    assert (model.calls, note_site.added) == (calls, [])
    assert (ask(TASK, url=note_site.url, key="second").status, note_site.added) == ("succeeded", ["Buy milk"])


def test_a_partial_run_is_not_explored_from_its_start(ask, note_site, model, library):
    path = note_site.workflow(("final:", '  - click: button "Gone"\nfinal:'))
    library(lambda library: publish(library, workflow_file.load(path)))
    assert ask(TASK, agent=None).status == "partial"
    assert (ask(TASK, url=note_site.url).status, model.calls, note_site.added) == ("partial", 0, ["Buy milk"])
