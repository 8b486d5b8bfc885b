"""What may fill a blank in a task's sentence.

A blank matches any text. This module stops "Delete Ann Lee if she has left" from giving
the name "Ann Lee if she has left". The word lists are English and Chinese. In another language a value must
be clearly like its example. A value in quotes is always used as it is.
"""

import json
import re
import unicodedata
from dataclasses import asdict, dataclass
from typing import Literal

from wellworn.core.workflow import template
from wellworn.core.workflow.model import Parameter, Workflow, walk
from wellworn.core.workflow.template import Value
from wellworn.library.matching import chinese, english, languages

Shape = Literal["email", "digits", "word", "person", "label", "text", "speech"]
QUOTES = {'"': '"', "“": "”", "'": "'", "‘": "’", "«": "»", "„": "“", "「": "」", "『": "』", "《": "》"}

ENDING = rf"(?i:,?\s+please|{chinese.POLITE_END})?[.!。！]?"
_PATTERNS: dict[Shape, tuple[str, str]] = {
    "email": (r"[^\s@,;<>]+@[^\s@,;<>]*\w", "one mail address"),
    "digits": (r"[-+($€£]?\d(?:[\d ()./:+-]|,(?=\d))*(?<=[\d)])%?", "a number"),
    "word": (r"(?=.*[\d./\\_-])\S*[^\s,;?!]", "one code, path or address"),
}


@dataclass(frozen=True)
class SentenceSlot:
    shape: Shape
    is_list: bool = False
    choices: tuple[str, ...] = ()
    example: str = ""
    is_language_known: bool = True  # the language of the wording that has this blank


class Unclear(Exception):
    """The text is not clearly a value. The message says why."""


def blanks_of(workflow: Workflow) -> dict[str, SentenceSlot]:
    steps = list(walk(workflow.steps))
    keys = {name for step in steps if step.target for name in step.target.names()}
    keys |= {name for step in steps if step.open for name in template.names(step.open)}
    keys |= {step.each for step in steps if step.each}
    return {
        name: _blank(name, parameter, name in keys, workflow.task) for name, parameter in workflow.parameters.items()
    }


def dump_blanks(blanks: dict[str, SentenceSlot]) -> str:
    return json.dumps({name: _stored(blank) for name, blank in blanks.items()})


def _stored(blank: SentenceSlot) -> dict[str, object]:
    return {key: value for key, value in asdict(blank).items() if key != "is_language_known"}


def load_blanks(text: str) -> dict[str, SentenceSlot]:
    return {name: SentenceSlot(**row | {"choices": tuple(row["choices"])}) for name, row in json.loads(text).items()}


def _blank(name: str, parameter: Parameter, is_key: bool, task: str) -> SentenceSlot:
    given = parameter.example or parameter.default or ""
    example = given if isinstance(given, str) else given[0]
    if parameter.type == "boolean":
        return SentenceSlot("label", choices=("true", "false", "yes", "no", "是", "否"), example=example)
    before = english.words(task.partition("${" + name)[0])
    shape: Shape = "word" if parameter.type == "file" else _shape(name, example, is_key, before)
    return SentenceSlot(shape, parameter.type == "list", tuple(parameter.enum or ()), example[:100])


def _shape(name: str, example: str, is_key: bool, before: list[str]) -> Shape:
    hints = {*english.words(name.replace("_", " ")), *before[-1:]}
    may_be_prose = bool(before) and not is_key
    if may_be_prose and hints & (english.SPEECH | english.HEADINGS):
        return "speech" if hints & english.SPEECH else "text"
    if shape := _shape_by_pattern(example):
        return shape
    parts = example.split()
    if len(parts) > 1 and all(part[0].isupper() for part in parts):
        return "person"
    return "text" if may_be_prose and len(parts) > 3 else "label"


def _shape_by_pattern(example: str) -> Shape | None:
    for shape, (pattern, _) in _PATTERNS.items():
        if re.fullmatch(pattern, example) and (shape != "word" or re.search(r"[\d/]", example)):
            return shape
    return None


