"""Two recordings that begin alike and then differ become one workflow with an `if`.

The recordings must show why they differ: a boolean, or a record that only one of them found in its list.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from wellworn.compiler.merge import support
from wellworn.compiler.page_parts import is_notice
from wellworn.compiler.pipeline import Compiled, compile_trace
from wellworn.compiler.steps.checks import is_quoted
from wellworn.compiler.steps.keys import record_target
from wellworn.compiler.steps.reads import next_page
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PageState, RecordedAction
from wellworn.compiler.warning_kinds import CompileWarning, UnusedParameter
from wellworn.compiler.words import has_digit
from wellworn.core.errors import BadInput
from wellworn.core.page.snapshot import Node, lineage
from wellworn.core.records.on_pages import record_of, records_in
from wellworn.core.trace import Trace
from wellworn.core.workflow import template
from wellworn.core.workflow.booleans import TRUE
from wellworn.core.workflow.coverage import NO_WRITE
from wellworn.core.workflow.model import Check, Example, Parameter, Step, Workflow, walk
from wellworn.core.workflow.shorthand import SIDES
from wellworn.core.workflow.target import ANY_PAGER, Target
from wellworn.core.workflow.walk import names_in


@dataclass(frozen=True)
class _Side:
    """One recording, from the step at which the two begin to differ."""

    label: str
    compiled: Compiled
    at: int

    @property
    def workflow(self) -> Workflow:
        return self.compiled.workflow

    @property
    def steps(self) -> list[Step]:
        return self.workflow.steps[self.at :]

    @property
    def examples(self) -> Example:
        return self.workflow.examples

    @property
    def move(self) -> RecordedAction | None:
        """The first move that the other recording does not share."""
        moves = self.compiled.moves
        return moves[self.at] if self.at < len(moves) and self.steps else None

    @property
    def namer(self) -> Namer | None:
        """For the page that this recording saw where the two recordings begin to differ."""
        assert self.compiled.analysis
        line, flow = self.compiled.analysis
        moves = self.compiled.moves
        view: PageState | None = self.move.view if self.move and self.move.verb != "open" else None
        view = view or (line.outcome(moves[self.at - 1]) if self.move else next(reversed(line.views), None))
        return Namer(line, flow, view) if view else None


def with_branch(
    labels: list[str], traces: list[Trace], name: str | None, outputs: dict[str, str] | None
) -> Compiled | None:
    """One workflow with an `if`, from two recordings. None if they do not show why their steps differ."""
    both = [compile_trace(one, name=name, outputs=outputs, direct=False, may_only_look=True) for one in traces]
    if not (at := _fork_of(both)):
        return None
    sides = [_Side(label, compiled, at) for label, compiled in zip(labels, both, strict=True)]
    for then, otherwise in (sides, sides[::-1]):
        if test := _test_of_boolean(then, otherwise) or _test_of_record(then, otherwise):
            return _joined(test, then, otherwise, sides)
    return None


def _fork_of(both: list[Compiled]) -> int | None:
    """How many steps the two share before they differ. None if an `if` cannot stand there."""
    first, second = (one.workflow for one in both)
    at = _shared_length(first.steps, second.steps)
    is_in_step = all(one.analysis and _follows_its_moves(one, at) for one in both)
    if not at or not is_in_step or first.site != second.site or len(first.steps) == len(second.steps) == at:
        return None
    return at


def _shared_length(one: list[Step], other: list[Step]) -> int:
    for at, (own, its) in enumerate(zip(one, other, strict=False)):
        if (str(own), own.sends, own.steps) != (str(its), its.sends, its.steps):
            return at
    return min(len(one), len(other))


def _follows_its_moves(compiled: Compiled, length: int) -> bool:
    """Whether each of the first steps is one move, with no loop or change of tab among them."""
    return [id(step) for step in compiled.workflow.steps[:length]] == [id(m.step) for m in compiled.moves[:length]]


def _test_of_boolean(then: _Side, otherwise: _Side) -> dict[str, object] | None:
    """A test of the one boolean that differs between the recordings, and that no later step uses."""
    used = names_in([then.steps, otherwise.steps])
    names = [
        name
        for name, one in then.workflow.parameters.items()
        if one.type == "boolean" and name not in used and one.example == TRUE != otherwise.examples.get(name, TRUE)
    ]
    return {"if": template.slot(names[0])} if len(names) == 1 else None


def _test_of_record(then: _Side, otherwise: _Side) -> dict[str, object] | None:
    found, lacked = then.namer, otherwise.namer
    if found is None or lacked is None:
        return None
    for target in _records(then, found, set(otherwise.examples)):
        if len(found.page.find(target, found.flow.values)) == 1 and not lacked.page.find(target, lacked.flow.values):
            pager = next_page(found) or next_page(lacked) or ANY_PAGER
            signs = _signs(then, otherwise, found, lacked)
            return {"if": str(found.framed(target)), "next": str(pager), "before": signs}
    return None


def _records(side: _Side, namer: Namer, known: set[str]) -> Iterator[Target]:
    """Targets for the record that this side uses next. If it has no more steps, for one that its values name."""
    move = side.move
    if move and (move.node is None or not move.picked_by):
        return
    if move and move.node is not None and move.target:
        yield from _record_picked(namer, move.node, move.target, known)
    else:
        names = names_in(side.workflow.steps[: side.at]) & known or known
        yield from _by_keys(namer, records_in(namer.page), names, most_keys=None if move else 1)


def _record_picked(namer: Namer, node: Node, target: Target, known: set[str]) -> Iterator[Target]:
    names = set(target.names()) & known
    if (record := record_of(node)) is not None:
        yield from _by_keys(namer, [record], names, most_keys=None)
    elif names:
        yield target.split_frame()[0]


def _by_keys(namer: Namer, records: Iterable[Node], names: set[str], *, most_keys: int | None) -> Iterator[Target]:
    """A target for each of the records that shows some of these values."""
    for record in records:
        shown = namer.records.keys_in(record, sorted(names))
        keys = [(written, node) for written, node in shown.items() if not is_quoted(node)]
        if keys and not is_notice(record):
            yield record_target(namer.page, record, dict(keys[:most_keys]), namer.flow.values)


def _signs(then: _Side, otherwise: _Side, found: Namer, lacked: Namer) -> list[Check]:
    """Checks for what both pages show, so that an error page is not mistaken for an empty list."""
    targets = _landmarks(otherwise, found, lacked)
    checks = [Check(shows=list(map(str, targets)))] if targets else []
    for step in then.workflow.steps[: then.at]:
        if step.fill and step.target and _holds(found, step) and _holds(lacked, step):
            checks.append(Check(value=str(step.target), equals=str(step.with_)))
    if not checks:
        raise BadInput(
            f"{then.label} found its record and {otherwise.label} did not, but the two pages share no heading or "
            "button. An error page could then look like an empty list. Write this `if` by hand."
        )
    return checks


def _landmarks(otherwise: _Side, found: Namer, lacked: Namer) -> list[Target]:
    """A title, and the element that is used where the record is lacking, as far as both pages have them."""

    def is_on_both(target: Target) -> bool:
        return all(namer.page.find(target.split_frame()[0], namer.flow.values) for namer in (found, lacked))

    targets = [title for title in _titles(found) if is_on_both(title) and not has_digit(title.name or "")][:1]
    if otherwise.move and otherwise.move.target and is_on_both(otherwise.move.target):
        targets.append(otherwise.move.target)
    return targets


def _titles(namer: Namer) -> list[Target]:
    """The headings that belong neither to a record nor to the site's banner."""
    headings = [node for node in namer.page.with_role("heading") if record_of(node) is None and node.get("name")]
    headings = [node for node in headings if not any(outer.get("role") == "banner" for outer in lineage(node))]
    return [namer.framed(Target("heading", namer.flow.within(node.get("name", "")))) for node in headings]


