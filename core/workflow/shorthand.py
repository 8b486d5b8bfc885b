"""`recheck`: one line for the checks that fields still hold what earlier steps put in them.

It exists only in the file. Loading expands it into `before` checks, and saving turns those back into `recheck`.
"""

from collections.abc import Iterator
from typing import Any

RECHECK = "recheck"
DESCRIPTION = "Fields that must still hold, just before the action, what earlier steps filled in, selected or ticked."
SIDES = ("then", "else")
BLOCKS = ("steps", *SIDES)  # the keys under which a step holds steps

Place = tuple[str | int, ...]
Data = dict[str, Any]


def with_entries(steps: Any, place: Place, entered: Data | None = None) -> Iterator[tuple[Place, Data, Data]]:
    """Each step, with the text that the steps before it last gave to each field. The data may be malformed."""
    entered = {} if entered is None else entered
    for index, step in enumerate(steps if isinstance(steps, list) else []):
        if not isinstance(step, dict):
            continue
        yield (*place, index), step, entered
        field, text = step.get("fill") or step.get("select") or step.get("check"), step.get("with")
        if isinstance(field, str) and isinstance(text, str):
            held = text.replace("}", "|if checked}") if "check" in step else text
            entered[f"{field} in {step['in']}" if "in" in step else field] = held
        yield from with_entries(step.get("steps"), (*place, index, "steps"), entered)
        for side in SIDES:  # a later step cannot count on what only one side entered
            yield from with_entries(step.get(side), (*place, index, side), dict(entered))


def fold(steps: list[Data]) -> None:
    """Turns `before` checks into `recheck`. Only those at the end of a list, so that their order is kept."""
    for _, step, entered in with_entries(steps, ()):
        kept, fields = list(step.get("before", [])), list[str]()
        while kept and kept[-1] == {"value": (field := kept[-1].get("value")), "equals": entered.get(field)}:
            fields.insert(0, kept.pop()["value"])
        if fields:
            for key in list(step):
                value = step.pop(key)
                step |= {key: value} if key != "before" else ({key: kept} if kept else {}) | {RECHECK: fields}
