"""Prints the result of a run for a person. Text from sites is printed as text, never as markup."""

import re
from collections.abc import Iterable, Iterator, Sequence

import click
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from wellworn.core import shell
from wellworn.core.result import Result, StepRecord
from wellworn.core.workflow import template
from wellworn.core.workflow.coverage import unproved_values
from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.review.describing import Line
from wellworn.review.sentences import next_move, proof_sentences

_STYLES = {"succeeded": "green", "rehearsed": "green", "failed": "red", "uncertain": "yellow", "partial": "yellow"}
_LINE_STYLES = {"heading": "bold", "plain": "", "check": "dim", "write": "bold yellow", "proof": "bold green"}
_MARKS = {"done": ("✓", "green"), "skipped": ("–", "dim"), "held": ("‖", "cyan"), "stopped": ("✗", "red")}

out = Console(soft_wrap=True, highlight=False)
err = Console(soft_wrap=True, highlight=False, stderr=True)


def say(console: Console, *pieces: str | tuple[str, str]) -> None:
    styled = [(piece, "") if isinstance(piece, str) else piece for piece in pieces]
    console.print(Text.assemble(*((printable(text), style) for text, style in styled)))


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], *, are_numbers: bool = False) -> None:
    """One line for each row, however wide, so that ids and paths can be copied. Rich's tables are slow, and fold.

    With `are_numbers`, the columns after the first are aligned on the right.
    """
    table = [[printable(cell).replace("\n", " ") for cell in row] for row in (headers, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    if are_numbers:
        table = [[row[0], *map(str.rjust, row[1:], widths[1:])] for row in table]
    head, *lines = ("  ".join(map(set_cell_size, row, widths)).rstrip() for row in table)
    say(out, (head, "bold"))
    click.echo("\n".join(lines))


def tell_step(record: StepRecord) -> None:
    say(
        err,
        _MARKS[record.outcome],
        f" {' '.join(record.step.split())[:160]} ",
        ("held back " * (record.outcome == "held"), "cyan"),
        (f"{record.seconds * 1000:.0f} ms", "dim"),
    )


def tell_result(result: Result, file: WorkflowFile | None = None) -> None:
    proof = f"proof: {result.proof}, {result.seconds:.1f} s" if result.proof else result.reason
    say(out, (result.status, f"bold {_STYLES[result.status]}"), f": {proof}")
    if result.exit_code:
        _tell_place(result, file)
    elif result.proof and result.reason:
        say(out, result.reason)
    if result.way == "direct":
        say(out, ("It went direct, with no browser.", "dim"))
    elif result.why_browser:
        say(out, (f"It went through the browser. {result.why_browser}", "dim"))
    if result.items_done_before:
        say(out, f"Skipped {counted(result.items_done_before, 'item')} that earlier runs had done.")
    _tell_outputs(result)
    _tell_repairs(result)
    if result.status == "rehearsed":
        _tell_held_fields(result)
    if advice := next_move(result, file.workflow if file else None):
        say(out, advice)
    if result.exit_code and result.page:
        say(out, (f"`wellworn report {result.run}` shows the page and each step.", "dim"))


def _tell_outputs(result: Result) -> None:
    if result.answer:
        say(out, ("The agent says", "magenta"), f": {result.answer}")
    for name, value in result.outputs.items():
        say(out, f"{name}: ", value if isinstance(value, str) else f"{len(value)} rows (see --json, or --csv FILE)")
    for path in result.downloads:
        say(out, f"downloaded {path}")


def _tell_repairs(result: Result) -> None:
    for heal in result.healed:
        say(out, ("healed", "yellow"), f": {heal.was} is now {heal.now}")
    if result.model_calls:
        say(out, ("agent", "magenta"), f": {counted(result.model_calls, 'model call')}, {result.model_tokens:,} tokens")
    if result.repair and result.repair != result.candidate:
        say(out, ("repaired", "yellow"), f": the site has changed, so this run used {result.repair}")
    if not result.candidate:
        return
    what = "The repaired workflow" if result.healed or result.handed_over else "The workflow that the agent taught"
    if result.needs_approval:
        say(out, f"{what} is {result.candidate}. It will not run by itself:")
        for objection in result.needs_approval:
            say(out, f"  {objection}")
        say(out, f"Read it, then run it by name, or: wellworn validate {shell.quote(result.candidate)}")
    elif result.handed_over or not result.healed:
        say(out, f"{what} is {result.candidate}. The next request runs it, with no model.")
    else:
        say(out, f"{what} is {result.candidate}. Review it before you use it instead of the old one.")


def _tell_held_fields(result: Result) -> None:
    held = [blocked for blocked in result.blocked if f"sent {blocked.request}." in result.reason]
    if held:
        for name, values in held[-1].fields.items():
            say(out, f"  {name}: {', '.join(values)[:200]}")


def _tell_place(result: Result, file: WorkflowFile | None) -> None:
    if file and result.line:
        say(out, file.point_at_line(result.line, result.column))
    if result.page:
        say(out, f"The page was {result.page}")


def tell_compiled(file: WorkflowFile, warnings: list[str], more_rows: Iterable[tuple[str, str]] = ()) -> None:
    """Prints what a person must know before the first run."""
    steps = list(walk(file.workflow.steps))
    logins = len(file.workflow.logins)
    login = f" and {logins} logins" if logins > 1 else " and a login" * logins
    say(err, f"Wrote {file.path}: {counted(len(steps), 'step')}{login}.")
    for title, text in (*_value_rows(file.workflow), *_write_rows(file.workflow), *more_rows):
        say(err, (f"  {title:<10}", "bold"), text)
    for warning in warnings:
        say(err, ("warning", "yellow"), f": {warning}")


def _value_rows(workflow: Workflow) -> Iterator[tuple[str, str]]:
    for name, parameter in workflow.parameters.items():
        yield "parameter", f"{name}, recorded as {parameter.example!r}"
    for name in workflow.secrets:
        yield "secret", name
    for step in filter(_is_constant, walk(workflow.steps)):
        yield "constant", f"{step.with_!r} in {step.target}"
    for name in workflow.outputs:
        yield "output", name


def _write_rows(workflow: Workflow) -> Iterator[tuple[str, str]]:
    yield from (("record", text) for text in _records_named(workflow))
    yield from (("branch", str(step)) for step in workflow.branches)
    if not workflow.writes:
        yield "write", "none"
    for step in workflow.writes:
        yield from _rows_of_write(workflow, step)
    if unproved := unproved_values(workflow):
        yield "unproved", f"{', '.join(unproved)}, which no recorded page showed after the write"
    for title, harmless in (("read", workflow.reads), ("ignored", workflow.background)):
        yield from ((title, f"{sends.request}, since {sends.why}") for sends in harmless if sends.why)


def _records_named(workflow: Workflow) -> Iterable[str]:
    records = [part for step in walk(workflow.steps) if step.target for part in step.target.chain() if part.holding]
    return dict.fromkeys(str(one.alone()) for one in records if one.alone().names())


def _rows_of_write(workflow: Workflow, step: Step) -> Iterator[tuple[str, str]]:
    yield "write", f"{step}, which sends {step.sends[0].request}" if step.sends else str(step)
    if carried := sorted({name for sends in step.sends for name in names_in(sends)}):
        yield "carries", ", ".join(carried)
    for sentence in proof_sentences(workflow, step):
        yield "proof", sentence


def run_command(file: WorkflowFile) -> str:
    words = [shell.with_variable(f"WELLWORN_SECRET_{name.upper()}") for name in file.workflow.secrets]
    words += ["wellworn run", shell.quote(file.path)]
    for name, parameter in file.workflow.parameters.items():
        examples = parameter.example if isinstance(parameter.example, list) else [parameter.example or ""]
        words += [f"--param {shell.flag_pair(name, example)}" for example in examples]
    return " ".join(words)


def worded(line: Line) -> tuple[str, str]:
    number = "" if line.number is None else f"{line.number}. "
    return " " * max(0, 3 * line.depth - 1) + number + template.squeeze(line.text), _LINE_STYLES[line.kind]


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def _is_constant(step: Step) -> bool:
    return bool(step.with_) and not template.names(str(step.with_))
