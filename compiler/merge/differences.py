"""Finds the parameters of a task in what differs between its recordings.

It only names values. The single-trace passes then follow them through targets, requests and proofs.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, urlsplit

from wellworn.compiler.merge.alignment import picks_by_name, rows_of, shape_of
from wellworn.compiler.pipeline import compile_trace
from wellworn.compiler.timeline import RecordedAction
from wellworn.compiler.words import words_in
from wellworn.core.names import free_name, identifier
from wellworn.core.trace import Trace
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Step

Given = str | list[str]
Params = dict[str, Given]
_Lists = dict[tuple[int, str], list[str]]  # the text in each round, by the act's index in a round and the text's place
LONGEST_ROUND, MOST_PASSES = 30, 20
_PICKED = ("name", "record")  # these may turn out to follow from what was typed


@dataclass(frozen=True)
class _Act:
    shape: str
    label: str
    page: str
    texts: dict[str, Given]  # templates, by their place; a list if the act was repeated


def with_parameters(traces: list[Trace], *, only_named: bool = False) -> list[Trace]:
    """The traces, as if each was recorded with all the parameters. With `only_named`, no new names are made."""
    params = [dict(trace.header.params or {}) for trace in traces]
    for _ in range(MOST_PASSES):
        traces = [_given(trace, own) for trace, own in zip(traces, params, strict=True)]
        if not _name_differences(traces, params, only_named):
            break
    return traces


def _name_differences(traces: list[Trace], params: list[Params], only_named: bool) -> bool:
    """Adds to `params` what still differs between the traces. True on a change."""
    acts = [_folded([_act(move) for move in compile_trace(trace, direct=False).moves]) for trace in traces]
    columns = sorted(_columns(acts), key=lambda column: (column[0] in _PICKED, len(str(column[2]))))
    has_grown = False
    for place, label, texts in columns:
        if not (has_grown and place in _PICKED):
            has_grown |= _name(params, None if only_named else label, texts)
    return has_grown


def _given(trace: Trace, params: Params) -> Trace:
    return replace(trace, header=trace.header.model_copy(update={"params": dict(params)}))


def _act(move: RecordedAction) -> _Act:
    texts = {} if move.reads_as else _texts_of(move)
    return _Act(shape_of(move.step, move), _label_of(move.step), urlsplit(move.url).path, texts)


def _texts_of(move: RecordedAction) -> dict[str, Given]:
    """Each text of the step that could be a value, by its place."""
    step = move.step
    texts: dict[str, Given | None] = {
        "typed": step.with_ if isinstance(step.with_, str) else None,
        "name": _target_name(step) if step.target and picks_by_name(move) else None,
        "record": _record_text(step),
        "answer": next((dialog.answer for dialog in step.dialogs), None),
    }
    texts |= {f"?{name}": text for name, text in parse_qsl(urlsplit(step.open or "").query)}
    return {place: text for place, text in texts.items() if text}


def _target_name(step: Step) -> str:
    return (step.target.name or step.target.after or "") if step.target else ""


def _record_text(step: Step) -> str | None:
    parts = step.target.chain() if step.target else []
    return next((text for part in parts for text in part.holding), None)


def _label_of(step: Step) -> str:
    label = "file" if step.upload else _target_name(step)
    return "name" if "search" in words_in(label) else label  # what one searches by


def _folded(acts: list[_Act]) -> list[_Act]:
    """Folds repeated rounds of similar acts into one round, with a list where their texts differ."""
    for start in range(len(acts)):
        for length in range(1, min(LONGEST_ROUND, (len(acts) - start) // 2) + 1):
            rounds = [acts[start : start + length]]
            while _repeats(rounds[0], following := acts[start + length * len(rounds) :][:length]):
                rounds.append(following)
            if len(rounds) > 1 and (single := _as_one(rounds)):
                return [*acts[:start], *single, *_folded(acts[start + length * len(rounds) :])]
    return acts


def _repeats(first: list[_Act], other: list[_Act]) -> bool:
    """Whether a round repeats the first. A category's link and then a product's look alike, but are not a repeat."""
    return [act.shape for act in first] == [act.shape for act in other] and first[-1].page == other[-1].page


def _as_one(rounds: list[list[_Act]]) -> list[_Act] | None:
    """Merges the rounds into one. None unless a single value tells them apart, since `each` goes through one list."""
    lists = _texts_by_round(rounds)
    varying = {key: texts for key, texts in lists.items() if len(set(texts)) > 1 and all(texts)}
    if not varying:
        return rounds[0] if any(template.names(texts[0]) for texts in lists.values()) else None
    items = _shared_items(list(varying.values()))
    if items is None:
        return None
    return [_with_items(act, at, varying, items) for at, act in enumerate(rounds[0])]


def _texts_by_round(rounds: list[list[_Act]]) -> _Lists:
    return {
        (at, place): [str(one[at].texts.get(place, "")) for one in rounds]
        for at, act in enumerate(rounds[0])
        for place in act.texts
    }


def _shared_items(lists: list[list[str]]) -> list[str] | None:
    """The shortest of the lists, if in each round its text is a part of all the others."""
    items = min(lists, key=lambda texts: len("".join(texts)))
    is_in_all = all(item in text for texts in lists for item, text in zip(items, texts, strict=True))
    return items if is_in_all else None


def _with_items(act: _Act, at: int, varying: _Lists, items: list[str]) -> _Act:
    """The act with the list where it had an item, and without the texts that were only made from an item."""
    steady = {place: text for place, text in act.texts.items() if (at, place) not in varying}
    listed = {place: items for place in act.texts if varying.get((at, place)) == items}
    return replace(act, texts=steady | listed)


def _columns(acts: list[list[_Act]]) -> Iterator[tuple[str, str, dict[int, Given]]]:
    """Each place whose text is not the same in all recordings, with a name for it and the texts."""
    for row in rows_of(acts, lambda one, other: (one.shape == other.shape) * (1 + (one.texts == other.texts))):
        first = next(iter(row.values()))
        for place in first.texts:
            texts = {number: act.texts[place] for number, act in row.items() if place in act.texts}
            is_occasional = place == "typed" and len(row) < len(acts)  # the others cannot show it to be a constant
            if len(texts) == len(row) and (is_occasional or len(set(map(str, texts.values()))) > 1):
                yield place, identifier(first.label if place == "typed" else place), texts


def _name(params: list[Params], label: str | None, texts: dict[int, Given]) -> bool:
    """Gives the column's texts one name in every recording, unless known values explain them. True on a change."""
    if (found := _values_and_names(params, texts)) is None:
        return False
    values, names = found
    if not names and (label is None or _follows_from_known(params, values)):
        return False
    if any(isinstance(value, list) for value in values.values()):
        values, label = _as_lists(values), _plural(str(label))
    name = names[0] if names else free_name(str(label), set().union(*params))
    return _add_where_lacking(params, name, values, replacing=set(names))


