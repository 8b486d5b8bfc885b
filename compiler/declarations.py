"""What a workflow declares beside its steps: parameters, secrets, interruptions and fingerprints."""

from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.warning_kinds import UnusedParameter
from wellworn.core.choices import SecretChoice, ValueChoice
from wellworn.core.page import healing
from wellworn.core.page.snapshot import Node
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Fingerprint, Parameter, Step, Workflow
from wellworn.core.workflow.target import Target, parse_target
from wellworn.core.workflow.walk import templates

_ONLY_CHECKING = {"sends", "before", "after", "proof"}  # the keys of a step that enter nothing


def declare_values(workflow: Workflow, line: Timeline, flow: Flow) -> None:
    used, entered = _used_and_entered(workflow)
    named = {name for _, text in templates(workflow) for name in template.names(text)}
    workflow.secrets = sorted(flow.secrets & named)
    per_row = {one.name: one.is_per_row for one in line.choices if isinstance(one, SecretChoice)}
    workflow.row_secrets = [name for name in workflow.secrets if per_row.get(name)]
    for name in _in_order(workflow, line, flow):
        example = flow.values[name]
        parameter = workflow.parameters[name] = _parameter(name, flow)
        if name not in used:
            parameter.enum = [example] if isinstance(example, str) else list(map(str, example))
            text = f"No step uses {name}, so runs accept only {example!r}. Type or choose it while you record."
            line.warn(UnusedParameter(text, name))
        elif name not in entered:
            line.warn(f"No step enters {name}. It is only checked, so a run stops unless the page holds it already.")


def _in_order(workflow: Workflow, line: Timeline, flow: Flow) -> list[str]:
    """After a review, in the order of their first use. A new name would otherwise move its parameter."""
    if not any(isinstance(one, ValueChoice) for one in line.choices):
        return flow.parameters
    uses = [name for _, text in templates([workflow.logins, workflow.steps]) for name in template.names(text)]
    return [name for name in dict.fromkeys([*uses, *flow.parameters]) if name in flow.parameters]


def _used_and_entered(workflow: Workflow) -> tuple[set[str], set[str]]:
    """The values that the steps name, and those of them that are more than checked."""
    used = {step.each for step in workflow.steps if step.each}
    entered = set(used)
    for place, text in templates([workflow.logins, workflow.steps]):
        names = template.names(text)
        used.update(names)
        if _ONLY_CHECKING.isdisjoint(place):
            entered.update(names)
    return used, entered


def _parameter(name: str, flow: Flow) -> Parameter:
    example = flow.values[name]
    parameter = Parameter.model_validate({"type": _type_of(name, flow), "example": example})
    parameter.same_as, parameter.doubt = flow.same_as.get(name), flow.doubts.get(name)
    if name in flow.fixed:
        parameter.enum = [str(example)]
    return parameter


def _type_of(name: str, flow: Flow) -> str:
    if name in flow.booleans:
        return "boolean"
    if name in flow.files:
        return "file"
    return "string" if isinstance(flow.values[name], str) else "list"


def interruptions(line: Timeline, flow: Flow, moves: list[RecordedAction]) -> list[Step]:
    targets = [Namer(line, flow, move.view).framed(move.target) for move in moves if move.target]
    return [Step(click="text").aimed_at(target) for target in dict.fromkeys(targets)]


def fingerprints(addresses: Addresses, moves: list[RecordedAction]) -> dict[str, Fingerprint]:
    prints: dict[str, Fingerprint] = {}
    for move in moves:
        if move.node is None or move.target is None or move.reads_as or move.step.until:
            continue
        taken = _fingerprint(move, move.node, move.target, addresses.flow)
        if prints.setdefault(str(move.target), taken) != taken:
            prints[f"{move.target} at {addresses.to_recognise(move.view.url)}"] = taken
    return prints


def _fingerprint(move: RecordedAction, node: Node, target: Target, flow: Flow) -> Fingerprint:
    taken = Fingerprint() if target.alone().names() else healing.take(move.view.page, node)
    if target.kind == "css" and not target.holding:
        taken.label = move.label or None
    if move.step.unless:  # it must never be healed into its opposite
        taken.near.append(template.render(parse_target(move.step.unless).name or "", {}))
    taken.near = [label for label in taken.near if not template.names(flow.within(label))]
    return taken
