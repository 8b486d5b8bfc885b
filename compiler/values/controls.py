"""Follows each value by the control that it was entered in, so that equal texts are not mixed up."""

import re
from collections import defaultdict
from collections.abc import Collection

from wellworn.compiler.asking import Ask
from wellworn.compiler.moves import moves_before, write_of
from wellworn.compiler.nodes import is_within
from wellworn.compiler.page_parts import CHOICE_ROLES
from wellworn.compiler.timeline import PASTED, RecordedAction, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import words_in
from wellworn.core.workflow.template import is_distinctive, squeeze

_AGAIN = {"confirm", "confirmation", "repeat", "retype", "again", "verify"}


def assign_controls(line: Timeline, flow: Flow, login: list[RecordedAction], ask: Ask) -> None:
    """Notes in the flow which parameters a control did not get, even though its text equals them."""
    parameters = _parameters_by_text(flow)
    takers: dict[str, list[RecordedAction]] = defaultdict(list)
    for move in line.moves:
        _drop_indent(move, parameters)
        if (text := entered_text(move)) in parameters:
            takers[text].append(move)
    for text, names in parameters.items():
        if any(move not in login for move in takers[text]):
            _bar_from_longer_texts(flow, login, text, names)
        moves = _without_account(line, flow, takers[text], names, login)
        if len(names) > 1:
            _share_out(flow, moves, names, ask)
        else:
            for fields in _by_form(line, moves):
                _keep_to_one_field(line, flow, fields, names[0], ask)
        _note_choices(flow, moves, names)


def _parameters_by_text(flow: Flow) -> dict[str, list[str]]:
    parameters: dict[str, list[str]] = defaultdict(list)
    for name in flow.parameters:
        if isinstance(value := flow.values[name], str) and squeeze(value) and name not in flow.booleans:
            parameters[squeeze(value)].append(name)
    return parameters


def _bar_from_longer_texts(flow: Flow, login: list[RecordedAction], text: str, names: list[str]) -> None:
    """The account's address may end in the domain that the task is about."""
    for move in login:
        if text in entered_text(move) and text != entered_text(move):
            flow.barred[move].update(names)


def _note_choices(flow: Flow, moves: list[RecordedAction], names: list[str]) -> None:
    for move in moves:
        for name in names:
            if move.verb != "fill" and name in flow.names_for(move):
                flow.chosen.setdefault(name, move)


def _drop_indent(move: RecordedAction, values: Collection[str]) -> None:
    """A list may show a tree by marks before its labels. The page then also gives the option's id without them."""
    label = entered_text(move) if move.verb == "select" else ""
    ids = move.action.chosen.get(label)
    for value in (value for value in values if label not in values and label.endswith(value)):
        if ids and move.action.chosen.get(value) == ids:
            move.action = move.action.model_copy(update={"values": [value]})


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
    if len(names) > 1 or not has_another_use:
        return moves
    kept = []
    for move in moves:
        if move in login and not is_named_like(names[0], caption_of(move)):
            flow.barred[move].update(names)
        else:
            kept.append(move)
    return kept


def _share_out(flow: Flow, moves: list[RecordedAction], names: list[str], ask: Ask) -> None:
    """Gives each field the parameter that is named like it. The others are paired in order."""
    owners = _owners_by_name(moves, names)
    _ask_for_owners(owners, moves, names, ask)
    left = [name for name in names if name not in owners.values()]
    unowned = [move for move in moves if move not in owners]
    owners |= dict(zip(unowned, left, strict=False))
    for move, name in owners.items():
        flow.barred[move].update(set(names) - {name})
    if len(left) > 1 or len(unowned) != len(left):
        _keep_equal(flow, names)


def _owners_by_name(moves: list[RecordedAction], names: list[str]) -> dict[RecordedAction, str]:
    owners: dict[RecordedAction, str] = {}
    for name in names:
        alike = [move for move in moves if move not in owners and is_named_like(name, caption_of(move))]
        if len(alike) == 1:
            owners[alike[0]] = name
    return owners


def _ask_for_owners(owners: dict[RecordedAction, str], moves: list[RecordedAction], names: list[str], ask: Ask) -> None:
    for move in [move for move in moves if move not in owners]:
        open_names = [name for name in names if name not in owners.values()]
        if len(open_names) < 2 or (answer := ask(f"Which goes into {move.action.label}?", open_names)) is None:
            break
        owners[move] = open_names[answer]


def _keep_equal(flow: Flow, names: list[str]) -> None:
    for name in names[1:]:
        flow.same_as[name] = names[0]
        flow.doubts[name] = (
            f"It had the same value as {names[0]}, so runs accept only equal values. "
            "Check that each goes into its own field and remove same_as, or record with different values."
        )


def _by_form(line: Timeline, moves: list[RecordedAction]) -> list[list[RecordedAction]]:
    """The moves that lead up to each write, on however many pages. Where no write follows, those of each page."""
    forms: dict[object, list[RecordedAction]] = defaultdict(list)
    for move in moves:
        forms[write_of(line, move) or move.document].append(move)
    return list(forms.values())


