"""Turns a request that a page made for its data into one that a run can repeat with its own values."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from wellworn.compiler.data.recorded import Record, sent_by
from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import ID_WORDS, names_an_id, words_in
from wellworn.core.masking import MARK
from wellworn.core.records.paging import is_for_paging, starts_later
from wellworn.core.trace import BY_REQUEST, Data
from wellworn.core.workflow import template
from wellworn.core.workflow.template import is_distinctive, slot

LONGEST_BODY = 1500  # that still reads well in a workflow
LONGEST_FILTER = 200  # a longer text is a query document, whose words may spell a value by chance
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d|\b(1[6-9]|20)\d{8}(\d{3})?\b")
_AGAINST_CACHES = re.compile(r"[12]\d{12}|0\.\d{10,}")
_USUAL_HEADER = re.compile(r".*\*/\*.*|application/(json|x-www-form-urlencoded)(;.*)?")
_AS_A_NUMBER = "\0"  # marks a slot that stands in JSON without quotes


class Unrepeatable(Exception):
    """The request holds something that belongs to the recording alone."""


@dataclass
class DataRequests:
    line: Timeline
    flow: Flow
    addresses: Addresses
    write: RecordedAction
    names: Collection[str]  # of the values that the request may hold
    ids: dict[str, str]  # the recorded id of each value that a run knows the id of

    def __post_init__(self) -> None:
        self._bound = [one for one in sent_by(self.write) if template.names(one.written)]
        self._own_ids: set[str] = set()  # of the record that is asked about
        self._is_sent_while_typing = False

    def bringing(self, record: Record) -> dict[str, Any] | None:
        """The keys of a `DataRequest`, or None if a run could not repeat the request."""
        call = self._first_page_of(record.call)
        if call is None or (data := call.data) is None or self._lacks_its_body(call):
            return None
        if BY_REQUEST in data.header_sources.values():  # a run would send the last value, which may be the write's
            return None
        self._own_ids = _own_ids(record)
        self._is_sent_while_typing = any(call in move.calls for move in self.line.moves if move.verb == "fill")
        try:
            keys: dict[str, Any] = {
                call.event.method.lower(): self._path(call.event.url),
                "query": self._query(call.event.url),
            }
            keys["body"] = self._body(data.body) or None
        except Unrepeatable:
            return None
        return keys | {"headers": _headers(data), "page_headers": sorted(data.header_sources), "in": record.path}

    def _first_page_of(self, call: RecordedRequest) -> RecordedRequest | None:
        """A record may have been on a later page of its list. A run begins with the first."""
        for one in (call, *self.line.calls, *self.line.second_look_calls):
            is_same_list = str(one.request) == str(call.request) and _filters(one) == _filters(call)
            if is_same_list and one.data and not starts_later(one.event.url, one.data.body):
                return one
        return None

    def _lacks_its_body(self, call: RecordedRequest) -> bool:
        body = call.data.body if call.data else ""
        return len(body) > LONGEST_BODY or (bool(call.request.body_fields) and not body)

    def _path(self, url: str) -> str:
        parts = urlsplit(url)
        known = {text: slot(name, "id") for name, text in self.ids.items()}
        segments = self.addresses.to_open(parts._replace(query="", fragment="").geturl()).split("/")
        others = [one for one in segments if one not in known]
        for segment in others:
            if not template.names(segment):
                self._refuse_if_particular(segment, "")
        if not set(template.names("/".join(segments))) <= set(self.names):
            raise Unrepeatable
        if self.addresses.is_of_one_record("/".join(others)):
            raise Unrepeatable
        return "/".join(known.get(one, one) for one in segments)

    def _query(self, url: str) -> dict[str, str | list[str]]:
        query: dict[str, list[str]] = {}
        for name, text in parse_qsl(urlsplit(url).query, keep_blank_values=True):
            if not (_AGAINST_CACHES.fullmatch(text) and len(name) <= 3):
                query.setdefault(name, []).append(self._json(text) or self._text(text, name))
        return {name: texts[0] if len(texts) == 1 else texts for name, texts in query.items()}

    def _body(self, body: str) -> str:
        if not body or body.lstrip().startswith("<"):
            return self._text(body.strip(), "")
        if written := self._json(body):
            return written
        pairs = [(name, self._text(text, name)) for name, text in parse_qsl(body, keep_blank_values=True)]
        return "&".join(f"{quote(name)}={_quoted(text)}" for name, text in pairs)

    def _json(self, text: str) -> str | None:
        try:
            data = json.loads(text) if text.lstrip().startswith(("{", "[")) else None
        except ValueError:
            return None
        if data is None:
            return None
        written = json.dumps(self._leaves(data, ""), ensure_ascii=False, separators=(",", ":"))
        return re.sub(r'"\\u0000(\$\{[^}]*\})"', r"\1", written)

    def _leaves(self, data: Any, name: str) -> Any:
        if isinstance(data, dict):
            return {self._text(key, ""): self._leaves(child, key) for key, child in data.items()}
        if isinstance(data, list):
            return [self._leaves(child, name) for child in data]
        if data is None or isinstance(data, bool):
            return data
        return self._leaf(data, name)

    def _leaf(self, data: str | float, name: str) -> str | float:
        written = self._text(str(data), name)
        if not isinstance(data, str):
            return _AS_A_NUMBER + written if template.names(written) else data
        if template.names(written) and '"' in written:  # a value would need two levels of escapes
            raise Unrepeatable
        return written

    def _text(self, text: str, name: str) -> str:
        if is_for_paging(name) and text.isdigit():
            return text
        written = self._whole(text, name) or self.flow.within(text, self.names)
        fixed = [part for part in template.parse(written) if isinstance(part, str)]
        if MARK.search(text) or re.search(r"'[%*]?\$\{", written):  # how an apostrophe is escaped is not known
            raise Unrepeatable
        for part in fixed:
            self._refuse_if_particular(part, name)
        return written

    def _whole(self, text: str, field: str) -> str | None:
        """A short text may equal a value by chance, so then its field must be named like that value."""
        if typed := self._as_typed(text):
            return typed
        slots = [slot(name, "id") for name, site_id in self.ids.items() if site_id == text]
        for written in filter(None, [self.flow.whole(text, field, self.names, dates=True), *slots]):
            if is_distinctive(text) or words_in(field) & (words_in(template.names(written)[0]) | ID_WORDS):
                return written
        return None

    def _as_typed(self, text: str) -> str | None:
        """The template of the step that typed this text. A short number is too likely to be another."""
        if text.isdigit() and not is_distinctive(text):
            return None
        for move in self.line.moves:
            written = move.step.with_ if move.verb == "fill" and move.action.value == text else None
            if isinstance(written, str) and set(template.names(written)) & set(self.names):
                return written
        return None

    def _refuse_if_particular(self, text: str, field: str) -> None:
        """With a frozen date, id or part of a value, the request would bring another list than a run's page gets."""
        is_an_id = text in self._own_ids or any(one.text == text for one in self._bound)
        if is_an_id or (field and self._comes_from_a_value(text)) or _MOMENT.search(text) or MARK.search(text):
            raise Unrepeatable

    def _comes_from_a_value(self, text: str) -> bool:
        """Whether it is the beginning of a value, as sent while that is typed, or may be made from one."""
        values = [value.casefold() for _, value, _ in self.flow.spellings(self.names)]
        is_telling = is_distinctive(text) or (self._is_sent_while_typing and text.strip())
        if is_telling and any(value.startswith(text.casefold()) for value in values):
            return True
        return len(text) < LONGEST_FILTER and self.flow.may_derive(text)


def _headers(data: Data) -> dict[str, str]:
    """The headers that a workflow must spell out."""
    headers = {name: text for name, text in data.headers.items() if not _USUAL_HEADER.fullmatch(text)}
    if "*/*" not in (accept := data.headers.get("accept", "*/*")):
        headers["accept"] = accept
    return {name: template.escape(text) for name, text in headers.items()}


def _own_ids(record: Record) -> set[str]:
    """A reply about one record may wrap it, as in data.customer.id."""
    fields = record.fields.items()
    return {text for name, text in fields if names_an_id(name if record.is_listed else name.rpartition(".")[2])}


def _quoted(written: str) -> str:
    parts = template.parse(written)
    return "".join(quote(one, safe="") if isinstance(one, str) else slot(one.name, one.conversion) for one in parts)


def _filters(call: RecordedRequest) -> dict[str, list[str]]:
    return {name: texts for name, texts in call.event.fields.items() if not is_for_paging(name.rpartition(".")[2])}
