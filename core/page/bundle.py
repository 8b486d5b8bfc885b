"""Joins the shared in-page scripts with those of the recorder or the replayer."""

import json
from pathlib import Path

from wellworn.core.page.complaints import ERROR_CLASSES
from wellworn.core.workflow.target import RECORD_ROLES

_SHARED = [
    Path(__file__).with_name(name) for name in ("dom.js", "fields.js", "match.js", "complaints.js", "snapshot.js")
]


def bundle(flag: str, own: list[Path]) -> str:
    """One script of the shared files and `own`. It runs once per document: `own` must define `window[flag]`."""
    body = "\n".join(file.read_text(encoding="utf-8") for file in [*_SHARED, *own])
    lists = f"const RECORD_ROLES = {json.dumps(RECORD_ROLES)}, ERROR_CLASSES = {json.dumps(sorted(ERROR_CLASSES))};"
    return f'(() => {{\n"use strict";\nif (window.{flag}) return;\n{lists}\n{body}\n}})()'
