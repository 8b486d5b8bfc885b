"""The SQLite database in the home folder, and its migrations."""

import sqlite3
from pathlib import Path

from filelock import FileLock
from sqlite_utils import Database, Migrations

from wellworn.core.formats.errors import BadInput

BUSY_TIMEOUT_S = 30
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


def open_database(home: Path) -> Database:
    path = home / "wellworn.db"
    try:
        with FileLock(home / "locks" / "database"):
            path.touch(0o600)
            db = Database(sqlite3.connect(path, timeout=BUSY_TIMEOUT_S), execute_plugins=False)
            db.enable_wal()
            db.execute("PRAGMA synchronous = FULL")  # an entry must outlive a power cut, since its write will
            migrations.apply(db)
    except (sqlite3.Error, OSError) as error:
        hint = "It is the record of past writes: free some space or restore it, or move it away to start afresh."
        raise BadInput(f"Cannot open {path}: {error}. {hint}") from None
    return db
