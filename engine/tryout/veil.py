"""Keeps other records out of the trace. Only what the person saw, and the values that were used, stay in clear."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable

from lxml import etree

from wellworn.compiler.timeline import Timeline
from wellworn.core.masking import Masker, without_address_tokens, without_token
from wellworn.core.page.snapshot import Snapshot
from wellworn.core.workflow.bodies import Fields

_WORD = re.compile(r"⟦\w+⟧|[^\W_]+")
# The parts of a run's message that may come from the site: quotations, addresses, and what a page offered or said.
_FROM_THE_SITE = re.compile(
    r"""(?<!\w)'.*?'(?!\w)|"(?:\\.|[^"\\])*"|\S*/\S*|(?:(?<=offers: )|(?<=values: )).*""", re.DOTALL
)
_OFFERED = re.compile(r"(?<=offers: ).*(?=\.$)", re.DOTALL)
_NAME_IN_A_PROGRAM = re.compile(r"[\w.:/$\[\]-]*", re.ASCII)
_MARKUP = {"n", "tag", "role", "level", "type"}


class Veil:
    """Replaces each unknown word by one of the same form. The key is not kept, so the words cannot be looked up."""

    def __init__(self, line: Timeline, masker: Masker) -> None:
        self._masker, self._key = masker, os.urandom(16)
        self._views = [*line.views, *line.second_look]
        self._known = {word.casefold() for view in self._views for text in view.words for word in _WORD.findall(text)}
        self.allow(f"{call.event.method} {call.event.fields} {call.event.url}" for call in line.calls)

    def allow(self, texts: Iterable[object]) -> None:
        self._known |= {word.casefold() for text in texts for word in _WORD.findall(str(text))}

    def text(self, text: str) -> str:
        return _WORD.sub(self._word, self.masked(text))

    def masked(self, text: str) -> str:
        """Without secrets and tokens, as the recorder would keep it."""
        return without_address_tokens(self._masker.text(text))

    def message(self, text: str) -> str:
        """As `text`, but our own words stay."""
        readable = _OFFERED.sub(self._known_options, self.masked(text))
        return _FROM_THE_SITE.sub(lambda found: self.text(found[0]), readable)

    def _known_options(self, found: re.Match[str]) -> str:
        """A person reads this list, and would take a replaced word for one of the site's."""
        options = found[0].split(", ")
        known = [option for option in options if self.text(option) == option]
        return ", ".join(known + ["…"] * (known != options))

    def name(self, name: str) -> str:
        """A field's name stays, since the guard must know it. One that holds an address or a title does not."""
        return self._masker.text(name) if _NAME_IN_A_PROGRAM.fullmatch(name) else self.text(name)

    def fields(self, fields: Fields) -> Fields:
        return {
            self.name(name): [self.text(without_token(name, text)) for text in texts] for name, texts in fields.items()
        }

    def page(self, page: Snapshot) -> str:
        return _rewritten(page, self.text)

    def masked_page(self, page: Snapshot) -> str:
        return _rewritten(page, self.masked)

    def _word(self, found: re.Match[str]) -> str:
        word = found[0]
        if word.casefold() in self._known or word.startswith("⟦"):
            return word
        noise = hashlib.shake_128(self._key + word.encode(errors="replace")).digest(len(word))
        return "".join(
            str(byte % 10) if old.isdigit() else chr(ord("a") + byte % 26)
            for old, byte in zip(word, noise, strict=True)
        )


def _rewritten(page: Snapshot, rewrite: Callable[[str], str]) -> str:
    for node in page.root.iter():
        node.text, node.tail = node.text and rewrite(node.text), node.tail and rewrite(node.tail)
        for key, value in node.items():
            if key not in _MARKUP:
                node.set(key, rewrite(str(value)))
    return etree.tostring(page.root, encoding="unicode")