def _values_and_names(params: list[Params], texts: dict[int, Given]) -> tuple[dict[int, Given], list[str]] | None:
    """Each recording's value, and the names that some have for it. None if a text is more than one parameter."""
    values: dict[int, Given] = {}
    names = []
    for number, text in texts.items():
        slots = template.names("".join(text))
        if not slots:
            values[number] = template.render(text, {}) if isinstance(text, str) else text
        elif text == template.slot(slots[0]) and slots[0] in params[number]:
            names.append(slots[0])
            values[number] = params[number][slots[0]]
        else:
            return None
    return values, names


def _as_lists(values: dict[int, Given]) -> dict[int, Given]:
    return {number: value if isinstance(value, list) else [value] for number, value in values.items()}


def _plural(label: str) -> str:
    return f"{label}_list" if label.endswith(("s", "to")) else f"{label}s"


def _add_where_lacking(params: list[Params], name: str, values: dict[int, Given], *, replacing: set[str]) -> bool:
    lacking = [number for number in values if name not in params[number]]
    for number in lacking:
        for other in replacing & params[number].keys():
            del params[number][other]
        params[number][name] = values[number]
    return bool(lacking)


def _follows_from_known(params: list[Params], values: dict[int, Given]) -> bool:
    """Whether the values are made from known parameters, as "Dear Ann" and "Dear Bo" are from Ann and Bo."""
    patterns = set()
    for number, value in values.items():
        text = value if isinstance(value, str) else value[0]
        for name, known in sorted(params[number].items(), key=lambda pair: -len(pair[1])):
            first = known if isinstance(known, str) else "".join(known[:1])
            if first == text or len(first) > 2:
                text = text.replace(first, f"\0{name}\0")
        patterns.add(text)
    return len(patterns) == 1 and "\0" in patterns.pop()
