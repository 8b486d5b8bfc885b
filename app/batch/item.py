"""One row of a batch: its job and its result."""

from dataclasses import dataclass, fields
from typing import Self

from wellworn.core.result import Result
from wellworn.core.workflow.template import Value
from wellworn.engine.preparing.job import Job


@dataclass(frozen=True, slots=True)
class Success:
    """The part of a successful row's result that a batch still needs.

    The rest is only in the ledger, to save memory.
    """

    status: str
    reason: str
    proof: str | None
    run: str
    way: str | None
    why_browser: str | None
    candidate: str | None
    repair: str | None
    model_calls: int
    outputs: dict[str, Value]
    cause: None
    exit_code: int

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(*(getattr(result, field.name) for field in fields(cls)))


@dataclass
class Item:
    label: str  # the row's name in messages
    job: Job
    rank: tuple[str, ...] = ()  # orders identical rows the same way, however the file is sorted
    identity: str | None = None  # its cell in the column that identifies a row
    key: str | None = None  # the key that its job runs with
    result: Result | Success | None = None
    is_due: bool = True
    is_in_doubt: bool = False  # an earlier run may have written
    has_failed_before: bool = False
    goes_on: bool = False  # its run is partial, and does the rest now

    def refuse(self, reason: str) -> None:
        """Keeps this row from being sent. The others go on."""
        self.result, self.is_due = Result(status="failed", cause="bad_input", reason=reason), False

    def let_go_of_details(self) -> None:
        if isinstance(self.result, Result) and not self.result.exit_code:
            self.result = Success.of(self.result)
