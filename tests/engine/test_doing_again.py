"""The same sentence, with no key, after a `do` that did not finish."""

import pytest

from tests.engine.test_doing import ANA, BO, OWN_WORDING, ask, in_use, library  # noqa: F401
from tests.support.agents import MAIL, mails
from tests.support.shelf import publish
from wellworn.core.workflow import workflow_file

# ruff: noqa: F811


@pytest.fixture
def settle(wait_for, engine):
    async def settle(run):
        await engine.settler.by_word(engine.runs.get(run), is_done=False)

    return lambda run: wait_for(settle(run))


def test_a_workflow_that_its_uncertain_run_suspended_is_not_explored(ask, site, model, in_use):
    site.switch(fault="fake")
    first = ask(MAIL, agent=None)
    assert first.status == "uncertain"
    site.switch(fault=None)
    for again in (ask(MAIL), ask(MAIL, url=site.url)):
        assert (again.status, again.run, f"wellworn settle {first.run}" in again.reason) == (
            "uncertain",
            first.run,
            True,
        )
    assert (model.calls, mails(site)) == (0, [])


def test_a_workflow_in_use_waits_until_the_run_is_settled(ask, site, in_use, settle):
    site.switch(fault="error")
    first = ask(MAIL, agent=None)
    site.switch(fault=None)
    assert (first.status, ask(MAIL).run, mails(site)) == ("uncertain", first.run, [])
    assert ask(OWN_WORDING.format(*BO)).status == "succeeded"
    settle(first.run)
    assert (ask(MAIL).status, mails(site)) == ("succeeded", [BO, ANA])


def test_an_uncertain_exploration_is_not_made_again(ask, site, model):
    site.switch(fault="fake")
    first, calls = ask(MAIL, url=site.url), model.calls
    site.switch(fault=None)
    for again in (ask(MAIL, url=site.url), ask(f"Please {MAIL}.")):
        assert (again.status, again.run) == ("uncertain", first.run)
    assert (model.calls, mails(site)) == (calls, [])
    assert (ask(MAIL, url=site.url, key="second").status, mails(site)) == ("succeeded", [ANA])


def test_a_partial_run_is_not_explored_from_its_start(ask, site, model, example, library):
    path = example("send-mail", ("\nfinal:", '  - click: button "Gone"\n\nfinal:'))
    library(lambda library: publish(library, workflow_file.load(path)))
    assert ask(MAIL, agent=None).status == "partial"
    assert (ask(MAIL, url=site.url).status, model.calls, mails(site)) == ("partial", 0, [ANA])
