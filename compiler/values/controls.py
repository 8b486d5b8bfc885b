"""Follows each value by the control that it was entered in, so that equal texts are not mixed up."""

import re
from collections import defaultdict

from wellworn.compiler.asking import Ask
from wellworn.compiler.page_parts import CHOICE_ROLES
from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import words_in
from wellworn.core.workflow.template import is_distinctive, squeeze


def assign_controls(line: Timeline, flow: Flow, login: list[RecordedAction], ask: Ask) -> None:
    """Notes in the flow which parameters a control did not get, even though its text equals them."""
    parameters: dict[str, list[str]] = defaultdict(list)
    for name in flow.parameters:
        if isinstance(value := flow.values[name], str) and squeeze(value) and name not in flow.booleans:
            parameters[squeeze(value)].append(name)
    takers: dict[str, list[RecordedAction]] = defaultdict(list)
    for move in line.moves:
        if (text := entered_text(move)) in parameters:
            takers[text].append(move)
    for text, names in parameters.items():
        moves = _without_account(line, flow, takers[text], names, login)
        if len(names) > 1:
            _share_out(flow, moves, names, ask)
        elif not is_distinctive(text):
            _keep_to_one_field(flow, moves, names[0], ask)
        for move in moves:
            if move.verb != "fill":
                flow.chosen.update(
                    {name: move for name in names if name not in flow.chosen and name in flow.names_for(move)}
                )


def is_named_like(name: str, label: str) -> bool:
    own = {word for word in (*words_in(name), *re.findall(r"[^\W\d_]+", name.lower())) if len(word) > 1}
    return any(word in label.lower() for word in own)


def caption_of(move: RecordedAction) -> str:
    return " ".join(map(move.attribute, ("name", "field", "id")))


def entered_text(move: RecordedAction) -> str:
    if move.verb == "fill":
        return squeeze(move.action.value)
    if move.verb == "select" and len(move.action.values) == 1:
        return squeeze(move.action.values[0])
    is_choice = move.verb in ("click", "check") and move.role in CHOICE_ROLES
    return move.label if is_choice else ""


def _without_account(
    line: Timeline, flow: Flow, moves: list[RecordedAction], names: list[str], login: list[RecordedAction]
) -> list[RecordedAction]:
    """The moves without the login's account name, which equals a parameter by chance if the task also uses it."""
    value = squeeze(str(flow.values[names[0]]))
    has_another_use = any(move not in login and (move in moves or move.label == value) for move in line.moves)
    barred = [move for move in moves if move in login and has_another_use and len(names) == 1]
    barred = [move for move in barred if not is_named_like(names[0], caption_of(move))]
    for move in barred:
        flow.barred[move].update(names)
    return [move for move in moves if move not in barred]


def _share_out(flow: Flow, moves: list[RecordedAction], names: list[str], ask: Ask) -> None:
    """Gives each field the parameter that is named like it. The others are paired in order."""
    owners: dict[RecordedAction, str] = {}
    for name in names:
        alike = [move for move in moves if move not in owners and is_named_like(name, caption_of(move))]
        if len(alike) == 1:
            owners[alike[0]] = name
    for move in [move for move in moves if move not in owners]:
        open_names = [name for name in names if name not in owners.values()]
        if len(open_names) < 2 or (answer := ask(f"Which goes into {move.action.label}?", open_names)) is None:
            break
        owners[move] = open_names[answer]
    left = [name for name in names if name not in owners.values()]
    unowned = [move for move in moves if move not in owners]
    owners |= dict(zip(unowned, left, strict=False))
    for move, name in owners.items():
        flow.barred[move].update(set(names) - {name})
    if len(left) > 1 or len(unowned) != len(left):
        for name in names[1:]:
            flow.same_as[name] = names[0]
            flow.doubts[name] = (
                f"It had the same value as {names[0]}, so runs accept only equal values. "
                "Check that each goes into its own field and remove same_as, or record with different values."
            )


def _keep_to_one_field(flow: Flow, moves: list[RecordedAction], name: str, ask: Ask) -> None:
    """Chooses a field for the parameter, where two fields of one form hold the same short text."""
    forms: dict[str, list[RecordedAction]] = defaultdict(list)
    for move in moves:
        forms[move.document].append(move)
    for fields in forms.values():
        if len({caption_of(move) for move in fields if move.sets_a_value}) < 2:
            continue
        alike = [move for move in fields if is_named_like(name, caption_of(move))]
        if not alike:
            answer = ask(f"Where does {name} go?", [*(move.action.label for move in fields), "Into each of them"])
            alike = [] if answer is None else fields[answer : answer + 1] or fields
        for move in (move for move in fields if alike and move not in alike):
            flow.barred[move].add(name)
        if not alike:
            flow.fixed.add(name)
            flow.doubts[name] = (
                f"Several fields held {flow.values[name]!r}, so runs accept only that. "
                "Write it in place of the parameter in the fields that never change, and remove enum."
            )
