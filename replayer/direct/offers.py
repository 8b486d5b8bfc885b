"""The texts in a page that its script may use in a write. Each text has a name that is the same in every row."""

from collections.abc import Iterator
from urllib.parse import unquote

from wellworn.core.page.snapshot import Node, lineage
from wellworn.replayer.direct.controls import BOXES, BUTTONS, label_of, value_of
from wellworn.replayer.direct.document import Document
from wellworn.replayer.direct.forms import Form
from wellworn.replayer.direct.roles import type_of

Offers = dict[str, str]


def offers_of(form: Form, button: Node, cookies: list[str]) -> Offers:
    document = form.document
    offers = {
        "page": document.reply.url,
        "referrer": document.referrer or "",
        "action": document.address(form.element.get("action", "")),
    }
    offers |= in_attributes(button, document)
    for meta in document.html.iterfind(".//meta[@name]"):
        offers[f"meta {meta.get('name')}"] = meta.get("content", "")
    for name, _, value in (pair.partition("=") for pair in cookies):
        offers[f"cookie {name}"], offers[f"decoded cookie {name}"] = value, unquote(value)
    for hidden in document.html.iterfind(".//input[@type='hidden'][@name]"):
        offers.setdefault(f"hidden {hidden.get('name')}", hidden.get("value", ""))
    return offers | dict(_of_fields(form))


def in_attributes(control: Node, document: Document) -> Offers:
    offers = {}
    for element in reversed(lineage(control)):  # the innermost counts
        for key, text in element.items():
            if "-" in str(key) or key in ("value", "href", "formaction"):
                offers[f"attribute {key!s}"] = str(text)
                offers[f"address {key!s}"] = document.address(str(text)) if str(text).startswith("/") else str(text)
    return offers


def _of_fields(form: Form) -> Iterator[tuple[str, str]]:
    held = form.document.page.controls
    for place, control in enumerate(form.controls):
        name, kind = control.get("name") or control.get("id") or str(place), type_of(control)
        if kind == "select":
            for option in held.chosen(control) if "multiple" not in control.attrib else ():
                yield f"field {name}", value_of(option)
                yield f"label {name}", label_of(option)
        elif kind in BOXES:
            yield f"ticked {name} {value_of(control)}", "true" if held.is_ticked(control) else "false"
            if held.is_ticked(control):
                yield f"field {name}", value_of(control)
        elif kind not in BUTTONS:
            yield f"field {name}", held.text(control)
