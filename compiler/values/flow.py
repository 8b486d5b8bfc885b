"""Follows values through a recording: where a text is a parameter, a secret or something read earlier."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from pathlib import PureWindowsPath

from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.compiler.words import words_in
from wellworn.core.errors import BadInput
from wellworn.core.masking import MARK, TOKEN, mark
from wellworn.core.workflow import template
from wellworn.core.workflow.template import ANY, NUMBER, Value, is_distinctive, slot, squeeze

_DATES = (
    "%Y-%m-%d",
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%d.%m.%Y",
    "%Y/%m/%d",
    "%d-%m-%Y",
    "%B %-d, %Y",
    "%b %-d, %Y",
    "%-d %B %Y",
)
_SEPARATOR = re.compile(r" [·•|–—-] |[,:;] ")


@dataclass
class Flow:
    values: dict[str, Value]  # as they were in the recording; a secret's value is its mark
    parameters: list[str]
    files: set[str] = field(default_factory=set)
    items: dict[str, str] = field(default_factory=dict)  # what one item of each list parameter is called
    numbers: set[str] = field(default_factory=set)
    typed: dict[str, RecordedAction] = field(default_factory=dict)  # where each value was first typed
    secrets: set[str] = field(default_factory=set)

    def spellings(self, names: Iterable[str] | None = None) -> Iterator[tuple[str, str, str]]:
        """Each value's name, its text on a page, and the slot that gives that text."""
        for name in self.values if names is None else [name for name in self.values if name in names]:
            value = self.values[name]
            if name in self.secrets or name in self.items.values():
                continue
            if not isinstance(value, str):
                yield from ((name, squeeze(str(item)), slot(self.items[name])) for item in value if name in self.items)
            elif name in self.files:
                yield name, PureWindowsPath(value).name, slot(name, "filename")
            elif squeeze(value):
                yield name, squeeze(value), slot(name)

    def whole(
        self, text: str, hint: str = "", names: Iterable[str] | None = None, *, dates: bool = False
    ) -> str | None:
        """The slot that the whole text is. Of two equal values, the one named like `hint` wins."""
        text = squeeze(text)
        known = sorted(self.spellings(names), key=lambda known: -len(words_in(known[0]) & words_in(hint)))
        if exact := next((written for _, value, written in known if value == text), None):
            return exact
        for name, value, written in known:
            for conversion in _conversions(value, dates) if written == slot(name) and len(text) < 40 else ():
                if _converts(name, conversion, value, text):
                    return slot(name, conversion)
        return None

    def within(self, text: str, names: Iterable[str] | None = None, shortest: int = 3) -> str:
        """The text as a template, with a slot for each value that stands in it as whole words."""
        known = {value: written for _, value, written in self.spellings(names) if len(value) >= shortest}
        if not known:
            return self.literal(text)
        edges = [
            r"(?<![^\W_])(?<!\d[.,])" * value[0].isalnum()
            + re.escape(value)
            + r"(?![^\W_]|[.,]\d)" * value[-1].isalnum()
            for value in sorted(known, key=len, reverse=True)
        ]
        parts = re.split(f"({'|'.join(edges)})", text)
        return "".join(known[part] if index % 2 else self.literal(part) for index, part in enumerate(parts))

    def literal(self, text: str) -> str:
        return MARK.sub(lambda found: slot(found[1]) if found[1] in self.secrets else ANY, template.escape(text))

    def shown(self, piece: str, names: Iterable[str]) -> str | None:
        """A pattern for a record's text that shows one of these values, and holds for the next record too."""
        written = self.whole(piece) or self.within(piece, shortest=1)
        for item in map(slot, self.items.values()):  # a whole list in one text has another length in each run
            if written.count(item) > 1:
                written = written[: written.index(item)] + ANY + written[written.rindex(item) + len(item) :]
        parts = template.parse(written)
        wanted = {*names, *(self.items[name] for name in names if name in self.items)}
        if not wanted.intersection(template.names(written)):
            return None
        return "".join(
            self._kept(part, index == 0, index == len(parts) - 1) if isinstance(part, str) else self._lenient(part)
            for index, part in enumerate(parts)
        )

    def _lenient(self, part: template.Slot) -> str:
        return slot(part.name, part.conversion or "number" * (part.name in self.numbers))

    def _kept(self, text: str, is_first: bool, is_last: bool) -> str:
        """Of the words around a value, only what borders on it can be trusted to stay."""
        cuts = list(_SEPARATOR.finditer(text))
        if len(text.split()) > 5 and not cuts:
            cuts = list(re.finditer(r"(?<=\S) (?=\S)", text))
        if cuts and any(letter.isalnum() for letter in text):
            head, tail = "" if is_first else text[: cuts[0].end()], "" if is_last else text[cuts[-1].start() :]
            if len(head) + len(tail) < len(text):
                return re.sub(r"\d+", NUMBER, template.escape(head) + ANY + template.escape(tail))
        return re.sub(r"\d[\d.,]*", NUMBER, template.escape(text))

    def may_derive(self, text: str) -> bool:
        """Whether a program could have made the text from a value: it has the value's letters, in any case."""
        letters = _letters(text)
        return any(own == letters or (is_distinctive(own) and own in letters) for own in self._all_letters())

    def _all_letters(self) -> list[str]:
        texts = [_letters(text) for _, text, _ in self.spellings()]
        return [text for text in texts if text and not (text.isdigit() and not is_distinctive(text))]

    def slugged(self, text: str, name: str) -> str | None:
        """The text as a template, where it ends with the value as an address or a program would spell it."""
        value = self.values[name]
        if not isinstance(value, str) or not is_distinctive(_letters(value)) or " " in text:
            return None
        found = re.fullmatch(rf"((?:[A-Za-z_]+[./:])*)({template.pattern(slot(name, 'slug'), self.values)})", text)
        return template.escape(found[1]) + slot(name, "slug") if found else None

    def name_of(self, written: str) -> str:
        """The parameter behind a template's first slot."""
        name = template.names(written)[0]
        return next((whole for whole, item in self.items.items() if item == name), name)

    def at(self, *texts: str) -> dict[str, Value]:
        """The values, with each list's item set to the one that stands in the first of these texts to hold one."""
        values = dict(self.values)
        for name, item in self.items.items():
            items = sorted(map(str, self.values[name]), key=len, reverse=True)
            values[item] = next((one for text in texts for one in items if one in text), items[0] if items else "")
        return values

    def fresh_name(self, wanted: str) -> str:
        numbered = (f"{wanted}_{number}" for number in range(2, len(self.values) + 3))
        return next(name for name in (wanted, *numbered) if name not in self.values)


