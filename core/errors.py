"""The one error that callers see."""

from collections.abc import Iterable
from difflib import get_close_matches


class BadInput(ValueError):
    """Something the user gave cannot be used. The message names the cause and the next move."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence naming the nearest known word, or nothing."""
    by_lower = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower(), by_lower, n=1)
    return f" Did you mean {by_lower[nearest[0]]}?" if nearest else ""
