"""Stands between the browser and the trace: merges keystrokes, and lets no secret through."""

import re
import time
from collections.abc import Callable

from lxml import etree

from wellworn.core.formats.masking import Masker, mark
from wellworn.core.formats.snapshot import Snapshot
from wellworn.core.formats.trace import Action, Event, Page, Request, TraceWriter

_PASSWORD_FIELD = re.compile(r"(?i)passw|pwd|(\b|_)pass(\b|_)")
_STRUCTURE = {"kind", "verb", "id", "document", "page", "method", "type", "n", "tag", "role"}


class Journal:
    """While a field is typed into, events wait here: only its last text can be told to be a secret."""

    def __init__(self, writer: TraceWriter, secrets: dict[str, str], on_action: Callable[[Action], None]) -> None:
        self._writer, self._on_action = writer, on_action
        self._masker = Masker(secrets)
        self._taken = set(secrets)
        self._started = time.monotonic()
        self._fill: Action | None = None
        self._secret_kind = ""
        self._waiting: list[Event] = []

    def add(self, event: Event, secret_kind: str = "") -> None:
        """`secret_kind` is the autocomplete hint of a password field."""
        event.time = round(time.monotonic() - self._started, 3)
        if isinstance(event, Action):
            same = (
                self._fill and event.verb == "fill" and (event.page, event.node) == (self._fill.page, self._fill.node)
            )
            if not same:
                self.flush()
            if event.verb == "fill":
                self._fill, self._secret_kind = event, secret_kind
                return
        if self._fill:
            self._waiting.append(event)
        else:
            self._write(event)

    def flush(self) -> None:
        fill, waiting = self._fill, self._waiting
        self._fill, self._waiting = None, []
        if fill is None:
            return
        if self._secret_kind and fill.value and not self._masker.name_of(fill.value):
            self._masker.add(self._new_name("code" if "one-time" in self._secret_kind else "password"), fill.value)
        if self._masker.name_of(fill.value):
            fill.typed = ""
            # What the page sent while the secret was half typed could not be recognised.
            waiting = [e for e in waiting if not (isinstance(e, Request) and e.time < fill.time)]
        for event in (fill, *waiting):
            self._write(event)

    def close(self) -> None:
        self.flush()
        self._writer.close()

    def _new_name(self, stem: str) -> str:
        name = next(n for n in (stem, *(f"{stem}_{i}" for i in range(2, len(self._taken) + 3))) if n not in self._taken)
        self._taken.add(name)
        return name

    def _write(self, event: Event) -> None:
        masked = {key: self._masker.data(value) for key, value in event if key not in (*_STRUCTURE, "xml", "fields")}
        if isinstance(event, Page):
            masked["xml"] = self._masked_page(event.xml)
        if isinstance(event, Action):
            masked["chosen"] = {self._masker.text(label): ids for label, ids in masked["chosen"].items()}
        if isinstance(event, Request):
            masked["fields"] = {
                self._masker.text(name): [self._masked_field(name, text) for text in texts]
                for name, texts in event.fields.items()
            }
        event = event.model_copy(update=masked)
        self._writer.append(event)
        if isinstance(event, Action):
            self._on_action(event)

    def _masked_field(self, name: str, text: str) -> str:
        """A page may hash or encrypt a password before it sends it."""
        masked = self._masker.text(text)
        return mark("hidden") if masked == text and len(text) > 5 and _PASSWORD_FIELD.search(name) else masked

    def _masked_page(self, xml: str) -> str:
        if not self._masker.finds(xml):
            return xml
        root, mask = Snapshot(xml).root, self._masker.text
        for node in root.iter():
            node.text, node.tail = node.text and mask(node.text), node.tail and mask(node.tail)
            for key, value in node.items():
                if key not in _STRUCTURE - {"id"}:
                    node.set(key, mask(str(value)))
        return etree.tostring(root, encoding="unicode")
