"""Rules of the try-out that need no browser: what a login may send, a list that fails, and what counts as tried."""

from types import SimpleNamespace

import pytest

from tests.replayer.writes.test_decision import SITE, WORKFLOW, policy, request, write
from wellworn.core.run_errors import RunStopped
from wellworn.core.tried import Ending
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.workflow_file import loads
from wellworn.engine.tryout.controls import Controls, Fooled
from wellworn.engine.tryout.readiness import readiness
from wellworn.engine.tryout.screen import Screen, Sent
from wellworn.replayer.writes.guard import Guard
from wellworn.replayer.writes.interception import Paused
from wellworn.replayer.writes.proof_pages import ProofReading


class Post(Paused):
    proceed = fulfil = None

    def __init__(self, path):
        super().__init__("POST", SITE + path, {}, b"")

    async def block(self):
        self.was_blocked = True


def test_while_it_signs_in_only_the_recorded_login_goes_out_and_only_once(wait_for):
    login = SimpleNamespace(request=request("POST /session"), is_page=False)
    screen = Screen(Guard(None, policy(due=False, is_signing_in=True)), SimpleNamespace(logins=[login]), Sent())
    posts = [Post(path) for path in ("/accept-terms", "/session", "/session")]
    for post in posts:
        wait_for(screen.deals_with(post))
    assert [post.was_blocked for post in posts] == [True, False, True]


@pytest.mark.parametrize("known", [None, SimpleNamespace(logins=[])], ids=["without a recording", "with one"])
def test_the_tasks_write_cannot_leave_as_a_part_of_the_login(known, wait_for):
    screen = Screen(Guard(None, policy(due=False, is_signing_in=True, mode="dry run")), known, Sent())
    post = Post("/rpc")
    post.request = write()
    assert wait_for(screen.deals_with(post))
    assert (post.was_blocked, screen.has_held) == (True, 1)


class ControlsOnAFailingList(Controls):
    def __init__(self, read):
        async def actions():
            return SimpleNamespace(finder=SimpleNamespace(patience=1))

        self.session = SimpleNamespace(prover=SimpleNamespace(side=SimpleNamespace(actions=actions)))
        self.made = SimpleNamespace(screen=SimpleNamespace(fails=None))
        self.read, self.recorded, self.passed = read, {}, []

    async def _read(self, check, values):
        assert self.made.screen.fails(request("GET /parts"))
        return self.read()


def test_a_proof_must_not_take_a_list_that_failed_for_empty(wait_for):
    def stop():
        raise RunStopped("unreachable", "The list did not load.")

    check, careful = Check(load="/", one_more="row"), ControlsOnAFailingList(stop)
    wait_for(careful._is_unreadable_without_its_list(check))
    assert careful.passed == ["never empty while its list fails"]
    with pytest.raises(Fooled, match="takes the list for empty"):
        wait_for(ControlsOnAFailingList(lambda: ProofReading(0))._is_unreadable_without_its_list(check))


@pytest.mark.parametrize("untried", [None, "open /", 'click button "Move"'])
def test_a_workflow_is_ready_only_if_the_try_out_had_each_step(untried):
    file = loads(WORKFLOW + """final: [{load: /, one_more: 'row with "${part}"'}]""")
    steps = [str(step) for step in file.workflow.steps if str(step) != untried]
    problem = readiness(file, [Ending(steps=steps)]).problem
    assert (problem and problem.step) == untried
