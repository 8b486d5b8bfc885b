"""Where the value of a write's field comes from, if the person did not enter it.

A field is sent as it was recorded, unless its source is known to vary.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal
from urllib.parse import urlsplit

from wellworn.compiler.calls import address_of, is_word
from wellworn.compiler.moves import uploaded_names
from wellworn.compiler.nodes import number_of
from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.values.untouched import Untouched
from wellworn.compiler.words import is_numbered
from wellworn.core.masking import MARK
from wellworn.core.workflow.template import squeeze

Source = Literal["a field of the page", "the site", "the page's code"]
LONGEST_CONSTANT = 80
SMALLEST_DOCUMENT = 12  # fields
_RANDOM_ID = re.compile(r"(?=.*(\d|[A-Z]{2}[a-z]))[A-Za-z0-9]{16,}")
_SWITCHES = {"0", "1", "-1", "true", "false"}


@dataclass
class FieldSources:
    line: Timeline
    flow: Flow
    move: RecordedAction
    call: RecordedRequest
    choosers: list[RecordedAction]  # the moves that picked a record by a parameter
    has_values: bool  # the write carries something that was entered
    names_its_record: bool  # a field or the path is bound to the record

    def of(self, name: str, text: str) -> Source:
        if self.is_blank_form and not MARK.search(text) and self._untouched.holds_a_default(name, text):
            return "the page's code"
        if self._is_control(name, text):
            return "the site" if self.is_blank_form else "a field of the page"
        return "the site" if self._varies(name, text) else "the page's code"

    def _varies(self, name: str, text: str) -> bool:
        return (
            self._varies_by_shape(name, text)
            or self._is_old_value(name, text)
            or self.flow.may_derive(text)
            or (is_numbered(name) and name in self._in_every_message)
            or (self.call.request.is_handed and name not in self.call.request.body_fields)
            or self._describes_a_file(text)
            or self._counts_pieces(text)
            or self._is_from_an_earlier_write(text)
        )

    def _is_from_an_earlier_write(self, text: str) -> bool:
        """A site answers an upload with a random id, which the form then sends. No try-out gets that far."""
        has_written = any(move.writes for move in self.line.moves if move.order < self.move.order)
        return has_written and bool(_RANDOM_ID.fullmatch(text))

    def _describes_a_file(self, text: str) -> bool:
        """Whether it is an uploaded file's type, ending or name without the ending."""
        names = uploaded_names(self.line)
        parts = {part.lower() for name in names for part in name.rpartition(".")[::2] if part}
        is_a_type = bool(names) and re.fullmatch(r"(application|audio|image|text|video)/[\w.+-]+", text)
        return bool(is_a_type) or text.lstrip(".").lower() in parts

    def _counts_pieces(self, text: str) -> bool:
        has_pieces = any(call.event.is_piece for call in self.move.writes)
        return has_pieces and (text.isdigit() or (self.call.event.is_piece and text in ("true", "false")))

    @cached_property
    def _untouched(self) -> Untouched:
        return Untouched(self.line, self.flow, self.move)

    @cached_property
    def is_blank_form(self) -> bool:
        return self.move.controls is not None and self._untouched.is_blank_form(self.choosers)

    @property
    def is_of_a_record(self) -> bool:
        return bool(self.choosers)

    @property
    def sends_a_document_back(self) -> bool:
        """Whether the write sends back something large from the site with one part changed, such as all settings."""
        return len(self.call.event.echoed) >= SMALLEST_DOCUMENT

    def _is_control(self, name: str, text: str) -> bool:
        """Whether a field of the page supplies it. A JSON key may have the same name as an unrelated field."""
        controls = self.move.controls
        names = controls.shown if controls else self._named_fields
        return name in names and (not self.call.event.is_json or squeeze(text) in self._field_values)

    def _varies_by_shape(self, name: str, text: str) -> bool:
        """Whether it looks like a token, a time, a counter, an address or an id."""
        if MARK.search(text) or len(text) > LONGEST_CONSTANT or re.match(r"https?:|/.*[?\d]", text):
            return True
        if text in _SWITCHES or re.fullmatch(r"\d\d?", text):
            return text not in ("true", "false") and self._is_counted(name, text)
        return not is_word(text) and bool(re.search(r"\d|^[A-Za-z]{32,}$", text))

    def _is_counted(self, name: str, text: str) -> bool:
        """Whether a small number varies between runs. It may instead be the fixed choice that a button sends."""
        is_hidden = self.move.controls is None or name in self.move.controls.hidden
        if name in self.call.event.echoed or name in self._counters or text in self._ids:
            return True
        if self.is_of_a_record and (is_hidden or not self.names_its_record):
            return True
        return text not in _SWITCHES and (self.has_values or is_hidden)

    def _is_old_value(self, name: str, text: str) -> bool:
        if text not in _SWITCHES and squeeze(text) in self._field_values:
            return True  # a field that was not changed
        if self.sends_a_document_back and (
            name in self.call.event.echoed or len(self.call.event.fields.get(name, [])) > 1
        ):
            return True
        if not self.is_of_a_record:
            return False
        return name in self.call.event.echoed or text in self._ids or squeeze(text).casefold() in self._record_texts

    @cached_property
    def _counters(self) -> set[str]:
        """The numbers that differ from one call at this address to the next."""
        fields, own = self.call.event.fields, address_of(self.call.request)
        peers = [one for one in (*self.line.calls, *self.line.second_look_calls) if address_of(one.request) == own]
        differing = {name for one in peers for name, texts in one.event.fields.items() if fields.get(name) != texts}
        return differing | ({"id"} if "jsonrpc" in fields else set())

    @cached_property
    def _in_every_message(self) -> set[str]:
        """What a binary message says with no action too, such as the browser's time zone."""
        calls = [*self.line.calls, *self.line.second_look_calls]
        others = [one for one in calls if one.role != "write" and one.request.url == self.call.request.url]
        own = self.call.event.fields
        return {name for name in own if others and all(one.event.fields.get(name) == own[name] for one in others)}

    @cached_property
    def _ids(self) -> set[str]:
        ids = {one for move in self.choosers for one in move.action.ids if re.search(r"\d", one)}
        if self.choosers:
            address = urlsplit(self.move.view.event.url)
            ids |= set(re.findall(r"[\w-]*\d[\w-]*", f"{address.path} {address.query} {address.fragment}"))
        return ids

    @cached_property
    def _named_fields(self) -> list[str]:
        return [node.get("field", "") for node in self.move.view.page.root.iter() if "value" in node.attrib]

    @cached_property
    def _field_values(self) -> set[str]:
        view = self.move.view
        touched = {
            move.action.node for move in self.line.moves if move.sets_a_value and move.document == self.move.document
        }
        nodes = [node for node in view.page.root.iter() if number_of(node) not in touched]
        values = {squeeze(node.get("value", "")) for node in nodes}
        return values | {one for label, ids in self.move.action.chosen.items() for one in ids if label in values}

    @cached_property
    def _record_texts(self) -> set[str]:
        """The texts that the chosen record showed before the write, except for its buttons and links."""
        texts: set[str] = set()
        for move in self.choosers:
            record = move.record
            if record is not None:
                nodes = [
                    node for node in record.iter() if len(node) == 0 and node.get("role") not in ("button", "link")
                ]
                texts |= {move.view.page.text(node).casefold() for node in nodes}
        return texts
