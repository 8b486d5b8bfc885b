"""Classifies a request before it is sent, when nothing is known about what follows it."""

from dataclasses import dataclass, field
from typing import Literal

from wellworn.compiler.calls import is_same_call
from wellworn.core.workflow.field_rules import carries
from wellworn.core.workflow.request import SOCKET, Outgoing

MOST_REMEMBERED = 500
Purpose = Literal["read", "background", "write"]
Prompt = Literal["loading", "searching", "typing", "acting"]


@dataclass
class LiveClassifier:
    _prompt: Prompt = "loading"
    _entered: list[str] = field(default_factory=list)
    _unprompted: list[Outgoing] = field(default_factory=list)

    def note(self, prompt: Prompt, text: str = "") -> None:
        """Notes what is happening now, which is the cause of the next requests."""
        self._prompt = prompt
        if text:
            self._entered.append(text)

    def purpose(self, request: Outgoing, *, is_page: bool, is_loading: bool) -> Purpose:
        if request.method not in ("POST", SOCKET):
            return "write"
        if self._prompt == "searching":
            return "read"
        if is_page:
            return "write"
        is_carrier = carries(request.fields, self._entered)
        if (is_loading or self._prompt == "loading") and not is_carrier:
            self._unprompted = [*self._unprompted[-MOST_REMEMBERED:], request]
            return "read"
        if any(is_same_call(request, other, self._entered) for other in self._unprompted):
            return "read"
        return "background" if self._prompt == "typing" else "write"
