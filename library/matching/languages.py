"""Whether matching knows a sentence's language, and which values it accepts in other languages."""

import re
import unicodedata

from wellworn.library.matching import chinese, english

_MOST_FURTHER_LETTERS = 2  # beyond the example's length, in a script without spaces


def is_known(words: str) -> bool:
    """Whether the words are English or Chinese. `words` is a wording without its values."""
    return chinese.is_chinese(words) or english.is_english(words)


def doubt_about_conditions(words: str) -> str | None:
    """Why a wording may hold a condition or a choice. `words` is a wording without its values."""
    if not is_known(words):
        return "Its sentence is in a language in which wellworn cannot recognise a condition."
    found = chinese.rider(words) if chinese.is_chinese(words) else english.condition(words)
    return found and f"“{found}” in its sentence may begin a condition, and the workflow has none."


def is_like(text: str, example: str) -> bool:
    """Whether the text has the example's number of words, scripts and letter case, and no new punctuation.

    The test is strict because an extra word may mean "not".
    """
    if _signs(text) - _signs(example) - {"-", "'"} or _scripts(text) - _scripts(example):
        return False
    if [word[0].isupper() for word in text.split()] != [word[0].isupper() for word in example.split()]:
        return False
    is_unspaced = any(unicodedata.east_asian_width(letter) == "W" or "THAI" in _scripts(letter) for letter in text)
    return not is_unspaced or len(text) <= len(example) + _MOST_FURTHER_LETTERS


def _signs(text: str) -> set[str]:
    return set(re.findall(r"[^\w\s]", text))


def _scripts(text: str) -> set[str]:
    return {unicodedata.name(letter, "").partition(" ")[0] for letter in text if letter.isalpha()}
