"""What the agent is told when a run stops."""

from wellworn.agent.prompts import brief
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.compare import spelled
from wellworn.core.workflow.model import Check
from wellworn.engine.running.agent_session import task_of
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.fallback.stops import Stops
from wellworn.replayer.blocks import Block

_BE_BRIEF = "Make as many calls in one reply as you can foresee, finish too. Those after a failed one are not made."


def opening(attempt: Attempt, stops: Stops, unread: Check | None) -> str:
    login = attempt.job.workflow.login
    stopped = "It stopped in its login" if stops.is_in_login else "It stopped"
    return brief(
        f"Task: {task_of(attempt)}",
        ("The login's steps:", (f"- {step}" for step in (login.steps if login else []))),
        _place(attempt, stops),
        unread_list(unread, stops.latest) if unread else f"{stopped}: {stops.latest.message}",
        _BE_BRIEF,
    )


def stopped_again(attempt: Attempt, stops: Stops, unread: Check | None, last_block: Block) -> str:
    """The steps are listed again only if they are another block's, or another round's."""
    where = f"with {stops.progress.position} of its steps done"
    return brief(
        unread_list(unread, stops.latest) if unread else f"The workflow stopped again, {where}: {stops.latest.message}",
        "" if stops.progress.block is last_block else _place(attempt, stops),
    )


def unread_list(check: Check | None, stop: RunStopped) -> str:
    return (
        f"Nothing was written, since the list that proves the write cannot be read: {stop.message}\n"
        f"The proof was {spelled(check) if check else ''}. In this other tab, find the list that will show the stored "
        "record, and call point. If the old proof searched for a value, search for it too. Writes are blocked until "
        "then, and the workflow goes on by itself afterwards."
    )


def _place(attempt: Attempt, stops: Stops) -> str:
    secrets, progress = attempt.job.workflow.secrets, stops.progress
    values = [f"- ${{{name}}}: {str(one)[:500]}" for name, one in attempt.session.values.items() if name not in secrets]
    listed = [
        f"{number}. {step} (a write: {step.irreversible})" if step.irreversible else f"{number}. {step}"
        for number, step in enumerate(progress.steps, 1)
    ]
    return brief(
        ("Values, which you may also type as placeholders:", values),
        *map(_around, attempt.replay.blocks[1:]),
        ("Steps done:", listed[: progress.position]),
        ("Steps left:", listed[progress.position :]),
    )


def _around(block: Block) -> str:
    if block.loop:
        return f"The run is in a round of `{block.owner}`. Do only this round: the workflow does the others."
    side = "then" if block.owner and block.written is block.owner.then else "else"
    return f"The workflow's `{block.owner}` has chosen `{side}`. Do only the steps of that side."
