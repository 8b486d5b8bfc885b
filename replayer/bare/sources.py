"""Where a part of a write comes from, and what each such source holds in one row."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, assert_never
from urllib.parse import unquote

from pydantic import BaseModel

from wellworn.core.errors import BadInput
from wellworn.core.site_data import Number
from wellworn.core.workflow import template
from wellworn.core.workflow.template import RunValues
from wellworn.replayer.bare.parts import as_json, plain
from wellworn.replayer.direct.traits import digest_of

Form = Literal["as it is", "text", "trimmed", "number", "decoded", "quoted"]
Field = tuple[str, ...]  # the keys that lead to it in a record
NUMBER = re.compile(r"-?\d{1,10}(\.\d{1,4})?", re.ASCII)
_FORMS: dict[str, list[Form]] = {
    "value": ["as it is", "trimmed", "number"],
    "id": ["as it is", "number"],
    "record": ["as it is", "text", "number", "quoted"],  # If-Match has a version in quotes
    "cookie": ["as it is", "decoded"],
}


class Source(BaseModel, frozen=True):
    """`name` is, by its kind:

    - constant: the value, in JSON
    - value: a template of the row's values
    - list: a parameter, with all its items
    - id: a parameter that the write's `ids` look up
    - code: a parameter whose labels have a code each
    - record: the read that finds the record
    - cookie: the cookie's name
    - kept: the name of something that the page sent in its last row, such as its token
    """

    kind: Literal["constant", "value", "list", "id", "code", "record", "cookie", "kept"]
    name: str
    field: Field = ()
    form: Form = "as it is"


@dataclass
class Supply:
    """All that one row can take its parts from."""

    values: RunValues
    kept: dict[str, str] = field(repr=False)
    cookies: dict[str, str] = field(repr=False)
    records: dict[str, Any] = field(default_factory=dict)  # by the name of their read

    def json_of(self, source: Source, codes: dict[str, str]) -> str | None:
        """None if the source holds nothing in this row."""
        with suppress(LookupError, BadInput):
            return as_json(_in_form(self._held_by(source, codes), source.form))
        return None

    def fitting(self, source: Source, value: Any) -> list[Source]:
        """The source in each form in which it gives this value."""
        variants = (source.model_copy(update={"form": form}) for form in _FORMS[source.kind])
        return [one for one in variants if self.json_of(one, {}) == as_json(value)]

    def label_of(self, source: Source) -> str:
        return digest_of(self.values[source.name])

    def _held_by(self, source: Source, codes: dict[str, str]) -> Any:
        name = source.name
        match source.kind:
            case "constant":
                return json.loads(name)
            case "value":
                return template.render(name, self.values)
            case "list":
                return self.values[name]
            case "id":
                return self.values.ids[name][0]
            case "code":
                return json.loads(codes[self.label_of(source)])
            case "record":
                return field_of(self.records[name], source.field)
            case "cookie":
                return self.cookies[name]
            case "kept":
                return self.kept[name]
            case _:
                assert_never(source.kind)


def field_of(record: Any, keys: Field) -> Any:
    """A field behind a list is that field of each item. Raises LookupError."""
    if not keys:
        return record
    if isinstance(record, list):
        return [field_of(item, keys) for item in record]
    if not isinstance(record, dict):
        raise LookupError
    return field_of(record[keys[0]], keys[1:])


def fields_in(record: Any, keys: Field = ()) -> Iterator[tuple[Field, Any]]:
    """The record, and each field of it and of the mappings inside it."""
    yield keys, record
    for key, child in record.items() if isinstance(record, dict) else ():
        yield from fields_in(child, (*keys, key))


def text_of(value: Any) -> str:
    """As a script writes a single value into a text."""
    value = plain(value)
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _in_form(value: Any, form: Form) -> Any:
    if form == "as it is":
        return value
    if isinstance(value, dict | list) or (form == "number" and not NUMBER.fullmatch(text_of(value))):
        raise LookupError
    text = text_of(value)
    forms = {"trimmed": text.strip(), "number": Number(text), "decoded": unquote(text), "quoted": f'"{text}"'}
    return forms.get(form, text)
