"""Updates the library after a run: adds the run's evidence, and any repair as a new candidate."""

import logging
import sqlite3
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import Job
from wellworn.library.notes.site_notes import Seen, take_note
from wellworn.library.versions.lifecycle import Library, outcome_of
from wellworn.library.versions.store import Version, is_name

if TYPE_CHECKING:
    from wellworn.replayer.session import Session


def learn_from(library: Library, job: Job, result: Result) -> None:
    """Records the run for its version. A dry run, or a run on another site, does not count. Errors are only logged."""
    try:
        version = library.with_text(job.file.text)
        if not version or job.settings.policy == "dry run":
            return
        if job.workflow.site.rstrip("/") in (version.site, version.proved_on):
            outcome, why = outcome_of(result)
            library.note_run(version, result.run, outcome, why, is_gate=job.is_gate)
        if result.candidate:
            result.candidate = _adopt(library, version, Path(result.candidate), result)
    except BadInput as error:
        logging.getLogger("wellworn").warning("The library could not record run %s: %s", result.run, error)


def note_site(library: Library, session: "Session", run: str, result: Result, *, by_agent: bool) -> None:
    """Adds to the site notes what a run saw, if it succeeded or found the page changed.

    Other failures would mislead: a site may hide pages from a signed-out user, and a missing record is not a dead end.
    """
    finder, site = session.finder, origin(session.workflow.site)
    if result.status != "succeeded" and result.cause != "changed":
        return
    seen = Seen(
        run,
        session.workflow,
        is_proved=result.status == "succeeded" and not by_agent,
        missing=[urlsplit(url).path for url in finder.tabs.missing if origin(url) == site],
        healed={str(was): str(now) for was, now in finder.heals},
        dismissed=list(map(str, finder.dismissed)),
    )
    try:
        take_note(library.db, seen)
    except (BadInput, sqlite3.Error) as error:
        logging.getLogger("wellworn").warning("The library could not record run %s: %s", run, error)


def _adopt(library: Library, parent: Version, path: Path, result: Result) -> str:
    heals = [f"{heal.was} is now {heal.now}" for heal in result.healed]
    repair = library.add(
        workflow_file.load(path),
        "agent" if result.handed_over else "healing",
        f"a repair of {parent}",
        (f"run {result.run}", *heals),
    )
    if path.parent != library.path(parent).parent:
        return str(path)
    path.unlink(missing_ok=True)  # the library has its own copy, named by number
    return str(library.path(repair))


def load_workflow(library: Library, given: str, *, to_validate: bool = False) -> WorkflowFile:
    """Loads a path, a library name, or NAME@N. A name means the version in use, or for the gate a newer candidate."""
    if not is_name(given) or Path(given).is_file():
        return workflow_file.load(given, library.proven_text)
    try:
        for known in library.named(given):
            library.keep_edit(known)
    except BadInput as error:
        raise BadInput(f"There is no file {given}. {error}") from None
    version = library.current(given)
    if to_validate:
        newer = [one for one in library.named(given) if one.state == "candidate" and one.number > version.number]
        version = newer[-1] if newer else version
    elif version.state == "retired" and "@" not in given:
        raise BadInput(
            f"{given} is retired. `wellworn validate {version}` brings it back; `run {version}` runs it once."
        )
    return library.file(version)
