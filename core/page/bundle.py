"""Joins the shared in-page scripts with those of the recorder or the replayer."""

import json
import re
from pathlib import Path

from wellworn.core.page import tables
from wellworn.core.page.complaints import ERROR_CLASSES
from wellworn.core.workflow.target import RECORD_ROLES

_SHARED = [
    Path(__file__).with_name(name) for name in ("dom.js", "fields.js", "match.js", "complaints.js", "snapshot.js")
]
_CONSTANTS = {
    "RECORD_ROLES": RECORD_ROLES,
    "ERROR_CLASSES": sorted(ERROR_CLASSES),
    **{name: table for name, table in vars(tables).items() if name.isupper()},
}


def bundle(flag: str, own: list[Path]) -> str:
    """One script of the shared files and `own`. It runs once per document: `own` must define `window[flag]`."""
    constants = "\n".join(f"const {name} = {_as_script(value)};" for name, value in _CONSTANTS.items())
    body = "\n".join(file.read_text(encoding="utf-8") for file in [*_SHARED, *own])
    return f'(() => {{\n"use strict";\nif (window.{flag}) return;\n{constants}\n{body}\n}})()'


def _as_script(value: object) -> str:
    if isinstance(value, frozenset):
        return f"new Set({json.dumps(sorted(value))})"
    if isinstance(value, re.Pattern):
        return f"/{value.pattern}/{'i' if value.flags & re.IGNORECASE else ''}"
    return json.dumps(value)
