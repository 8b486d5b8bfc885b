"""Follows values through a recording: where a text is a parameter, a secret or something read earlier."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PureWindowsPath

from wellworn.compiler.moves import uploaded_names
from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.compiler.values.lines import line_pattern
from wellworn.compiler.values.spelling import Spelling
from wellworn.compiler.words import words_in
from wellworn.core.masking import MARK, TOKEN, mark
from wellworn.core.names import free_name
from wellworn.core.workflow import template
from wellworn.core.workflow.template import ANY, Value, is_distinctive, slot, squeeze

_UNSPACED = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\u0e00-\u0e7f"  # scripts that put no space between words
_WORD_LETTER = rf"[^\W_{_UNSPACED}]"
LONGEST_CONVERTED = 40
LONGEST_SAMPLE = 300_000  # of a page, for learning how the site writes dates
Spelled = tuple[str, str, str]  # a value's name, its text on a page, and the slot that gives that text


@dataclass
class _Index:
    """Data derived from the values. It is cached until they change."""

    values: list[Value]
    spellings: list[Spelled]
    by_text: dict[str, list[Spelled]] = field(default_factory=lambda: defaultdict(list))
    with_digits: list[Spelled] = field(default_factory=list)
    converted: dict[tuple[str, bool], list[tuple[str, str]]] = field(default_factory=dict)
    finders: dict[object, tuple[re.Pattern[str], dict[str, str]]] = field(default_factory=dict)

    def may_convert_to(self, text: str) -> bool:
        """Whether the text could be one of the values in another format."""
        return bool(self.with_digits and len(text) < LONGEST_CONVERTED and re.search(r"\d", text))


@dataclass
class Flow:
    values: dict[str, Value]  # as they were in the recording; a secret's value is its mark
    parameters: list[str]
    files: set[str] = field(default_factory=set)
    items: dict[str, str] = field(default_factory=dict)  # what one item of each list parameter is called
    numbers: set[str] = field(default_factory=set)
    typed: dict[str, RecordedAction] = field(default_factory=dict)  # where each value was first typed
    secrets: set[str] = field(default_factory=set)
    chosen: dict[str, RecordedAction] = field(default_factory=dict)  # where each value was first picked from a list
    barred: dict[RecordedAction, set[str]] = field(default_factory=lambda: defaultdict(set))  # equal only by chance
    old_texts: dict[RecordedAction, str] = field(default_factory=dict)  # the name for what a field held before
    held_before: dict[str, str] = field(default_factory=dict)  # those texts, by name
    doubts: dict[str, str] = field(default_factory=dict)  # by parameter
    same_as: dict[str, str] = field(default_factory=dict)
    fixed: set[str] = field(default_factory=set)  # the parameters that may only have their example
    booleans: dict[str, str] = field(default_factory=dict)  # each with the word that it was given as
    boxes: dict[RecordedAction, str] = field(default_factory=dict)  # the boolean that each sets
    listed: dict[str, tuple[str, str]] = field(default_factory=dict)  # the list and the field that a value is of
    spelling: Spelling = field(default_factory=Spelling)
    _index: _Index | None = None
    _files_indexed: int = 0

    def names_for(self, move: RecordedAction) -> set[str]:
        return self.values.keys() - self.barred.get(move, set())

    def entry_of(self, name: str) -> RecordedAction | None:
        return self.typed.get(name) or self.chosen.get(name)

    def spellings(self, names: Collection[str] | None = None) -> list[Spelled]:
        return [one for one in self._indexed().spellings if names is None or one[0] in names]

    def forget_formats(self) -> None:
        self._index = None

    def _indexed(self) -> _Index:
        values = list(self.values.values())
        if self._index is None or self._index.values != values or len(self.files) != self._files_indexed:
            self._files_indexed = len(self.files)
            index = self._index = _Index(values, list(self._spellings()))
            for name, text, written in index.spellings:
                index.by_text[text].append((name, text, written))
                if written == slot(name) and len(text) < LONGEST_CONVERTED and self.spelling.has_formats(text):
                    index.with_digits.append((name, text, written))
        return self._index

    def _spellings(self) -> Iterator[Spelled]:
        for name, value in self.values.items():
            if name in self.secrets or name in self.booleans or name in self.items.values():
                continue
            if not isinstance(value, str):
                yield from ((name, squeeze(str(item)), slot(self.items[name])) for item in value if name in self.items)
            elif name in self.files:
                yield name, PureWindowsPath(value).name, slot(name, "filename")
            elif squeeze(value):
                yield name, squeeze(value), slot(name)

    def whole(
        self, text: str, hint: str = "", names: Collection[str] | None = None, *, dates: bool = False
    ) -> str | None:
        """The slot that the whole text is. Of two equal values, the one named like `hint` wins."""
        text, index = squeeze(text), self._indexed()
        found = [(name, written) for name, _, written in index.by_text.get(text, []) if names is None or name in names]
        if not found and index.may_convert_to(text):
            found = [one for one in self._converted(text, dates) if names is None or one[0] in names]
        return max(found, key=lambda one: len(words_in(one[0]) & words_in(hint)))[1] if found else None

    def _converted(self, text: str, dates: bool) -> list[tuple[str, str]]:
        index = self._indexed()
        if (text, dates) not in index.converted:
            found = ((name, self.spelling.conversion(value, text, dates=dates)) for name, value, _ in index.with_digits)
            index.converted[text, dates] = [(name, slot(name, conversion)) for name, conversion in found if conversion]
        return index.converted[text, dates]

    def within(self, text: str, names: Collection[str] | None = None, *, short_too: bool = False) -> str:
        """The text as a template, with a slot for each value that appears in it as whole words."""
        finder, known = self._finder(names, short_too)
        parts = finder.split(text) if known else [text]
        return "".join(known[part] if index % 2 else self.literal(part) for index, part in enumerate(parts))

    def _finder(self, names: Collection[str] | None, short_too: bool) -> tuple[re.Pattern[str], dict[str, str]]:
        index, key = self._indexed(), (None if names is None else frozenset(names), short_too)
        if key not in index.finders:
            spellings = self.spellings(key[0])
            known = {
                text: written
                for name, text, written in spellings
                if short_too or is_distinctive(text) or name in self.listed
            }
            edges = map(_as_whole_words, sorted(known, key=len, reverse=True))
            index.finders[key] = re.compile(f"({'|'.join(edges)})"), known
        return index.finders[key]

    def literal(self, text: str) -> str:
        return MARK.sub(lambda found: slot(found[1]) if found[1] in self.secrets else ANY, template.escape(text))

    def shown(self, piece: str, names: Collection[str], *, hint: str = "", states: Collection[str] = ()) -> str | None:
        """A pattern for a record's text that shows one of these values, and that also fits other records."""
        written = self.whole(piece, hint, names, dates=True) or self._in_any_format(piece, names)
        if "${" not in written:
            return None
        for item in map(slot, self.items.values()):  # a whole list in one text has another length in each run
            if written.count(item) > 1:
                written = written[: written.index(item)] + ANY + written[written.rindex(item) + len(item) :]
        wanted = {*names, *(self.items[name] for name in names if name in self.items)}
        if not wanted.intersection(template.names(written)):
            return None
        for name in self.numbers:
            written = written.replace(slot(name), slot(name, "number"))
        return line_pattern(written, wanted, states)

    def _in_any_format(self, piece: str, names: Collection[str]) -> str:
        converted = self._indexed().with_digits if re.search(r"\d", piece) else []
        for name, value, _ in converted:
            if name in names and (found := self.spelling.inside(value, piece)):
                head, _, tail = piece.partition(found[0])
                rest = [other for other in names if other != name]
                return self._in_any_format(head, rest) + slot(name, found[1]) + self._in_any_format(tail, rest)
        return self.within(piece, short_too=True)

    def may_derive(self, text: str) -> bool:
        """Whether a program could have made the text from a value: it has the value's letters, in any case."""
        letters = _letters(text)
        return any(own == letters or (is_distinctive(own) and own in letters) for own in self._all_letters())

    def _all_letters(self) -> list[str]:
        texts = [_letters(text) for _, text, _ in self.spellings()]
        return [text for text in texts if text and not (text.isdigit() and not is_distinctive(text))]

    def slugged(self, text: str, name: str) -> str | None:
        """The text as a template, if it ends with the value as a slug."""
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
        """The values, with each list's item set to the first one that is found in these texts."""
        values = self.values | self.held_before
        for name, item in self.items.items():
            items = sorted(map(str, self.values[name]), key=len, reverse=True)
            values[item] = next((one for text in texts for one in items if one in text), items[0] if items else "")
        return values

    def fresh_name(self, wanted: str) -> str:
        return free_name(wanted, self.values)


