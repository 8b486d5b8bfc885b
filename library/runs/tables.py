"""The connection through which the history and the ledger read and write their tables."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wellworn.library.database import open_database


class Tables:
    """All SQL that passes here must work on PostgreSQL too, so that a subclass can keep the tables on a server."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.db = open_database(home)

    def close(self) -> None:
        self.db.close()

    def _read(self, query: str, arguments: list[Any]) -> list[Any]:
        return self.db.execute(query, arguments).fetchall()

    def _write(self, query: str, arguments: list[Any]) -> None:
        try:
            with self.db.atomic():
                self.db.execute(query, arguments)
        except sqlite3.Error as error:
            raise OSError(f"{self.home / 'wellworn.db'}: {error}") from error

    @contextmanager
    def _synced_later(self) -> Iterator[None]:
        """Delays the disk sync. The change survives a crash at once, and a power cut once the next write is sent."""
        self.db.execute("PRAGMA synchronous = NORMAL")
        try:
            yield
        finally:
            self.db.execute("PRAGMA synchronous = FULL")
