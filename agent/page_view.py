"""Describes a page to the model, without repeating what the model has already seen."""

import re
from dataclasses import dataclass, field
from itertools import groupby

from wellworn.agent.page_text import Outline

PAGE_CHARACTERS = 12_000
MOST_CHANGED_LINES = 30
UNCHANGED = "The page is as it was."
_LINK = re.compile(r'\s*link ".*" \[(e\d+)\]')


@dataclass
class PageView:
    _shown: Outline | None = None
    _known_links: set[str] = field(default_factory=set)  # their lines
    _referred_to: set[str] = field(default_factory=set)  # the known links that a page has listed "as before"

    def is_referred_to(self, line: str) -> bool:
        return line in self._referred_to

    def forget_the_rest(self) -> None:
        """Forgets the links that were never referred to, since the model no longer has those lines."""
        self._known_links &= self._referred_to

    def changes(self, new: Outline, tabs: str) -> list[str]:
        """Describes only the changed lines if they are few, so that a long form is not sent again for each field."""
        old = self._shown
        if old is None or old.document != new.document:
            return self.page(new, tabs, is_brief=True)
        changed = _changed_lines(old.lines, new.lines)
        if len(changed) > MOST_CHANGED_LINES or len("".join(changed)) > PAGE_CHARACTERS:
            return self.page(new, tabs, is_brief=True)
        self._shown = new
        moved = [f"The address is now {new.url[:300]}"] if new.url != old.url else []
        return [*moved, "The page changed in these lines:", *changed] if changed else [*moved, UNCHANGED]

    def page(self, outline: Outline, tabs: str, find: str = "", start: int = 1, *, is_brief: bool = False) -> list[str]:
        self._shown = outline
        lines = [line for line in outline.lines if find.casefold() in line.casefold()]
        shown = _as_many_as_fit(lines[start - 1 :])
        told = self._without_known_links(shown) if is_brief else list(shown)
        self._known_links.update(line.strip() for line in shown if _LINK.match(line))
        if (left := len(lines) - (start - 1) - len(shown)) > 0:
            told.append(f"({left} more lines. Call look with start={start + len(shown)}, or with find.)")
        return [f"Page {outline.url[:300]}{tabs}", *(told or ["(no line holds that)" if find else "(empty)"])]

    def _without_known_links(self, lines: list[str]) -> list[str]:
        told = []
        for is_known, group in groupby(lines, lambda line: line.strip() in self._known_links):
            run = list(group)
            refs = [found[1] for line in run if (found := _LINK.match(line))]
            if is_known and len(run) > 1:
                self._referred_to.update(line.strip() for line in run)
                run = [f"(links as before: {' '.join(refs)})"]
            told += run
        return told


def _changed_lines(old: list[str], new: list[str]) -> list[str]:
    """The lines that went and came. One that went is left out if a new line has the same refs."""
    was, now = set(old), set(new)
    added = [line.strip() for line in new if line not in was]
    replaced = {_refs_in(line) for line in added}
    removed = [line.strip() for line in old if line not in now and _refs_in(line) not in replaced]
    return [f"- {line}" for line in removed] + [f"+ {line}" for line in added]


def _as_many_as_fit(lines: list[str]) -> list[str]:
    size = 0
    for count, line in enumerate(lines):
        size += len(line) + 1
        if size > PAGE_CHARACTERS:
            return lines[:count]
    return lines


def _refs_in(line: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\[(e\d+)\]", line))
