"""The proposals of `tidy` that were applied or rejected. Applied ones can be undone. Neither is proposed again."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from wellworn.core.errors import BadInput
from wellworn.library.database import transaction
from wellworn.library.runs.history import days_ago, digest, now
from wellworn.library.versions.lifecycle import Library
from wellworn.library.versions.store import State, Version

UNDO_DAYS = 30


@dataclass(frozen=True)
class Proposal:
    """A proposed change. `keys` name what it is about. A rejected key never appears in another proposal."""

    kind: str
    workflow: str
    summary: str
    keys: list[str]
    runs_for: list[str] = field(default_factory=list)
    runs_against: list[str] = field(default_factory=list)
    diff: str = ""
    version: Version | None = None  # the version that the proposal is about
    keeper: Version | None = None  # the version that a merge keeps
    text: str = ""  # what goes to the gate

    @property
    def id(self) -> str:
        return digest(json.dumps(sorted(self.keys)))[:6]


@dataclass
class AppliedChange:
    """All that is needed to undo a proposal."""

    summary: str
    keys: list[str]
    states: list[tuple[int, State, State]] = field(default_factory=list)  # a version, before and after
    wordings: list[tuple[int, str]] = field(default_factory=list)
    rows: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # pruned, by table


@dataclass(frozen=True)
class TidyLog:
    library: Library

    def verdicts(self) -> dict[str, str]:
        """`applied` or `rejected`, by key."""
        return dict(self.library.db.execute("SELECT key, verdict FROM proposals").fetchall())

    def mark(self, keys: list[str], verdict: str) -> None:
        with transaction(self.library.db):
            for key in keys:
                self.library.db.execute("REPLACE INTO proposals VALUES (?, ?, ?)", [key, verdict, now()])

    def enter(self, batch: str, deed: AppliedChange) -> None:
        with transaction(self.library.db):
            self.library.db.execute("DELETE FROM deeds WHERE at < ?", [days_ago(UNDO_DAYS)])
            self.library.db.execute("INSERT INTO deeds VALUES (?, ?, ?)", [batch, now(), json.dumps(asdict(deed))])
            self.mark(deed.keys, "applied")

    def undo(self) -> list[str]:
        """Undoes the last `tidy --apply` that did something. Anything that has changed since stays as it is."""
        db = self.library.db
        with transaction(db):
            last = "batch = (SELECT batch FROM deeds ORDER BY rowid DESC LIMIT 1)"
            rows = db.execute(f"SELECT deed FROM deeds WHERE {last} ORDER BY rowid DESC").fetchall()
            if not rows:
                raise BadInput(f"There is nothing to undo. What `tidy --apply` does is kept for {UNDO_DAYS} days.")
            told = [self._take_back(AppliedChange(**json.loads(text))) for (text,) in rows]
            db.execute(f"DELETE FROM deeds WHERE {last}")
            return told

    def _take_back(self, deed: AppliedChange) -> str:
        library = self.library
        for version_id, wording in deed.wordings:
            library.db.execute("DELETE FROM wordings WHERE version = ? AND wording = ?", [version_id, wording])
        for table, rows in deed.rows.items():
            for row in rows:
                insert = f"INSERT OR IGNORE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
                library.db.execute(insert, list(row.values()))
        self.mark(deed.keys, "rejected")
        # A name has only one version in use, so take a version out of use before putting another in.
        for version_id, was, became in sorted(deed.states, key=lambda change: change[1] == "validated"):
            version = library.get(version_id)
            is_taken = was == "validated" and library.select("name = ? AND state = 'validated'", version.name)
            if version.state != became or is_taken:
                return f"{deed.summary}: not undone, since {version.name} has changed since. See `wellworn history`."
            library.move(version, was, "user", f"undone: {deed.summary}")
        return f"Undone: {deed.summary}"
