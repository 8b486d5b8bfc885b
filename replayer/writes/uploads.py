"""The files that a run uploads. Where a request carries a file's content, the guard sees the file's name instead."""

import base64
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from wellworn.core.workflow import template
from wellworn.core.workflow.bodies import Fields, file_parts
from wellworn.core.workflow.model import Workflow, walk
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.walk import names_in

SHORTEST_PIECE = 16  # a shorter text may be in a file by chance
_DATA_ADDRESS = re.compile(r"\Adata:[^,]*;base64,")


@dataclass
class Uploads:
    workflow: Workflow
    values: Values

    def __post_init__(self) -> None:
        self._contents: dict[str, bytes] = {}  # by path

    @cached_property
    def _given(self) -> list[str]:
        given = (step.with_ or [] for step in walk(self.workflow.steps) if step.upload)
        return [text for texts in given for text in ([texts] if isinstance(texts, str) else texts)]

    @property
    def _files(self) -> dict[str, bytes]:
        for written in self._given:
            if names_in(written) <= self.values.keys():
                self.content_of(written)
        return self._contents

    def content_of(self, written: str) -> bytes:
        """Empty if the file cannot be read, which its step reports."""
        path = template.render(written, self.values)
        if path not in self._contents:
            with suppress(OSError, ValueError):
                self._contents[path] = Path(path).read_bytes()
        return self._contents.get(path, b"")

    def named(self, query: Fields, fields: Fields, body: bytes) -> Fields:
        """The fields of a request, without any file's content."""
        for path, content in self._files.items():
            name = template.file_name(path)
            if _is_piece(body, content):
                return query | {"body": [name]}
            fields = {key: [name if _holds(text, content) else text for text in fields[key]] for key in fields}
        return fields

    def size_of_piece(self, written: str, headers: dict[str, str], body: bytes) -> int:
        """How much of the file the request carries."""
        content = self.content_of(written)
        return sum(len(piece) for piece in file_parts(headers, body) or [body] if piece in content)


def _is_piece(body: bytes, content: bytes) -> bool:
    """The last piece of a file may be very short."""
    return bool(body) and (content.endswith(body) or (len(body) >= SHORTEST_PIECE and body in content))


def _holds(text: str, content: bytes) -> bool:
    """Whether a field is the whole file, as text or in base64."""
    if len(text) < max(SHORTEST_PIECE, len(content) // 4):
        return False
    with suppress(ValueError):
        return base64.b64decode(_DATA_ADDRESS.sub("", text), validate=True) == content
    return text == content.decode("utf-8-sig", errors="replace")
