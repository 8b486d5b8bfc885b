"""Where a run was at one of its writes. A partial run goes on from there."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from wellworn.core.workflow.template import Value


class Sighting(BaseModel):
    """How a page showed one of the run's values."""

    place: Literal["field", "heading", "text"]
    words: str


class Bookmark(BaseModel):
    rounds: list[int] = []  # of the loops around the write, from 0, the outermost first
    values: dict[str, Value] = {}  # what the run has read or named since the bookmark before
    ids: dict[str, list[str]] = {}
    url: str | None = None  # the page behind the write, if the next step began on it
    shown: dict[str, Sighting] = {}  # the values on that page, by name


def values_in(bookmarks: Iterable[Bookmark | None]) -> dict[str, Value]:
    """What a run had read or named at the last of these bookmarks."""
    return {name: value for bookmark in bookmarks if bookmark for name, value in bookmark.values.items()}
