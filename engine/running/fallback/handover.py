"""What a run records about its agent: why it was called, what it cost, and the candidate that it made."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from wellworn.core.result import Entry, Result, Spent


@dataclass
class Handover:
    trace: Path  # where the agent's session is recorded
    earlier: Callable[[Entry], int]  # counts the writes of earlier runs whose records look like this write's
    may_search: Callable[[], bool] | None = None  # whether a stop before any write goes to the search without a model
    wants_search: bool = False
    why: str | None = None  # why the replay stopped; None until a repair or the agent goes on with it
    spent: Spent = field(default_factory=Spent)
    candidate: str | None = None
    doubts: list[str] = field(default_factory=list)  # why the candidate must not run before a person has read it

    def add_to(self, result: Result) -> None:
        result.handed_over = self.why
        result.model_calls = self.spent.calls
        result.model_tokens = self.spent.tokens
        result.candidate = self.candidate
