"""Sits between the browser and the trace: merges keystrokes, and masks every secret."""

import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeGuard

from lxml import etree

from wellworn.core.errors import BadInput
from wellworn.core.masking import Masker, mark, tokens_in_address, without_address_tokens, without_token
from wellworn.core.names import free_name
from wellworn.core.page.snapshot import Snapshot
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
from wellworn.recorder.steps import Steps, element_of

_PASSWORD_FIELD = re.compile(r"(?i)passw|pwd|(\b|_)pass(\b|_)")
_STRUCTURE = {"kind", "verb", "id", "document", "page", "method", "type", "cause", "dimension", "n", "tag", "role"}


class Journal:
    """Holds events back while a field is typed into, since only the final text can be recognised as a secret."""

    def __init__(self, path: Path, header: Header, secrets: dict[str, str]) -> None:
        self.masker, self.steps = Masker(secrets), Steps()
        for number, token in enumerate(tokens_in_address(header.url), 1):  # a run needs them to open its first page
            self.masker.add(f"address_token_{number}", token)
        self._entered = {value for value in (header.params or {}).values() if isinstance(value, str)}
        self._tokens: set[str] = set()  # in the pages' links
        self._path = path
        self._writer = TraceWriter(path, self._masked_header(header))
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
        self._entered.add(fill.value)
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

        This is the only time that the trace is rewritten, since the text is already in it.
        """
        self.flush()
        name = self._secret_fields[element_of(field)] = self.new_name(stem)
        self._writer.close()
        written = read_trace(self._path)
        fills = _fills_of(field, text, written.events)
        self.masker.add(name, text)
        for fill in fills:
            if len(fill.value) >= len(text) / 2:  # an earlier attempt reveals most of the secret
                self.masker.add(name, fill.value)
            fill.value, fill.typed = fill.value and mark(name), ""
        if params := written.header.params:
            written.header.params = {key: value for key, value in params.items() if value != text}
        self._rewrite(written.header, _without_half_typed(written.events, fills))
        return name

    def _rewrite(self, header: Header, events: list[Event]) -> None:
        self._writer = TraceWriter(self._path, self._masked_header(header))
        for event in events:
            self._write(event)

    def _learn_secret(self, fill: Action, kind: str) -> None:
        if not fill.value or self.masker.name_of(fill.value):
            return
        if name := self._secret_fields.get(element_of(fill)):
            self.masker.add(name, fill.value)
        elif kind and not (kind == "plain" and fill.value in self._entered):  # the person gave it as a parameter
            self.masker.add(self.new_name("code" if "one-time" in kind else "password"), fill.value)

    def _masked_header(self, header: Header) -> Header:
        told = self.masker.data(header.model_dump(include={"url", "task", "params"}))
        return header.model_copy(update=told)

    @property
    def latest_time(self) -> float:
        """The time of the latest event. Every later action gets a later time."""
        return self._latest

    def new_name(self, stem: str) -> str:
        name = free_name(stem, self._taken)
        self._taken.add(name)
        return name

    def _write(self, event: Event) -> None:
        self._writer.append(self._masked(event))

    def _masked(self, event: Event) -> Event:
        masked = {key: self.masker.data(value) for key, value in event if key not in (*_STRUCTURE, "xml", "fields")}
        if isinstance(event, Page):
            self._tokens.update(tokens_in_address(event.xml))
            masked["xml"] = self._masked_page(event.xml)
        if isinstance(event, Action):
            masked["chosen"] = {self.masker.text(label): ids for label, ids in masked["chosen"].items()}
            masked["ids"] = [one for one in masked["ids"] if one not in self._tokens]
        if isinstance(event, Request | Sending):
            masked["fields"] = self._masked_fields(event.fields)
        for key in masked.keys() & {"url", "xml", "text", "body"}:
            masked[key] = without_address_tokens(masked[key])
        return event.model_copy(update=masked)

    def _masked_fields(self, fields: dict[str, list[str]]) -> dict[str, list[str]]:
        return {
            self.masker.text(name): [self._masked_field(name, text) for text in texts] for name, texts in fields.items()
        }

    def _masked_field(self, name: str, text: str) -> str:
        """A page may hash or encrypt a password before it sends it."""
        masked = self.masker.text(text)
        if text not in self._entered:
            masked = without_token(name, masked)
        return mark("hidden") if masked == text and len(text) > 5 and _PASSWORD_FIELD.search(name) else masked

    def _masked_page(self, xml: str) -> str:
        if not self.masker.finds(xml):
            return xml
        root, mask = Snapshot(xml).root, self.masker.text
        for node in root.iter():
            node.text, node.tail = node.text and mask(node.text), node.tail and mask(node.tail)
            for key, value in node.items():
                if key not in _STRUCTURE - {"id"}:
                    node.set(key, mask(str(value)))
        return etree.tostring(root, encoding="unicode")


def _is_a_fill(event: Event) -> TypeGuard[Action]:
    return isinstance(event, Action) and event.verb == "fill"


def _fills_of(field: Action, text: str, events: list[Event]) -> list[Action]:
    """The fills of this field, and those that put this text into any other."""
    return [fill for fill in filter(_is_a_fill, events) if element_of(fill) == element_of(field) or fill.value == text]


def _pages_still_needed(held: list[Event]) -> set[str]:
    """The ids of each tab's and frame's latest page, and of the pages that hold a frame."""
    latest = {(event.tab, event.frame): event.id for event in held if isinstance(event, Page)}
    return {*latest.values(), *(event.page for event in held if isinstance(event, Frame))}


def _without_half_typed(events: list[Event], fills: list[Action]) -> list[Event]:
    """Drops what the page showed and sent while these fills were typed. A fill has the time of its last key."""
    needed = {event.page for event in events if isinstance(event, Action | Frame)}
    kept, typed_until = [], 0.0
    for event in events:
        if any(event is fill for fill in fills):
            typed_until = event.time
        is_echo = isinstance(event, Request | Sending) or (isinstance(event, Page) and event.id not in needed)
        if not (is_echo and event.time < typed_until):
            kept.append(event)
    return kept
