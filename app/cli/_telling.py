"""Tells a person how a run went. Text from sites is printed as text, never as markup."""

import re
import shlex

from rich.console import Console
from rich.text import Text

from wellworn.core.formats.result import Result, StepRecord
from wellworn.core.formats.workflow import walk
from wellworn.core.formats.workflow_file import WorkflowFile

_STYLES = {"succeeded": "green", "rehearsed": "green", "failed": "red", "uncertain": "yellow", "partial": "yellow"}
_MARKS = {"done": ("✓", "green"), "skipped": ("–", "dim"), "stopped": ("✗", "red")}
_NEXT_MOVES = {
    "changed": "Edit the workflow, or record the task again.",
    "unreachable": "Check the site and its address, and run again.",
    "refused": "Correct the values, and run again.",
    "no_match": "Check the values.",
}

out = Console(soft_wrap=True, highlight=False)
err = Console(soft_wrap=True, highlight=False, stderr=True)


def say(console: Console, *pieces: str | tuple[str, str]) -> None:
    styled = [(piece, "") if isinstance(piece, str) else piece for piece in pieces]
    console.print(
        Text.assemble(*((re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text), style) for text, style in styled))
    )


def tell_step(record: StepRecord) -> None:
    say(
        err,
        _MARKS[record.outcome],
        f" {' '.join(record.step.split())[:160]} ",
        (f"{record.seconds * 1000:.0f} ms", "dim"),
    )


def tell_result(result: Result, file: WorkflowFile | None = None) -> None:
    proof = f"proof: {result.proof}, {result.seconds:.1f} s" if result.proof else result.reason
    say(out, (result.status, f"bold {_STYLES[result.status]}"), f": {proof}")
    if file and result.line and result.status != "rehearsed":
        say(out, file.point_at_line(result.line))
    for name, value in result.outputs.items():
        say(out, f"{name}: ", value if isinstance(value, str) else f"{len(value)} rows (see --json, or --csv FILE)")
    for path in result.downloads:
        say(out, f"downloaded {path}")
    for heal in result.healed:
        say(out, ("healed", "yellow"), f": {heal.was} is now {heal.now}")
    if result.candidate:
        say(out, f"The repaired workflow is {result.candidate}. Review it before you use it in place of the old.")
    if result.status == "rehearsed" and (held := [b for b in result.blocked if f"sent {b.request}." in result.reason]):
        for name, values in held[-1].fields.items():
            say(out, f"  {name}: {', '.join(values)[:200]}")
    if advice := _advice(result):
        say(out, advice)


def _advice(result: Result) -> str:
    if result.status == "uncertain":
        run = shlex.quote(result.run)
        return (
            f"Do not run it again yet. `wellworn settle {run}` repeats the proof; --done or --not-done gives your word."
        )
    if result.status == "partial":
        done = ", ".join(write.what for write in result.writes if write.state == "proved")
        return f"Done and proved: {done}. The rest was not done: finish it by hand, since a new run would repeat these."
    if result.status == "failed":
        return f"Nothing was {'stored' if result.writes else 'sent'}. {_NEXT_MOVES.get(result.cause or '', '')}".strip()
    return ""


def tell_compiled(file: WorkflowFile, warnings: list[str]) -> None:
    workflow = file.workflow
    say(err, f"Wrote {file.path}: {len(list(walk(workflow.steps)))} steps.")
    for step in workflow.writes:
        proof = next(iter(workflow.proof_of(step)), None)
        page = proof and (proof.load or proof.created or "a backend")
        say(
            err,
            ("  writes", "bold"),
            f" at `{step}`, " + (f"proved at {page}" if page else f"with {step.proof or 'no'} proof"),
        )
    for warning in warnings:
        say(err, ("warning", "yellow"), f": {warning}")
    examples = [
        (name, value)
        for name, p in workflow.parameters.items()
        for value in (p.example if isinstance(p.example, list) else [p.example])
    ]
    words = [f"WELLWORN_SECRET_{name.upper()}=…" for name in workflow.secrets] + [
        "wellworn run",
        shlex.quote(file.path),
    ]
    say(
        err, "Run it: ", " ".join([*words, *(f"--param {name}={shlex.quote(value or '')}" for name, value in examples)])
    )
