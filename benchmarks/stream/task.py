"""What the stream is made of."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..first_tries.task import Tables, Values


@dataclass(frozen=True)
class Script:
    """How the stand-in does a task. Each text is a pattern for what the agent is shown, and may hold a {value}."""

    listed: str  # the address of the page that shows the result
    way: tuple[str, ...]  # links and buttons that lead there; it takes the first that the page has
    start: str  # the link or button that opens the form
    fields: Mapping[str, str]  # each value's labels
    submit: str
    search: tuple[str, str] | None = None  # the address of a list to search on the way, and the value to search for


@dataclass(frozen=True)
class Task:
    name: str
    sentence: str  # with {name} for each value
    rows: Sequence[tuple[str, ...]]  # the values of each request, in the order of the sentence
    change: Callable[[Tables, Values], None]  # does the task to a copy of the data
    script: Script

    def answer(self, tables: Tables, values: Values) -> dict[str, str]:
        """The tasks only write."""
        return {}

    def values(self, turn: int) -> Values:
        return dict(zip(re.findall(r"\{(\w+)\}", self.sentence), self.rows[turn], strict=True))

    def values_in(self, sentence: str) -> Values | None:
        found = re.fullmatch(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", re.escape(self.sentence)), sentence)
        return found.groupdict() if found else None


@dataclass(frozen=True)
class Change:
    name: str  # as the launcher knows it
    title: str
    turn: int  # it comes before this request of each task


@dataclass(frozen=True)
class App:
    path: str  # of `--url`
    tasks: tuple[Task, ...]
    changes: tuple[Change, ...]
