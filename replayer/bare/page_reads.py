"""Turns the requests that a page made in one row into reads for any row."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from wellworn.core.masking import Masker, is_token, without_tokens
from wellworn.core.records.matching import has_fields
from wellworn.core.records.replies import mappings_in, records_at
from wellworn.core.run_errors import NeedsBrowser
from wellworn.core.workflow import template
from wellworn.core.workflow.bodies import flatten, read_fields
from wellworn.core.workflow.left_out import is_a_choice, is_blank
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.walk import names_in, templates
from wellworn.replayer.bare.obstacles import backends_of
from wellworn.replayer.bare.reads import Read, answer_in
from wellworn.replayer.bare.sources import Source, fields_in, text_of
from wellworn.replayer.bare.traffic import Exchange
from wellworn.replayer.writes.exchange import WireRequest

BROWSERS_OWN = re.compile(
    "sec-.*|accept.*|user-agent|origin|referer|cookie|content-(type|length)|connection|cache-control|pragma|upgrade-.*"
)
MOST_FIELDS_OF_A_RECEIPT = 3  # a reply such as {"ok": true} is no data
_ID = re.compile(r"(?i)_?(id|pk|uuid|key|slug|objectid)")
_CLOCK = re.compile(r"1\d{9}(\d{3})?|0\.\d{10,}")  # keeps a cache from answering
Key = frozenset[str]  # the parameters that together pick one record or option


def keys_of(workflow: Workflow, values: Values) -> dict[Key, bool]:
    """Each with whether it only picks an option. Any other picks a record, whose data the page may send back."""
    given = {name for name, one in workflow.parameters.items() if one.type != "boolean"}
    given = {name for name in given if not is_blank(values.get(name, ""))}
    [write], keys = workflow.writes, dict[Key, bool]()
    for step in workflow.steps[: workflow.steps.index(write) + 1]:
        picking = names_in([step.open, str(step.target or ""), step.with_ if step.select else None])
        is_option = bool(step.select or (step.target and is_a_choice(step.target)))
        if key := frozenset(picking & given):
            keys[key] = keys.get(key, True) and is_option
    others = names_with_id(write.sends)
    others |= names_in([one.fields for one in backends_of(workflow) if one.has or one.none])
    return keys | {frozenset([name]): False for name in sorted(others & given) if not any(name in key for key in keys)}


def names_with_id(part: Any) -> set[str]:
    return {slot.name for _, text in templates(part) for slot in template.slots(text) if slot.conversion == "id"}


@dataclass(frozen=True)
class Found:
    """A read, and what it gave in this row."""

    read: Read
    record: Any
    key: Key = frozenset()  # empty for a reply that is taken whole, and for a call


@dataclass
class PageReads:
    workflow: Workflow
    values: Values
    masker: Masker
    found: list[Found] = field(default_factory=list)  # in the order of their requests
    _ids: dict[str, tuple[str, Source]] = field(default_factory=dict)  # by their text: the parameter, and the field

    def __post_init__(self) -> None:
        self.keys = keys_of(self.workflow, self.values)

    def add(self, exchange: Exchange) -> None:
        """Raises NeedsBrowser for a call that a row could not repeat."""
        if exchange.reply is None:
            return
        request, answer = exchange.request, answer_in(exchange.reply)
        read, before = self._as_read(request), len(self.found)
        if read and answer["status"] == 200:
            for key in self.keys:
                self._add_records(read, key, answer["data"])
        if len(self.found) == before and self._is_call(exchange, answer["data"], read):
            if read is None:
                raise NeedsBrowser(f"The page sends {request.method} {urlsplit(request.url).path} before the write.")
            self.found.append(Found(read, answer))
        elif read and answer["status"] == 200 and answer["data"] is not None:
            self.found.append(Found(read.model_copy(update={"in_": "$"}), answer["data"]))

    def _is_call(self, exchange: Exchange, data: Any, read: Read | None) -> bool:
        """Whether it asks about a value that was typed, or may set something that the site remembers."""
        assert exchange.reply
        if exchange.is_page:
            return bool(exchange.reply.location) and not exchange.is_of_the_opening
        if read and read.parameters - {name for key in self.keys for name in key}:
            return True
        if exchange.is_of_the_opening and not (read and read.parameters):
            return False
        if any(is_token(name, text) for name, text in flatten(data)):  # a new token may end the one in use
            return False
        if isinstance(data, dict) and not any(isinstance(value, list) for _, value in fields_in(data)):
            return exchange.request.method != "GET" or len(list(flatten(data))) <= MOST_FIELDS_OF_A_RECEIPT
        return data in (None, True, False) and len(exchange.reply.body) < len("accepted")

    def _add_records(self, read: Read, key: Key, data: Any) -> None:
        for path, mapping in mappings_in(data):
            if where := self._where(mapping, key):
                try:
                    records = [one for one in records_at(data, path)[0] if has_fields(one, where, self.values)]
                except ValueError:
                    continue
                if len(records) == 1:
                    found = Found(read.model_copy(update={"in_": path, "where": where}), mapping, key)
                    self.found.append(found)
                    return self._note_ids(found)
        return None

    def _where(self, mapping: dict[str, Any], key: Key) -> dict[str, str] | None:
        fields = [(keys, value) for keys, value in fields_in(mapping) if isinstance(value, str | int)]
        named = {text_of(value): ".".join(keys) for keys, value in sorted(fields, key=lambda one: -len(one[0]))}
        where = {named.get(str(self.values[name]), ""): template.slot(name) for name in sorted(key)}
        return where if len(where) == len(key) and "" not in where else None

    def _note_ids(self, found: Found) -> None:
        for keys, value in fields_in(found.record):
            if 0 < len(keys) <= 2 and _ID.fullmatch(keys[-1]) and isinstance(value, str | int) and value:
                source = Source(kind="record", name=found.read.name, field=keys)
                self._ids.setdefault(text_of(value), (min(found.key), source))

    def _as_read(self, request: WireRequest) -> Read | None:
        """None if it cannot be written down, or would put a token on disk."""
        fields, url = read_fields(request.url, request.headers, request.body), urlsplit(request.url)
        body = request.body.decode(errors="replace")
        is_plain = request.method in ("GET", "POST") and not request.boundary and body.encode() == request.body
        if not is_plain or without_tokens(fields) != fields or self.masker.finds(request.url + body):
            return None
        ids: dict[str, Source] = {}
        path = "/".join(self._in_an_address(segment, "id", ids) for segment in url.path.split("/"))
        query: dict[str, list[str]] = {}
        for name, text in parse_qsl(url.query, keep_blank_values=True):
            if not _CLOCK.fullmatch(text) or text in self.values.values():
                query.setdefault(name, []).append(self._templated(text, name, ids))
        kept = ("accept", "content-type")
        return Read.model_validate(
            {
                request.method.lower(): origin(request.url) + path,
                "query": query,
                "body": self._body(body, ids) or None,
                "headers": {name: template.escape(text) for name, text in request.headers.items() if name in kept},
                "page_headers": sorted(name for name in request.headers if not BROWSERS_OWN.fullmatch(name)),
                "ids": ids,
            }
        )

    def _body(self, body: str, ids: dict[str, Source]) -> str:
        def in_json(found: re.Match[str]) -> str:
            name, literal = found[1] or "", found[2]
            text = self._templated(literal.strip('"') if "\\" not in literal else json.loads(literal), name, ids)
            if not template.names(text):
                return template.escape(found[0])
            written = json.dumps(text, ensure_ascii=False) if literal.startswith('"') else text
            return found[0].removesuffix(literal) + written

        if body.startswith(("{", "[")):
            return re.sub(r'(?:"([\w$-]+)":\s*\[?)?("(?:[^"\\]|\\.)*"|-?[\d.]+)', in_json, body)
        if body.startswith("<"):
            return self._templated(body, "", ids)
        pairs = (pair.partition("=") for pair in body.replace("+", "%20").split("&"))
        return "&".join(name + sign + self._in_an_address(text, name, ids) for name, sign, text in pairs)

    def _in_an_address(self, quoted: str, name: str, ids: dict[str, Source]) -> str:
        text = self._templated(unquote(quoted), name, ids)
        if not template.names(text):
            return template.escape(quoted)
        parts = template.parse(text)
        return "".join(
            quote(one, safe="") if isinstance(one, str) else template.slot(one.name, one.conversion) for one in parts
        )

    def _templated(self, text: str, name: str, ids: dict[str, Source]) -> str:
        """A short text may be in a request by chance, so it counts only as the whole of a field that may hold it."""
        slots = dict(self._slots(text, name))
        if not slots:
            return template.escape(text)
        pieces = re.split(f"({'|'.join(map(re.escape, sorted(slots, key=len, reverse=True)))})", text)
        for piece in pieces[1::2]:
            if template.needs_an_id(slots[piece]):
                ids[self._ids[piece][0]] = self._ids[piece][1]
        return "".join(slots[piece] if at % 2 else template.escape(piece) for at, piece in enumerate(pieces))

    def _slots(self, text: str, name: str) -> Iterator[tuple[str, str]]:
        for one, (parameter, _) in self._ids.items():
            is_named_so = bool(re.search(r"(?i)(id|pk)s?(\[\])?$", name))
            if (one == text and is_named_so) or (one in text and template.is_distinctive(one) and not one.isdigit()):
                yield one, template.slot(parameter, "id")
        for parameter, declared in self.workflow.parameters.items():
            value = self.values.get(parameter)
            if declared.type == "string" and isinstance(value, str) and value and value in text:
                is_paging = bool(re.search("(?i)page|limit|offset|start|end|size|skip", name)) and text.isdigit()
                if not is_paging and (value == text or template.is_distinctive(value)):
                    yield value, template.slot(parameter)
