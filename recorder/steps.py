"""The recording as a person counts it: a click into a field and the typing that follows are one step."""

from collections.abc import Callable
from dataclasses import dataclass, field

from wellworn.core.trace import Action, Event, Page, Request
from wellworn.core.workflow.request import SAFE_METHODS

_ONLY_FOCUSED = ("textbox ", "searchbox ", "spinbutton ", "checkbox ", "radio ")
_MARKS = {
    "read": "read",
    "list": "read all like",
    "target": "the target is",
    "proof": "proof is",
    "parameter": "parameter",
    "harmless": "no change by",
}


@dataclass
class Taken:
    words: str  # without what was typed, which may yet be made a secret
    since: float
    last: Action
    url: str  # of its tab, before the step
    sent: str = ""  # the method of its first request that may have changed something


@dataclass
class Steps:
    taken: list[Taken] = field(default_factory=list)
    listeners: list[Callable[[str], None]] = field(default_factory=list)  # told each step's words, once
    _urls: dict[int, str] = field(default_factory=dict)

    def see(self, event: Event, mask: Callable[[str], str]) -> None:
        if isinstance(event, Page) and not event.frame:
            self._urls[event.tab] = event.url
        elif isinstance(event, Request) and self.taken and event.method not in (*SAFE_METHODS, "WS"):
            self.taken[-1].sent = self.taken[-1].sent or event.method
        elif isinstance(event, Action):
            self._add(event, mask(_words(event)))

    def tell(self, words: str) -> None:
        for listener in self.listeners:
            listener(words)

    def _add(self, action: Action, words: str) -> None:
        if self.taken and _continues(self.taken[-1].last, action):
            step = self.taken[-1]
            is_news, step.words, step.last = step.words != words, words, action
        else:
            is_news = True
            self.taken.append(Taken(words, action.time, action, self._urls.get(action.tab, "")))
        if is_news and not (action.verb == "click" and action.label.startswith(_ONLY_FOCUSED)):
            self.tell(words)


def element_of(action: Action) -> tuple[str, int]:
    """A page's id begins with its document's, and an element keeps its number in a document."""
    return action.page.partition(".")[0], action.node


def _continues(last: Action, action: Action) -> bool:
    is_same = element_of(last) == element_of(action)
    if last.verb == "click":
        return action.verb in ("check", "upload") or (
            is_same and (action.verb in ("fill", "drag") or action.value == "double")
        )
    return (last.verb, action.verb) == ("hover", "click") or (is_same and last.verb == action.verb == "fill")


def _words(action: Action) -> str:
    action = action.model_copy(update={"label": action.label.removesuffix(' ""')})
    match action.verb:
        case "open":
            return f"open {action.value}"
        case "press":
            return f"press {action.value} in {action.label}"
        case "mark":
            return " ".join([_MARKS.get(action.value, "mark"), *(f"{n} is" for n in action.values[:1]), action.label])
        case "check" if action.value != "checked":
            return f"uncheck {action.label}"
    return f"{action.verb} {action.label}"
