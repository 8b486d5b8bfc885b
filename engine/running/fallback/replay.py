"""Decides whether a stopped replay goes to the agent. The agent's code is imported only then."""

from wellworn.core.run_errors import RunStopped
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.fallback.handover import Handover


async def replay_or_hand_over(attempt: Attempt, handover: Handover) -> None:
    """Returns if the task is done, by the replay or the agent, and raises RunStopped otherwise."""
    try:
        await attempt.replay.start()
    except RunStopped as stop:
        await _hand_over(attempt, stop, handover)
    finally:
        await attempt.replay.leave_blocks()


async def _hand_over(attempt: Attempt, stop: RunStopped, handover: Handover) -> None:
    job, entries = attempt.job, attempt.session.log.entries
    doubts = [entry for entry in entries if entry.state == "sent"]
    is_untouched = not (entries or attempt.replay.possible_writes or attempt.session.guard.carrier)
    needs_a_repair = stop.cause == "changed" and is_untouched and not stop.retryable
    if needs_a_repair and handover.may_search and handover.may_search():
        handover.wants_search = True
        raise stop
    if not (job.agent and (job.agent.has_key or job.agent.caller)) or job.is_gate or job.settings.policy == "dry run":
        raise stop
    if stop.cause == "changed" and not (doubts or stop.retryable):
        from wellworn.engine.running.fallback.takeover import take_over

        await take_over(attempt, job.agent, stop, handover)
    elif job.agent.caller:
        raise stop  # it must hear at once that a write is in doubt
    elif stop.cause == "unproved" and doubts == entries[-1:] and any(one.proof_failed for one in doubts):
        from wellworn.engine.running.fallback.record_search import look_for_record

        await look_for_record(attempt, job.agent, stop, handover)
    else:
        raise stop
