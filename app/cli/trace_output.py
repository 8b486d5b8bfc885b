"""Shared by the commands that teach: where a trace goes, and the compiler's questions."""

import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from wellworn.cli.run_output import err, say


def trace_path(out: Path | None, stem: str = "recording") -> Path:
    """Returns the path for the trace. Only the file that `out` names is ever overwritten."""
    if out and not is_workflow(out):
        return out
    folder, stem = (out.parent, out.stem) if out else (Path(), stem)
    paths = _trace_paths(folder, stem)
    return next(path for path in paths if not path.exists() and (out or not path.with_suffix(".yaml").exists()))


def trace_beside(workflow: Path) -> Path | None:
    """The latest trace that `record --out` left beside this workflow."""
    paths = _trace_paths(workflow.parent, workflow.stem)
    return next(reversed(list(itertools.takewhile(Path.is_file, paths))), None)


def _trace_paths(folder: Path, stem: str) -> Iterator[Path]:
    stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return (folder / f"{name}.trace" for name in stems)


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
