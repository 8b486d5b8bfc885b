"""Matches a sentence to a wording such as "Delete the contact ${name}". Only case and spacing may differ."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from wellworn.core.errors import BadInput
from wellworn.core.workflow import template
from wellworn.core.workflow.template import Slot, Value
from wellworn.library.matching import chinese, english, languages
from wellworn.library.matching.slots import ENDING, SentenceSlot, Unclear, read_value

LONGEST_SENTENCE = 5_000
MOST_CUTS = 200
_SPACED = r"[^\W\u3040-\u30ff\u3400-\u9fff]"  # a letter of a script with spaces between words
_QUOTED = re.compile(
    rf"""(?<!{_SPACED})(?:"[^"]*"|“[^”]*”|'(?:[^']|'(?=\w))*'|‘(?:[^’]|’(?=\w))*’|«[^»]*»|„[^“]*“)(?!{_SPACED})"""
    "|「[^」]*」|『[^』]*』|《[^》]*》"
)
_POLITE_START = rf"^(?:(?i:please),?\s+|{chinese.POLITE_START})"


def tidy(sentence: str) -> str:
    if len(sentence) > LONGEST_SENTENCE:
        raise BadInput(f"The task is over {LONGEST_SENTENCE:,} characters. Use `wellworn run NAME --params FILE`.")
    if re.search("[\0\ud800-\udfff]", sentence):
        raise BadInput("The task is not Unicode text. Check the terminal's encoding.")
    if not (text := re.sub(_POLITE_START, "", unicodedata.normalize("NFC", sentence).strip())):
        raise BadInput('The task is empty. Say it in a sentence, as in: wellworn do "Delete the contact Ann Lee"')
    return text


def folded(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())


@lru_cache(maxsize=1024)
def pieces(wording: str) -> tuple[str | Slot, ...]:
    """The wording's words and blanks, without a "please", a full stop, or quotes around a blank."""
    text = re.sub(f"{_POLITE_START}|[.!。！]$", "", unicodedata.normalize("NFC", wording).strip())
    joined: list[str | Slot] = []
    for part in template.parse(re.sub(r"""["“'‘「『《](\$\{[^{}]*\})["”'’」』》]""", r"\1", text)):
        if isinstance(part, str) and joined and isinstance(joined[-1], str):
            joined[-1] += part
        else:
            joined.append(part)
    return tuple(joined)


def fixed_words(wording: str) -> str:
    return " ".join(part for part in pieces(wording) if isinstance(part, str))


def sieve(wording: str) -> str | None:
    """A LIKE pattern that matches every folded sentence that fits the wording. None if the wording has no words."""
    if not english.words(fixed_words(wording)):
        return None
    parts = [re.sub(r"[%_]", "_", folded(part)) if isinstance(part, str) else "%" for part in pieces(wording)]
    return re.sub("%+", "%", "".join(parts) + "%")[:1000].rstrip("%") + "%"


def read(wording: str, blanks: dict[str, SentenceSlot], sentence: str) -> dict[str, Value] | None:
    """The values, or None if the words differ. Raises Unclear if the words fit but the values are in doubt."""
    parts = pieces(wording)
    if any(isinstance(part, Slot) and part.name not in blanks for part in parts):
        return None
    is_known = languages.is_known(fixed_words(wording))
    blanks = {name: replace(blank, is_language_known=is_known) for name, blank in blanks.items()}
    cuts = list(islice(_cuts(parts, sentence), MOST_CUTS))
    readings = []
    doubts = []
    for cut in cuts:
        try:
            readings.append(_values(cut, blanks, sentence))
        except Unclear as doubt:
            doubts.append(doubt)
    if len(cuts) == MOST_CUTS or any(reading != readings[0] for reading in readings):
        raise Unclear("it can be cut into values in more than one way")
    if doubts and not readings:
        raise doubts[0]
    return readings[0] if readings else None


def _values(cut: list[tuple[str, int, int]], blanks: dict[str, SentenceSlot], sentence: str) -> dict[str, Value]:
    values: dict[str, Value] = {}
    for name, start, end in cut:
        text = sentence[start:end].strip()
        try:
            value = read_value(blanks[name], text, ends_sentence=end == len(sentence))
        except Unclear as doubt:
            raise Unclear(f"its {name}, “{text[:80]}”, {doubt}") from None
        if values.setdefault(name, value) != value:
            raise Unclear(f"it gives two values for {name}")
    return values


def _cuts(parts: tuple[str | Slot, ...], sentence: str) -> Iterator[list[tuple[str, int, int]]]:
    """Each way to split the sentence into the wording's words and blanks. No blank ends inside quotes."""
    ends = _ends_of_blanks(parts, sentence)
    dead: set[tuple[int, int]] = set()  # so that the search stays polynomial

    def lay(index: int, at: int) -> Iterator[list[tuple[str, int, int]]]:
        if index == len(parts):
            if re.fullmatch(ENDING, sentence[at:]):
                yield []
        elif isinstance(part := parts[index], str):
            if found := _literal(part).match(sentence, at):
                yield from lay(index + 1, found.end())
        elif (index, at) not in dead:
            dead.add((index, at))
            for end in ends[index]:
                if not sentence[at:end].strip():
                    continue
                for rest in lay(index + 1, end):
                    dead.discard((index, at))
                    yield [(part.name, at, end), *rest]

    return lay(0, 0)


def _ends_of_blanks(parts: tuple[str | Slot, ...], sentence: str) -> dict[int, list[int]]:
    """Where each blank could end, by its index among the parts."""
    quoted = {at for found in _QUOTED.finditer(sentence) for at in range(found.start() + 1, found.end())}
    return {
        index: [end for end in _ends(parts[index + 1 :], sentence) if end not in quoted]
        for index, part in enumerate(parts)
        if isinstance(part, Slot)
    }


def _ends(following: tuple[str | Slot, ...], sentence: str) -> list[int]:
    if not following:
        return [len(sentence)]
    if isinstance(following[0], Slot):
        return []  # nothing separates two adjacent blanks
    starts = re.finditer(f"(?<!\\s)(?={_literal(following[0]).pattern})", sentence, re.IGNORECASE)
    return [found.start() for found in islice(starts, MOST_CUTS + 1)]


@lru_cache(maxsize=1024)
def _literal(text: str) -> re.Pattern[str]:
    source = r"\s+".join(re.sub("['’]", "['’]", re.escape(word)) for word in re.split(r"\s+", text))
    return re.compile(source, re.IGNORECASE)


def wording_of(sentence: str, spans: dict[str, str]) -> str | None:
    """The sentence with blanks for these values. None unless each value appears there once, whole and by itself."""
    places = []
    for name, text in spans.items():
        found = _whole_occurrences(text, sentence, spans.values())
        if len(found) != 1:
            return None
        places.append((*found[0].span(), name))
    wording = ""
    done = 0
    for start, end, name in sorted(places):
        if start < done:
            return None
        wording += template.escape(sentence[done:start]) + template.slot(name)
        done = end
    return wording + template.escape(sentence[done:])


def _whole_occurrences(text: str, sentence: str, values: Iterable[str]) -> list[re.Match[str]]:
    """The occurrences that are not part of a longer word, or of another value."""
    if not text:
        return []
    longer = [value for value in values if value != text and text in value]
    covered = [match.span() for value in longer for match in re.finditer(re.escape(value), sentence)]
    found = re.finditer(rf"(?<!{_SPACED}|[@.+-]){re.escape(text)}(?!{_SPACED}|[@+-]|[.,:/]\w)", sentence)
    return [one for one in found if not any(start <= one.start() < end for start, end in covered)]
