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

Given = str | list[str]
Params = dict[str, Given]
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
        acts = [_folded([_act(move) for move in compile_trace(trace, direct=False).moves]) for trace in traces]
        columns = sorted(_columns(acts), key=lambda column: (column[0] in _PICKED, len(str(column[2]))))
        has_grown = False
        for place, label, texts in columns:
            if not (has_grown and place in _PICKED):
                has_grown |= _name(params, None if only_named else label, texts)
        if not has_grown:
            break
    return traces


def _given(trace: Trace, params: Params) -> Trace:
    return replace(trace, header=trace.header.model_copy(update={"params": dict(params)}))


def _act(move: RecordedAction) -> _Act:
    step, target = move.step, move.step.target
    texts: dict[str, Given | None] = {
        "typed": step.with_ if isinstance(step.with_, str) else None,
        "name": target.name or target.after if target and picks_by_name(move) else None,
        "record": next((text for part in target.chain() for text in part.holding), None) if target else None,
        "answer": next((dialog.answer for dialog in step.dialogs), None),
    }
    texts |= {f"?{name}": text for name, text in parse_qsl(urlsplit(step.open or "").query)}
    label = "file" if step.upload else (target and (target.name or target.after)) or ""
    label = "name" if "search" in words_in(label) else label  # what one searches by
    found = {place: text for place, text in texts.items() if text and not move.reads_as}
    return _Act(shape_of(step, move), label, urlsplit(move.url).path, found)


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
    lists = {
        (at, place): [str(one[at].texts.get(place, "")) for one in rounds]
        for at, act in enumerate(rounds[0])
        for place in act.texts
    }
    varying = {key: texts for key, texts in lists.items() if len(set(texts)) > 1 and all(texts)}
    if not varying:
        return rounds[0] if any(template.names(texts[0]) for texts in lists.values()) else None
    items = min(varying.values(), key=lambda texts: len("".join(texts)))
    if not all(item in text for texts in varying.values() for item, text in zip(items, texts, strict=True)):
        return None
    single = []
    for at, act in enumerate(rounds[0]):
        texts = {place: text for place, text in act.texts.items() if (at, place) not in varying}
        single.append(replace(act, texts=texts | {p: items for p in act.texts if varying.get((at, p)) == items}))
    return single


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
            return False
    if not names and (label is None or _follows_from_known(params, values)):
        return False
    if any(isinstance(value, list) for value in values.values()):
        values = {number: value if isinstance(value, list) else [value] for number, value in values.items()}
        label = f"{label}_list" if str(label).endswith(("s", "to")) else f"{label}s"
    taken = {name for own in params for name in own}
    name = names[0] if names else free_name(str(label), taken)
    lacking = [number for number in values if name not in params[number]]
    for number in lacking:
        for other in set(names) & params[number].keys():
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
