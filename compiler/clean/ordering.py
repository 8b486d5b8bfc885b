"""Puts traffic behind the action that came before it in the browser.

Each worker and frame may reach the recorder over a channel of its own. On a busy machine, what it sends can overtake
the report of the click that caused it. The browser's clock tells which came first.
"""

from wellworn.compiler.events import SAME_MOMENT_S
from wellworn.core.trace import Action, Event, Request, Sending


def in_browser_order(events: list[Event]) -> list[Event]:
    ordered: list[Event] = []
    since_action: list[Event] = []
    for event in events:
        if isinstance(event, Action):
            earlier, since_action = _split_at(event, since_action)
            ordered += [*earlier, event]
        else:
            since_action.append(event)
    return ordered + since_action


def _split_at(action: Action, heard_before: list[Event]) -> tuple[list[Event], list[Event]]:
    """The events that did come before the action, and those that overtook it. These get its time, for an undo."""
    earlier: list[Event] = []
    later: list[Event] = []
    announced: set[tuple[int, str, str]] = set()
    for event in heard_before:
        if isinstance(event, Sending) and _has_overtaken(event, action):
            announced.add((event.tab, event.method, event.url))
        if isinstance(event, Sending | Request) and (event.tab, event.method, event.url) in announced:
            later.append(event.model_copy(update={"time": action.time}))
        else:
            earlier.append(event)
    return earlier, later


def _has_overtaken(sending: Sending, action: Action) -> bool:
    """One document's reports keep their order. A long lead means that the clock was set in between."""
    is_of_same_document = action.page.startswith(f"{sending.document}.")
    is_recent = action.time - sending.time < SAME_MOMENT_S
    return 0 < action.clock <= sending.clock and is_recent and not is_of_same_document
