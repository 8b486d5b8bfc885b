"""Assembles the in-page scripts from their source files."""

from functools import cache
from pathlib import Path

_HERE = Path(__file__).parent
_SHARED = ("dom.js", "match.js", "snapshot.js")


@cache
def source(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def bundle(flag: str, own: list[Path]) -> str:
    """The shared files and these in one scope, run once in a document: `own` defines `window[flag]`."""
    files = [*(_HERE / "page" / name for name in _SHARED), *own]
    body = "\n".join(file.read_text(encoding="utf-8") for file in files)
    return f'(() => {{\n"use strict";\nif (window.{flag}) return;\n{body}\n}})()'


@cache
def replay_script() -> str:
    return bundle("__wellworn", [_HERE / "page" / name for name in ("activity.js", "survey.js", "act.js")])
