"""Requests as the compiler and the guard both see them: a method, an address and flat fields."""

import email.policy
import html
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from wellworn.core.workflow import template
from wellworn.core.workflow.model import SAFE_METHODS as SAFE_METHODS
from wellworn.core.workflow.model import Sends
from wellworn.core.workflow.template import RunValues, Values

Fields = dict[str, list[str]]
DEEPEST_JSON = 30


@dataclass(frozen=True)
class Outgoing:
    method: str
    url: str
    fields: Fields

    def __str__(self) -> str:
        return f"{self.method} {urlsplit(self.url).path}"

    @property
    def is_query(self) -> bool:
        """A GraphQL document with no mutation in it."""
        documents = [re.sub(r"#.*", "", text).strip() for text in self.fields.get("query", [])]
        return bool(documents) and all(
            re.match(r"(query|fragment)\b[^{]*\{|\{", text) and not re.search(r"(^|\})\s*mutation\b", text)
            for text in documents
        )

    def goes_to(self, sends: Sends, site: str, values: Values) -> bool:
        method, address = sends.request.split(" ", 1)
        return self.method == method and url_matches(address, site, values, self.url)

    def wrong_fields(self, sends: Sends, values: Values) -> list[str]:
        return [name for name, wanted in sends.fields.items() if not holds(self.fields.get(name, []), wanted, values)]


def holds(sent: list[str], wanted: str, values: Values) -> bool:
    """Whether a field carries what the template asks for. A list must be carried whole, and no more."""
    name = next(iter(template.names(wanted)), "")
    if isinstance(items := values.get(name), list) and len(template.parse(wanted)) == 1:
        if len(sent) == len(items):
            rounds = (RunValues({**values, name: str(item)}, template.ids_in(values)) for item in items)
            return all(holds(sent, wanted, one) for one in rounds)
        return len(sent) == 1 and "|" not in wanted and sorted(re.split(r"\s*,\s*", sent[0])) == sorted(map(str, items))
    return any(template.matches(wanted, values, form) for text in sent for form in readings(text))


def readings(text: str) -> list[str]:
    """A field's text as sent, and as it reads without an editor's markup or a list's last separator."""
    plain = re.sub(r"<[^<>]*>", "", re.sub(r"(?i)<(br|/p|/div|/li)\b[^<>]*>", " ", text))
    return list(dict.fromkeys([text, text.rstrip(",; "), html.unescape(plain)]))


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


def absolute(address: str, site: str) -> str:
    return site.rstrip("/") + address if address.startswith("/") else address


def url_matches(address: str, site: str, values: Values, url: str) -> bool:
    """`*` is one part of the path. The query must hold the fields named, and may hold more."""
    wanted, found = urlsplit(absolute(address, site)), urlsplit(url)
    if origin(wanted.geturl()) != origin(url):
        return False
    paths = [re.split("/", parts.path or "/") for parts in (wanted, found)]
    if len(paths[0]) != len(paths[1]):
        return False
    for part, segment in zip(*paths, strict=True):
        if not (segment if part == "*" else template.matches(_unquoted(part), values, unquote(segment))):
            return False
    query = parse_qsl(found.query, keep_blank_values=True)
    return all(
        any(key == unquote(name) and (text == "*" or template.matches(_unquoted(text), values, v)) for key, v in query)
        for name, _, text in (pair.replace("+", " ").partition("=") for pair in wanted.query.split("&") if pair)
    )


def _unquoted(text: str) -> str:
    return "".join(
        template.escape(unquote(part)) if isinstance(part, str) else template.slot(part.name, part.conversion)
        for part in template.parse(text)
    )


def read_fields(url: str, headers: Mapping[str, str], body: bytes | None) -> Fields:
    """The query's fields and the body's. JSON is flattened to dotted names; a file stands as its name."""
    fields: Fields = {}
    for name, text in [*parse_qsl(urlsplit(url).query, keep_blank_values=True), *_body_fields(headers, body or b"")]:
        for path, leaf in _unpacked(name, text):
            fields.setdefault(path or "body", []).append(leaf)
    return fields


def _body_fields(headers: Mapping[str, str], body: bytes) -> Iterator[tuple[str, str]]:
    kind = next((text for name, text in headers.items() if name.lower() == "content-type"), "")
    if kind.startswith("multipart/"):
        message = email.message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body, policy=email.policy.HTTP)
        for part in message.iter_parts():
            content, filename = part.get_payload(decode=True), part.get_filename()
            text = content.decode(errors="replace") if isinstance(content, bytes) and not filename else filename
            yield str(part.get_param("name", header="content-disposition")), text or ""
    elif "urlencoded" in kind and not body.startswith((b"{", b"[")):
        yield from parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    elif body:
        yield "", body.decode(errors="replace")


def _unpacked(name: str, text: str) -> list[tuple[str, str]]:
    try:
        leaves = list(flatten(json.loads(text, parse_float=str), name)) if text.lstrip()[:1] in ("{", "[") else None
    except (ValueError, RecursionError):
        leaves = None
    if leaves is None:
        return [(name, text)]
    return [(name, text), *leaves] if name else leaves  # a user may have typed that JSON


def flatten(data: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(data, dict) and depth < DEEPEST_JSON:
        for key, child in data.items():
            yield from flatten(child, f"{path}.{key}" if path else key, depth + 1)
    elif isinstance(data, list) and depth < DEEPEST_JSON:
        for child in data:
            yield from flatten(child, path, depth + 1)
    else:
        yield path, data if isinstance(data, str) else json.dumps(data)
