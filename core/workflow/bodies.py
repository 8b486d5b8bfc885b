"""Reads what a request or a WebSocket message carries, as flat fields."""

import codecs
import email.message
import email.policy
import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from wellworn.core.site_data import data_in
from wellworn.core.workflow.binary import is_text, protobuf_fields

Fields = dict[str, list[str]]
DEEPEST_JSON = 30

# JSON-RPC, GraphQL and similar protocols put several calls in one array. Each call has one of these keys.
_CALL_KEYS = {"jsonrpc", "method", "methodname", "query"}
_FORM = re.compile(r"[\w%.\[\]$-]+=[^\s&=]*(&[\w%.\[\]$-]+=[^\s&=]*)*", re.ASCII)
# Browsers use a wider character set for these labels than Python's codec of the same name.
_BROWSER_CODECS = {"shift_jis": "cp932", "gbk": "gb18030", "euc_kr": "cp949", "big5": "big5hkscs"}


def read_fields(url: str, headers: Mapping[str, str], body: bytes | None, charset: str = "utf-8") -> Fields:
    """The fields of the query and the body. JSON is flattened to dotted names. A file is given as its name.

    `charset` is the form's, if a form sent the request. A charset in the headers overrides it.
    """
    codec = _codec(charset)
    query = parse_qsl(urlsplit(url).query, keep_blank_values=True, encoding=codec)
    return as_fields([*query, *_body_fields(headers, body or b"", codec)])


def as_fields(pairs: list[tuple[str, str]]) -> Fields:
    fields: Fields = {}
    for name, text in pairs:
        for path, leaf in _unpacked(name, text):
            fields.setdefault(path or "body", []).append(leaf)
    return fields


def calls_in(body: bytes | None) -> list[bytes]:
    """The calls of a batch, each as its own body. Empty if the body is not a batch."""
    data = parsed(body.decode(errors="replace")) if body and body.lstrip().startswith(b"[") else None
    if isinstance(data, list) and all(isinstance(call, dict) and _CALL_KEYS & call.keys() for call in data):
        return [json.dumps(call).encode() for call in data]
    return []


def message_body(message: str | bytes) -> bytes:
    """The message without the packet type that Socket.IO puts before its JSON. A protobuf is given as JSON."""
    if isinstance(message, bytes) and not is_text(message) and (fields := protobuf_fields(message)):
        return json.dumps(fields).encode()
    body = message.encode(errors="replace") if isinstance(message, str) else message
    return re.sub(rb"^\d+(?:/[\w/-]*,\d*)?(?=[\[{])", b"", body)


def is_polling(method: str, url: str) -> bool:
    """Whether Engine.IO sends the request in place of a WebSocket's messages."""
    return method == "POST" and "EIO=" in url and "transport=polling" in url


def polled_messages(method: str, url: str, body: bytes | None) -> list[bytes]:
    if not (body and is_polling(method, url)):
        return []
    return [message_body(packet) for packet in body.decode(errors="replace").split("\x1e")]


def opened(fields: Fields, names: Collection[str]) -> Fields:
    """The fields, with each of `names` that holds a form or XML replaced by the fields inside it."""
    result: Fields = {}
    for name, texts in fields.items():
        for text in texts:
            inner = (_inner_pairs(text) if name in names else []) or [("", text)]
            for key, leaf in inner:
                result.setdefault(f"{name}.{key}" if key else name, []).append(leaf)
    return result


def _inner_pairs(text: str) -> list[tuple[str, str]]:
    if _FORM.fullmatch(text):
        return [pair for key, one in parse_qsl(text, keep_blank_values=True) for pair in _unpacked(key, one)]
    if re.match(r"\s*<(\?xml|methodCall|\w+:|\w+ xmlns)", text):  # other markup is an editor's text
        with suppress(ValueError):
            return list(flatten(data_in(text.encode(errors="replace"))))
    return []


def parsed(text: str) -> Any:
    """The text parsed as a JSON object or array, or None."""
    if text.lstrip()[:1] not in ("{", "["):
        return None
    try:
        return json.loads(text, parse_float=str)
    except (ValueError, RecursionError):
        return None


def flatten(data: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(data, dict) and depth < DEEPEST_JSON:
        for key, child in data.items():
            yield from flatten(child, f"{path}.{key}" if path else key, depth + 1)
    elif isinstance(data, list) and depth < DEEPEST_JSON:
        for child in data:
            yield from flatten(child, path, depth + 1)
    else:
        yield path, data if isinstance(data, str) else json.dumps(data)


def _body_fields(headers: Mapping[str, str], body: bytes, codec: str) -> Iterator[tuple[str, str]]:
    kind = _content_type(headers)
    if stated := re.search(r"(?i)charset=\"?([\w-]+)", kind):
        codec = _codec(stated[1])
    if kind.startswith("multipart/"):
        yield from _parts(kind, body, codec)
    elif "urlencoded" in kind and not body.startswith((b"{", b"[")):
        yield from parse_qsl(body.decode(codec, errors="replace"), keep_blank_values=True, encoding=codec)
    elif body:
        yield "", body.decode(codec, errors="replace")


def file_parts(headers: Mapping[str, str], body: bytes) -> list[bytes]:
    """The content of each file in a multipart body."""
    kind = _content_type(headers)
    parts = _split(kind, body) if kind.startswith("multipart/") else ()
    contents = (part.get_payload(decode=True) for part in parts if _disposition(part, "filename", "utf-8"))
    return [content for content in contents if isinstance(content, bytes)]


def _content_type(headers: Mapping[str, str]) -> str:
    return next((text for name, text in headers.items() if name.lower() == "content-type"), "")


def _split(kind: str, body: bytes) -> Iterator[email.message.Message]:
    message = email.message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body, policy=email.policy.HTTP)
    return message.iter_parts()


def _parts(kind: str, body: bytes, codec: str) -> Iterator[tuple[str, str]]:
    for part in _split(kind, body):
        name, filename = _disposition(part, "name", codec), _disposition(part, "filename", codec)
        content = part.get_payload(decode=True)
        if filename is None and isinstance(content, bytes):
            yield name or "", content.decode(codec, errors="replace")
        else:
            yield name or "", filename or ""


def _disposition(part: email.message.Message, key: str, codec: str) -> str | None:
    """A parameter of the raw Content-Disposition header. Browsers write it in the form's charset, unlike mail."""
    raw = next((text for name, text in part.raw_items() if name.lower() == "content-disposition"), "")
    header = raw.encode("ascii", errors="surrogateescape").decode(codec, errors="replace")
    found = re.search(rf'\b{key}="([^"]*)"', header)
    return found[1].replace("%22", '"') if found else None


def _unpacked(name: str, text: str) -> list[tuple[str, str]]:
    data = parsed(text)
    if data is None:
        return [(name, text)]
    leaves = list(flatten(data, name))
    return [(name, text), *leaves] if name else leaves  # a user may have typed that JSON


def _codec(charset: str) -> str:
    try:
        name = codecs.lookup(charset).name
    except LookupError:
        return "utf-8"
    return "utf-8" if name.startswith("utf-16") else _BROWSER_CODECS.get(name, name)  # forms never use UTF-16
