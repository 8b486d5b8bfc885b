"""Decides whether a stopped replay goes to the agent. Until then, nothing of the agent is imported."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from wellworn.core.result import Entry, Result, Spent
from wellworn.core.run_errors import RunStopped
from wellworn.engine.attempt import Attempt


@dataclass
class Handover:
    trace: Path  # where the agent's session is recorded
    earlier: Callable[[Entry], int]  # counts the writes of earlier runs whose records would pass for this one's
    why: str | None = None  # the replay stopped; None while the agent has not been called
    spent: Spent = field(default_factory=Spent)
    candidate: str | None = None

    async def run(self, attempt: Attempt) -> None:
        """Replays. Returns if the task is done, by the replay or the agent, and raises Stop otherwise."""
        try:
            await attempt.replay.run()
        except RunStopped as stop:
            job, entries = attempt.job, attempt.session.writer.entries
            doubts = [entry for entry in entries if entry.state == "sent"]
            if not (job.agent and job.agent.has_key) or job.is_gate or job.settings.policy == "dry run":
                raise
            if stop.cause == "changed" and not (doubts or stop.retryable):
                from wellworn.engine.fallback.takeover import take_over

                await take_over(attempt, job.agent, stop, self)
            elif stop.cause == "unproved" and doubts == entries[-1:] and any(one.proof_failed for one in doubts):
                from wellworn.engine.fallback.record_search import look_for_record

                await look_for_record(attempt, job.agent, stop, self)
            else:
                raise

    def add_to(self, result: Result) -> None:
        result.handed_over, result.model_calls, result.model_tokens = self.why, self.spent.calls, self.spent.tokens
        result.candidate = self.candidate