def start_flow(line: Timeline) -> Flow:
    given = line.header.params or {}
    typed = " ".join(move.action.value for move in line.moves) + " ".join(str(m.dialogs) for m in line.moves)
    secrets = {*line.header.secrets, *MARK.findall(typed.replace(TOKEN, ""))}
    flow = Flow({**given, **{name: mark(name) for name in sorted(secrets)}}, list(given), secrets=secrets)
    for value, names in groupby(sorted(given, key=lambda name: str(given[name])), given.get):
        if len(same := list(names)) > 1 and value:
            line.warn(f"{' and '.join(same)} had the same value, so they may be mixed up. Record with different ones.")
    uploaded = {name for move in line.moves if move.verb == "upload" for name in move.action.values}
    for name, value in given.items():
        if not isinstance(value, str):
            flow.items[name] = flow.fresh_name(name[:-1] if name.endswith("s") and len(name) > 2 else f"{name}_item")
            flow.values[flow.items[name]] = value[0] if value else ""
        elif PureWindowsPath(value).name in uploaded:
            flow.files.add(name)
    return flow


@lru_cache(maxsize=4096)
def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", template.slug(text))


def _conversions(value: str, dates: bool) -> Iterator[str]:
    if re.fullmatch(r"-?\d+(\.\d+)?", value) and not re.match(r"0\d", value):
        yield "number"
    if dates and re.fullmatch(r"\d{1,4}[./-]\d\d?[./-]\d{1,4}", value):
        for source in _DATES[:6]:
            yield from (f"date {to}" if source == _DATES[0] else f"date {source} to {to}" for to in _DATES)
    if re.fullmatch(r"[\d ()+./-]{6,}", value) and not re.fullmatch(r"\d+\.\d+", value):
        yield "digits"


def _converts(name: str, conversion: str, value: str, text: str) -> bool:
    try:
        return template.matches(slot(name, conversion), {name: value}, text)
    except BadInput:
        return False
