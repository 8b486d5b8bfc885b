"""A run as one HTML page that needs nothing else: no script, no file and no network."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from wellworn.core.errors import BadInput
from wellworn.core.result import Entry, Result, StepRecord
from wellworn.core.workflow import template, workflow_file
from wellworn.core.workflow.model import Check, Step, walk
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.walk import parts
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.library.runs.history import Run, Runs
from wellworn.review.camera import Shot, album_of
from wellworn.review.sentences import (
    check_sentence,
    next_move,
    plain_slots,
    proof_sentences,
    sends_sentence,
    step_sentence,
)

MOST_ROWS = 200  # of a table that was read
State = Literal["held", "failed", "unknown"]
_PROOF_STATES: dict[str, State] = {"proved": "held", "sent": "failed", "refused": "unknown"}


@dataclass(frozen=True)
class Told:
    when: str
    text: str
    state: State


@dataclass(frozen=True)
class StepRow:
    record: StepRecord
    is_write: bool
    checks: list[Told]
    shot: Shot | None


@dataclass(frozen=True)
class WriteRow:
    entry: Entry
    guard: list[str]
    proofs: list[Told]


def report_page(runs: Runs, run: Run) -> str:
    """Returns the report's HTML. Everything in it comes from the history, where secrets are already masked."""
    file = workflow_file.loads(runs.workflow_text(run), run.path)
    entries = runs.entries(run.id)
    result = run.result or _unfinished(runs, run, entries)
    # A run that succeeded at a later try may have left the picture of an earlier one.
    album = album_of(runs.home, run.id)
    shots = {shot.step: shot for shot in album.shots if shot.step is not None or result.exit_code}
    teller = _Teller(file, result, run.params)
    pages = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    return pages.get_template("report.html").render(
        run=run,
        result=result,
        task=teller.spelled(file.workflow.task),
        advice=next_move(result, file.workflow),
        excerpt=file.point_at_line(result.line, result.column) if result.line and result.exit_code else "",
        rows=[teller.row(record, shots.get(index)) for index, record in enumerate(result.steps)],
        unreached=teller.unreached(),
        final=teller.final(),
        writes=[teller.write(entry) for entry in entries],
        log=album.log if result.exit_code else None,
        last_shot=shots.get(None),
        length=max((record.started + record.seconds for record in result.steps), default=0) or 1,
        most_rows=MOST_ROWS,
    )


def _unfinished(runs: Runs, run: Run, entries: list[Entry]) -> Result:
    if runs.is_running(run):
        raise BadInput(f"Run {run.id} is still running. Try again when it has ended.")
    status: Literal["uncertain", "failed"] = "uncertain" if entries else "failed"
    reason = "The process ended before it gave a result."
    return Result(status=status, cause="interrupted", reason=reason, run=run.id, writes=list(entries))


class _Teller:
    def __init__(self, file: WorkflowFile, result: Result, values: Values) -> None:
        self.file, self.result, self.values = file, result, values
        placed = [(file.position(at), part) for at, part in parts(file.workflow) if isinstance(part, Step | Check)]
        self.steps = [(line, part) for (line, _), part in placed if isinstance(part, Step)]
        # All parts that a `use` includes share one position. In that case, no check is marked as the failed one.
        suspects = [part for position, part in placed if position == (result.line, result.column)]
        self.failed = suspects[0] if len(suspects) == 1 else None

    def _step_of(self, record: StepRecord) -> Step | None:
        """Returns the record's step. Steps that share a line are distinguished by their text."""
        on_line = [step for line, step in self.steps if line == record.line]
        return next((step for step in on_line if len(on_line) == 1 or _could_read(step, record.step)), None)

    def spelled(self, text: str) -> str:
        """Returns the text with this run's values. They are inserted last, so that a value is never read as a slot."""
        try:
            return "".join(part if isinstance(part, str) else self._slot(part) for part in template.parse(text))
        except BadInput:  # a sentence may quote a ${ that was never a slot
            return text

    def _slot(self, slot: template.Slot) -> str:
        if self.values.get(slot.name) == "":
            return ""
        if slot.name in self.values and slot.conversion != "id":
            return template.convert(slot, self.values)
        return plain_slots(template.slot(slot.name, slot.conversion))

    def row(self, record: StepRecord, shot: Shot | None) -> StepRow:
        step = self._step_of(record)
        if step is None or record.outcome == "skipped":
            return StepRow(record, False, [], shot)
        is_last = record is self.result.steps[-1]
        # If the write was sent, or an `after` check failed, then all `before` checks held.
        has_acted = record.outcome == "done" or any(check is self.failed for check in step.after)
        has_acted |= bool(step.irreversible) and self.result.cause in ("unproved", "refused") and is_last
        checks = [self._told("before", check, has_acted) for check in step.before]
        checks += [self._told("after", check, record.outcome == "done") for check in step.after]
        return StepRow(record, bool(step.irreversible), checks, shot)

    def final(self) -> list[Told]:
        workflow = self.file.workflow
        checks = [check for check in workflow.final if not (check.is_proof and workflow.writes)]
        return [self._told("at the end", check, self.result.status == "succeeded") for check in checks]

    def write(self, entry: Entry) -> WriteRow:
        workflow = self.file.workflow
        write = WritePlan(workflow).named(entry.write)
        if write is None:  # the agent's own
            return WriteRow(entry, [], [])
        step = write.step
        state = "unknown" if entry.proof == "person" else _PROOF_STATES[entry.state]
        proofs = [Told("proof", self.spelled(text), state) for text in proof_sentences(workflow, step)]
        return WriteRow(entry, [self.spelled(sends_sentence(sends)) for sends in step.sends], proofs)

    def unreached(self) -> list[str]:
        steps, reached = self.file.workflow.steps, {id(self._step_of(record)) for record in self.result.steps}
        begun = [at for at, step in enumerate(steps) if reached.intersection(map(id, walk([step])))]
        left = steps[begun[-1] + 1 :] if begun and self.result.status != "succeeded" else []
        return [self.spelled(step_sentence(step)) for step in left]

    def _told(self, when: str, check: Check, has_held: bool) -> Told:
        state: State = "unknown"
        if has_held:
            state = "held"
        elif check is self.failed:
            state = "failed"
        return Told(when, self.spelled(check_sentence(check)), state)


def _could_read(step: Step, words: str) -> bool:
    source = "".join(re.escape(part) if isinstance(part, str) else ".*" for part in template.parse(str(step)))
    return bool(re.fullmatch(source, words, re.DOTALL))
