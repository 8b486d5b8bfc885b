"""The texts that may run without a person's approval: repairs of a workflow, and what the agent has taught."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlite_utils import Database

from wellworn.library.database import transaction
from wellworn.library.runs.history import digest, now

Standing = Literal["on trial", "proved", "withdrawn"]
_REPAIRS = "SELECT digest FROM repairs WHERE original != ''"


@dataclass(frozen=True)
class Offer:
    digest: str
    path: str
    standing: Standing
    run: str  # that made it
    was_taught: bool  # by the agent, from a sentence


class Repairs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def offer(self, text: str, path: str, site: str, run: str, *, instead_of: str = "") -> None:
        """Offers a text for the next request. It also stands for each text that `instead_of` stood for."""
        own, parent = digest(text), digest(instead_of) if instead_of else ""
        with transaction(self._db):
            query = "SELECT original FROM repairs WHERE digest = ? AND site = ?"
            earlier = self._db.execute(query, [parent, site])
            for original in {parent, *(one for (one,) in earlier)} - {own}:
                row = [original, site, own, path, "on trial", run, now()]
                self._db.execute("REPLACE INTO repairs VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def of(self, text: str, site: str) -> Offer | None:
        """The newest repair of this text that has not failed."""
        return self._newest("original = ? AND site = ? AND standing != 'withdrawn'", digest(text), site)

    def with_digest(self, own: str, site: str) -> Offer | None:
        return self._newest("digest = ? AND site = ?", own, site)

    def mark(self, offer: Offer, site: str, standing: Standing) -> None:
        with transaction(self._db):
            query = "UPDATE repairs SET standing = ? WHERE digest = ? AND site = ?"
            self._db.execute(query, [standing, offer.digest, site])

    def teacher_of(self, name: str) -> str | None:
        """The run in which the agent last taught a version of this name."""
        taught = "original = '' AND digest IN (SELECT digest FROM versions WHERE name = ? AND source = 'agent')"
        query = f"SELECT run FROM repairs WHERE {taught} AND digest NOT IN ({_REPAIRS}) ORDER BY rowid DESC"
        return next((run for (run,) in self._db.execute(query, [name])), None)

    def note_vain_search(self, text: str, site: str) -> None:
        with transaction(self._db):
            self._db.execute("REPLACE INTO vain_searches VALUES (?, ?, ?)", [digest(text), site, now()])

    def last_vain_search(self, text: str, site: str) -> datetime | None:
        query = "SELECT at FROM vain_searches WHERE digest = ? AND site = ?"
        row = self._db.execute(query, [digest(text), site]).fetchone()
        return datetime.fromisoformat(row[0]) if row else None

    def _newest(self, where: str, *arguments: str) -> Offer | None:
        was_taught = "EXISTS (SELECT 1 FROM repairs kin WHERE kin.digest = repairs.digest AND kin.original = '')"
        query = f"SELECT digest, path, standing, run, {was_taught} FROM repairs WHERE {where} ORDER BY rowid DESC"
        row = self._db.execute(query, arguments).fetchone()
        return Offer(*row) if row else None
