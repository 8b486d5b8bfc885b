"""What runs have shown about a site, as short notes for the agent.

A run only adds sightings: of one subject, one fact. A note is the latest fact about its subject, in a fixed sentence.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from sqlite_utils import Database

from wellworn.core.workflow.model import Workflow, walk
from wellworn.core.workflow.request import origin
from wellworn.library.database import transaction
from wellworn.library.matching import english
from wellworn.library.notes.plain_words import plain_dismissal, plain_path, plain_target
from wellworn.library.runs.history import days_ago, digest, now

MOST_NOTES, KEPT_SIGHTINGS, STALE_DAYS = 5, 20, 90
_AS_EXPECTED, _GONE, _UNSAYABLE = "", "gone", "?"
_SUBJECT = "site = ? AND kind = ? AND subject = ?"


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
    """A run that went as expected, on a site with no notes, writes nothing."""
    site, own = origin(seen.workflow.site), f"SELECT rowid FROM sightings WHERE {_SUBJECT} AND fact = ?"
    facts = {(site, kind, subject): fact for kind, subject, fact in _sightings(seen)}
    for about, fact in facts.items():
        last = db.execute(f"SELECT fact FROM sightings WHERE {_SUBJECT} ORDER BY rowid DESC", about).fetchone()
        if last == (fact,) if about[1] == "start" else (last is None and fact == _AS_EXPECTED):
            continue
        with transaction(db):
            db.execute(
                "INSERT INTO sightings VALUES (?, ?, ?, ?, ?, ?, ?)",
                [*about, fact, seen.workflow.name, seen.run, now()],
            )
            older = f"{own} ORDER BY rowid DESC LIMIT -1 OFFSET {KEPT_SIGHTINGS}"
            db.execute(f"DELETE FROM sightings WHERE rowid IN ({older})", [*about, fact])


def _sightings(seen: Seen) -> Iterator[tuple[str, str, str]]:
    """Of two about one subject, the later counts."""
    workflow, task = seen.workflow, seen.workflow.task
    yield from (("page", path, _GONE) for address in seen.missing if (path := plain_path(address, task)))
    if not seen.is_proved:
        return
    steps = list(walk(workflow.steps))
    yield from (("page", path, _AS_EXPECTED) for step in steps if (path := plain_path(step.open or "", task)))
    yield "start", workflow.name, plain_path(steps[0].open or "", task) or _UNSAYABLE
    for target in (str(step.target) for step in steps if step.target and not step.optional):
        was, found = (plain_target(one, task) for one in (target, seen.healed.get(target, target)))
        if was:
            yield "name", f"{workflow.name} {was}", found or _UNSAYABLE
        if found:
            yield "name", f"{workflow.name} {found}", _AS_EXPECTED
    for target in seen.dismissed:
        yield "banner", digest(target.partition(" in ")[2]), plain_dismissal(target) or _UNSAYABLE


def notes_on(db: Database, site: str | None = None) -> list[Note]:
    """The latest first."""
    query = "SELECT * FROM sightings WHERE :site IN (site, '') ORDER BY site, kind, subject, rowid DESC"
    rows = db.query(query, {"site": origin(site) if site else ""})
    subjects = {key: list(seen) for key, seen in groupby(rows, lambda row: (row["site"], row["kind"], row["subject"]))}
    gone = {(on, subject) for (on, kind, subject), seen in subjects.items() if seen[0]["fact"] == _GONE}
    moves = {
        (on, row["fact"]): seen[0]["fact"]
        for (on, kind, _), seen in subjects.items()
        for row in seen[1:]
        if kind == "start" and seen[0]["fact"] != _UNSAYABLE and (on, seen[0]["fact"]) not in gone
    }
    notes = []
    for (on, kind, subject), seen in subjects.items():
        fact, at = seen[0]["fact"], seen[0]["at"]
        if at >= days_ago(STALE_DAYS) and (text := _sentence(kind, subject, fact, moves.get((on, subject)))):
            runs_for, against = (
                [row["run"] for row in seen if (row["fact"] == fact) == side] for side in (True, False)
            )
            notes.append(Note(on, text, runs_for, against, at, sorted({row["workflow"] for row in seen})))
    return sorted(notes, key=lambda note: note.last_true, reverse=True)


def _sentence(kind: str, subject: str, fact: str, moved_to: str | None) -> str | None:
    if kind == "start" or fact in (_AS_EXPECTED, _UNSAYABLE):
        return None
    if kind == "page":
        return f"The page {subject} has moved to {moved_to}." if moved_to else f"The page {subject} is a dead end."
    if kind == "name":
        return f"The {subject.partition(' ')[2]} is now the {fact}."
    return f"A banner or pop-up is closed with the {fact}."


def notes_for(db: Database, site: str, task: str) -> list[str]:
    """The few that apply: those that share the most words with the task, and of those the latest."""
    asked = english.content_words(task)

    def bearing(note: Note) -> int:
        return len(asked & english.content_words(" ".join([note.text, *note.workflows]).replace("-", " ")))

    return list(dict.fromkeys(note.text for note in sorted(notes_on(db, site), key=bearing, reverse=True)))[:MOST_NOTES]
