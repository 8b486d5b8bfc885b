"""Turns a form into the request that a browser would send."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import cast
from urllib.parse import quote_plus

from lxml import etree
from playwright.async_api import FilePayload

from wellworn.core.page.snapshot import Node, lineage
from wellworn.replayer.direct.charsets import encoded, form_charset
from wellworn.replayer.direct.constraints import OddValue, check_format, check_rules
from wellworn.replayer.direct.controls import BOXES, BUTTONS, is_disabled, value_of
from wellworn.replayer.direct.document import Document, Navigation
from wellworn.replayer.direct.roles import CONTROLS, type_of

_URLENCODED, _MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
_EMPTIED_FORMS_BEFORE = etree.XPath(
    "preceding-sibling::form[not(*)]"
    "[parent::table | parent::tbody | parent::tr | ../following-sibling::*[1]/self::table]"
    " | self::table/preceding-sibling::*[1]/form[not(*)]"
)
_NO_FILE = FilePayload(name="", mimeType="application/octet-stream", buffer=b"")


@dataclass(frozen=True)
class Form:
    document: Document
    element: Node

    @classmethod
    def around(cls, control: Node, document: Document) -> "Form | None":
        element = _owner(control, document)
        return None if element is None else cls(document, element)

    @classmethod
    def of_the_rest(cls, document: Document) -> "Form":
        """A form made of the fields that are outside any form. Only a script can send them."""
        return cls(document, document.html)

    @cached_property
    def controls(self) -> list[Node]:
        owner = None if self.element is self.document.html else self.element
        return [one for one in self.document.html.iter(*CONTROLS) if _owner(one, self.document) is owner]

    @property
    def default_button(self) -> Node | None:
        """The button that Enter presses."""
        return next((one for one in self.controls if type_of(one) in ("submit", "image")), None)

    def submission(self, button: Node | None) -> Navigation:
        """The request that submits the form. Raises OddValue if a browser might change or refuse the values."""
        self.check(button)
        fields, url = self._fields(button), self.document.address(self._setting("action", button) or "")
        if (self._setting("method", button) or "").lower() != "post":
            return Navigation(f"{url.partition('?')[0]}?{self._urlencoded(fields).decode()}")
        if (self._setting("enctype", button) or "").lower() == _MULTIPART:
            boundary = new_boundary()
            return Navigation(url, self._multipart(fields, boundary), f"{_MULTIPART}; boundary={boundary}")
        return Navigation(url, self._urlencoded(fields), _URLENCODED)

    def bodies_for_a_script(self, button: Node, boundary: str) -> dict[str, bytes]:
        """The bodies that scripts commonly send for a whole form, by the name of the encoding."""
        bodies = {"nothing": b""}
        with_button, without = self._fields(button), self._fields(None)
        button_last = [*without, *(field for field in with_button if field[0] is button)]
        for name, fields in {"no button": without, "button": with_button, "button last": button_last}.items():
            urlencoded = self._urlencoded(fields)
            bodies[f"multipart, {name}"] = self._multipart(fields, boundary)
            for breaks, text in {"CRLF": urlencoded, "LF": urlencoded.replace(b"%0D%0A", b"%0A")}.items():
                bodies[f"urlencoded, {name}, {breaks}"] = text
                bodies[f"as components, {name}, {breaks}"] = _as_components(text)
        return bodies

    def check(self, button: Node | None) -> None:
        for control in self.controls:
            if not is_disabled(control):
                self._check(control, is_validated=self._setting("novalidate", button) is None)

    def _setting(self, name: str, button: Node | None) -> str | None:
        own = None if button is None else button.get(f"form{name}")
        return self.element.get(name) if own is None else own

    def _fields(self, button: Node | None) -> list[tuple[Node, str]]:
        return [(one, text) for one in self.controls if not is_disabled(one) for text in self._sent_by(one, button)]

    def _check(self, control: Node, *, is_validated: bool) -> None:
        held, kind = self.document.page.controls, type_of(control)
        if kind in (*BUTTONS, "hidden"):
            return
        if kind in (*BOXES, "select", "file"):
            if is_validated and "required" in control.attrib and not self._has_a_choice(control):
                raise OddValue(control, "is missing")
            return
        check_format(control, held.text(control))
        if control.get("wrap", "").lower() in ("hard", "physical", "on") and len(held.text(control)) > 1:
            raise OddValue(control, "gets its line breaks from the way that it is drawn")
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
        elif kind == "file":
            yield from [file["name"] for file in held.files.get(control, [])] or [""]
        else:
            yield held.text(control)

    def _urlencoded(self, fields: list[tuple[Node, str]]) -> bytes:
        def quoted(control: Node, text: str) -> str:
            return quote_plus(self._encoded(control, text), safe="*").replace("~", "%7E")

        return "&".join(f"{quoted(one, one.get('name', ''))}={quoted(one, text)}" for one, text in fields).encode()

    def _multipart(self, fields: list[tuple[Node, str]], boundary: str) -> bytes:
        parts, files = [], self.document.page.controls.files
        for control, text in fields:
            name = control.get("name", "").replace('"', "%22")
            head = f'--{boundary}\nContent-Disposition: form-data; name="{name}"'
            if type_of(control) == "file":
                file = next((one for one in files.get(control, []) if one["name"] == text), _NO_FILE)
                head += f'; filename="{text}"\nContent-Type: {file["mimeType"]}'
                parts.append(self._encoded(control, f"{head}\n\n") + file["buffer"] + b"\r\n")
            else:
                parts.append(self._encoded(control, f"{head}\n\n{text}") + b"\r\n")
        return b"".join(parts) + f"--{boundary}--\r\n".encode()

    def _encoded(self, control: Node, text: str) -> bytes:
        body = encoded(re.sub("\r\n?|\n", "\r\n", text), self.charset)
        if body is None:
            raise OddValue(control, f"has a character that only a browser can send in {self.charset}")
        return body

    @cached_property
    def charset(self) -> str:
        return form_charset(self.element.get("accept-charset", ""), self.document.charset)


def new_boundary() -> str:
    return f"----WebKitFormBoundary{os.urandom(8).hex()}"


def _as_components(urlencoded: bytes) -> bytes:
    """The same body, quoted like JavaScript's encodeURIComponent, which jQuery and htmx use."""
    for quoted, plain in {b"+": b"%20", b"%21": b"!", b"%27": b"'", b"%28": b"(", b"%29": b")", b"%7E": b"~"}.items():
        urlencoded = urlencoded.replace(quoted, plain)
    return urlencoded


def _owner(control: Node, document: Document) -> Node | None:
    if "form" in control.attrib:
        return document.page.by_id.get(control.get("form"))
    around = next(control.iterancestors("form"), None)
    return _form_in_a_table(control) if around is None else around


def _form_in_a_table(control: Node) -> Node | None:
    """A parser leaves a form between a table's rows or cells empty, but gives it the fields that follow.

    It moves any other element that stands there before the table, with such a form inside.
    """
    for outer in lineage(control):
        if forms := cast(list[Node], _EMPTIED_FORMS_BEFORE(outer)):
            return forms[-1]
    return None
