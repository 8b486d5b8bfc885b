"""The ledger interface that the guarded browser uses."""

from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Protocol

from wellworn.core.result import Entry, WriteState

EarlierItems = dict[str, tuple[str, WriteState]]  # the run that wrote for an item, and that write's state


class Ledger(Protocol):
    """The writes of one run."""

    def record(self, entry: Entry) -> None:
        """Adds or replaces the entry, durably, before it returns. Raises OSError if it cannot."""

    def turn(self, claim: str) -> AbstractAsyncContextManager[None]:
        """A lock that is held from baseline to proof, so that runs whose proofs overlap take turns."""

    def earlier_items(self) -> EarlierItems:
        """What runs of this workflow on this site did for the items of a loop. Raises OSError if it cannot tell."""

    def has_claim(self, claim: str) -> bool:
        """Whether any run has saved a write with this claim."""


class NoLedger:
    """For a session whose writes are faked, or saved in a ledger elsewhere."""

    def record(self, entry: Entry) -> None:
        pass

    def turn(self, claim: str) -> AbstractAsyncContextManager[None]:
        return nullcontext()

    def earlier_items(self) -> EarlierItems:
        return {}

    def has_claim(self, claim: str) -> bool:
        return False
