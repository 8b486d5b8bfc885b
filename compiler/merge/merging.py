"""Several recordings of one task become one workflow, which claims only what all of them support."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from wellworn.compiler.merge import support
from wellworn.compiler.merge.alignment import rows_of, shape_of
from wellworn.compiler.merge.branching import with_branch
from wellworn.compiler.merge.differences import with_parameters
from wellworn.compiler.merge.shared_verdicts import with_shared_data_verdicts, without_data_verdicts
from wellworn.compiler.merge.support import Done, Row
from wellworn.compiler.pipeline import Compiled, compile_trace
from wellworn.compiler.steps.uses import uses_of
from wellworn.compiler.warning_kinds import CompileWarning
from wellworn.core.errors import BadInput
from wellworn.core.trace import Trace
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check, Parameter, Step, Workflow, walk
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.write_plan import proof_of

MOST_RECORDINGS = 50
_BRANCH = (
    "For an `if`, give two that do the same steps up to a list, where one finds its record and the other does not."
)


def compile_traces(
    traces: Mapping[str, Trace],
    failed: Mapping[str, Trace] | None = None,
    *,
    name: str | None = None,
    outputs: dict[str, str] | None = None,
) -> Compiled:
    """Compiles several recordings, keyed by their names in messages. One whose write was refused counts as failed."""
    labels, failed = _sorted_out(traces, failed or {})
    taught = [traces[label] for label in labels]
    if len(taught) == 2 and not failed and (branched := with_branch(labels, taught, name, outputs)):
        return branched
    taught = with_parameters(taught) if len(taught) > 1 else taught
    # A failed session has no proof from data, so it could not refute one.
    taught = list(map(without_data_verdicts, taught)) if failed else with_shared_data_verdicts(taught)
    merged = _merged(labels, taught, name, outputs)
    for label, trace in failed.items():
        doubts = support.hold_against(merged.workflow, label, _as_evidence(taught[0], trace))
        merged.warnings.extend(map(CompileWarning, doubts))
    _warn_of_unproved(merged)
    return merged


def _sorted_out(traces: Mapping[str, Trace], failed: Mapping[str, Trace]) -> tuple[list[str], dict[str, Trace]]:
    """The labels of the recordings in which the task is done, and all the failed recordings."""
    if len(traces) + len(failed) > MOST_RECORDINGS:
        raise BadInput(f"That is over {MOST_RECORDINGS} recordings. A few different ones are enough.")
    for label, trace in traces.items():
        if uses_of(trace):
            raise BadInput(
                f"In {label} the agent used other workflows, whose steps were not recorded. Compile it alone."
            )
    refused = {label: trace for label, trace in traces.items() if _was_refused(label, trace)}
    failed = {**refused, **failed}
    if not (labels := [label for label in traces if label not in failed]):
        raise BadInput("Every one of these sessions failed. Add a recording in which the task is done.")
    return labels, failed


def _merged(labels: list[str], traces: list[Trace], name: str | None, outputs: dict[str, str] | None) -> Compiled:
    try:
        return _Merger(labels, [compile_trace(trace, name=name, outputs=outputs) for trace in traces]).merged()
    except BadInput:  # shortcuts may hide the shared steps, and the step at which the recordings differ
        plain = [compile_trace(trace, name=name, outputs=outputs, direct=False) for trace in traces]
        return _Merger(labels, plain).merged()


def _warn_of_unproved(merged: Compiled) -> None:
    for step in merged.workflow.writes:
        if not (step.proof or proof_of(merged.workflow, step)):
            merged.warnings.append(CompileWarning(f"No proof of `{step}` is left, so runs will end uncertain."))


def _was_refused(label: str, trace: Trace) -> bool:
    try:
        writes = [call for move in compile_trace(trace, direct=False, may_only_look=True).moves for call in move.writes]
    except BadInput as error:
        raise BadInput(f"{label}: {error}") from None
    return bool(writes) and (writes[-1].status or 0) >= 400


def _as_evidence(model: Trace, trace: Trace) -> Workflow | None:
    try:
        if model.header.params is not None:
            trace = with_parameters([model, trace], only_named=True)[1]
        return compile_trace(trace, direct=False).workflow
    except BadInput:  # it failed before it did anything
        return None


@dataclass
class _Merger:
    labels: list[str]
    compiled: list[Compiled]
    warnings: list[str] = field(default_factory=list)
    defaults: dict[str, str] = field(default_factory=dict)

    def merged(self) -> Compiled:
        workflows = [one.workflow for one in self.compiled]
        self._require_one_site(workflows)
        rows = rows_of([list(_flattened(one, one.workflow.steps)) for one in self.compiled], _likeness)
        workflow = workflows[0].model_copy(update={"steps": _nested(list(self._kept(rows)))})
        _set_final(workflow, workflows)
        support.join_the_rest(workflow, workflows)
        self._declare_parameters(workflow, workflows)
        own = [
            f"{label}: {warning.text}"
            for label, one in zip(self.labels, self.compiled, strict=True)
            for warning in one.warnings
        ]
        return Compiled(workflow, [CompileWarning(text) for text in (*own, *self.warnings)])

    def _require_one_site(self, workflows: list[Workflow]) -> None:
        for label, other in zip(self.labels, workflows, strict=True):
            if other.site != workflows[0].site:
                raise BadInput(
                    f"{self.labels[0]} is from {workflows[0].site}, and {label} from {other.site}. Use one site."
                )

    def _kept(self, rows: list[Row]) -> Iterator[tuple[Row, Step]]:
        gap: list[Row] = []
        for at, row in enumerate(rows):
            if len(row) < len(self.compiled):
                gap.append(row)
                continue
            yield from self._occasional(gap, rows, at)
            gap = []
            if (step := support.joined(row, self.defaults)) is None:
                raise self._parting(rows, at)
            self.warnings += support.losses(row, step)
            yield row, step
        if gap:
            raise self._parting(rows, len(rows) - len(gap))

    def _occasional(self, gap: list[Row], rows: list[Row], end: int) -> Iterator[tuple[Row, Step]]:
        """Handles steps that only some recordings took.

        Such a step is optional if the others lacked its target. If they had the target, the step was a choice.
        """
        start, is_detour = end - len(gap), False
        for at, row in enumerate(gap, start):
            step, others = support.joined(row, {}), self._next_of_others(rows, at)
            if step is None or _has_a_result(step):
                raise self._parting(rows, start)
            shown = [other.value_of(step) for other in others.values()]
            if not is_detour and _suits_the_others(step, shown):
                self._keep_for_all(step, shown)
                yield row, step
            elif self._is_needless(gap):
                is_detour |= _sets_no_value(step)
                without = " and ".join(self.labels[number] for number in others)
                self.warnings.append(f"`{step}` was left out: {without} could have taken that step, and did not.")
            else:
                raise self._parting(rows, start)

    def _is_needless(self, gap: list[Row]) -> bool:
        """Whether some recording took none of these steps."""
        return any(all(number not in row for row in gap) for number in range(len(self.compiled)))

    def _keep_for_all(self, step: Step, shown: list[str | None]) -> None:
        """The step is optional if a page lacked its target. What the others left in its field is the default."""
        step.optional = None in shown
        if (default := _first_value(shown)) is not None:
            self.defaults |= dict.fromkeys(template.names(str(step.with_)), default)

    def _next_of_others(self, rows: list[Row], at: int) -> dict[int, Done]:
        others = [number for number in range(len(self.compiled)) if number not in rows[at]]
        return {number: next(row[number] for row in rows[at:] if number in row) for number in others}

    def _parting(self, rows: list[Row], at: int) -> BadInput:
        lines = []
        for number, label in enumerate(self.labels):
            following = next((row[number].step for row in rows[at:] if number in row), None)
            sends = f", which sends {following.sends[0].request}" if following and following.sends else ""
            lines.append(f"  {label}: {following or 'ends'}{sends}")
        step = 1 + sum(0 in row for row in rows[:at])
        heading = f"These are not recordings of one task. They differ at step {step}:"
        return BadInput(
            "\n".join(
                [heading, *lines, "Compile them separately, or name a session that went wrong with --failed.", _BRANCH]
            )
        )

    def _declare_parameters(self, workflow: Workflow, workflows: list[Workflow]) -> None:
        used, needed = _used_and_needed(workflow)
        workflow.parameters = {}
        for name in used:
            if known := [one.parameters[name] for one in workflows if name in one.parameters]:
                workflow.parameters[name] = self._parameter(name, known, is_needed=name in needed)

    def _parameter(self, name: str, known: list[Parameter], *, is_needed: bool) -> Parameter:
        parameter = min(known, key=lambda one: bool(one.enum)).model_copy()
        parameter.default = self.defaults.get(name, None if is_needed or len(known) > 1 else parameter.example)
        if parameter.type != "string":
            parameter.default = None
        return parameter


def _used_and_needed(workflow: Workflow) -> tuple[list[str], set[str]]:
    """The names that the workflow uses, in order, and those that more than its optional steps use."""
    acting = [*workflow.login_steps, *walk(workflow.steps)]
    used = [name for step in acting for name in (step.each or "", *sorted(names_in(step)))]
    used += template.names(workflow.task)
    needed = names_in([step for step in acting if not step.optional]) | set(template.names(workflow.task))
    return list(dict.fromkeys(used)), needed


def _set_final(workflow: Workflow, workflows: list[Workflow]) -> None:
    """The final checks are the last write's proof, and the other final checks that all recordings agree on."""
    workflow.final = support.agreed(list(map(_final_without_proof, workflows)))
    last = next(reversed(workflow.writes), None)
    if last and isinstance(last.proof, list) and any(step is last for step in workflow.steps):
        workflow.final, last.proof = [*last.proof, *workflow.final], None


