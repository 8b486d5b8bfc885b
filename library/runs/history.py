"""The history of runs."""

import hashlib
import json
import logging
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractAsyncContextManager, contextmanager
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.core.workflow.template import Value
from wellworn.library.runs.invocation import Invocation
from wellworn.library.runs.ledger import RUNS_IN_DOUBT, RUNS_WITH_WRITES, StoredLedger
from wellworn.library.runs.locks import Release, holding, try_file_lock
from wellworn.library.seals import Seals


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
    account: str = ""
    invocation: Invocation = field(default_factory=Invocation)
    dismissed: str | None = None  # when a person said that it needs nobody

    @property
    def file(self) -> Path:
        """The workflow's path from any folder."""
        return Path(self.invocation.folder, self.path)

    @property
    def named_as(self) -> Path:
        """The workflow as the command named it. The run's settings file is beside this."""
        return Path(self.invocation.folder, next(iter(self.invocation.arguments), self.path))


_RUN_COLUMNS = ", ".join(column.name for column in fields(Run))
# What `by_key` and `spent` give for every successful run. A batch's whole results would take over a gigabyte.
SUCCEEDED = Result(status="succeeded")
_BRIEF_COLUMNS = _RUN_COLUMNS.replace("result", "CASE WHEN status = 'succeeded' THEN status ELSE result END")
_IDS_PER_QUERY = 500
_PLACE = "(SELECT rowid FROM runs WHERE id = ?)"
# The inner queries read only an index. The rows themselves, with their results, are many times as large.
_ID_BEGINS = "rowid IN (SELECT rowid FROM runs WHERE substr(id, 1, ?) = ?)"
_KEY_BEGINS = "rowid IN (SELECT rowid FROM runs WHERE substr(key, 1, ?) = ?)"
_WROTE = f"EXISTS ({RUNS_WITH_WRITES} AND run = runs.id)"


