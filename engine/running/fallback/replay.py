"""Decides whether a stopped replay goes to the agent. The agent's loop is imported only then."""

from wellworn.agent.settings import AgentSettings
from wellworn.core.result import Entry
from wellworn.core.run_errors import RunStopped
from wellworn.engine.preparing.job import Job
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
    if _needs_only_a_repair(attempt, stop) and handover.may_search and handover.may_search():
        handover.wants_search = True
        raise stop
    if (agent := _agent_of(attempt.job)) is None:
        raise stop
    if _has_changed(stop) and not _doubts_of(attempt):
        from wellworn.engine.running.fallback.takeover import take_over

        await take_over(attempt, agent, stop, handover)
    elif not agent.caller and _has_a_failed_last_proof(attempt, stop):  # a caller must hear of a doubt at once
        from wellworn.engine.running.fallback.record_search import look_for_record

        await look_for_record(attempt, agent, stop, handover)
    else:
        raise stop


def _agent_of(job: Job) -> AgentSettings | None:
    is_at_hand = job.agent and (job.agent.has_key or job.agent.caller)
    return job.agent if is_at_hand and not job.is_gate and job.settings.policy != "dry run" else None


def _has_changed(stop: RunStopped) -> bool:
    return stop.cause == "changed" and not stop.retryable


def _needs_only_a_repair(attempt: Attempt, stop: RunStopped) -> bool:
    session = attempt.session
    return _has_changed(stop) and not (session.log.entries or attempt.replay.possible_writes or session.guard.carrier)


def _doubts_of(attempt: Attempt) -> list[Entry]:
    return [entry for entry in attempt.session.log.entries if entry.state == "sent"]


def _has_a_failed_last_proof(attempt: Attempt, stop: RunStopped) -> bool:
    """Whether the last write alone is in doubt, and its proof was read."""
    doubts = _doubts_of(attempt)
    is_the_last = doubts == attempt.session.log.entries[-1:]
    return stop.cause == "unproved" and is_the_last and any(one.proof_failed for one in doubts)
