"""The history of runs, and the ledger of their writes."""

import asyncio
import hashlib
import json
import logging
import os
import sqlite3
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from wellworn.core.errors import BadInput
from wellworn.core.masking import Masker
from wellworn.core.result import Entry, Result, WriteState
from wellworn.core.workflow.template import Value
from wellworn.library.database import open_database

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


_RUN_COLUMNS = ", ".join(column.name for column in fields(Run))
# What `by_key` and `spent` give for every successful run. A batch's whole results would take over a gigabyte.
SUCCEEDED = Result(status="succeeded")
_BRIEF_COLUMNS = _RUN_COLUMNS.replace("result", "CASE WHEN status = 'succeeded' THEN status ELSE result END")
_IDS_PER_QUERY = 500
_WITH_WRITES = "SELECT run FROM writes WHERE state != 'refused'"


class Runs:
    """The run history. Its SQL works on both SQLite and PostgreSQL, so a subclass can keep the ledger on a server."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.db = open_database(home)

    def close(self) -> None:
        self.db.close()

    def begin(self, run: Run, workflow_text: str) -> None:
        row = {**vars(run), "params": json.dumps(run.params)}
        with self._synced_later():
            self._write("INSERT INTO workflows VALUES (?, ?) ON CONFLICT DO NOTHING", [run.digest, workflow_text])
            self._write(f"INSERT INTO runs ({_RUN_COLUMNS}) VALUES ({', '.join('?' * len(row))})", list(row.values()))

    def finish(self, run_id: str, result: Result) -> None:
        with self._synced_later():
            query = "UPDATE runs SET status = ?, result = ? WHERE id = ?"
            self._write(query, [result.status, result.model_dump_json(), run_id])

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

    @contextmanager
    def _synced_later(self) -> Iterator[None]:
        """Delays the disk sync. The change survives a crash at once, and a power cut once the next write is sent."""
        self.db.execute("PRAGMA synchronous = NORMAL")
        try:
            yield
        finally:
            self.db.execute("PRAGMA synchronous = FULL")

    def get(self, run_id: str) -> Run:
        """The run with this id, or with a prefix that no other id has."""
        found = self._select("substr(id, 1, ?) = ?", [len(run_id), run_id], 2)
        if len(found) != 1:
            raise BadInput(
                f"{'Several runs begin' if found else 'No run begins'} with {run_id}. `wellworn runs` lists them."
            )
        return found[0]

    def latest(
        self, limit: int, *, key: str | None = None, status: str | None = None, workflow: str | None = None
    ) -> list[Run]:
        """The latest runs. The statuses running and crashed both select the runs that have no result."""
        is_unfinished = status in ("running", "crashed")
        given = {"key": key, "status": None if is_unfinished else status, "workflow": workflow}
        wanted = {column: value for column, value in given.items() if value is not None}
        where = ["result IS NULL" if is_unfinished else "TRUE", *(f"{column} = ?" for column in wanted)]
        return self._select(" AND ".join(where), list(wanted.values()), limit)

    def workflow_names(self) -> list[str]:
        return [name for (name,) in self._read("SELECT DISTINCT workflow FROM runs", [])]

    def of_workflow(self, name: str, limit: int, *, digest: str | None = None) -> list[Run]:
        """The workflow's runs, the latest first. With `digest`, only the runs of that exact text."""
        return self._select("digest = ?" if digest else "workflow = ?", [digest or name], limit)

    def by_key(self, prefix: str) -> dict[str, Run]:
        """The last run of each key that has this prefix. A success has `SUCCEEDED` as its result."""
        found = self._select("substr(key, 1, ?) = ?", [len(prefix), prefix], sys.maxsize, _BRIEF_COLUMNS)
        return {run.key: run for run in reversed(found) if run.key}

    def results(self, run_ids: list[str]) -> Iterator[tuple[str, Result]]:
        """The whole results of these finished runs by id, read a few at a time."""
        for start in range(0, len(run_ids), _IDS_PER_QUERY):
            some = run_ids[start : start + _IDS_PER_QUERY]
            for run_id, text in self._read(
                f"SELECT id, result FROM runs WHERE id IN ({', '.join('?' * len(some))})", some
            ):
                yield run_id, Result.model_validate_json(text)

    def queued_keys(self) -> set[str]:
        """The keys of the jobs that are waiting or running. Only a shared ledger has a queue."""
        return set()

    def with_writes(self) -> set[str]:
        """The ids of the runs that wrote, or may have."""
        return {run for (run,) in self._read(_WITH_WRITES, [])}

    def spent(self, workflow: str, site: str, *, but: str) -> list[Run]:
        """The runs with a key that wrote or may have, the latest first. Skips keys that begin with `but`."""
        where = f"workflow = ? AND site = ? AND substr(key, 1, ?) != ? AND id IN ({_WITH_WRITES})"
        return self._select(where, [workflow, site, len(but), but], sys.maxsize, _BRIEF_COLUMNS)

    def has_succeeded(self, workflow_text: str) -> bool:
        return bool(self._select("digest = ? AND status = 'succeeded'", [digest(workflow_text)], 1))

    def unsettled(self, request: str) -> Run | None:
        """A run of this request with a write in doubt."""
        in_doubt = "request = ? AND id IN (SELECT run FROM writes WHERE state = 'sent')"
        return next(iter(self._select(in_doubt, [request], 1)), None)

    def workflow_text(self, run: Run) -> str:
        return str(self._read("SELECT text FROM workflows WHERE digest = ?", [run.digest])[0][0])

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

    def count_after(self, run_id: str, workflow_digest: str) -> int:
        """How many runs of this workflow's text began after that run. All of them, if that run is unknown."""
        place = "coalesce((SELECT rowid FROM runs WHERE id = ?), 0)"
        query = f"SELECT count(*) FROM runs WHERE digest = ? AND rowid > {place}"
        return int(self._read(query, [workflow_digest, run_id])[0][0])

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

    @asynccontextmanager
    async def lock(self, name: str) -> AsyncIterator[None]:
        """Waits for other processes and tasks. The system frees the lock of a process that dies."""
        while not (release := self._try_lock(name)):
            await asyncio.sleep(LOCK_POLL_S)
        try:
            yield
        finally:
            release()

    def is_running(self, run: Run) -> bool:
        if run.result is not None:
            return False
        if not (release := self._try_lock(f"run {run.id}")):
            return True
        release()
        return self.get(run.id).result is not None  # it ended since `run` was read, so it did not crash

    def _try_lock(self, name: str) -> Callable[[], None] | None:
        """Takes the lock, and returns a function that releases it. None if the lock is already taken."""
        lock = FileLock(self.home / "locks" / digest(name), thread_local=False)
        return partial(_release, lock) if _acquired(lock) else None

    def _select(self, where: str, arguments: list[Any], limit: int, columns: str = _RUN_COLUMNS) -> list[Run]:
        arguments = [a.encode(errors="replace").decode() if isinstance(a, str) else a for a in arguments]
        query = f"SELECT {columns} FROM runs WHERE {where} ORDER BY rowid DESC LIMIT ?"
        return [_run_from(row) for row in self._read(query, [*arguments, limit])]

    def _read(self, query: str, arguments: list[Any]) -> list[Any]:
        return self.db.execute(query, arguments).fetchall()

    def _write(self, query: str, arguments: list[Any]) -> None:
        try:
            with self.db.atomic():
                self.db.execute(query, arguments)
        except sqlite3.Error as error:
            raise OSError(f"{self.home / 'wellworn.db'}: {error}") from error


