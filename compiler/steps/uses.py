"""Puts the workflows that an agent used among its own steps, as `use` would, each with its checks and proofs."""

from collections.abc import Callable, Collection
from dataclasses import replace

from wellworn.compiler import events
from wellworn.compiler.timeline import RecordedAction
from wellworn.compiler.values.flow import Flow, start_flow
from wellworn.compiler.warning_kinds import CompileWarning, UnusedParameter
from wellworn.core.errors import BadInput
from wellworn.core.trace import Request, Trace, Used
from wellworn.core.workflow import include, template, workflow_file
from wellworn.core.workflow.model import VERSION, Parameter, Step, Workflow, walk
from wellworn.core.workflow.request import SAFE_METHODS, origin
from wellworn.core.workflow.shorthand import Place
from wellworn.core.workflow.template import Value
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.write_plan import proof_of

OwnPart = tuple[Workflow, list[CompileWarning], list[RecordedAction]]


def uses_of(trace: Trace) -> list[Used]:
    return [event for event in trace.events if isinstance(event, Used)]


def without_uses(trace: Trace) -> Trace:
    return replace(trace, events=[event for event in trace.events if not isinstance(event, Used)])


def compile_with_uses(trace: Trace, compile_own: Callable[[Trace], OwnPart]) -> tuple[Workflow, list[CompileWarning]]:
    """Compiles a trace with used workflows. Their outputs are followed like parameters, so each run reads them."""
    uses, params = uses_of(trace), trace.header.params or {}
    returned = _texts_returned(uses, params)
    own = replace(without_uses(trace), header=trace.header.model_copy(update={"params": {**params, **returned}}))
    flow = start_flow(events.timeline_of(own))
    workflow, warnings, moves = _own_part(own, compile_own)
    workflow.task = flow.within(trace.header.task, params, short_too=True)
    workflow.parameters = {name: _parameter(workflow, name, example) for name, example in params.items()}
    idle = params.keys() - names_in(workflow.steps) - {step.each for step in workflow.steps}
    for name in idle:
        workflow.parameters[name].enum = None
    _insert(workflow, uses, moves, flow)
    taken = {*names_in(workflow.steps), *(step.each for step in walk(workflow.steps)), *returned}
    for name in idle - taken:
        example = params[name]
        workflow.parameters[name].enum = [example] if isinstance(example, str) else example
    return workflow, _still_true(warnings, taken)


def _texts_returned(uses: list[Used], params: Collection[str]) -> dict[str, str]:
    outputs = (output for use in uses for output in use.outputs.items())
    return {name: value for name, value in outputs if isinstance(value, str) and name not in params}


def _parameter(workflow: Workflow, name: str, example: str | list[str]) -> Parameter:
    return workflow.parameters.get(name) or Parameter(
        type="string" if isinstance(example, str) else "list", example=example
    )


def _still_true(warnings: list[CompileWarning], taken: Collection[str | None]) -> list[CompileWarning]:
    """A parameter that the agent's own steps leave unused may go to a used workflow."""
    return [one for one in warnings if not (isinstance(one, UnusedParameter) and one.name in taken)]


def _own_part(trace: Trace, compile_own: Callable[[Trace], OwnPart]) -> OwnPart:
    """Compiles the agent's own steps. They are left out if they only looked around."""
    try:
        own = compile_own(trace)
        if any(map(_has_effect, own[2])):
            return own
    except BadInput:
        if any(isinstance(event, Request) and event.method not in SAFE_METHODS for event in trace.events):
            raise
    empty = Workflow.model_construct(wellworn=VERSION, name="", task="", site=origin(trace.header.url), steps=[])
    return empty, [], []


def _has_effect(move: RecordedAction) -> bool:
    return bool(move.writes or move.reads_as or move.downloads)


def _insert(workflow: Workflow, uses: list[Used], moves: list[RecordedAction], flow: Flow) -> None:
    places = [_place_of(use, workflow.steps, moves) for use in uses]
    _move_final_checks(workflow, places)
    known, placed = [*workflow.parameters], dict[Place, tuple[include.Use, Workflow]]()
    for count, (at, use) in enumerate(zip(places, uses, strict=True)):
        used = workflow_file.loads(use.text).workflow.model_copy(update={"site": workflow.site})
        given = {name: _written(value, name, flow, known) for name, value in use.values.items()}
        workflow.steps.insert(at + count, Step(open="/"))
        placed["steps", at + count] = include.Use.model_validate({"use": use.workflow, "with": given}), used
        known += [name for name, value in use.outputs.items() if flow.values.get(name) == value]
        workflow.outputs += [name for name in used.outputs if name not in workflow.outputs]
    include.Expansion(workflow, placed, lambda why, place: BadInput(why)).expand()


def _move_final_checks(workflow: Workflow, places: list[int]) -> None:
    """The final checks are about the agent's own steps, so they move there if a use may come after those."""
    if workflow.steps and places[-1] == len(workflow.steps):
        include.fold_final(workflow, is_last=False, others_wait=False)
        workflow.final = []
    elif workflow.writes and (last := workflow.writes[-1]).proof is None and any(places):
        last.proof = proof_of(workflow, last) or None
        workflow.final = [check for check in workflow.final if not check.is_proof]


def _place_of(use: Used, steps: list[Step], moves: list[RecordedAction]) -> int:
    """The index of a use: after the last earlier step with an effect. What was typed since stays with its write."""
    effects = [move for move in moves if _has_effect(move)]
    earlier = [move.step for move in effects if move.action.time < use.time]
    if len(earlier) in (0, len(effects)):
        return len(steps) if earlier else 0
    if at := next((at for at, step in enumerate(steps, 1) if step is earlier[-1]), 0):
        return at
    raise BadInput(f"{use.workflow} was used between the rounds of a loop. Write the workflow with `use` yourself.")


def _written(value: Value, hint: str, flow: Flow, known: list[str]) -> str | list[str]:
    if isinstance(value, str):
        return flow.whole(value, hint, known) or flow.within(value, [name for name in known if name not in flow.items])
    whole = next((name for name in known if flow.values[name] == value), None)
    return template.slot(whole) if whole else [str(_written(str(item), hint, flow, known)) for item in value]