def _keep_to_one_field(line: Timeline, flow: Flow, moves: list[RecordedAction], name: str, ask: Ask) -> None:
    """Chooses a field for the parameter, where several fields hold its example. The others may hold a constant."""
    text = squeeze(str(flow.values[name]))
    if is_distinctive(text) and write_of(line, moves[0]) is None:
        return
    fields = _rival_fields(line, moves)
    has_picked = _may_only_have_picked(line, text, fields)
    if _count_of_controls(fields) + has_picked < 2:
        return
    own = _plainly_its_own(line, fields, name, text) or _asked_for(name, fields, ask, has_picked=has_picked)
    if own is None:
        _keep_to_the_example(flow, name)
        return
    for move in fields:
        if move not in own:
            flow.barred[move].add(name)


def _rival_fields(line: Timeline, moves: list[RecordedAction]) -> list[RecordedAction]:
    """The moves without the searches, and without those that give an earlier field's value again."""
    fields = [move for move in moves if not _looks_up(line, move)]
    return [*fields[:1], *(move for move in fields[1:] if not _repeats(move))]


def _may_only_have_picked(line: Timeline, text: str, fields: list[RecordedAction]) -> bool:
    """A short value that has found a record may be in a field by chance too."""
    return not is_distinctive(text) and bool(fields) and _has_picked(line, text, fields[0])


def _count_of_controls(moves: list[RecordedAction]) -> int:
    return len({caption_of(move) for move in moves if move.sets_a_value})


def _plainly_its_own(line: Timeline, fields: list[RecordedAction], name: str, text: str) -> list[RecordedAction]:
    """The fields that are named like the parameter, if that settles it."""
    alike = [move for move in fields if is_named_like(name, caption_of(move))]
    # A longer text may be entered twice on purpose, unless the task names it twice.
    is_chance = not is_distinctive(text) or line.header.task.count(text) > 1
    return alike if is_chance or alike == fields else []


def _asked_for(name: str, fields: list[RecordedAction], ask: Ask, *, has_picked: bool) -> list[RecordedAction] | None:
    """The fields that the person gives to the parameter. None without an answer."""
    options = [[move] for move in fields]
    if len(fields) > 1:
        options.append(fields)
    if has_picked:
        options.append([])
    answer = ask(f"Where does {name} go?", [_named(option) for option in options])
    return None if answer is None else options[answer]


def _named(fields: list[RecordedAction]) -> str:
    if len(fields) == 1:
        return fields[0].action.label
    return "Into each of them" if fields else "It only finds the record"


def _keep_to_the_example(flow: Flow, name: str) -> None:
    flow.fixed.add(name)
    flow.doubts[name] = (
        f"Several fields held {flow.values[name]!r}, so runs accept only that. "
        "Write it in place of the parameter in the fields that never change, and remove enum."
    )


def _has_picked(line: Timeline, text: str, field: RecordedAction) -> bool:
    """Whether the text was searched for, or was the link to a record, on the way to this field."""
    write = write_of(line, field)
    on_the_way = (move for move in moves_before(line, field.order) if write_of(line, move) is write)
    return any(_finds_a_record(line, move, text) for move in on_the_way)


def _finds_a_record(line: Timeline, move: RecordedAction, text: str) -> bool:
    if move.verb == "fill":
        return entered_text(move) == text and _looks_up(line, move)
    return move.verb == "click" and move.role == "link" and move.record is not None and move.label == text


def _looks_up(line: Timeline, move: RecordedAction) -> bool:
    """Whether the text only served to find something, and no write carried it from this field."""
    if move.verb != "fill" or move.node is None:
        return False
    if is_within(move.node, roles=["searchbox", "search"]) or _brings_an_offer(line, move):
        return True
    if (write := write_of(line, move)) is None:
        return False
    is_sent = move.twin_in(write.view) is not None and move.attribute("field") in write.writes[0].event.fields
    return not is_sent and _is_searched_for(line, move, write)


def _brings_an_offer(line: Timeline, move: RecordedAction) -> bool:
    """Whether the next click is on something new that has the typed text in its label."""
    following = line.following(move)
    if following is None or following.verb != "click" or following.twin_in(move.view) is not None:
        return False
    return entered_text(move).casefold() in following.label.casefold()


def _is_searched_for(line: Timeline, move: RecordedAction, write: RecordedAction) -> bool:
    until = [call for one in line.moves if move.order <= one.order <= write.order for call in one.calls]
    carriers = [call for call in until if call.carried(move.texts)]
    return any(call.event.method == "GET" or call.why == "it searches" for call in carriers)


def _repeats(move: RecordedAction) -> bool:
    """Whether the person meant to give an earlier field's value again: they pasted it, or the field asks for it."""
    return move.action.name == PASTED or bool(words_in(caption_of(move)) & _AGAIN)