@dataclass(frozen=True)
class RunLedger:
    """One run's view of the ledger, with the interface that the guarded browser uses."""

    runs: Runs
    run_id: str
    masker: Masker
    _entered: dict[int, Entry] = field(default_factory=dict)

    @property
    def entries(self) -> list[Entry]:
        """The entries from memory, so that a run keeps its verdict when the ledger can no longer be read."""
        return list(self._entered.values())

    def record(self, entry: Entry) -> None:
        shown = entry.model_dump(include={"what", "request", "values", "ids", "page", "created"})
        masked = entry.model_copy(update=self.masker.data(shown))
        if masked != self._entered.get(entry.number):
            self.runs.record(self.run_id, masked)
            self._entered[entry.number] = masked

    def turn(self, claim: str) -> AbstractAsyncContextManager[None]:
        return self.runs.lock(f"claim {claim}")

    def earlier_items(self) -> dict[str, tuple[str, WriteState]]:
        return self.runs.loop_items(self.run_id)

    def has_claim(self, claim: str) -> bool:
        return self.runs.has_claim(claim)


def new_run_id() -> str:
    return os.urandom(6).hex()


def now() -> str:
    return days_ago(0)


def days_ago(days: float) -> str:
    return (datetime.now(UTC) - timedelta(days)).isoformat(timespec="seconds")


def _acquired(lock: FileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True


def _release(lock: FileLock) -> None:
    """Removes the lock's file, which is safe: filelock never locks a removed file. On Windows filelock removes it."""
    with suppress(OSError):
        Path(lock.lock_file).unlink()
    lock.release()


def _run_from(values: tuple[Any, ...]) -> Run:
    row = dict(zip(_RUN_COLUMNS.split(", "), values, strict=True))
    row["params"], stored = json.loads(row["params"]), row["result"]
    row["result"] = SUCCEEDED if stored == "succeeded" else stored and Result.model_validate_json(stored)
    return Run(**row)


@contextmanager
def warning_if_not_stored(run_id: str) -> Iterator[None]:
    """A result must reach its caller, also if the disk is full."""
    try:
        yield
    except OSError as error:
        logging.getLogger("wellworn").warning("The result of run %s could not be stored: %s", run_id, error)
