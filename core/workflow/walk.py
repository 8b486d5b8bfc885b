"""Walks a workflow: its parts, its templates, and the names that they use."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from pydantic import BaseModel

from wellworn.core.errors import suggestion
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Step, Workflow
from wellworn.core.workflow.shorthand import Place

_UNTEMPLATED = {"task", "parameters", "fingerprints", "irreversible", "columns", "press", "name", "site", "free", "why"}
_UNTEMPLATED |= {"rename"}
_UNTEMPLATED |= {"examples", "file_type", "take", "page_headers", "as_stored"}


def parts(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Every model, list, mapping and text of a workflow, with its place, in the order of the fields."""
    yield place, value
    if isinstance(value, BaseModel):
        for name, written in _keys_of(type(value)):
            if (child := getattr(value, name)) is not None:
                yield from parts(child, (*place, written))
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from parts(child, (*place, key))


@cache
def _keys_of(model: type[BaseModel]) -> list[tuple[str, str]]:
    """Each field's name in Python, and in the file."""
    return [(name, info.alias or name) for name, info in model.model_fields.items()]


def templates(value: Any, place: Place = ()) -> Iterator[tuple[Place, str]]:
    """The texts that may hold slots."""
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, BaseModel):
        for name, written in _keys_of(type(value)):
            if written not in _UNTEMPLATED and (child := getattr(value, name)) is not None:
                yield from templates(child, (*place, written))
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from templates(child, (*place, key))


def slot_names(part: Any) -> set[str]:
    return {name for _, text in templates(part) for name in template.names(text)}


def names_in(part: Any) -> set[str]:
    """The parameters, secrets and values read that a part uses. A table's cell counts as its table."""
    return {name.partition(".")[0] for name in slot_names(part)}


def row_secrets_of_logins(workflow: Workflow) -> Iterator[tuple[Place, str]]:
    """A row must never give the login's secret. Names that differ only in case share a variable."""
    of_logins = {name.upper() for name in names_in(workflow.logins)}
    for index, name in enumerate(workflow.row_secrets):
        if name.upper() in of_logins:
            yield ("row_secrets", index), f"The login uses {name}. Give the row's secret a name of its own."


def unknown_names(workflow: Workflow) -> Iterator[tuple[Place, str]]:
    steps = [(place, part) for place, part in parts(workflow) if isinstance(part, Step)]
    read = [step.as_ for _, step in steps if step.as_]
    known = {*workflow.parameters, *workflow.secrets, *read}
    used = [(place, name) for place, text in templates(workflow) for name in template.names(text)]
    used += [((*place, "each"), step.each) for place, step in steps if step.each]
    used += [((*place, "ids", name), name) for place, step in steps for name in step.ids]
    for place, name in used:
        if name.partition(".")[0] not in known:
            yield place, f"{name} is not a parameter, a secret or a value read.{suggestion(name, known)}"
    for index, name in enumerate(workflow.outputs):
        if name not in read:
            yield ("outputs", index), f"No step reads {name}.{suggestion(name, read) or ' Add one with `as`.'}"
