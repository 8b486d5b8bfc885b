"""Asks the person who made a recording what they meant, when it has two possible meanings."""

from collections.abc import Callable

Ask = Callable[[str, list[str]], int | None]  # takes a question and answers; returns an index or None


def nobody(question: str, answers: list[str]) -> None:
    return None
