"""Requests as the compiler and the guard both see them: a method, an address and flat fields."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from wellworn.core.workflow import template
from wellworn.core.workflow.bodies import Fields
from wellworn.core.workflow.model import SAFE_METHODS as SAFE_METHODS
from wellworn.core.workflow.model import Sends
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.texts import EVERY_SOCKET, HANDED

SOCKET = "WS"  # in place of a method, for a WebSocket message
_GRAPHQL_KEYS = {"query", "variables", "operationName", "extensions", "id"}


@dataclass(frozen=True)
class Operation:
    """One operation of a GraphQL document."""

    kind: str
    first_field: str


@dataclass(frozen=True)
class Outgoing:
    method: str
    url: str
    fields: Fields
    is_handed: bool = False  # the site named this address in a reply

    def __str__(self) -> str:
        return f"{self.method} {urlsplit(self.url).path}"

    @property
    def body_fields(self) -> Fields:
        in_address = {name for name, _ in parse_qsl(urlsplit(self.url).query, keep_blank_values=True)}
        return {name: texts for name, texts in self.fields.items() if name not in in_address}

    @property
    def operations(self) -> tuple[Operation, ...]:
        """The GraphQL operations. Empty unless the request is only GraphQL."""
        keys = {name.partition(".")[0] for name in self.body_fields}
        documents = self.fields.get("query", [])
        if not keys <= _GRAPHQL_KEYS or not all(map(_operations, documents)):
            return ()
        return tuple(operation for document in documents for operation in _operations(document))

    @property
    def is_query(self) -> bool:
        return {operation.kind for operation in self.operations} == {"query"}

    def goes_to(self, sends: Sends, site: str, values: Values) -> bool:
        method, address = sends.request.split(" ", 1)
        if sends.request == EVERY_SOCKET:
            return self.method == method
        if address == HANDED:
            return self.method == method and self.is_handed
        return self.method == method and url_matches(address, site, values, self.url)


@lru_cache(maxsize=256)
def _operations(document: str) -> tuple[Operation, ...]:
    from graphql import FieldNode, GraphQLError, OperationDefinitionNode, parse  # slow to import, and seldom needed

    try:
        definitions = parse(document, no_location=True).definitions
    except (GraphQLError, RecursionError):
        return ()
    found = []
    for definition in definitions:
        if isinstance(definition, OperationDefinitionNode):
            first = definition.selection_set.selections[0]
            found.append(
                Operation(definition.operation.value, first.name.value if isinstance(first, FieldNode) else "")
            )
    return tuple(found)


def is_heartbeat(message: Outgoing) -> bool:
    """Whether it is a WebSocket message of at most two characters, which is too short to be a write."""
    said = message.fields
    return message.method == SOCKET and said.keys() <= {"body"} and len("".join(said.get("body", []))) <= 2


def socket_address(url: str) -> str:
    """A WebSocket's address as an http one. The query is dropped, since it only names the connection."""
    return re.sub(r"^ws", "http", url.partition("?")[0])


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


def absolute(address: str, site: str) -> str:
    return site.rstrip("/") + address if address.startswith("/") else address


def url_matches(address: str, site: str, values: Values, url: str) -> bool:
    return url_fits(absolute(address, site), url, lambda part, text: template.matches(_unquoted(part), values, text))


def url_fits(address: str, url: str, part_fits: Callable[[str, str], bool]) -> bool:
    """`*` is one part of the path, or any value. The query must have the fields named, and may have more.

    `part_fits` compares a part of the address, still quoted, with the same part of the URL, unquoted.
    """
    if origin(address) != origin(url):
        return False
    wanted, found = urlsplit(address), urlsplit(url)
    wanted_path, found_path = (wanted.path or "/").split("/"), (found.path or "/").split("/")
    if len(wanted_path) != len(found_path):
        return False
    for part, segment in zip(wanted_path, found_path, strict=True):
        if not (segment if part == "*" else part_fits(part, unquote(segment))):
            return False
    query = parse_qsl(found.query, keep_blank_values=True)
    for pair in filter(None, wanted.query.split("&")):
        name, _, part = pair.replace("+", " ").partition("=")
        if not any(key == unquote(name) and (part == "*" or part_fits(part, text)) for key, text in query):
            return False
    return True


def _unquoted(text: str) -> str:
    return "".join(
        template.escape(unquote(part)) if isinstance(part, str) else template.slot(part.name, part.conversion)
        for part in template.parse(text)
    )
