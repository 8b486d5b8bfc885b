"""One run's view of the ledger, in which each write is saved before it is sent."""

from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Protocol

from wellworn.core.bookmark import Bookmark, Sighting
from wellworn.core.masking import Masker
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


class LedgerStore(Protocol):
    """The writes of all runs. The library keeps them in SQLite, and the queue in PostgreSQL."""

    def record(self, run_id: str, entry: Entry) -> None: ...

    def lock(self, name: str) -> AbstractAsyncContextManager[None]: ...

    def loop_items(self, run_id: str) -> EarlierItems: ...

    def has_claim(self, claim: str) -> bool: ...


@dataclass(frozen=True)
class RunLedger:
    """The ledger of a run whose writes are real. It masks the run's secrets before an entry is stored."""

    store: LedgerStore
    run_id: str
    masker: Masker
    seals: dict[str, str] = field(default_factory=dict)
    _entered: dict[int, Entry] = field(default_factory=dict)

    @property
    def entries(self) -> list[Entry]:
        """The entries from memory, so that a run keeps its verdict when the ledger can no longer be read."""
        return list(self._entered.values())

    def record(self, entry: Entry) -> None:
        shown = entry.model_dump(include={"what", "request", "values", "ids", "page", "created"})
        masked = entry.model_copy(update=self.masker.data(shown))
        masked.seals, masked.bookmark = entry.seals or self.seals, entry.bookmark and self._masked(entry.bookmark)
        if masked != self._entered.get(entry.number):
            self.store.record(self.run_id, masked)
            self._entered[entry.number] = masked

    def go_on_from(self, entries: list[Entry]) -> None:
        """Takes up the writes that this run made before it stopped."""
        self._entered.update({entry.number: entry for entry in entries})

    def _masked(self, bookmark: Bookmark) -> Bookmark:
        texts = self.masker.data(bookmark.model_dump(include={"values", "ids", "url"}))
        shown = {
            name: Sighting(place=one.place, words=self.masker.text(one.words)) for name, one in bookmark.shown.items()
        }
        return bookmark.model_copy(update=texts | {"shown": shown})

    def turn(self, claim: str) -> AbstractAsyncContextManager[None]:
        return self.store.lock(f"claim {claim}")

    def earlier_items(self) -> EarlierItems:
        return self.store.loop_items(self.run_id)

    def has_claim(self, claim: str) -> bool:
        return self.store.has_claim(claim)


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
