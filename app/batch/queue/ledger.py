"""The ledger in PostgreSQL, with advisory locks instead of file locks.

A file lock ends with its process. An advisory lock ends with its connection, so the process may still be running when
another worker takes over its key. Therefore a new run or write is saved only through the connection that took the
locks.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from wellworn.batch.queue.postgres import Postgres
from wellworn.batch.queue.tickets import TASK
from wellworn.core.result import Entry
from wellworn.library.runs.history import Run, Runs, digest


class SharedRuns(Runs):
    """The ledger that workers share. The library and the saved logins stay in the home folder."""

    def __init__(self, url: str, home: Path) -> None:
        self.server = Postgres(url)
        super().__init__(home)
        self._held: dict[int, int] = {}  # for each lock, `server.losses` when it was taken
        self._is_fenced = False

    def close(self) -> None:
        self.server.close()
        super().close()

    def begin(self, run: Run, workflow_text: str) -> None:
        with self._fenced():
            super().begin(run, workflow_text)

    def reopen(self, run: Run, workflow_text: str) -> None:
        with self._fenced():
            super().reopen(run, workflow_text)

    def record(self, run_id: str, entry: Entry) -> None:
        """Saves a write. A new write or a retry needs the locks. The outcome of a write that was sent does not."""
        if self._read("SELECT FROM writes WHERE run = ? AND number = ? AND state != 'refused'", [run_id, entry.number]):
            return super().record(run_id, entry)
        with self._fenced():
            return super().record(run_id, entry)

    def queued_keys(self) -> set[str]:
        query = "SELECT args ->> 'ticket' FROM procrastinate_jobs WHERE task_name = ? AND status IN ('todo', 'doing')"
        # Parsed here, since PostgreSQL refuses JSON that holds a NUL.
        return {key for (ticket,) in self._read(query, [TASK]) if (key := json.loads(ticket).get("key"))}

    @contextmanager
    def _fenced(self) -> Iterator[None]:
        if any(losses != self.server.losses for losses in self._held.values()):
            raise OSError("The connection to PostgreSQL was lost, and with it this run's locks.")
        self._is_fenced = True
        try:
            yield
        finally:
            self._is_fenced = False

    def _try_lock(self, name: str) -> Callable[[], None] | None:
        number = int(digest(name)[:15], 16)
        # PostgreSQL would grant a lock to its own session again.
        if number in self._held or not self._read("SELECT pg_try_advisory_lock(?)", [number])[0][0]:
            return None
        self._held[number] = self.server.losses
        return partial(self._unlock, number)

    def _unlock(self, number: int) -> None:
        if self._held.pop(number) == self.server.losses:
            with suppress(OSError):  # the connection is gone, and so is the lock
                self.server.query("SELECT pg_advisory_unlock(?)", [number], is_patient=False)

    def _read(self, query: str, arguments: list[Any]) -> list[Any]:
        return self.server.query(query, arguments)

    def _write(self, query: str, arguments: list[Any]) -> None:
        self.server.query(query, arguments, is_patient=not self._is_fenced)
