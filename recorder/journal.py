"""Sits between the browser and the trace: merges keystrokes, and masks every secret."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeGuard

from wellworn.core.errors import BadInput
from wellworn.core.masking import Masker, tokens_in_address
from wellworn.core.names import free_name
from wellworn.core.trace import (
    Action,
    Event,
    Frame,
    Header,
    Page,
    Request,
    Response,
    Sending,
    Signal,
    Trace,
    TraceWriter,
    read_trace,
)
from wellworn.recorder.censor import Censor
from wellworn.recorder.steps import Steps, element_of


class Journal:
    """Holds events back while a field is typed into, since only the final text can be recognised as a secret."""

    def __init__(self, path: Path, header: Header, secrets: dict[str, str]) -> None:
        self.masker, self.steps = Masker(secrets), Steps()
        for number, token in enumerate(tokens_in_address(header.url), 1):  # a run needs them to open its first page
            self.masker.add(f"address_token_{number}", token)
        self._censor = Censor(self.masker, header)
        self._path = path
        self._writer = TraceWriter(path, self._censor.header(header))
        self._taken = {*secrets, *(header.params or {})}
        self._started, self._latest = time.monotonic(), 0.0
        self._secret_fields: dict[tuple[str, int], str] = {}
        self._held: list[Event] | None = None  # while paused
        self._held_fills: dict[tuple[str, int], tuple[Action, str]] = {}
        self._urls: dict[int, str] = {}
        self._fill: Action | None = None
        self._secret_kind = ""
        self._waiting: list[Event] = []
        self._kept_place = 0  # an index into `_waiting`

    def add(self, event: Event, secret_kind: str = "") -> None:
        """`secret_kind` is the autocomplete hint of a password field."""
        self._set_time(event)
        if self._held is not None and not isinstance(event, Response):
            self._held.append(event)
            if _is_a_fill(event):
                self._held_fills[element_of(event)] = event, secret_kind
            return
        if isinstance(event, Page) and not event.frame:
            self._urls[event.tab] = event.url
        self.steps.see(event, self.masker.text)
        if isinstance(event, Action):
            self._add_action(event, secret_kind)
        elif self._fill:
            self._waiting.append(event)
        else:
            self._write(event)

    def _set_time(self, event: Event) -> None:
        """No action shares its time with an earlier event, so a time says where an undo begins."""
        earliest = self._latest + 0.001 * isinstance(event, Action)
        event.time = self._latest = round(max(time.monotonic() - self._started, earliest), 3)

    def _add_action(self, action: Action, secret_kind: str) -> None:
        """A fill waits, and the next fill of the same field replaces it. Any other action ends the typing."""
        if action.verb != "fill":
            self.flush()
            self._write(action)
            return
        if self._fill and (action.page, action.node) != (self._fill.page, self._fill.node):
            self.flush()
        if self._fill:
            action.clock = self._fill.clock
        self._fill, self._secret_kind = action, secret_kind

    def keep_place(self) -> None:
        """Keeps a place in the trace for a key that may turn out to be a command.

        A command must come before the requests that it caused.
        """
        self._kept_place = len(self._waiting)

    def add_at_kept_place(self, press: Action) -> None:
        caused, self._waiting = self._waiting[self._kept_place :], self._waiting[: self._kept_place]
        for event in (press, *caused):
            self.add(event)

    def flush(self) -> None:
        fill, waiting = self._fill, self._waiting
        self._fill, self._waiting = None, []
        if fill is None:
            return
        self._learn_secret(fill, self._secret_kind)
        self._censor.entered.add(fill.value)
        if self.masker.name_of(fill.value):
            fill.typed = ""
            # What the page sent while the secret was half typed could not be recognised.
            waiting = [e for e in waiting if not (isinstance(e, Request | Sending) and e.time < fill.time)]
        for event in (fill, *waiting):
            self._write(event)

    def add_data(self, events_for: Callable[[Trace], Iterable[Event]]) -> None:
        """Adds what can be worked out only from the whole recording."""
        self.flush()
        if not self.failure:
            for event in events_for(read_trace(self._path)):
                self._write(event)

    def close(self) -> None:
        self.flush()
        self._writer.close()

    @property
    def failure(self) -> BadInput | None:
        """Why writing the trace failed, if it did."""
        return self._writer.failure

    @property
    def is_paused(self) -> bool:
        return self._held is not None

    def pause(self) -> None:
        self.flush()
        self._held = []

    def resume(self, tab: int, url: str, expected: str | None = None) -> None:
        """Ends a pause.

        Only the pages at its end are recorded. If the tab is at another address, a step opens that address.
        """
        held, self._held = self._held or [], None
        while self._held_fills:  # a password that was typed during the pause may appear after it
            self._learn_secret(*self._held_fills.popitem()[1])
        if any(isinstance(event, Action) for event in held):
            self.add(Signal(kind="paused", tab=tab))
        if url != (expected or self._urls.get(tab)) and url.startswith("http"):
            self.add(Action(verb="open", value=url, tab=tab))
        self._add_what_outlasts(held)

    def _add_what_outlasts(self, held: list[Event]) -> None:
        """Adds the pages, frames and tabs that a pause leaves behind."""
        needed = _pages_still_needed(held)
        for event in held:
            if isinstance(event, Frame) or (isinstance(event, Page) and event.id in needed):
                self.add(event)
            elif isinstance(event, Signal) and event.kind == "opened":
                self.add(Signal(kind="unsupported", tab=event.tab, text="a tab that opened during a pause"))

    def conceal(self, field: Action, stem: str, text: str) -> str:
        """Makes a secret of a text, and of whatever was or will be typed into its field. Returns its name.

        The trace is rewritten, since the text is already in it.
        """
        self.flush()
        name = self._secret_fields[element_of(field)] = self.new_name(stem)
        self._writer.close()
        concealed = self._censor.conceal(read_trace(self._path), field, name, text)
        self._writer = TraceWriter(self._path, concealed.header)
        for event in concealed.events:
            self._writer.append(event)
        return name

    def _learn_secret(self, fill: Action, kind: str) -> None:
        if not fill.value or self.masker.name_of(fill.value):
            return
        if name := self._secret_fields.get(element_of(fill)):
            self.masker.add(name, fill.value)
        elif kind and not (kind == "plain" and fill.value in self._censor.entered):  # the person gave it as a parameter
            self.masker.add(self.new_name("code" if "one-time" in kind else "password"), fill.value)

    @property
    def latest_time(self) -> float:
        """The time of the latest event. Every later action gets a later time."""
        return self._latest

    def new_name(self, stem: str) -> str:
        name = free_name(stem, self._taken)
        self._taken.add(name)
        return name

    def _write(self, event: Event) -> None:
        self._writer.append(self._censor.event(event))


def _is_a_fill(event: Event) -> TypeGuard[Action]:
    return isinstance(event, Action) and event.verb == "fill"


def _pages_still_needed(held: list[Event]) -> set[str]:
    """The ids of each tab's and frame's latest page, and of the pages that hold a frame."""
    latest = {(event.tab, event.frame): event.id for event in held if isinstance(event, Page)}
    return {*latest.values(), *(event.page for event in held if isinstance(event, Frame))}
