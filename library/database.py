"""The SQLite database in the home folder, and its migrations."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlite_utils import Database, Migrations

from wellworn.core.errors import BadInput

VERSION = 7  # the number of migrations
BUSY_TIMEOUT_S = 30
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_IOERR", "SQLITE_FULL")
migrations = Migrations("wellworn")


@migrations()
def runs_and_writes(db: Database) -> None:
    db.table("workflows").create({"digest": str, "text": str}, pk="digest")
    columns = ("id", "key", "request", "workflow", "path", "digest", "site", "params", "started", "status", "result")
    db.table("runs").create(dict.fromkeys(columns, str), pk="id")
    db.table("runs").create_index(["key"])
    db.table("writes").create(
        {"run": str, "number": int, "claim": str, "state": str, "entry": str}, pk=("run", "number")
    )
    db.table("writes").create_index(["claim"])


@migrations()
def versions_and_their_log(db: Database) -> None:
    texts = ("name", "digest", "state", "site", "proved_on", "task", "slots", "source", "added")
    db.table("versions").create(
        {"id": int, "number": int, "writes": int, "replaces": int, "probation": int} | dict.fromkeys(texts, str),
        pk="id",
    )
    db.table("versions").create_index(["name", "number"], unique=True)
    db.table("versions").create_index(["digest"], unique=True)
    db.execute("CREATE UNIQUE INDEX one_in_use ON versions (name) WHERE state = 'validated'")
    db.table("changes").create(
        {"id": int, "version": int} | dict.fromkeys(("at", "was", "now", "by", "reason", "evidence"), str), pk="id"
    )
    db.table("changes").create_index(["version"])
    db.table("evidence").create({"run": str, "version": int, "at": str, "outcome": str, "is_gate": int}, pk="run")
    db.table("evidence").create_index(["version"])
    db.table("cases").create({"version": int, "params": str}, pk=("version", "params"))
    db.table("wordings").create({"version": int, "wording": str, "sieve": str, "run": str}, pk=("version", "wording"))
    for verb in ("UPDATE", "DELETE"):
        db.execute(
            f"CREATE TRIGGER no_{verb} BEFORE {verb} ON changes BEGIN SELECT RAISE(ABORT, 'the log only grows'); END"
        )


@migrations()
def what_tidy_did(db: Database) -> None:
    db.table("proposals").create(dict.fromkeys(("key", "verdict", "at"), str), pk="key")
    db.table("deeds").create(dict.fromkeys(("batch", "at", "deed"), str))
    db.table("runs").create_index(["workflow"])
    db.table("runs").create_index(["digest"])


@migrations()
def what_runs_saw(db: Database) -> None:
    db.table("sightings").create(dict.fromkeys(("site", "kind", "subject", "fact", "workflow", "run", "at"), str))
    db.table("sightings").create_index(["site", "kind", "subject"])


@migrations()
def what_needs_a_person(db: Database) -> None:
    runs = db.table("runs")
    runs.add_column("account", str, not_null_default="")
    runs.add_column("invocation", str)
    runs.add_column("dismissed", str)  # when a person said that it needs nobody
    for columns in (["status"], ["request"], ["started", "status"], ["workflow", "site", "account"]):
        runs.create_index(columns)


@migrations()
def what_may_run_unapproved(db: Database) -> None:
    columns = ("original", "site", "digest", "path", "standing", "run", "at")
    db.table("repairs").create(dict.fromkeys(columns, str), pk=columns[:3])
    db.table("repairs").create_index(["digest"])


@migrations()
def searches_that_found_no_repair(db: Database) -> None:
    db.table("vain_searches").create(dict.fromkeys(("digest", "site", "at"), str), pk=("digest", "site"))
    db.execute("INSERT INTO vain_searches SELECT original, site, at FROM repairs WHERE digest = ''")
    db.execute("DELETE FROM repairs WHERE digest = ''")


class Unusable(BadInput, OSError):
    """The database or its disk is damaged. Code that has made a write must catch this, and still give a verdict."""

    def __init__(self, path: object, error: Exception) -> None:
        hint = "It is the record of past writes: free some disk space, restore it, or move it away to start again."
        super().__init__(f"Cannot use {path}: {error}. {hint}")


class _Connection(sqlite3.Connection):
    path: Path

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        with self.telling_of_damage():
            return self.cursor(_Cursor).execute(sql, parameters)

    @contextmanager
    def telling_of_damage(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
                self.rollback()  # a savepoint cannot be released now, and would keep later changes from being stored
                raise Unusable(self.path, error) from None
            raise


class _Cursor(sqlite3.Cursor):
    """A cursor that reports damage. SQLite finds a damaged page only when it reads it, which may be at any row."""

    connection: _Connection

    def fetchone(self) -> Any:
        with self.connection.telling_of_damage():
            return super().fetchone()

    def fetchall(self) -> list[Any]:
        with self.connection.telling_of_damage():
            return super().fetchall()

    def __iter__(self) -> Any:
        while True:
            with self.connection.telling_of_damage():
                if not (rows := self.fetchmany(500)):
                    return
            yield from rows


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    """Takes the write lock at once, so that the data read inside is still true at the commit."""
    if db.conn.in_transaction:
        yield
        return
    try:
        db.conn.execute("BEGIN IMMEDIATE")
        with db.conn:
            yield
    except sqlite3.Error as error:
        raise BadInput(f"Cannot change the library: {error}. Nothing was changed; try again.") from None


def open_database(home: Path) -> Database:
    path = home / "wellworn.db"
    try:
        with FileLock(home / "locks" / "database"):
            path.touch(0o600)
            connection = sqlite3.connect(path, timeout=BUSY_TIMEOUT_S, factory=_Connection)
            connection.path = path
            db = Database(connection, execute_plugins=False)
            db.enable_wal()
            db.execute("PRAGMA synchronous = FULL")  # an entry must survive a power cut, as its write does
            db.execute("PRAGMA fullfsync = ON")  # on macOS, a plain sync leaves it in the drive's cache
            if len(migrations.applied(db)) > VERSION:
                raise BadInput(f"{path} is from a newer wellworn. Upgrade wellworn, or set WELLWORN_HOME elsewhere.")
            migrations.apply(db)
    except Unusable:
        raise
    except (sqlite3.Error, OSError) as error:
        raise Unusable(path, error) from None
    return db
