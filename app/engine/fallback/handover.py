"""What a run keeps about its agent: why it was called, what it cost, and what it left."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from wellworn.core.result import Entry, Result, Spent


@dataclass
class Handover:
    trace: Path  # where the agent's session is recorded
    earlier: Callable[[Entry], int]  # counts the writes of earlier runs whose records look like this write's
    why: str | None = None  # the replay stopped; None while the agent has not been called
    spent: Spent = field(default_factory=Spent)
    candidate: str | None = None

    def add_to(self, result: Result) -> None:
        result.handed_over = self.why
        result.model_calls = self.spent.calls
        result.model_tokens = self.spent.tokens
        result.candidate = self.candidate
