"""Renames a workflow's values, and finds which parameters of an edited workflow were renamed."""

import re
from collections.abc import Mapping
from typing import Any

from wellworn.core.workflow import template
from wellworn.core.workflow.model import Parameter, Workflow, walk


def renamed(workflow: Workflow, names: dict[str, str]) -> Workflow:
    """A copy in which these values are renamed. Its `parameters` are not changed."""

    def rename(part: Any) -> Any:
        if isinstance(part, str):
            return renamed_slots(part, names)
        if isinstance(part, dict):
            return {rename(key): rename(child) for key, child in part.items()}
        return [rename(child) for child in part] if isinstance(part, list) else part

    copy = Workflow.model_validate(rename(workflow.model_dump(exclude_defaults=True)))
    for step in walk(copy.steps):
        step.each, step.as_ = (name and names.get(name, name) for name in (step.each, step.as_))
        step.ids = {names.get(name, name): lookup for name, lookup in step.ids.items()}
        for side, values in step.examples.items():
            step.examples[side] = {names.get(name, name): value for name, value in values.items()}
    return copy


def renamed_slots(text: str, names: dict[str, str]) -> str:
    return re.sub(rf"(?<=\$\{{){template.NAME}", lambda found: names.get(found[0], found[0]), text)


def with_names_of(new: Workflow, old: Workflow) -> Workflow:
    """The old workflow, with the names that its parameters have in the new one."""
    names = paired_names(old.parameters, new.parameters)
    if all(was == now for was, now in names.items()):
        return old
    copy = renamed(old, names)
    copy.parameters = {names.get(name, name): parameter for name, parameter in copy.parameters.items()}
    return copy


def paired_names(old: Mapping[str, Parameter], new: Mapping[str, Parameter]) -> dict[str, str]:
    """The new name of each old parameter.

    They are paired by name, or else by an example that no other parameter has.
    """
    names = {name: name for name in old if name in new}
    dropped = {name: one.example for name, one in old.items() if name not in names}
    added = {name: one.example for name, one in new.items() if name not in names}
    for name, example in dropped.items():
        heirs = [heir for heir in added if added[heir] == example]
        if example and len(heirs) == 1 and list(dropped.values()).count(example) == 1:
            names[name] = heirs[0]
    return names
