"""Requests as the compiler and the guard both see them: a method, an address and flat fields."""

import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from wellworn.core.workflow import template
from wellworn.core.workflow.bodies import Fields
from wellworn.core.workflow.model import SAFE_METHODS as SAFE_METHODS
from wellworn.core.workflow.model import Sends
from wellworn.core.workflow.template import Values

SOCKET = "WS"  # in place of a method, for a WebSocket message
_GRAPHQL_KEYS = {"query", "variables", "operationName", "extensions", "id"}


@dataclass(frozen=True)
class Operation:
    """Of a GraphQL document."""

    kind: str
    first_field: str


@dataclass(frozen=True)
class Outgoing:
    method: str
    url: str
    fields: Fields

    def __str__(self) -> str:
        return f"{self.method} {urlsplit(self.url).path}"

    @property
    def body_fields(self) -> Fields:
        in_address = {name for name, _ in parse_qsl(urlsplit(self.url).query, keep_blank_values=True)}
        return {name: texts for name, texts in self.fields.items() if name not in in_address}

    @property
    def operations(self) -> tuple[Operation, ...]:
        """Empty unless the request is GraphQL and nothing else."""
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
    """A WebSocket message of a character or two, which is too short to say what to change."""
    said = message.fields
    return message.method == SOCKET and said.keys() <= {"body"} and len("".join(said.get("body", []))) <= 2


def socket_address(url: str) -> str:
    """As an address of its site. The query names the connection, and says nothing of a message."""
    return re.sub(r"^ws", "http", url.partition("?")[0])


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
