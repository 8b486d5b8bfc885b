"""Aligns the steps of several recordings."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from wellworn.compiler.page_parts import CHOICE_ROLES
from wellworn.compiler.timeline import RecordedAction
from wellworn.compiler.words import COMMANDS, words_in
from wellworn.core.records.on_pages import record_of
from wellworn.core.workflow.model import Step

T = TypeVar("T")
_COMMANDS = COMMANDS | {"search", "find", "filter", "list", "preview", "refresh", "history"}


def rows_of(sequences: Sequence[Sequence[T]], likeness: Callable[[T, T], int]) -> list[dict[int, T]]:
    """Rows of similar items, each keyed by the number of its sequence. Every sequence keeps its order."""
    rows: list[dict[int, T]] = []
    for number, items in enumerate(sequences):
        scores = [[max(likeness(known, item) for known in row.values()) for item in items] for row in rows]
        rows = [
            (rows[at] if at is not None else {}) | ({number: items[own]} if own is not None else {})
            for at, own in _best_pairs(scores, len(items))
        ]
    return rows


def _best_pairs(scores: list[list[int]], length: int) -> list[tuple[int | None, int | None]]:
    """The common subsequence with the highest score. An unpaired item gets None. A score of 0 never pairs."""
    best = _best_totals(scores, length)
    pairs: list[tuple[int | None, int | None]] = []
    a = b = 0
    while a < len(scores) or b < length:
        if a < len(scores) and b < length and scores[a][b] and best[a][b] == scores[a][b] + best[a + 1][b + 1]:
            pairs.append((a, b))
            a, b = a + 1, b + 1
        elif a < len(scores) and best[a][b] == best[a + 1][b]:
            pairs.append((a, None))
            a += 1
        else:
            pairs.append((None, b))
            b += 1
    return pairs


def _best_totals(scores: list[list[int]], length: int) -> list[list[int]]:
    """At [a][b], the highest score that the rows from a on can reach with the items from b on."""
    best = [[0] * (length + 1) for _ in range(len(scores) + 1)]
    for a in reversed(range(len(scores))):
        for b in reversed(range(length)):
            best[a][b] = max(best[a + 1][b], best[a][b + 1], scores[a][b] + best[a + 1][b + 1])
    return best


def shape_of(step: Step, move: RecordedAction | None) -> str:
    """The step as text, without the values that it enters and the records that it picks."""
    if step.open or step.target is None:
        return str(step).partition("?")[0]
    own = replace(step.target.alone(), holding=(), nth=None)
    if own.names() or (move and picks_by_name(move)):
        own = replace(own, name=None, after=None)
    return f"{step.action} {step.press or step.how or ''} {own}"


def picks_by_name(move: RecordedAction) -> bool:
    """Whether the target's name is the site's data, such as an option or a product, and not a command."""
    node = move.node
    if node is None or move.target is None or move.target.kind == "css" or move.verb not in ("click", "check"):
        return False
    role = node.get("role", "")
    if role in CHOICE_ROLES and "checkbox" not in role:
        return True
    return record_of(node) is not None and not _is_a_command(move)


def _is_a_command(move: RecordedAction) -> bool:
    words = words_in(move.label)
    return bool(words) and (move.role == "button" or bool(move.writes) or words <= _COMMANDS)
