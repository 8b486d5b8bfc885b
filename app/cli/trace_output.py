"""Shared by the commands that teach: where a trace goes, and the compiler's questions."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from wellworn.cli.run_output import err, say
from wellworn.cli.shared import was_interrupted
from wellworn.core.errors import BadInput
from wellworn.core.files import numbered, unused
from wellworn.engine.teaching.exploring.experience import talk_path


def trace_path(out: Path | None, stem: str = "recording") -> Path:
    """Returns the path for the trace. It is a new file: `put_in_place` replaces an earlier one, at the end."""
    if out and not is_workflow(out):
        return unused(out) if out.is_file() else out
    folder, stem = (out.parent, out.stem) if out else (Path(), stem)
    paths = _trace_paths(folder, stem)
    return next(path for path in paths if not path.exists() and (out or not path.with_suffix(".yaml").exists()))


def put_in_place(trace: Path, out: Path | None, *, keeps_old: bool | None = None) -> tuple[Path, Path | None]:
    """Returns where the finished trace now is, and the path for its workflow if `out` names one.

    Ctrl-C may mean "I am done" or "forget it". So after it, the file that `out` names is kept, unless `keeps_old` says.
    """
    if out is None or out == trace:
        return trace, None
    if not ((was_interrupted() if keeps_old is None else keeps_old) and out.exists()):
        return (trace, out) if is_workflow(out) else (_moved(trace, out), None)
    say(err, f"You interrupted the command, so {out} was left as it is.")
    # The trace gets the new name too, or `trace_beside` would take it for the old workflow's.
    spare = _moved(trace, trace_path(None, str(out.with_suffix(".interrupted"))))
    return spare, spare.with_suffix(".yaml") if is_workflow(out) else None


def _moved(trace: Path, path: Path) -> Path:
    try:
        trace.replace(path)
        if talk_path(trace).exists():
            talk_path(trace).replace(talk_path(path))
    except OSError as error:
        raise BadInput(f"Cannot move the recording {trace} to {path}: {error.strerror}. Move it yourself.") from None
    say(err, f"The trace is now {path}.")
    return path


def _trace_paths(folder: Path, stem: str) -> Iterator[Path]:
    return numbered(folder / f"{stem}.trace")


def ask_at_terminal(question: str, answers: list[str]) -> int | None:
    """Returns the index of the chosen answer, or None if there is no terminal or the person does not know."""
    if not has_terminal():
        return None
    say(err, (question, "bold"))
    for number, answer in enumerate([*answers, "I do not know"], 1):
        say(err, f"  {number}. {answer}")
    try:
        chosen: int = click.prompt("Answer", len(answers) + 1, type=click.IntRange(1, len(answers) + 1), err=True)
    except click.Abort:
        return None
    return chosen - 1 if chosen <= len(answers) else None


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def is_workflow(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")
