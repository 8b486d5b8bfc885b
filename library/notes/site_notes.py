"""What runs have shown about a site, as short notes for the agent.

A run only adds sightings. A sighting is one fact about one subject.
A note is the latest fact about its subject, in a fixed sentence.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from sqlite_utils import Database

from wellworn.core.workflow.model import Workflow, walk
from wellworn.core.workflow.request import origin
from wellworn.library.database import transaction
from wellworn.library.matching import english
from wellworn.library.notes.plain_words import plain_path, plain_target
from wellworn.library.runs.history import days_ago, digest, now

MOST_NOTES = 5
KEPT_SIGHTINGS = 20
STALE_DAYS = 90
_AS_EXPECTED = ""
_GONE = "gone"
_UNSAYABLE = "?"
_SUBJECT = "site = ? AND kind = ? AND subject = ?"

_About = tuple[str, str, str]  # a site, a kind and a subject


@dataclass(frozen=True)
class Seen:
    """What the harness itself saw in one run."""

    run: str
    workflow: Workflow
    is_proved: bool  # the workflow's own steps did the task
    missing: list[str] = field(default_factory=list)  # the paths that were answered with 404 or 410
    healed: dict[str, str] = field(default_factory=dict)
    dismissed: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Note:
    site: str
    text: str
    runs_for: list[str]  # the latest first
    runs_against: list[str]
    last_true: str
    workflows: list[str]


def take_note(db: Database, seen: Seen) -> None:
    """Saves a run's sightings. A run that went as expected, on a site with no notes, saves nothing."""
    site = origin(seen.workflow.site)
    own = f"SELECT rowid FROM sightings WHERE {_SUBJECT} AND fact = ?"
    facts = {(site, kind, subject): fact for kind, subject, fact in _sightings(seen)}
    for about, fact in facts.items():
        if not _is_news(db, about, fact):
            continue
        with transaction(db):
            db.execute(
                "INSERT INTO sightings VALUES (?, ?, ?, ?, ?, ?, ?)",
                [*about, fact, seen.workflow.name, seen.run, now()],
            )
            older = f"{own} ORDER BY rowid DESC LIMIT -1 OFFSET {KEPT_SIGHTINGS}"
            db.execute(f"DELETE FROM sightings WHERE rowid IN ({older})", [*about, fact])


def _is_news(db: Database, about: _About, fact: str) -> bool:
    _, kind, _ = about
    last = db.execute(f"SELECT fact FROM sightings WHERE {_SUBJECT} ORDER BY rowid DESC", about).fetchone()
    if kind == "start":
        return bool(last != (fact,))
    return last is not None or fact != _AS_EXPECTED


def _sightings(seen: Seen) -> Iterator[tuple[str, str, str]]:
    """The run's sightings, each as a kind, a subject and a fact. If two have the same subject, the later counts."""
    for address in seen.missing:
        if path := plain_path(address, seen.workflow.task):
            yield "page", path, _GONE
    if not seen.is_proved:
        return
    yield from _pages_opened(seen.workflow)
    yield from _names_found(seen.workflow, seen.healed)
    for target in seen.dismissed:
        yield "banner", digest(target.partition(" in ")[2]), plain_target(target, "") or _UNSAYABLE


def _pages_opened(workflow: Workflow) -> Iterator[tuple[str, str, str]]:
    paths = [plain_path(step.open or "", workflow.task) for step in walk(workflow.steps)]
    yield from (("page", path, _AS_EXPECTED) for path in paths if path)
    yield "start", workflow.name, paths[0] or _UNSAYABLE


def _names_found(workflow: Workflow, healed: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    for step in walk(workflow.steps):
        if not step.target or step.optional:
            continue
        target = str(step.target)
        was = plain_target(target, workflow.task)
        found = plain_target(healed.get(target, target), workflow.task)
        if was:
            yield "name", f"{workflow.name} {was}", found or _UNSAYABLE
        if found:
            yield "name", f"{workflow.name} {found}", _AS_EXPECTED


def notes_on(db: Database, site: str | None = None) -> list[Note]:
    """The notes on a site, or on all sites, the latest first."""
    subjects = _by_subject(db, site)
    moves = _moved_pages(subjects)
    notes = []
    for (on, kind, subject), seen in subjects.items():
        latest = seen[0]
        text = _sentence(kind, subject, latest["fact"], moves.get((on, subject)))
        if not text or latest["at"] < days_ago(STALE_DAYS):
            continue
        runs_for = [row["run"] for row in seen if row["fact"] == latest["fact"]]
        runs_against = [row["run"] for row in seen if row["fact"] != latest["fact"]]
        notes.append(Note(on, text, runs_for, runs_against, latest["at"], sorted({row["workflow"] for row in seen})))
    return sorted(notes, key=lambda note: note.last_true, reverse=True)


def _by_subject(db: Database, site: str | None) -> dict[_About, list[dict[str, str]]]:
    """The sightings of each subject, the latest first."""
    query = "SELECT * FROM sightings WHERE :site IN (site, '') ORDER BY site, kind, subject, rowid DESC"
    rows = db.query(query, {"site": origin(site) if site else ""})
    return {key: list(seen) for key, seen in groupby(rows, lambda row: (row["site"], row["kind"], row["subject"]))}


def _moved_pages(subjects: dict[_About, list[dict[str, str]]]) -> dict[tuple[str, str], str]:
    """For a site and a path that a workflow used to start on, the path that it starts on now."""
    gone = {(on, subject) for (on, _, subject), seen in subjects.items() if seen[0]["fact"] == _GONE}
    moves = {}
    for (on, kind, _), (latest, *earlier) in subjects.items():
        path = latest["fact"]
        if kind == "start" and path != _UNSAYABLE and (on, path) not in gone:
            moves.update({(on, row["fact"]): path for row in earlier})
    return moves


def _sentence(kind: str, subject: str, fact: str, moved_to: str | None) -> str | None:
    if kind == "start" or fact in (_AS_EXPECTED, _UNSAYABLE):
        return None
    if kind == "page":
        return f"The page {subject} has moved to {moved_to}." if moved_to else f"The page {subject} is a dead end."
    if kind == "name":
        return f"The {subject.partition(' ')[2]} is now the {fact}."
    return f"A banner or pop-up is closed with the {fact}."


def notes_for(db: Database, site: str, task: str) -> list[str]:
    """The few notes that share the most words with the task. In a tie, the latest note comes first."""
    asked = english.content_words(task)

    def bearing(note: Note) -> int:
        return len(asked & english.content_words(" ".join([note.text, *note.workflows]).replace("-", " ")))

    return list(dict.fromkeys(note.text for note in sorted(notes_on(db, site), key=bearing, reverse=True)))[:MOST_NOTES]
