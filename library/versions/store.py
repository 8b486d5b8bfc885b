"""The versions of each workflow, and the log of their states.

A version is one exact text. The database holds that text, and workflows/NAME/vN.yaml is a copy for people and git.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from sqlite_utils import Database

from wellworn.core.errors import BadInput, suggestion
from wellworn.core.files import write_text
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.template import Value
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.library.database import transaction
from wellworn.library.matching.slots import blanks_of, dump_blanks
from wellworn.library.matching.wording import sieve
from wellworn.library.runs.history import digest, now
from wellworn.library.versions.parsed import keep_parsed, parsed

State = Literal["candidate", "validated", "suspended", "invalid", "retired"]
Actor = Literal["user", "gate", "run", "agent", "healing", "tidy"]  # the user may be a person or a script
MOST_CASES = 10


@dataclass(frozen=True)
class Version:
    id: int
    name: str
    number: int
    digest: str
    state: State
    site: str
    proved_on: str | None  # the site that the gate ran it on
    task: str
    slots: str  # its blanks as JSON, so that matching parses no YAML
    writes: int
    source: Actor
    added: str
    replaces: int | None  # the id of the version that a rollback returns to
    probation: int  # how many more proved runs it needs

    def __str__(self) -> str:
        return f"{self.name}@{self.number}"


@dataclass(frozen=True)
class StateChange:
    version: int  # its number
    at: str
    was: State | None
    now: State
    by: Actor
    reason: str
    evidence: list[str]


class Versions:
    def __init__(self, home: Path, db: Database) -> None:
        self.folder, self.db = home / "workflows", db

    def add(self, file: WorkflowFile, by: Actor, reason: str, evidence: tuple[str, ...] = ()) -> Version:
        """The version with this text. If the text is new, adds it as a candidate."""
        with transaction(self.db):
            if known := self.with_text(file.text):
                return known
            workflow = workflow_file.loads(file.text, file.path).workflow  # as written, whatever a run overrode
            number = self._free_number(workflow.name, file.text)
            # The file comes first. If the process dies before the commit, the next try finds its own text there.
            write_text(self._path(workflow.name, number), file.text)
            keep_parsed(self.folder.parent, file.text, workflow)
            self.db.execute("INSERT OR IGNORE INTO workflows VALUES (?, ?)", [digest(file.text), file.text])
            row = {
                "name": workflow.name,
                "number": number,
                "digest": digest(file.text),
                "state": "candidate",
                "site": workflow.site.rstrip("/"),
                "task": workflow.task,
                "slots": dump_blanks(blanks_of(workflow)),
                "writes": len(workflow.writes),
                "source": by,
                "added": now(),
                "probation": 0,
            }
            insert = f"INSERT INTO versions ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
            version = self.get(self.db.execute(insert, list(row.values())).lastrowid or 0)
            self.add_wording(version, workflow.task, None)
            self._log(version, None, "candidate", by, reason, evidence)
            return version

    def move(self, version: Version, state: State, by: Actor, reason: str, evidence: tuple[str, ...] = ()) -> Version:
        """Changes a version's state, and logs the change. No other code changes a state."""
        with transaction(self.db):
            self._log(version, self.get(version.id).state, state, by, reason, evidence)
            self.db.execute("UPDATE versions SET state = ? WHERE id = ?", [state, version.id])
            return self.get(version.id)

    def note(self, version: Version, by: Actor, reason: str, evidence: tuple[str, ...] = ()) -> Version:
        """Logs an event that leaves the state as it is."""
        with transaction(self.db):
            return self.move(version, self.get(version.id).state, by, reason, evidence)

    def add_wording(self, version: Version, wording: str, run: str | None) -> None:
        with transaction(self.db):
            if pattern := sieve(wording):
                self.db.execute(
                    "INSERT OR IGNORE INTO wordings VALUES (?, ?, ?, ?)", [version.id, wording, pattern, run]
                )

    def learnt_wordings(self, version: Version) -> dict[str, str]:
        """The learnt wordings, each with the run that proved it."""
        query = "SELECT wording, run FROM wordings WHERE version = ? AND run IS NOT NULL ORDER BY rowid"
        return dict(self.db.execute(query, [version.id]).fetchall())

    def cases(self, version: Version) -> list[dict[str, Value]]:
        """The latest values with which the version passed the gate, on a site that was reset or only read."""
        query = "SELECT params FROM cases WHERE version = ? ORDER BY rowid DESC LIMIT ?"
        return [json.loads(text) for (text,) in self.db.execute(query, [version.id, MOST_CASES])][::-1]

    def get(self, version_id: int) -> Version:
        return self.select("id = ?", version_id)[0]

    def with_text(self, text: str) -> Version | None:
        return next(iter(self.select("digest = ?", digest(text))), None)

    def select(self, where: str = "1", *arguments: Any) -> list[Version]:
        rows = self.db.query(f"SELECT * FROM versions WHERE {where} ORDER BY name, number", list(arguments))
        return [Version(**row) for row in rows]

    def named(self, name: str) -> list[Version]:
        """All versions of NAME, or the one that NAME@N means."""
        bare, _, number = name.partition("@")
        if not (found := self.select("name = ?", bare.encode(errors="replace").decode())):
            names = [known for (known,) in self.db.execute("SELECT DISTINCT name FROM versions")]
            raise BadInput(f"The library has no workflow {bare}.{suggestion(bare, names)} `wellworn list` names them.")
        if not (found := [version for version in found if name in (bare, str(version))]):
            raise BadInput(f"{bare} has no version {number}. `wellworn history {bare}` lists them.")
        return found

    def trusted(self, name: str) -> Version | None:
        """The version that was last put in use, in whatever state it is now. New versions are compared with it."""
        last = (
            "SELECT version FROM changes JOIN versions v ON v.id = version "
            "WHERE v.name = ? AND now = 'validated' ORDER BY changes.id DESC LIMIT 1"
        )
        return next(iter(self.select(f"id = ({last})", name)), None)

    def history(self, name: str) -> list[StateChange]:
        numbers = {version.id: version.number for version in self.named(name)}
        rows = self.db.query(f"SELECT * FROM changes WHERE version IN ({','.join(map(str, numbers))}) ORDER BY id")
        return [
            StateChange(
                numbers[r["version"]], r["at"], r["was"], r["now"], r["by"], r["reason"], json.loads(r["evidence"])
            )
            for r in rows
        ]

    def path(self, version: Version) -> Path:
        return self._path(version.name, version.number)

    def file(self, version: Version) -> WorkflowFile:
        """The version's text from the database, even if its file has been edited."""
        self.keep_edit(version)
        return workflow_file.loads(self._text(version), str(self.path(version)))

    def workflow(self, version: Version) -> Workflow:
        """Much faster than `file`, for describing and comparing many versions."""
        self.keep_edit(version)
        return parsed(self.folder.parent, self._text(version), str(self.path(version)))

    def keep_edit(self, version: Version) -> None:
        """Saves an edit of the version's file as a new candidate, and restores the file. An invalid file stays."""
        path, text = self.path(version), self._text(version)
        if _holds(path, text):
            return
        with transaction(self.db):
            if path.exists():
                try:
                    edited = workflow_file.load(path)
                except BadInput:
                    return
                self.add(edited, "user", f"{version} was edited")
            write_text(path, text)

    def _text(self, version: Version) -> str:
        return str(self.db.execute("SELECT text FROM workflows WHERE digest = ?", [version.digest]).fetchone()[0])

    def _path(self, name: str, number: int) -> Path:
        return self.folder / name / f"v{number}.yaml"

    def _free_number(self, name: str, text: str) -> int:
        """The next version number. Skips a number whose file holds another text, from git or a killed process."""
        number = int(self.db.execute("SELECT max(number) FROM versions WHERE name = ?", [name]).fetchone()[0] or 0) + 1
        while (path := self._path(name, number)).exists() and not _holds(path, text):
            number += 1
        return number

    def _log(
        self, version: Version, was: State | None, state: State, by: Actor, reason: str, evidence: tuple[str, ...]
    ) -> None:
        self.db.execute(
            'INSERT INTO changes (version, at, was, now, "by", reason, evidence) VALUES (?, ?, ?, ?, ?, ?, ?)',
            [version.id, now(), was, state, by, reason.encode(errors="replace").decode(), json.dumps(evidence)],
        )


def is_name(text: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*(@\d+)?", text)) and not text.endswith((".yaml", ".yml"))


def _holds(path: Path, text: str) -> bool:
    try:
        return path.read_text(encoding="utf-8") == text
    except (OSError, UnicodeDecodeError):
        return False
