"""Shared by `record` and `import`: chooses the trace's path, and compiles the trace at the end."""

import asyncio
import itertools
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from wellworn.cli.run_output import err, say, tell_compiled
from wellworn.core import shell
from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.errors import BadInput
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.compiling import compile_to_file, name_after
from wellworn.engine.rehearsal import can_be_rehearsed, rehearse


def trace_path(out: Path | None, stem: str = "recording") -> Path:
    """Returns the path for the trace. Only the file that `out` names is ever overwritten."""
    if out and not _is_workflow(out):
        return out
    folder, stem = (out.parent, out.stem) if out else (Path(), stem)
    stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    paths = (folder / f"{name}.trace" for name in stems)
    return next(path for path in paths if not path.exists() and (out or not path.with_suffix(".yaml").exists()))


def compile_recording(trace: Path, out: Path | None, optional: Sequence[str] = ()) -> WorkflowFile | None:
    """Compiles the trace. The recording is already saved, so a failure is only printed, and None is returned."""
    say(err, f"Saved {trace}.")
    try:
        named = out if out and _is_workflow(out) else None
        file, warnings = compile_to_file(trace, named, name=name_after(named), optional=optional, ask=ask_at_terminal)
    except BadInput as error:
        say(err, ("No workflow was written", "yellow"), f": {error}")
    except Exception as error:  # noqa: BLE001 - a fault in the compiler must not look like a lost recording
        say(err, ("No workflow was written", "yellow"), f": the compiler failed with {type(error).__name__}.")
        say(err, f"Keep the trace. `wellworn compile {shell.quote(str(trace))}` shows the error.")
    else:
        tell_compiled(file, warnings)
        return file
    return None


def ask_at_terminal(question: str, answers: list[str]) -> int | None:
    """Returns the index of the chosen answer, or None if there is no terminal or the person does not know."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return None
    say(err, (question, "bold"))
    for number, answer in enumerate([*answers, "I do not know"], 1):
        say(err, f"  {number}. {answer}")
    try:
        chosen: int = click.prompt("Answer", len(answers) + 1, type=click.IntRange(1, len(answers) + 1), err=True)
    except click.Abort:
        return None
    return chosen - 1 if chosen <= len(answers) else None


def tell_rehearsal(file: WorkflowFile, secrets: dict[str, str], browser: BrowserSettings) -> None:
    if can_be_rehearsed(file):
        say(err, "Rehearsing, with the write held back…")
        has_reached_it, words = asyncio.run(rehearse(file, secrets, browser))
        say(err, words if has_reached_it else (words, "yellow"))


def _is_workflow(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")
