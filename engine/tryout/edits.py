"""Joins a person's edits of a workflow with the try-out's changes. Where both changed a part, the person's stays."""

from difflib import SequenceMatcher
from typing import Any

from pydantic import ValidationError

from wellworn.core.workflow.model import Workflow


def with_edits(original: Workflow, edited: Workflow, tried: Workflow) -> Workflow:
    try:
        return Workflow.model_validate(
            _joined(*(one.model_dump(exclude_defaults=True) for one in (original, edited, tried)))
        )
    except ValidationError:  # the two do not fit together
        return edited


def _joined(original: Any, edited: Any, tried: Any) -> Any:
    """None stands for a part that is not there."""
    if edited == original:
        return tried
    if all(isinstance(one, dict) for one in (original, edited, tried)):
        parts = {key: _joined(original.get(key), edited.get(key), tried.get(key)) for key in edited | tried}
        return {key: part for key, part in parts.items() if part is not None}
    if all(isinstance(one, list) for one in (original, edited, tried)):
        return _joined_lists(original, edited, tried)
    return edited


def _places_kept(original: list[Any], edited: list[Any]) -> dict[int, int]:
    """Where each item went, unless it was among items that the edit made more or fewer."""
    return {
        at: at - start + new_start
        for _, start, end, new_start, new_end in _changes(original, edited)
        if end - start == new_end - new_start
        for at in range(start, end)
    }


def _joined_lists(original: list[Any], edited: list[Any], tried: list[Any]) -> list[Any]:
    joined = list(edited)
    in_edited = _places_kept(original, edited)
    for kind, start, end, new_start, new_end in reversed(_changes(original, tried)):
        places = [in_edited.get(at, -1) for at in range(start, end)]
        if kind == "equal" or -1 in places:
            continue
        if end - start == new_end - new_start:
            for place, old, new in zip(places, original[start:end], tried[new_start:new_end], strict=True):
                joined[place] = _joined(old, edited[place], new)
        elif places and edited[places[0] : places[-1] + 1] == original[start:end]:
            joined[places[0] : places[-1] + 1] = tried[new_start:new_end]
        elif not places:
            gap = ({len(original): len(edited)} | in_edited).get(start)
            if gap is not None:
                joined[gap:gap] = tried[new_start:new_end]
    return joined


def _changes(old: list[Any], new: list[Any]) -> list[tuple[str, int, int, int, int]]:
    return list(SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False).get_opcodes())
