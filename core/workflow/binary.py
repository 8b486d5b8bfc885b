"""Reads a Protocol Buffers message without its schema. A field is then named by its number."""

import re
import struct
from typing import Any

_DEEPEST = 12
_VARINT, _DOUBLE, _BYTES, _FLOAT = 0, 1, 2, 5


def protobuf_fields(message: bytes, depth: int = 0) -> dict[str, list[Any]] | None:
    """None if the bytes are no such message."""
    from google.protobuf import empty_pb2, unknown_fields  # slow to import, and seldom needed
    from google.protobuf.message import DecodeError

    try:
        parsed = empty_pb2.Empty.FromString(message)
    except DecodeError:
        return None
    fields: dict[str, list[Any]] = {}
    unknown = unknown_fields.UnknownFieldSet(parsed)
    for field in (unknown[at] for at in range(len(unknown))):
        if field.wire_type not in (_VARINT, _DOUBLE, _BYTES, _FLOAT):
            return None
        fields.setdefault(str(field.field_number), []).append(_value(field.wire_type, field.data, depth))
    return fields or None


def _value(kind: int, data: Any, depth: int) -> Any:
    if kind == _DOUBLE:
        return f"{struct.unpack('<d', struct.pack('<Q', data))[0]:.15g}"
    if kind == _FLOAT:
        return f"{struct.unpack('<f', struct.pack('<I', data))[0]:.6g}"
    if kind == _VARINT:
        return data
    if is_text(data):
        return data.decode()
    return (protobuf_fields(data, depth + 1) if depth < _DEEPEST else None) or data.hex()


def is_text(data: bytes) -> bool:
    """A message often begins with the byte of a line break, and a text seldom does."""
    text = data.decode(errors="replace")
    return not re.search(r"\A[\t\r\n]|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffd]", text)