def read_value(blank: SentenceSlot, text: str, *, ends_sentence: bool = False) -> Value:
    """The value that this part of a sentence gives, or raises Unclear."""
    if ends_sentence:
        text = _without_ending(blank, text)
    if not blank.is_list:
        return _item(blank, text)
    items = re.findall(r'\s*("[^"]*"|“[^”]*”|.+?)(?:\s*,\s*and\s+|\s*[,、]\s*|\s+and\s+|\s*$)', text, re.DOTALL)
    return [_item(blank, item) for item in items]


def unquoted(text: str) -> str | None:
    closing = QUOTES.get(text[:1])
    if closing is None or len(text) < 2 or not text.endswith(closing):
        return None
    inner = text[1:-1]
    return None if closing in re.sub(r"(?<=\w)['’](?=\w)", "", inner) else inner


def _without_ending(blank: SentenceSlot, text: str) -> str:
    bare = re.sub(f"{ENDING}$", "", text)
    if unquoted(bare) is not None:
        return bare
    if blank.shape == "speech" or text.endswith("..") or english.ends_in_abbreviation(text):
        return text
    return text.removesuffix(".").removesuffix("。") if blank.shape == "text" else bare


def _item(blank: SentenceSlot, text: str) -> str:
    quoted = unquoted(text)
    if blank.choices:
        fitting = [choice for choice in blank.choices if choice.casefold() == (quoted or text).casefold()]
        if len(fitting) != 1:
            raise Unclear(f"is not one of {', '.join(blank.choices)}")
        return fitting[0]
    if quoted is not None:
        return quoted
    if text[:1] in QUOTES or text.count('"') % 2:
        raise Unclear("has text after its closing quote, or an unclosed quote")
    if doubt := _doubt(blank, text):
        raise Unclear(doubt)
    return text


def _doubt(blank: SentenceSlot, text: str) -> str | None:
    if blank.shape in _PATTERNS:
        pattern, wanted = _PATTERNS[blank.shape]
        has_other_script = not text.isascii() and blank.example.isascii() and blank.shape != "digits"
        is_glued = has_other_script and any(unicodedata.east_asian_width(letter) == "W" for letter in text)
        if is_glued and not languages.is_like(text, blank.example):  # no space would separate it from extra words
            return f"is not {wanted} like “{blank.example}”"
        return None if re.fullmatch(pattern, text) else f"is not {wanted}"
    if not blank.is_language_known and not languages.is_like(text, blank.example):
        return f"is not clearly like “{blank.example}”, and wellworn does not know this language"
    is_a_name = blank.shape not in ("text", "speech")
    in_chinese = chinese.rider(text, blank.example, is_a_name=is_a_name)
    if rider := english.rider(text, is_speech=blank.shape == "speech") or in_chinese:
        return f"may hold a further instruction, at “{rider}”"
    if blank.shape in ("text", "speech"):
        return None
    if mark := re.search(r"[,;:?!(\n，；：？！（。]|['’]s\s+[a-z]|\s[-–—]\s", text):
        return None if mark[0] in blank.example else f"may hold more than a name, at “{mark[0].strip()}”"
    stray = _grammar_word(text, blank.example)
    if not stray and blank.shape == "person":
        stray = _lower_case_word(text, blank.example)
    return f"may hold more than a name, at “{stray}”" if stray else None


def _grammar_word(text: str, example: str) -> str | None:
    """A grammar word that the example lacks. A capitalised word, as in "The Hague", counts as part of a name."""
    for part in text.split():
        is_plain = not part.istitle() and (len(part) > 1 or part.islower())
        if is_plain and part not in example.split() and english.is_grammar(part):
            return part
    return None


def _lower_case_word(text: str, example: str) -> str | None:
    """A lower-case word in a name. A name may be all lower case if it has no more words than the example."""
    parts = text.split()
    if text.islower() and 1 < len(parts) <= len(example.split()):
        return None
    return next((part for part in parts if part.islower() and part not in english.NAME_PARTICLES), None)
