"""The compiler's decisions in words: the options of each, and the evidence that settled it."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from wellworn.compiler import Compiled
from wellworn.compiler.decisions import Decision
from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.core.tried import Ending
from wellworn.core.workflow.model import Step, Workflow
from wellworn.core.workflow.walk import parts

MOST_SHOWN = 4  # options of one decision, besides those with a verdict


def explained(compiled: Compiled) -> Iterator[tuple[int, str]]:
    """Lines, each with its depth."""
    if compiled.analysis is None:
        return
    line = compiled.analysis[0]
    last_tried = _last_tried(line)
    for decision in _that_matter(line, compiled.workflow):
        yield from _decision(decision, was_tried=decision.move <= last_tried)
    for call in {str(call.request): call for call in line.calls if call.role != "navigation"}.values():
        yield 0, f"request: What is {call.request}?"
        yield 1, f"✓ {call.role}, since {call.why}"
    yield from ((0, f"left out: {words}") for words in left_out(compiled, all_of_them=True))


def _last_tried(line: Timeline) -> float:
    """The order of the last move that a try-out reached. It holds the first write."""
    was_through = any(isinstance(one, Ending) and not one.problem for one in line.decisions.tried)
    return next((move.order for move in line.moves if move.writes), float("inf")) if was_through else -2


def _that_matter(line: Timeline, workflow: Workflow) -> Iterator[Decision[Any]]:
    used = {str(part.target) for _, part in parts(workflow) if isinstance(part, Step)}
    for decision in sorted(line.decisions.made.values(), key=lambda one: one.move):
        if decision.chosen is not None and (decision.name != "target" or str(decision.chosen) in used):
            yield decision


def _decision(decision: Decision[Any], *, was_tried: bool) -> Iterator[tuple[int, str]]:
    chosen = decision.spell(decision.chosen)
    options = [words for words, _ in islice(decision.options(), MOST_SHOWN)]
    options += [words for words in dict.fromkeys([*decision.verdicts, chosen]) if words not in options]
    if len(options) == 1 and not decision.verdicts:
        return
    yield 0, f"{decision.name}: {decision.question}"
    for words in options:
        yield from _option(decision, words, is_chosen=words == chosen, was_tried=was_tried)


def _option(decision: Decision[Any], words: str, *, is_chosen: bool, was_tried: bool) -> Iterator[tuple[int, str]]:
    verdict = decision.verdicts.get(words)
    yield 1, f"{'✓' if is_chosen else '✗' if verdict and not verdict.holds else '·'} {words}"
    if verdict:
        yield 2, verdict.evidence
    elif is_chosen:
        is_in_a_pass = was_tried and decision.name not in ("proof", "data proof", "id", "list request")
        yield 2, "it held in both sessions" if is_in_a_pass else "the best option, and not tried"


def left_out(compiled: Compiled, *, all_of_them: bool = False) -> list[str]:
    """What the person did that no step does. By default without the gestures that only move the focus."""
    dropped = compiled.analysis[0].left_out if compiled.analysis else []
    return [f"{_gesture(move)}, since {why}" for move, why in dropped if all_of_them or not _only_moves_the_focus(move)]


def _gesture(move: RecordedAction) -> str:
    entered = ", ".join(move.action.values) or move.action.value
    return f"{move.verb} {move.action.label}".strip() + (f" with {entered!r}" if entered else "")


def _only_moves_the_focus(move: RecordedAction) -> bool:
    return move.is_in_field or move.verb == "hover" or (move.verb == "press" and "Tab" in move.action.value)
