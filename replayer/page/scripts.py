"""The scripts that a replay runs in a page."""

from functools import cache
from pathlib import Path

from wellworn.core.page.bundle import bundle

_HERE = Path(__file__).parent


@cache
def source(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


@cache
def replay_script() -> str:
    own = ("activity", "sockets", "survey", "reveal", "calendar", "rows", "pager_signs", "fresh_form", "staying", "act")
    return bundle("__wellworn", [_HERE / f"{name}.js" for name in own])
