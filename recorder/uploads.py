"""Keeps the content of uploaded files out of the trace. A request that carries one has the file's name instead."""

import math
import re
from codecs import BOM_UTF8
from mimetypes import guess_type

from wellworn.core.workflow.bodies import Fields, parsed

SHORTEST_CONTENT, LONGEST_LINE = 16, 200
_BASE64 = re.compile(r"(?:data:[^,]*;base64,)?([A-Za-z0-9+/]+=*)")


class Uploads:
    """The page reports each file's name and size, so the content is known by its length."""

    def __init__(self) -> None:
        self._names: dict[int, str] = {}  # by size

    def add(self, names: list[str], sizes: list[int]) -> None:
        self._names |= zip(sizes, names, strict=False)

    def in_body(self, kind: str, body: bytes) -> tuple[str, bool] | None:
        """The file that a body is, and whether only a piece of it. `kind` is the body's content type."""
        name = self._names.get(len(body), "") if len(body) >= SHORTEST_CONTENT else ""
        if name and (not re.search("json|form", kind) or name.lower().endswith(".json")):
            return name, False
        larger = [name for size, name in self._names.items() if size > len(body) > 0]
        is_raw = larger and kind.partition(";")[0] in ("", "application/octet-stream", guess_type(larger[-1])[0])
        return (larger[-1], True) if is_raw and parsed(body.decode(errors="replace")) is None else None

    def may_be_in(self, body: bytes) -> bool:
        return any(size <= len(body) for size in self._names) or (bool(self._names) and body[:1] not in b"{[")

    def named(self, fields: Fields) -> Fields:
        return {name: [self._name_of(text) or text for text in texts] for name, texts in fields.items()}

    def _name_of(self, text: str) -> str | None:
        encoded = _BASE64.fullmatch(text) if self._names else None
        for size, name in self._names.items():
            is_encoded = encoded is not None and len(encoded[1]) == 4 * math.ceil(size / 3)
            is_its_text = ("\n" in text or size > LONGEST_LINE) and size in _sizes_as_a_file(text)
            if size >= SHORTEST_CONTENT and (is_encoded or is_its_text):
                return name
        return None


def _sizes_as_a_file(text: str) -> tuple[int, ...]:
    """In UTF-8, with its byte order mark too, and in an encoding of one byte a letter."""
    size = len(text.encode(errors="replace"))
    return size, size + len(BOM_UTF8), len(text)
