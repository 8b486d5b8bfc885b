"""Takes a write apart into its single values, and puts one together again."""

import email.policy
import json
import re
import secrets
from collections.abc import Collection, Iterator, Mapping
from itertools import groupby
from typing import Any, Literal
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from pydantic import BaseModel

from wellworn.core.run_errors import NeedsBrowser
from wellworn.core.site_data import Number
from wellworn.core.workflow.request import origin
from wellworn.replayer.writes.exchange import WireRequest

Place = tuple[str | int, ...]  # begins with address, query, header or body
Encoding = Literal["text", "json", "form", "multipart"]
_INSIDE = "(json)"  # the only key of a field that holds JSON
_NOT_PARTS = ("cookie", "referer", "content-length")


class Envelope(BaseModel):
    """What holds the parts."""

    method: str
    origin: str
    encoding: Encoding


def taken_apart(request: WireRequest) -> tuple[Envelope, dict[str, Any]]:
    """The request as nested lists and mappings. Raises NeedsBrowser if it could not be put together from them."""
    url = urlsplit(request.url)
    headers = {name.lower(): text for name, text in request.headers.items() if name.lower() not in _NOT_PARTS}
    try:
        encoding, body = _body_of(request)
        address = [unquote(segment, errors="strict") for segment in url.path.split("/")]
        query = _grouped(parse_qsl(url.query, keep_blank_values=True, errors="strict"))
    except (ValueError, RecursionError):
        raise NeedsBrowser("The write holds a file, or is not plain text in UTF-8.") from None
    if encoding == "multipart":
        del headers["content-type"]
    tree = {"address": address, "query": query, "header": headers, "body": body}
    return Envelope(method=request.method, origin=origin(request.url), encoding=encoding), tree


def put_together(envelope: Envelope, parts: Mapping[Place, Any]) -> WireRequest:
    tree = _tree_of(list(parts.items()))
    path = "/".join(quote(segment, safe="@:$,!*'()") for segment in tree["address"])
    if {".", ".."} & {*tree["address"]}:
        raise NeedsBrowser("A value would change the address of the write.")
    query = urlencode(_pairs(tree["query"]), quote_via=quote, safe="[]")
    headers, body = tree["header"], tree["body"]
    if envelope.encoding == "json":
        body = _dumped(body)
    elif envelope.encoding == "form":
        body = urlencode(_pairs(body))
    elif envelope.encoding == "multipart":
        boundary = f"----WebKitFormBoundary{secrets.token_hex(8)}"
        headers["content-type"] = f"multipart/form-data; boundary={boundary}"
        head = f"--{boundary}\r\nContent-Disposition: form-data; name="
        body = "".join(f'{head}"{name}"\r\n\r\n{text}\r\n' for name, text in _pairs(body)) + f"--{boundary}--\r\n"
    return WireRequest(envelope.method, envelope.origin + path + "?" * bool(query) + query, headers, body.encode())


def parts_of(tree: Any, whole: Collection[Place] = (), place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Each value with its place. A list or mapping at one of the places in `whole` counts as one value."""
    if place in whole or not children_of(tree):
        yield place, tree
    else:
        for key, child in children_of(tree):
            yield from parts_of(child, whole, (*place, key))


def children_of(tree: Any) -> list[tuple[str | int, Any]]:
    return list(tree.items()) if isinstance(tree, dict) else list(enumerate(tree)) if isinstance(tree, list) else []


def field_name(place: Place) -> str:
    """As `sends` names it."""
    return ".".join(key for key in place[1:] if isinstance(key, str) and key != _INSIDE) or str(place[0])


def spelled(place: Place) -> str:
    if place[0] == "address":
        return "a part of the address"
    return f"the {'header' if place[0] == 'header' else 'field'} {field_name(place)}"


def as_json(value: Any) -> str:
    """The same text for equal values. A script makes 12.5 of 12.50, and 12 of 12.0."""
    return json.dumps(plain(value), sort_keys=True)


def plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: plain(child) for key, child in value.items()}
    if isinstance(value, list):
        return [plain(child) for child in value]
    if isinstance(value, Number | float):
        return int(float(value)) if float(value).is_integer() else float(value)
    return value


def _body_of(request: WireRequest) -> tuple[Encoding, Any]:
    text, kind = request.body.decode(), request.header("content-type") or ""
    if kind.startswith("multipart/"):
        return "multipart", _grouped(list(_form_data(kind, request.body)))
    if isinstance(data := _opened(text), dict):
        return "json", data[_INSIDE]
    if "urlencoded" in kind and text:
        return "form", _grouped(parse_qsl(text, keep_blank_values=True, strict_parsing=True, errors="strict"))
    return "text", text


def _form_data(kind: str, body: bytes) -> Iterator[tuple[str, str]]:
    message = email.message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body, policy=email.policy.HTTP)
    for part in message.iter_parts():
        named = re.fullmatch(r'form-data; name="([ -!#-~]*)"', str(part["content-disposition"]))
        content = part.get_payload(decode=True)
        if not (named and isinstance(content, bytes)) or len(part) > 1:
            raise ValueError
        yield named[1], content.decode()


def _opened(text: str) -> Any:
    try:
        return {_INSIDE: json.loads(text)} if text.startswith(("{", "[")) else text
    except ValueError:
        return text


def _grouped(pairs: list[tuple[str, str]]) -> dict[str, Any]:
    runs = [(name, [_opened(text) for _, text in run]) for name, run in groupby(pairs, key=lambda pair: pair[0])]
    if len(dict(runs)) < len(runs):
        raise NeedsBrowser("The order of the write's fields may matter.")
    return {name: texts[0] if len(texts) == 1 else texts for name, texts in runs}


def _pairs(fields: dict[str, Any]) -> list[tuple[str, str]]:
    listed = ((name, one) for name, value in fields.items() for one in (value if isinstance(value, list) else [value]))
    return [(name, _dumped(one[_INSIDE]) if isinstance(one, dict) else one) for name, one in listed]


def _dumped(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"), ensure_ascii=False)


def _tree_of(parts: list[tuple[Place, Any]]) -> Any:
    if not parts[0][0]:
        return parts[0][1]
    children: dict[str | int, list[tuple[Place, Any]]] = {}
    for place, value in parts:
        children.setdefault(place[0], []).append((place[1:], value))
    if isinstance(parts[0][0][0], int):
        return [_tree_of(inner) for inner in children.values()]
    return {key: _tree_of(inner) for key, inner in children.items()}
