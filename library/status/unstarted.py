"""The jobs that bad input kept from starting while nobody watched. They have no run, so each leaves a note."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from wellworn.core import shell
from wellworn.core.files import write_text
from wellworn.core.overview import Concern, Move
from wellworn.library.runs.history import digest, now

FOLDER = "unstarted"


@dataclass(frozen=True)
class Start:
    """Each has one note, however often it fails. Its flags are left out, since mending it may change them."""

    folder: str
    command: str
    workflow: str  # as the command named it; empty if its words could not be read

    @property
    def id(self) -> str:
        return digest(ascii(self))[:12]

    def note(self, home: Path, why: str) -> None:
        dismiss = f"wellworn status --dismiss {self.id}"
        reason = f"`wellworn {self.command}` in {shell.quote(self.folder)} stopped at bad input. {why}"
        concern = Concern(
            kind="unstarted",
            workflow=_encodable(self.workflow or self.command),
            site="",
            run=self.id,
            started=now(),
            reason=_encodable(reason),
            next=[Move(why="Mend the job, and run it again. If it is no longer wanted", command=dismiss)],
        )
        (home / FOLDER).mkdir(mode=0o700, exist_ok=True)
        write_text(home / FOLDER / self.id, concern.model_dump_json(), private=True)


def unstarted_jobs(home: Path) -> Iterator[Concern]:
    for note in _notes(home):
        with suppress(OSError, ValidationError):  # the job has just started after all
            yield Concern.model_validate_json(note.read_bytes())


def drop_note(home: Path, start_id: str) -> bool:
    """Whether there was one."""
    found = [note for note in _notes(home) if note.name == start_id]
    for note in found:
        note.unlink(missing_ok=True)
    return bool(found)


def _notes(home: Path) -> Iterator[Path]:
    return (home / FOLDER).glob("[!.]*")


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
