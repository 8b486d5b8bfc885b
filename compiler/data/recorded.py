"""The records in a recording's replies, and the values that a write sent."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urlsplit

from wellworn.compiler.timeline import RecordedAction, RecordedRequest
from wellworn.compiler.words import names_an_id
from wellworn.core.records.replies import mappings_in, texts_at
from wellworn.core.workflow import template
from wellworn.core.workflow.field_rules import opened_for
from wellworn.core.workflow.model import Sends

DEEPEST_FIELD = 3


@dataclass(frozen=True, eq=False)
class Record:
    call: RecordedRequest
    path: str
    mapping: dict[str, Any]
    is_first: bool  # of those at its path

    @property
    def is_listed(self) -> bool:
        return self.path.endswith("[*]")

    @cached_property
    def fields(self) -> dict[str, str]:
        """Those with one value, the outermost first. A list of further records is not a field."""
        return dict(sorted(_fields(self.mapping, ""), key=lambda pair: pair[0].count(".")))

    @cached_property
    def ids(self) -> dict[str, str]:
        return {name: text for name, text in self.fields.items() if names_an_id(name)}


def _fields(mapping: dict[str, Any], outer: str) -> Iterator[tuple[str, str]]:
    for key, value in mapping.items():
        if isinstance(value, dict) and outer.count(".") < DEEPEST_FIELD:
            yield from _fields(value, f"{outer}{key}.")
        elif len(texts := texts_at(value, "")) == 1 and "⟦" not in key:
            yield outer + key, texts[0]


def reads_data(call: RecordedRequest) -> bool:
    is_a_read = call.role == "read" or (call.role == "navigation" and call.event.method == "GET")
    return is_a_read and call.status == 200 and call.data is not None and call.data.data is not None


def records_of(calls: Iterable[RecordedRequest]) -> Iterator[Record]:
    for call in filter(reads_data, calls):
        paths: set[str] = set()
        for path, mapping in mappings_in(call.data and call.data.data):
            yield Record(call, path, mapping, is_first=path not in paths)
            paths.add(path)


@dataclass(frozen=True)
class SentValue:
    """A field of a write, or with an empty `field` a part of its path."""

    sends: Sends
    field: str
    text: str
    written: str  # what the workflow says of it. Empty if it is left to the site.
    back: int = 0  # the place in the path, from its end


def sent_by(write: RecordedAction) -> Iterator[SentValue]:
    for sends, call in zip(write.step.sends, write.guarded, strict=True):
        parts = sends.request.partition(" ")[2].split("/")
        segments = urlsplit(call.event.url).path.split("/")
        for back, (written, segment) in enumerate(zip(parts[::-1], segments[:0:-1], strict=False), 1):
            yield SentValue(sends, "", unquote(segment), "" if written == "*" else written, back)
        for name, texts in opened_for(call.event.fields, sends).items():
            if len(texts) == 1 and len(wanted := sends.texts(name)) <= 1:
                yield SentValue(sends, name, texts[0], "".join(wanted))


def ids_sent_by(write: RecordedAction) -> dict[str, str]:
    """The id that the recording sent for each `${name|id}`."""
    slots = ((one, name) for one in sent_by(write) for name in template.names(one.written))
    return {name: one.text for one, name in slots if one.written == template.slot(name, "id")}
