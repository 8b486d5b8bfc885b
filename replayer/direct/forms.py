"""Turns a form into the request that a browser would make of it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote_plus

from wellworn.core.page.snapshot import Node
from wellworn.core.run_errors import NeedsBrowser
from wellworn.replayer.direct.constraints import OddValue, check_format, check_rules
from wellworn.replayer.direct.controls import BOXES, BUTTONS, is_disabled, value_of
from wellworn.replayer.direct.document import Document, Navigation
from wellworn.replayer.direct.roles import CONTROLS, type_of

_URLENCODED, _MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"


@dataclass(frozen=True)
class Form:
    document: Document
    element: Node

    @classmethod
    def around(cls, control: Node, document: Document) -> "Form | None":
        element = _owner(control, document)
        return None if element is None else cls(document, element)

    @property
    def controls(self) -> list[Node]:
        return [one for one in self.document.html.iter(*CONTROLS) if _owner(one, self.document) is self.element]

    @property
    def default_button(self) -> Node | None:
        """The one that Enter presses."""
        return next((one for one in self.controls if type_of(one) in ("submit", "image")), None)

    def submission(self, button: Node | None) -> Navigation:
        """Raises OddValue where a browser might not send the values as they are."""

        def setting(name: str) -> str | None:
            own = None if button is None else button.get(f"form{name}")
            return self.element.get(name) if own is None else own

        controls = [one for one in self.controls if not is_disabled(one)]
        for control in controls:
            self._check(control, is_validated=setting("novalidate") is None)
        fields = [(control, text) for control in controls for text in self._sent_by(control, button)]
        url = self.document.address(setting("action") or "")
        if (setting("method") or "").lower() != "post":
            return Navigation(f"{url.partition('?')[0]}?{self._urlencoded(fields)}")
        if (setting("enctype") or "").lower() == _MULTIPART:
            boundary = f"----WebKitFormBoundary{os.urandom(8).hex()}"
            return Navigation(url, self._multipart(fields, boundary), f"{_MULTIPART}; boundary={boundary}")
        return Navigation(url, self._urlencoded(fields).encode(), _URLENCODED)

    def _check(self, control: Node, *, is_validated: bool) -> None:
        held, kind = self.document.page.controls, type_of(control)
        if kind in (*BUTTONS, "hidden"):
            return
        if kind in (*BOXES, "select", "file"):
            if is_validated and "required" in control.attrib and not self._has_a_choice(control):
                raise OddValue(control, "is missing")
            return
        check_format(control, held.text(control))
        if is_validated or control in held.texts:
            check_rules(control, held.text(control))

    def _has_a_choice(self, control: Node) -> bool:
        if type_of(control) != "radio":
            return any(self._sent_by(control, None))
        return any(map(self.document.page.controls.is_ticked, self.group_of(control)))

    def group_of(self, radio: Node) -> list[Node]:
        return [one for one in self.controls if type_of(one) == "radio" and one.get("name") == radio.get("name")]

    def _sent_by(self, control: Node, button: Node | None) -> Iterator[str]:
        held, kind = self.document.page.controls, type_of(control)
        if not control.get("name") or next(control.iterancestors("template", "noscript"), None) is not None:
            return
        if kind in BUTTONS:
            if control is button:
                yield control.get("value", "Submit" if control.tag == "input" else "")
        elif kind in BOXES:
            if held.is_ticked(control):
                yield value_of(control)
        elif kind == "select":
            yield from (value_of(option) for option in held.chosen(control) if not is_disabled(option))
        else:
            yield "" if kind == "file" else held.text(control)

    def _urlencoded(self, fields: list[tuple[Node, str]]) -> str:
        def quoted(control: Node, text: str) -> str:
            return quote_plus(self._encoded(control, text), safe="*").replace("~", "%7E")

        return "&".join(f"{quoted(one, one.get('name', ''))}={quoted(one, text)}" for one, text in fields)

    def _multipart(self, fields: list[tuple[Node, str]], boundary: str) -> bytes:
        parts = []
        for control, text in fields:
            name = control.get("name", "").replace('"', "%22")
            head = f'--{boundary}\nContent-Disposition: form-data; name="{name}"'
            if type_of(control) == "file":
                head += '; filename=""\nContent-Type: application/octet-stream'
            parts.append(self._encoded(control, f"{head}\n\n{text}") + b"\r\n")
        return b"".join(parts) + f"--{boundary}--\r\n".encode()

    def _encoded(self, control: Node, text: str) -> bytes:
        try:
            return re.sub("\r\n?|\n", "\r\n", text).encode(self.charset)
        except UnicodeEncodeError:
            raise OddValue(control, f"has a character that {self.charset} lacks") from None
        except LookupError:
            raise NeedsBrowser(f"The form is in the unknown encoding {self.charset}.") from None

    @property
    def charset(self) -> str:
        return re.split("[ ,]", self.element.get("accept-charset") or self.document.charset)[0]


def _owner(control: Node, document: Document) -> Node | None:
    if "form" in control.attrib:
        return document.page.by_id.get(control.get("form"))
    return next(control.iterancestors("form"), None)
