"""The history of runs, and the ledger of their writes."""

import asyncio
import hashlib
import json
import os
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from wellworn.core.formats.errors import BadInput
from wellworn.core.formats.masking import Masker
from wellworn.core.formats.result import Entry, Result
from wellworn.core.formats.template import Value

from .database import open_database

LOCK_POLL_S = 0.02


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


@dataclass(frozen=True)
class Run:
    id: str
    key: str | None
    request: str  # a digest of the task, the site and the values
    workflow: str
    path: str
    digest: str  # of the workflow's text
    site: str
    params: dict[str, Value]
    started: str
    result: Result | None  # None while it runs, and after a crash


class Runs:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.db = open_database(home)

    def begin(self, run: Run, workflow_text: str) -> None:
        row = {**vars(run), "params": json.dumps(run.params)}
        with self._writing():
            self.db.execute("INSERT OR IGNORE INTO workflows VALUES (?, ?)", [run.digest, workflow_text])
            self.db.table("runs").insert(row)

    def finish(self, run_id: str, result: Result) -> None:
        with self._writing():
            self.db.execute(
                "UPDATE runs SET status = ?, result = ? WHERE id = ?", [result.status, result.model_dump_json(), run_id]
            )

    def record(self, run_id: str, entry: Entry) -> None:
        """An entry keeps its place in the order of writes when its state changes."""
        with self._writing():
            self.db.execute(
                "INSERT INTO writes VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET state = excluded.state, entry = excluded.entry",
                [run_id, entry.number, entry.claim, entry.state, entry.model_dump_json()],
            )

    def get(self, run_id: str) -> Run:
        """By its id, or by a beginning that no other id has."""
        found = self._select("substr(id, 1, ?) = ?", [len(run_id), run_id], 2)
        if len(found) != 1:
            raise BadInput(
                f"{'Several runs begin' if found else 'No run begins'} with {run_id}. `wellworn runs` lists them."
            )
        return found[0]

    def latest(self, limit: int, *, key: str | None = None) -> list[Run]:
        return self._select("1" if key is None else "key = ?", [] if key is None else [key], limit)

    def has_succeeded(self, workflow_text: str) -> bool:
        return bool(self._select("digest = ? AND status = 'succeeded'", [digest(workflow_text)], 1))

    def unsettled(self, request: str) -> Run | None:
        """A run of this request with a write in doubt."""
        in_doubt = "request = ? AND id IN (SELECT run FROM writes WHERE state = 'sent')"
        return next(iter(self._select(in_doubt, [request], 1)), None)

    def workflow_text(self, run: Run) -> str:
        return str(self.db.table("workflows").get(run.digest)["text"])

    def entries(self, run_id: str) -> list[Entry]:
        rows = self.db.execute("SELECT entry FROM writes WHERE run = ? ORDER BY number", [run_id])
        return [Entry.model_validate_json(text) for (text,) in rows]

    def rivals(self, run_id: str, entry: Entry) -> int:
        """How many later writes may have added a record that would pass for this one's."""
        own = "SELECT rowid FROM writes WHERE run = ? AND number = ?"
        query = f"SELECT count(*) FROM writes WHERE claim = ? AND state != 'refused' AND rowid > ({own})"
        return int(self.db.execute(query, [entry.claim, run_id, entry.number]).fetchone()[0])

    @asynccontextmanager
    async def lock(self, name: str) -> AsyncIterator[None]:
        """Waits for other processes and tasks. The system frees the lock of a process that dies."""
        lock = self._lock(name)
        while not _acquired(lock):
            await asyncio.sleep(LOCK_POLL_S)
        try:
            yield
        finally:
            _release(lock)

    def is_running(self, run: Run) -> bool:
        lock = self._lock(f"run {run.id}")
        if run.result is not None:
            return False
        if not _acquired(lock):
            return True
        _release(lock)
        return self.get(run.id).result is not None  # it ended since `run` was read, so it did not crash

    def _lock(self, name: str) -> FileLock:
        return FileLock(self.home / "locks" / digest(name), thread_local=False)

    def _select(self, where: str, arguments: list[Any], limit: int) -> list[Run]:
        arguments = [a.encode(errors="replace").decode() if isinstance(a, str) else a for a in arguments]
        rows = self.db.table("runs").rows_where(where, arguments, order_by="rowid DESC", limit=limit)
        return [_run_from(row) for row in rows]

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self.db.atomic():
                yield
        except sqlite3.Error as error:
            raise OSError(f"{self.home / 'wellworn.db'}: {error}") from error


@dataclass(frozen=True)
class RunLedger:
    """One run's view of the ledger, as the guarded browser wants it."""

    runs: Runs
    run_id: str
    masker: Masker

    def record(self, entry: Entry) -> None:
        shown = entry.model_dump(include={"what", "request", "values", "page", "created"})
        self.runs.record(self.run_id, entry.model_copy(update=self.masker.data(shown)))

    def turn(self, claim: str) -> AbstractAsyncContextManager[None]:
        return self.runs.lock(f"claim {claim}")


def new_run_id() -> str:
    return os.urandom(6).hex()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _acquired(lock: FileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True


def _release(lock: FileLock) -> None:
    """filelock never takes a file that was removed, so the holder may remove it. On Windows filelock does that."""
    with suppress(OSError):
        Path(lock.lock_file).unlink()
    lock.release()


def _run_from(row: dict[str, Any]) -> Run:
    del row["status"]
    row["params"], row["result"] = (
        json.loads(row["params"]),
        row["result"] and Result.model_validate_json(row["result"]),
    )
    return Run(**row)
