"""Takes secrets and tokens out of a trace's events, as they are written or afterwards."""

import re
from dataclasses import replace

from lxml import etree

from wellworn.core.choices import Choice
from wellworn.core.masking import Masker, mark, tokens_in_address, without_address_tokens, without_token
from wellworn.core.page.snapshot import Snapshot
from wellworn.core.trace import Action, Event, Frame, Header, Page, Request, Sending, Trace
from wellworn.recorder.steps import element_of

SHORTEST_SECRET = 4  # masking a shorter text would hide parts of every page
_PASSWORD_FIELD = re.compile(r"(?i)passw|pwd|(\b|_)pass(\b|_)")
_STRUCTURE = {"kind", "verb", "id", "document", "page", "method", "type", "cause", "dimension", "n", "tag", "role"}


class Censor:
    def __init__(self, masker: Masker, header: Header) -> None:
        self.masker = masker
        self.entered = {value for value in (header.params or {}).values() if isinstance(value, str)}
        self._tokens: set[str] = set()  # in the pages' links

    def conceal(self, written: Trace, field: Action, name: str, text: str) -> Trace:
        """The trace with a text as the secret `name`, and with whatever else was typed into its field.

        What a try-out saw is left out, since it holds texts that were made from this one.
        """
        events = [event.model_copy() for event in written.events]
        all_fills = [event for event in events if isinstance(event, Action) and event.verb == "fill"]
        fills = [fill for fill in all_fills if element_of(fill) == element_of(field) or fill.value == text]
        self.entered.update(fill.value for fill in all_fills)
        self.masker.add(name, text)
        for fill in fills:
            if len(fill.value) >= len(text) / 2:  # an earlier attempt reveals most of the secret
                self.masker.add(name, fill.value)
            fill.value, fill.typed = fill.value and mark(name), ""
        params = written.header.params and {key: one for key, one in written.header.params.items() if one != text}
        header = self.header(written.header.model_copy(update={"params": params}))
        choices = [one for one in written.choices if not self._reveals(one)]
        return replace(
            written,
            header=header,
            events=list(map(self.event, _without_half_typed(events, fills))),
            choices=choices,
            tried=[],
        )

    def _reveals(self, choice: Choice) -> bool:
        texts = choice.model_dump(include={"text", "question", "answer"})
        return bool(self.masker.data(texts) != texts)

    def header(self, header: Header) -> Header:
        told = self.masker.data(header.model_dump(include={"url", "task", "params"}))
        return header.model_copy(update=told)

    def event(self, event: Event) -> Event:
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
        if text not in self.entered:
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