def start_flow(line: Timeline) -> Flow:
    given, secrets = line.header.params or {}, _secrets_in(line)
    flow = Flow({**given, **{name: mark(name) for name in sorted(secrets)}}, list(given), secrets=secrets)
    _learn_formats(flow.spelling, line)
    uploaded = uploaded_names(line)
    for name, value in given.items():
        if not isinstance(value, str):
            flow.items[name] = flow.fresh_name(_singular(name))
            flow.values[flow.items[name]] = value[0] if value else ""
        elif PureWindowsPath(value).name in uploaded:
            flow.files.add(name)
    return flow


def _secrets_in(line: Timeline) -> set[str]:
    typed = " ".join(move.action.value for move in line.moves) + " ".join(str(m.dialogs) for m in line.moves)
    return {*line.header.secrets, *MARK.findall(typed.replace(TOKEN, ""))}


def _learn_formats(spelling: Spelling, line: Timeline) -> None:
    for view in {view.document: view for view in line.views}.values():
        lang = re.search(r'lang="([^"]*)"', view.event.xml[:500])
        spelling.learn(lang[1] if lang else "", view.event.xml[:LONGEST_SAMPLE])


def _singular(name: str) -> str:
    return name[:-1] if name.endswith("s") and len(name) > 2 else f"{name}_item"


@lru_cache(maxsize=4096)
def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", template.slug(text))


def _as_whole_words(value: str) -> str:
    before = rf"(?<!{_WORD_LETTER})(?<!\d[.,])" if re.match(_WORD_LETTER, value[0]) else ""
    after = rf"(?!{_WORD_LETTER}|[.,]\d)" if re.match(_WORD_LETTER, value[-1]) else ""
    return before + re.escape(value) + after
