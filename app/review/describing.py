"""Describes a workflow line by line, and compares two workflows by those lines."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Literal

from wellworn.core.workflow.coverage import unbound_parameters, unbound_sentence, unproved_sentence, unproved_values
from wellworn.core.workflow.field_rules import ALL_OTHERS
from wellworn.core.workflow.model import Login, Parameter, Step, Workflow
from wellworn.core.workflow.walk import parts
from wellworn.review.sentences import (
    check_sentence,
    harmless_sentence,
    plain_slots,
    proof_sentences,
    sends_sentence,
    step_sentence,
    the,
)

Kind = Literal["heading", "plain", "check", "write", "proof"]


@dataclass(frozen=True)
class Line:
    kind: Kind
    text: str
    depth: int = 0
    number: int | None = None


@dataclass(frozen=True)
class DiffLine:
    sign: Literal["+", "-", " "]
    line: Line


def describe(workflow: Workflow) -> list[Line]:
    return [_plain(line) for line in _lines(workflow)]


def compare(old: Workflow, new: Workflow) -> list[DiffLine]:
    """The lines that differ, each under the heading or step that it belongs to. Empty if the meaning is the same."""
    before = list(_lines(old))
    after = list(_lines(new))
    was, now = ([(line.text, line.depth) for line in lines] for lines in (before, after))
    matcher = SequenceMatcher(None, was, now, autojunk=False)
    changes: list[DiffLine] = []
    for change, start, end, first, last in matcher.get_opcodes():
        changes += [DiffLine("-", _plain(line)) for line in before[start:end] if change != "equal"]
        changes += [DiffLine(" " if change == "equal" else "+", _plain(line)) for line in after[first:last]]
    return _in_context(changes) or [DiffLine(sign, Line("plain", text)) for sign, text in _unworded(old, new)]


def _plain(line: Line) -> Line:
    return replace(line, text=plain_slots(line.text))


def _in_context(changes: list[DiffLine]) -> list[DiffLine]:
    kept: list[DiffLine] = []
    depth = 0  # lines with a smaller depth are kept as context for the change below
    for change in reversed(changes):
        if change.sign != " " or change.line.depth < depth:
            kept.append(change)
            depth = change.line.depth
    return kept[::-1]


def _unworded(old: Workflow, new: Workflow) -> Iterator[tuple[Literal["+", "-"], str]]:
    """The differences between two workflows key by key, for changes that no sentence describes."""
    before, after = (
        {
            f"{'.'.join(map(str, place))}: {part!r}": None
            for place, part in parts(workflow)
            if isinstance(part, str | int) and place[0] != "fingerprints"
        }
        for workflow in (old, new)
    )
    yield from (("-", text) for text in before if text not in after)
    yield from (("+", text) for text in after if text not in before)


def _lines(workflow: Workflow) -> Iterator[Line]:
    yield Line("heading", f"{workflow.name}: {workflow.task}")
    yield from (Line("plain", fact, 1) for fact in _facts(workflow))
    for login in workflow.logins:
        yield from _login(workflow, login)
    if workflow.interruptions:
        yield Line("heading", "Whenever it is in the way:")
        yield from _steps(workflow, workflow.interruptions, 1)
    yield Line("heading", "Steps:")
    yield from _steps(workflow, workflow.steps, 1)
    yield from _after_the_steps(workflow)


def _after_the_steps(workflow: Workflow) -> Iterator[Line]:
    if checks := [check for check in workflow.final if not (check.is_proof and workflow.writes)]:
        yield Line("heading", "At the end:")
        yield from (Line("check", f"Check that {check_sentence(check)}.", 1) for check in checks)
    if harmless := [*workflow.reads, *workflow.background]:
        yield Line("heading", "Also allowed, since they change nothing that matters:")
        yield from (Line("plain", harmless_sentence(sends), 1) for sends in harmless)


def _facts(workflow: Workflow) -> Iterator[str]:
    yield f"Works on {workflow.site}."
    yield from (_parameter(name, parameter) for name, parameter in sorted(workflow.parameters.items()))
    yield from (f"Needs the secret {name}." for name in sorted(workflow.secrets))
    yield from (f"Returns {name}." for name in workflow.outputs)
    if not workflow.writes:
        yield "Writes nothing."
    if unbound := unbound_parameters(workflow):
        yield unbound_sentence(unbound)
    if unproved := unproved_values(workflow):
        yield unproved_sentence(unproved)
    yield from (f"In doubt, {name}: {one.doubt}" for name, one in workflow.parameters.items() if one.doubt)


def _login(workflow: Workflow, login: Login) -> Iterator[Line]:
    where = f" at {login.at}" if login.at else ""
    yield Line("heading", f"If {the(login.when)} shows, sign in{where}:")
    if login.steps:
        yield from _steps(workflow, login.steps, 1)
    else:
        yield Line("plain", "Use `wellworn login`.", 1)


def _steps(workflow: Workflow, steps: list[Step], depth: int) -> Iterator[Line]:
    for number, step in enumerate(steps, 1):
        sentence = step_sentence(step)
        sentence = sentence[0].upper() + sentence[1:] + (":" if step.each or step.if_ else ".")
        yield Line("write" if step.irreversible else "plain", sentence, depth, number)
        yield from (Line("check", f"First check that {check_sentence(check)}.", depth + 1) for check in step.before)
        if step.irreversible:
            yield from _write(workflow, step, depth + 1)
        yield from (Line("check", f"Then check that {check_sentence(check)}.", depth + 1) for check in step.after)
        yield from _steps(workflow, step.steps, depth + 1)
        if step.if_:
            yield from _sides(workflow, step, depth + 1)


def _write(workflow: Workflow, step: Step, depth: int) -> Iterator[Line]:
    sent = "; ".join(map(sends_sentence, step.sends))
    guard = f"Only {sent} may be sent, and only once." if sent else "No request is named, so it is not guarded."
    if free := [name for sends in step.sends for name in sends.free]:
        names = dict.fromkeys("all other fields" if name == ALL_OTHERS else name for name in free)
        guard += f" The site supplies {', '.join(names)}."
    yield Line("write", f"WRITES ({step.irreversible}). {guard}", depth)
    yield from (Line("proof", f"PROOF: {text}.", depth) for text in proof_sentences(workflow, step))


def _sides(workflow: Workflow, branch: Step, depth: int) -> Iterator[Line]:
    for side, title in (("then", "Then"), ("else", "Otherwise")):
        steps = branch.blocks[side]
        if steps and side not in branch.examples:
            title += " (NEVER RECORDED)"
        yield Line("plain", f"{title}:" if steps else f"{title} do nothing.", depth)
        yield from _steps(workflow, steps, depth + 1)


def _parameter(name: str, parameter: Parameter) -> str:
    facts = {
        "such as": parameter.example,
        "by default": None if parameter.optional else parameter.default,
        "one of": parameter.enum,
        "matching": parameter.pattern,
    }
    kind = {"string": "a text", "boolean": "true or false", "list": "a list", "file": "a file"}[parameter.type]
    told = "".join(f", {words} {_quoted(fact)}" for words, fact in facts.items() if fact is not None)
    sentence = f"Takes {name}: {kind}{told}." + " It may be left out." * parameter.optional
    return f"{sentence} {parameter.description}" if parameter.description else sentence


def _quoted(fact: str | list[str]) -> str:
    return f'"{fact}"' if isinstance(fact, str) else f"[{', '.join(map(_quoted, fact))}]"