def _final_without_proof(workflow: Workflow) -> list[Check]:
    return [check for check in workflow.final if not (workflow.writes and check.is_proof)]


def _has_a_result(step: Step) -> bool:
    return bool(step.irreversible or step.read or step.download)


def _sets_no_value(step: Step) -> bool:
    return step.with_ is None and not (step.check or step.uncheck)


def _suits_the_others(step: Step, shown: list[str | None]) -> bool:
    """Whether the others lacked the step's target, or all left the same value in the field of its parameter."""
    default = _first_value(shown)
    if default is None:
        return True
    is_left_alone = set(shown) <= {None, default} and (step.select or (step.fill and default == ""))
    return bool(is_left_alone and template.names(str(step.with_)))


def _first_value(shown: list[str | None]) -> str | None:
    return next((value for value in shown if value is not None), None)


def _flattened(compiled: Compiled, steps: list[Step], loops: support.Loops = ()) -> Iterator[Done]:
    moves = {id(move.step): move for move in compiled.moves}
    for step in steps:
        if step.once_per:
            raise BadInput("A recording that goes through a list cannot be merged. Compile it alone.")
        if step.each and step.as_:
            yield from _flattened(compiled, step.steps, (*loops, (step.each, step.as_)))
        else:
            yield Done(compiled.workflow, step, moves.get(id(step)), loops)


def _likeness(one: Done, other: Done) -> int:
    if shape_of(one.step, one.move) != shape_of(other.step, other.move):
        return 0
    return 1 + (str(one.step) == str(other.step)) + 2 * bool(one.step.irreversible and other.step.irreversible)


def _nested(kept: list[tuple[Row, Step]]) -> list[Step]:
    """Rebuilds the loops. A step is in a loop if any recording has it there: one item shows no end of a round."""
    loops = [max((done.loops for done in row.values()), key=len) for row, _ in kept]
    for at in range(1, len(loops) - 1):
        loops[at] = loops[at] or next((later for later in loops[at:] if later and later == loops[at - 1]), ())
    return _grouped([(own, step) for own, (_, step) in zip(loops, kept, strict=True)])


def _grouped(steps: list[tuple[support.Loops, Step]]) -> list[Step]:
    body = []
    for outer, group in groupby(steps, lambda pair: pair[0][:1]):
        inner = [(loops[1:], step) for loops, step in group]
        body += [Step(each=outer[0][0], as_=outer[0][1], steps=_grouped(inner))] if outer else [s for _, s in inner]
    return body