def _holds(namer: Namer, fill: Step) -> bool:
    node = namer.page.find_one(fill.target.split_frame()[0], namer.flow.values) if fill.target else None
    return node is not None and template.matches(str(fill.with_), namer.flow.values, node.get("value", ""))


def _joined(test: dict[str, object], then: _Side, otherwise: _Side, sides: list[_Side]) -> Compiled:
    for side in sides:
        _keep_final_checks(side)
    shared = then.workflow.steps[: then.at]
    for own, its in zip(shared, otherwise.workflow.steps, strict=False):
        own.before, own.after = support.agreed([own.before, its.before]), support.agreed([own.after, its.after])
    examples = {"then": then.examples, "else": otherwise.examples}
    branch = Step.model_validate(test | {"then": then.steps, "else": otherwise.steps, "examples": examples})
    leader = max(sides, key=lambda side: bool(side.workflow.writes)).workflow
    workflow = leader.model_copy(update={"steps": [*shared, branch], "final": []})
    support.join_the_rest(workflow, [side.workflow for side in sides])
    workflow.outputs = list(dict.fromkeys(name for side in sides for name in side.workflow.outputs))
    workflow.parameters = _parameters(workflow, sides)
    return Compiled(Workflow.model_validate(workflow.model_dump(exclude_defaults=True)), _warnings(workflow, sides))


def _keep_final_checks(side: _Side) -> None:
    """Moves the `final` checks into the side, so that each side proves its own last write."""
    workflow = side.workflow
    if workflow.writes and (proofs := [check for check in workflow.final if check.is_proof]):
        workflow.writes[-1].proof = proofs
    elif side.steps and not side.steps[-1].each:
        side.steps[-1].after += workflow.final


def _parameters(workflow: Workflow, sides: list[_Side]) -> dict[str, Parameter]:
    used = names_in([workflow.logins, workflow.steps]) | {step.each for step in walk(workflow.steps)}
    parameters: dict[str, Parameter] = {}
    for side in sides:
        unused = {warning.name for warning in side.compiled.warnings if isinstance(warning, UnusedParameter)}
        for name, parameter in side.workflow.parameters.items():
            is_freed = name in unused and name in used
            parameters.setdefault(name, parameter.model_copy(update={"enum": None}) if is_freed else parameter)
    return parameters


def _entered(steps: list[Step]) -> set[str]:
    return names_in([[step.with_, str(step.target)] for step in walk(steps)])


def _warnings(workflow: Workflow, sides: list[_Side]) -> list[CompileWarning]:
    def still_holds(warning: CompileWarning) -> bool:
        if isinstance(warning, UnusedParameter):
            return bool(workflow.parameters[warning.name].enum)
        return warning.text != NO_WRITE or not workflow.writes

    one_sided = [
        CompileWarning(
            f"Where `{side}` is taken, {', '.join(ignored)} will not be entered. Only the other side enters that."
        )
        for side in SIDES
        if (block := workflow.steps[-1].blocks[side])
        if (
            ignored := sorted(
                workflow.parameters.keys() & _entered(workflow.steps) - names_in([workflow.steps[:-1], block])
            )
        )
    ]
    return one_sided + [
        replace(warning, text=f"{side.label}: {warning.text}")
        for side in sides
        for warning in side.compiled.warnings
        if still_holds(warning)
    ]
