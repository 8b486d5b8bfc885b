"""Where two readings fit a recording, the person who made it may know which is meant."""

from collections.abc import Callable

Ask = Callable[[str, list[str]], int | None]  # a question and its answers; gives the place of one, or None


def nobody(question: str, answers: list[str]) -> None:
    return None
