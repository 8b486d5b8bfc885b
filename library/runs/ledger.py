"""The ledger as it is stored: the `writes` table, with a row for each write of each run."""

from contextlib import nullcontext

from wellworn.core.result import Entry, WriteState
from wellworn.library.runs.tables import Tables

RUNS_WITH_WRITES = "SELECT run FROM writes WHERE state != 'refused'"
RUNS_IN_DOUBT = "SELECT run FROM writes WHERE state = 'sent'"


class StoredLedger(Tables):
    def record(self, run_id: str, entry: Entry) -> None:
        """Saves the entry. An entry keeps its place in the order of writes when its state changes."""
        # If a power cut loses a write's outcome, the write is in doubt again, which is safe. A caveat must not be lost.
        is_urgent = entry.state == "sent" and (entry.response is None or bool(entry.caveat))
        with nullcontext() if is_urgent else self._synced_later():
            self._write(
                "INSERT INTO writes (run, number, claim, state, entry) VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT (run, number) DO UPDATE "
                "SET claim = excluded.claim, state = excluded.state, entry = excluded.entry",
                [run_id, entry.number, entry.claim, entry.state, entry.model_dump_json()],
            )

    def entries(self, run_id: str) -> list[Entry]:
        rows = self._read("SELECT entry FROM writes WHERE run = ? ORDER BY number", [run_id])
        return [Entry.from_stored(text) for (text,) in rows]

    def loop_items(self, run_id: str) -> dict[str, tuple[str, WriteState]]:
        """By item, the run that wrote for it or may have. Only runs of this run's workflow and site count."""
        alike = "SELECT other.id FROM runs other JOIN runs own USING (workflow, site) WHERE own.id = ?"
        query = f"SELECT run, entry FROM writes WHERE state != 'refused' AND entry LIKE ? AND run IN ({alike})"
        entries = ((run, Entry.from_stored(text)) for run, text in self._read(query, ['%"loop_item":"%', run_id]))
        return {entry.loop_item: (run, entry.state) for run, entry in entries if entry.loop_item}

    def has_claim(self, claim: str) -> bool:
        return bool(self._read("SELECT 1 FROM writes WHERE claim = ? LIMIT 1", [claim]))

    def with_writes(self) -> set[str]:
        """The ids of the runs that wrote, or may have."""
        return {run for (run,) in self._read(RUNS_WITH_WRITES, [])}

    def rivals(self, run_id: str, entry: Entry) -> int:
        """How many later writes may have added a record that looks like this write's record."""
        return self._alike(run_id, entry, ">")

    def forerunners(self, run_id: str, entry: Entry) -> int:
        """How many earlier writes may have added a record that looks like this write's record."""
        return self._alike(run_id, entry, "<")

    def _alike(self, run_id: str, entry: Entry, order: str) -> int:
        own = "SELECT rowid FROM writes WHERE run = ? AND number = ?"
        query = f"SELECT count(*) FROM writes WHERE claim = ? AND state != 'refused' AND rowid {order} ({own})"
        return int(self._read(query, [entry.claim, run_id, entry.number])[0][0])
