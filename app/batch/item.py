"""One row of a batch: its job, and what became of it."""

from dataclasses import dataclass

from wellworn.core.result import Result
from wellworn.engine.job import Job


@dataclass
class Item:
    label: str  # how a message names it
    job: Job
    rank: tuple[str, ...] = ()  # orders identical rows the same way, however they are sorted
    key: str | None = None  # for its job, when that is run
    result: Result | None = None
    is_due: bool = True
    is_in_doubt: bool = False  # an earlier run may have written

    def let_go_of_details(self) -> None:
        """Of a row that went well. The ledger has them, and a long batch would pile them up."""
        if self.result and not self.result.exit_code:
            self.result.steps, self.result.writes, self.result.blocked = [], [], []
