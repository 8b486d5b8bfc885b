"""A line of text as a pattern: slots for the values, and wildcards for what differs between records."""

import re
from collections.abc import Collection

from wellworn.core.workflow import template
from wellworn.core.workflow.template import ANY, NUMBER, Slot, slot

MOST_WORDS = 5  # around a value. More words are a sentence that belongs to this record.
# Any punctuation that separates two things, and is not inside a number or an address.
_SEPARATOR = re.compile(
    r"(\s*(?:[;|·•–—(){}\[\]<>，、；：（）→\t]|[,:](?!\S)|(?<!\S)[/-](?!\S)|(?<!\S)/$)+\s*|(?<=\D)[,/](?=\D)|^[,/:]|[,/:]$)"
)
Part = str | Slot


def segments_of(text: str) -> list[str]:
    return [segment for segment in _SEPARATOR.split(text)[::2] if segment]


def line_pattern(written: str, wanted: Collection[str], states: Collection[str] = ()) -> str:
    """The pattern of a line. `written` has a slot for each value. The `wanted` slots and the `states` are kept."""
    segments, separators = _split(template.parse(written))
    patterns = [
        _pattern(segment, wanted, states, is_label=after.strip() in (":", "："))
        for segment, after in zip(segments, [*separators, ""], strict=True)
    ]
    last = max((at for at, one in enumerate(patterns) if one not in ("", ANY)), default=0)
    if patterns[last + 1 :].count(ANY) > 1:  # the rest may have any number of parts
        patterns, separators = [*patterns[: last + 1], ANY], separators[: last + 1]
    joined = "".join(one + template.escape(after) for one, after in zip(patterns, [*separators, ""], strict=True))
    return joined.replace(f" {ANY}", ANY) if joined.endswith(f" {ANY}") and _ends_in_sign(separators) else joined


def is_set_apart(written: str, name: str) -> bool:
    """Whether the value is a whole part of the line."""
    return any(
        len(segment) == 1 and isinstance(segment[0], Slot) and segment[0].name == name
        for segment in _split(template.parse(written))[0]
    )


def _ends_in_sign(separators: list[str]) -> bool:
    """Whether the last separator is a sign. The part after it may be empty, and then has no space before it."""
    return bool(separators) and bool(separators[-1].strip())


def _split(parts: tuple[Part, ...]) -> tuple[list[list[Part]], list[str]]:
    segments: list[list[Part]] = [[]]
    separators: list[str] = []
    for part in parts:
        if isinstance(part, Slot):
            segments[-1].append(part)
            continue
        for at, piece in enumerate(_SEPARATOR.split(part)):
            if at % 2:
                separators.append(piece)
                segments.append([])
            elif piece:
                segments[-1].append(piece)
    return segments, separators


def _pattern(segment: list[Part], wanted: Collection[str], states: Collection[str], *, is_label: bool) -> str:
    if not any(isinstance(part, Slot) and part.name in wanted for part in segment):
        return _without_a_value(segment, states, is_label=is_label)
    written = []
    for at, part in enumerate(segment):
        if isinstance(part, Slot):
            written.append(slot(part.name, part.conversion) if part.name in wanted else ANY)
        else:
            written.append(_around(part, is_first=at == 0, is_last=at == len(segment) - 1))
    return "".join(written)


def _without_a_value(segment: list[Part], states: Collection[str], *, is_label: bool) -> str:
    """A state, a label and mere signs are kept. Any other text differs between records."""
    text = "".join(part if isinstance(part, str) else "\0" for part in segment)
    is_fixed = text in states or (is_label and not re.search(r"[\d\0]", text)) or not re.search(r"[^\W_]|\0", text)
    return template.escape(text) if is_fixed else ANY


def _around(text: str, *, is_first: bool, is_last: bool) -> str:
    """The pattern for the words around a value. Of many words, only those next to the value are kept."""
    words = text.split(" ")
    if len(text.split()) > MOST_WORDS:
        head = "" if is_first else " ".join(words[:2]) + " "
        tail = "" if is_last else " " + " ".join(words[-2:])
        return _without_numbers(head) + ANY + _without_numbers(tail)
    return _without_numbers(text)


def _without_numbers(text: str) -> str:
    return re.sub(r"\d(?:[\d.,]*\d)?", lambda _: NUMBER, template.escape(text))
