"""The batches that have rows left. The history cannot tell, since it has no run for a row that never began."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wellworn.core.files import write_text
from wellworn.library.runs.history import digest, new_run_id
from wellworn.library.runs.locks import Release, try_file_lock


@contextmanager
def noting_batch(home: Path, name: str, is_through: Callable[[], bool]) -> Iterator[None]:
    """Leaves a note unless the batch is through at the end. Each process has its own, since two may overlap."""
    note = home / "batches" / f"{digest(name)}-{new_run_id()}"
    release = _try_lock(note)
    try:
        write_text(note, json.dumps(name), private=True)
        yield
        if is_through():
            for one in note.parent.glob(f"{digest(name)}-*"):
                one.unlink(missing_ok=True)
    finally:
        if release:
            release()


def stopped_batches(home: Path) -> set[str]:
    """The names of those that no process works on."""
    stopped, running = set[str](), set[str]()
    for note in (home / "batches").glob("[!.]*"):
        release = _try_lock(note)
        with suppress(OSError, ValueError):  # the batch has just ended
            (stopped if release else running).add(json.loads(note.read_bytes()))
        if release:
            release()
    return stopped - running


def _try_lock(note: Path) -> Release | None:
    return try_file_lock(note.parent.parent / "locks" / f"batch-{note.name}")
