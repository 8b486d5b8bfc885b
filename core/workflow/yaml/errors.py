"""Turns pydantic's errors about a workflow into messages for its author."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from wellworn.core.errors import suggestion
from wellworn.core.workflow.model import Step, Workflow
from wellworn.core.workflow.shorthand import RECHECK, Place

_EXPECTED = {
    "model_type": 'Expected keys and values here, as in click: button "Save".',
    "dict_type": "Expected names and their values here, as in {name: value}.",
    "list_type": "Expected a list here: begin each item with '- ', or write [one, two].",
    "string_type": "Expected text here. A value that begins with [ or { needs quotes.",
    "bool_parsing": "Expected true or false.",
    "int_parsing": "Expected a whole number.",
    "too_short": "This list is empty. Add an item.",
}
_FORMAT_OF_KEY = {
    "name": "A name is one word of letters, digits, dots and dashes, as in send-mail.",
    "file_type": "A file type is the end of a file's name, without the dot, as in csv.",
    "use": "Give a path or a library name, with no space at its start or end.",
}


class YamlProblem(NamedTuple):
    message: str
    place: Place
    is_about_key: bool = False


def complaint(error: ValidationError) -> YamlProblem:
    first = max(error.errors(), key=_telling)
    place, kind = first["loc"], first["type"]
    last = str(place[-1]) if place else ""
    if kind == "extra_forbidden":
        hint = suggestion(last, _keys_at(place[:-1])) or " Check its indent; `wellworn schema` lists the keys."
        return YamlProblem(f"{last} is not a key here.{hint}", place, is_about_key=True)
    if kind == "literal_error":
        words = re.findall(r"'([^']*)'", first["msg"])
        hint = suggestion(str(first["input"]), words)
        return YamlProblem(f"Expected {', '.join(words[:-1])} or {words[-1]}.{hint}", place)
    if kind == "missing":
        return YamlProblem(f"{last} is missing. Add it.", place)
    if kind == "string_pattern_mismatch" and last in _FORMAT_OF_KEY:
        return YamlProblem(_FORMAT_OF_KEY[last], place)
    if kind == "value_error":
        return YamlProblem(first["msg"].removeprefix("Value error, "), place)
    return YamlProblem(_EXPECTED.get(kind, first["msg"].rstrip(".?") + "."), place)


def _telling(error: ErrorDetails) -> tuple[bool, int, bool, int]:
    """Ranks errors by how well they explain the problem.

    A misspelt key also causes a missing key, and a faulty step causes a faulty recheck. Otherwise the deepest wins.
    """
    place = error["loc"]
    step = place[1] if place[:1] == ("steps",) and place[1:] else 0
    is_word = error["type"] == "literal_error" and isinstance(error["input"], str)
    return error["type"] == "extra_forbidden", -int(step), is_word, len(place)


def _keys_at(place: Place) -> list[str]:
    """The keys of the model at a place."""
    model: type[BaseModel] = Workflow
    for key in place:
        fields = {info.alias or name: info for name, info in model.model_fields.items()}
        if key in fields:
            model = next(_models_in(fields[str(key)].annotation), model)
    keys = [info.alias or name for name, info in model.model_fields.items()]
    return [*keys, RECHECK] if model is Step else keys


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from _models_in(part)
