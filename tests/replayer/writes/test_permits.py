"""A permit is open for one step, and until something goes wrong."""

import pytest

from tests.replayer.writes.test_decision import policy, write
from wellworn.replayer.writes.decision import BlockUnknown, SendWrite, decide
from wellworn.replayer.writes.guard import Guard, Permit


@pytest.fixture
def guard():
    return Guard(None, policy(due=False))


def permit_of(guard):
    return Permit(list(guard.policy.workflow.writes[0].sends), enter=None)


def test_a_write_that_comes_after_its_step_is_blocked(guard):
    with guard.permitting(permit_of(guard)):
        assert type(decide(write(), guard.policy)) is SendWrite
    assert type(decide(write(), guard.policy)) is BlockUnknown


@pytest.mark.parametrize(("name", "value"), [("held_back", write(part="Nut")), ("error", OSError())])
def test_no_part_of_a_write_follows_a_wrong_part_or_a_failed_ledger(guard, name, value):
    with guard.permitting(permit := permit_of(guard)):
        setattr(permit, name, value)
        assert type(decide(write(), guard.policy)) is BlockUnknown