class Runs(StoredLedger):
    """The run history, with the ledger and the locks that its runs share."""

    def begin(self, run: Run, workflow_text: str) -> None:
        row = {**vars(run), "params": json.dumps(run.params), "invocation": run.invocation.stored()}
        row["account"] = run.account.encode(errors="replace").decode()
        with self._synced_later():
            self._write("INSERT INTO workflows VALUES (?, ?) ON CONFLICT DO NOTHING", [run.digest, workflow_text])
            self._write(f"INSERT INTO runs ({_RUN_COLUMNS}) VALUES ({', '.join('?' * len(row))})", list(row.values()))

    def change_text(self, run_id: str, workflow_text: str) -> None:
        """For a run that goes on with a repair, before its first write. Its proof may be repeated from this text."""
        with self._synced_later():
            self._write(
                "INSERT INTO workflows VALUES (?, ?) ON CONFLICT DO NOTHING", [digest(workflow_text), workflow_text]
            )
            self._write("UPDATE runs SET digest = ? WHERE id = ?", [digest(workflow_text), run_id])

    def reopen(self, run: Run, workflow_text: str) -> None:
        """Lets a partial run go on, with today's values and workflow. It keeps the writes that were made."""
        row = {"request": run.request, "path": run.path, "digest": run.digest, "params": json.dumps(run.params)}
        row["invocation"] = run.invocation.stored()
        changes = ", ".join([*(f"{column} = ?" for column in row), "status = NULL", "result = NULL"])
        with self._synced_later():
            self._write("INSERT INTO workflows VALUES (?, ?) ON CONFLICT DO NOTHING", [run.digest, workflow_text])
            self._write(f"UPDATE runs SET {changes} WHERE id = ?", [*row.values(), run.id])
            self._write("DELETE FROM writes WHERE run = ? AND state = 'refused'", [run.id])

    def finish(self, run_id: str, result: Result) -> None:
        with self._synced_later():
            query = "UPDATE runs SET status = ?, result = ? WHERE id = ?"
            self._write(query, [result.status, result.model_dump_json(exclude={"summary"}), run_id])

    def get(self, run_id: str) -> Run:
        """The run with this id, or with a prefix that no other id has."""
        found = self._select("id = ?", [run_id], 1) or self._select(_ID_BEGINS, [len(run_id), run_id], 2)
        if len(found) != 1:
            raise BadInput(
                f"{'Several runs begin' if found else 'No run begins'} with {run_id}. `wellworn runs` lists them."
            )
        return found[0]

    def latest(self, limit: int, **filters: str | None) -> list[Run]:
        return list(self.listing(limit, **filters))

    def listing(
        self,
        limit: int,
        *,
        key: str | None = None,
        status: str | None = None,
        workflow: str | None = None,
        since: str | None = None,
    ) -> Iterator[Run]:
        """The latest runs, parsed one by one. `running` and `crashed` both select the runs that have no result."""
        is_unfinished = status in ("running", "crashed")
        given = {
            "key = ?": key,
            "status = ?": None if is_unfinished else status,
            "workflow = ?": workflow,
            "rowid IN (SELECT rowid FROM runs WHERE started >= ?)": since,  # by the index
        }
        wanted = {test: value for test, value in given.items() if value is not None}
        where = ["status IS NULL" if is_unfinished else "TRUE", *wanted]
        return self._each(" AND ".join(where), list(wanted.values()), limit)

    def open_ended(self) -> list[Run]:
        """The runs that are uncertain, partial or without a result, unless they were dismissed."""
        ids = "SELECT id FROM runs WHERE status IS NULL UNION ALL SELECT id FROM runs WHERE status IN (?, ?)"
        return self._select(f"id IN ({ids}) AND dismissed IS NULL", ["uncertain", "partial"], sys.maxsize)

    def repeats_of(self, run: Run) -> list[Run]:
        """The last later run with the same key, and the last with the same request."""
        alike = {"key": run.key, "request": run.request}
        later = (self._select(f"{name} = ? AND rowid > {_PLACE}", [value, run.id], 1) for name, value in alike.items())
        return [repeat for found in later for repeat in found]

    def is_a_repeat(self, run: Run) -> bool:
        """Whether an earlier run had its key."""
        return bool(self._read(f"SELECT 1 FROM runs WHERE key = ? AND rowid < {_PLACE} LIMIT 1", [run.key, run.id]))

    def series(self) -> list[tuple[str, str, str]]:
        """Each workflow, site and account that have run together."""
        return self._read("SELECT DISTINCT workflow, site, account FROM runs", [])

    def of_series(self, workflow: str, site: str, account: str, limit: int) -> Iterator[Run]:
        """The latest first. Each is read only when it is asked for, since the first often says enough."""
        query = "SELECT id FROM runs WHERE workflow = ? AND site = ? AND account = ? ORDER BY rowid DESC LIMIT ?"
        for (run_id,) in self._read(query, [workflow, site, account, limit]):
            yield from self._select("id = ?", [run_id], 1)

    def tally(self, since: str) -> dict[str, int]:
        """How many runs began since then and have ended, by status. The commonest is first."""
        counts = self._read("SELECT status, count(*) FROM runs WHERE started >= ? GROUP BY status", [since])
        return {status: count for status, count in sorted(counts, key=lambda row: -row[1]) if status}

    def dismiss(self, run_id: str) -> None:
        self._write("UPDATE runs SET dismissed = ? WHERE id = ?", [now(), run_id])

    def workflow_names(self) -> list[str]:
        return [name for (name,) in self._read("SELECT DISTINCT workflow FROM runs", [])]

    def counts_by_workflow(self) -> list[tuple[str, int]]:
        return self._read("SELECT workflow, count(*) FROM runs GROUP BY workflow ORDER BY workflow", [])

    def of_workflow(self, name: str, limit: int, *, digest: str | None = None) -> list[Run]:
        """The workflow's runs, the latest first. With `digest`, only the runs of that exact text."""
        return self._select("digest = ?" if digest else "workflow = ?", [digest or name], limit)

    def has_healed(self, workflow_digest: str, limit: int) -> bool:
        """Whether one of the latest runs of this text found a target again."""
        latest = "SELECT result FROM runs WHERE digest = ? ORDER BY rowid DESC LIMIT ?"
        query = f"SELECT 1 FROM ({latest}) AS latest WHERE result LIKE ? LIMIT 1"
        return bool(self._read(query, [workflow_digest, limit, '%"healed":[{%']))

    def by_key(self, prefix: str) -> dict[str, Run]:
        """The last run of each key that has this prefix. A success has `SUCCEEDED` as its result."""
        found = self._select(_KEY_BEGINS, [len(prefix), prefix], sys.maxsize, _BRIEF_COLUMNS)
        return {run.key: run for run in reversed(found) if run.key}

    def last_of_batch(self, name: str) -> Run | None:
        return next(self._each(_KEY_BEGINS, [len(name) + 1, f"{name}#"], 1), None)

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

    def spent(self, workflow: str, site: str, *, but: str) -> list[Run]:
        """The runs with a key that wrote or may have, the latest first. Skips keys that begin with `but`."""
        where = f"workflow = ? AND site = ? AND substr(key, 1, ?) != ? AND {_WROTE}"
        return self._select(where, [workflow, site, len(but), but], sys.maxsize, _BRIEF_COLUMNS)

    @cached_property
    def seals(self) -> Seals:
        return Seals(self.home)

    def changed_secrets(self, run: Run, row_secrets: Mapping[str, str]) -> list[str]:
        """The names of the row's secrets that are not those with which the run wrote."""
        made = [entry for entry in self.entries(run.id) if entry.state != "refused"] if row_secrets else []
        return self.seals.changed(run.id, row_secrets, made[-1].seals) if made else []

    def that_wrote(self, workflow: str, site: str) -> Iterator[Run]:
        """The runs that wrote or may have, the latest first."""
        where = f"workflow = ? AND site = ? AND {_WROTE}"
        return self._each(where, [workflow, site], sys.maxsize, _BRIEF_COLUMNS)

    def has_later_with(self, run: Run, name: str) -> bool:
        """Whether a later run of the workflow wrote with the same value for this parameter."""
        pair = json.dumps({name: run.params[name]})[1:-1]
        later = "workflow = ? AND rowid > (SELECT rowid FROM runs WHERE id = ?)"
        where = f"{later} AND replace(params, ?, '') != params AND {_WROTE}"
        return bool(self._select(where, [run.workflow, run.id, pair], 1))

    def has_succeeded(self, workflow_text: str) -> bool:
        # The || keeps SQLite from choosing the index of statuses, and reading every success.
        return bool(self._select("digest = ? AND status || '' = 'succeeded'", [digest(workflow_text)], 1))

    def unsettled(self, request: str) -> Run | None:
        """A run of this request with a write in doubt."""
        in_doubt = f"request = ? AND EXISTS ({RUNS_IN_DOUBT} AND run = runs.id)"
        return next(iter(self._select(in_doubt, [request], 1)), None)

    def workflow_text(self, run: Run) -> str:
        return str(self._read("SELECT text FROM workflows WHERE digest = ?", [run.digest])[0][0])

    def count_after(self, run_id: str, workflow_digest: str) -> int:
        """How many runs of this workflow's text began after that run. All of them, if that run is unknown."""
        place = "coalesce((SELECT rowid FROM runs WHERE id = ?), 0)"
        query = f"SELECT count(*) FROM runs WHERE digest = ? AND rowid > {place}"
        return int(self._read(query, [workflow_digest, run_id])[0][0])

    def lock(self, name: str) -> AbstractAsyncContextManager[None]:
        """Waits for other processes and tasks. The system frees the lock of a process that dies."""
        return holding(partial(self._try_lock, name))

    def is_running(self, run: Run) -> bool:
        if run.result is not None:
            return False
        if not (release := self._try_lock(f"run {run.id}")):
            return True
        release()
        return self.get(run.id).result is not None  # it ended since `run` was read, so it did not crash

    def _try_lock(self, name: str) -> Release | None:
        return try_file_lock(self.home / "locks" / digest(name))

    def _select(self, where: str, arguments: list[Any], limit: int, columns: str = _RUN_COLUMNS) -> list[Run]:
        return list(self._each(where, arguments, limit, columns))

    def _each(self, where: str, arguments: list[Any], limit: int, columns: str = _RUN_COLUMNS) -> Iterator[Run]:
        arguments = [a.encode(errors="replace").decode() if isinstance(a, str) else a for a in arguments]
        query = f"SELECT {columns} FROM runs WHERE {where} ORDER BY rowid DESC LIMIT ?"
        return map(_run_from, self._read(query, [*arguments, limit]))


def new_run_id() -> str:
    return os.urandom(6).hex()


def now() -> str:
    return days_ago(0)


def days_ago(days: float) -> str:
    return (datetime.now(UTC) - timedelta(days)).isoformat(timespec="seconds")


def _run_from(values: tuple[Any, ...]) -> Run:
    row = dict(zip(_RUN_COLUMNS.split(", "), values, strict=True))
    row["params"], stored = json.loads(row["params"]), row["result"]
    row["result"] = SUCCEEDED if stored == "succeeded" else stored and Result.model_validate_json(stored)
    row["invocation"] = Invocation.from_stored(row["invocation"])
    return Run(**row)


@contextmanager
def warning_if_not_stored(run_id: str) -> Iterator[None]:
    """A result must reach its caller, also if the disk is full."""
    try:
        yield
    except OSError as error:
        logging.getLogger("wellworn").warning("The result of run %s could not be stored: %s", run_id, error)
