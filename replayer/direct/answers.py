"""Answers the finder's questions about a page that is not drawn. In a browser, act.js and match.js answer them."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import cast

from lxml import etree

from wellworn.core.page.complaints import ERROR_CLASSES, has_error_class
from wellworn.core.page.snapshot import Miss, Node, Query, lineage, own_pieces
from wellworn.core.page.tables import ID_ATTRIBUTE
from wellworn.core.workflow.target import RECORD_ROLES
from wellworn.replayer.direct.controls import BOXES, BUTTONS, is_disabled, labels_of, value_of
from wellworn.replayer.direct.document import Document
from wellworn.replayer.direct.forms import Form
from wellworn.replayer.direct.roles import type_of
from wellworn.replayer.direct.undrawn_page import UndrawnPage
from wellworn.replayer.page.aim import PageAnswer

_RECORDS = (*RECORD_ROLES, "option")
_FIELDS = ("input", "select", "textarea")
_MARKS = ("aria-invalid", *ERROR_CLASSES)
_MAY_BE_MARKED = etree.XPath("//*[@class or @aria-invalid]")


def locate(page: UndrawnPage, query: Query) -> PageAnswer:
    """The one node that matches, or else the problem and the depth of the scope that has it."""
    found = page.locate(query)
    if not isinstance(found, Miss):
        return {"node": found}
    if found.count:
        return {"problem": "ambiguous", "depth": found.depth, "count": found.count}
    return {"problem": "absent", "depth": found.depth}


def aim(page: UndrawnPage, query: Query) -> PageAnswer:
    place = locate(page, query)
    if "problem" in place:
        return place
    node = place["node"]
    exact = page.controls.shown_value(page.element(node)) or ""
    return place | {"value": page.value(node), "exactValue": exact, "pieces": own_pieces(node)}


def failure_of(page: UndrawnPage, check: PageAnswer) -> PageAnswer | None:
    if check["test"] == "value":
        place = locate(page, check["query"])
        if "problem" in place:
            return place
        value = page.value(place["node"])
        return None if re.fullmatch(check["equals"], value) else {"problem": "differs", "found": value}
    found = page.matching(check["query"])
    if check["test"] == "none":
        return {"problem": "present"} if found else None
    if not found:
        return locate(page, check["query"])
    if check["test"] == "shows":
        return None
    if len(found) > 1:
        return {"problem": "ambiguous", "depth": 0, "count": len(found)}
    return None if page.row_has(found[0], check["has"]) else {"problem": "differs", "found": page.text(found[0])}


def count(document: Document, query: Query, has: dict[str, str]) -> PageAnswer:
    found = document.page.matching(query)
    right = [row for row in found if document.page.row_has(row, has)]
    written = [node.get("href") for row in right[:1] for node in row.iter()]
    return {"all": len(found), "having": len(right), "links": [document.address(href) for href in written if href]}


def is_usable(page: UndrawnPage, query: Query) -> bool:
    place = locate(page, query)
    if "problem" in place:
        return False
    line = lineage(page.element(place["node"]))
    is_marked = any(one.get("aria-disabled") == "true" or "disabled" in one.get("class", "").split() for one in line)
    return not (is_marked or is_disabled(line[0]))


def complaint(document: Document) -> str | None:
    if not (nodes := _shown_complaints(document)):
        return None
    said = dict.fromkeys(map(document.page.text, nodes.values()))
    return " ".join(filter(None, said))[:300] or "a field is invalid"


def error_messages(document: Document) -> list[str]:
    nodes = _shown_complaints(document)
    marked = [one for one in nodes if has_error_class(one) and next(one.iter(*_FIELDS), None) is None]
    outside_rows = [one for one in marked if one.tag != "tr" and next(one.iterancestors("tr"), None) is None]
    return [document.page.text(nodes[one]) for one in outside_rows]


def _shown_complaints(document: Document) -> dict[Node, Node]:
    """Each element's node. Most pages have no such element, and are then not even parsed for this."""
    if not document.mentions(_MARKS):
        return {}
    marked = filter(_is_a_complaint, cast(list[Node], _MAY_BE_MARKED(document.html)))
    return {element: node for element in marked if (node := document.page.node(element)) is not None}


def marks_a_field(page: UndrawnPage) -> bool:
    return any(
        field.get("aria-invalid") == "true" or "is-invalid" in field.get("class", "").split()
        for field in page.html.iter(*_FIELDS)
    )


def controls(document: Document, query: Query | None) -> PageAnswer:
    """The names that the page's fields are sent under, and the charset that the target's form sends them in."""
    page, names = document.page, dict[str, list[str]](shown=[], hidden=[])
    for field in page.html.iter(*_FIELDS):
        kind, name = type_of(field), field.get("name")
        if name and kind not in BUTTONS and (kind not in BOXES or page.controls.is_ticked(field)):
            names["hidden" if kind == "hidden" else "shown"].append(name)
    node = locate(page, query).get("node") if query else None
    form = None if node is None else Form.around(page.element(node), document)
    return {**names, "charset": form.charset if form else document.charset}


def ids_of(page: UndrawnPage, node: Node) -> list[str]:
    """The ids that the page links to an element. A site uses such ids to name a record in its requests."""
    line = lineage(node)[:8]
    record = next((place for place, one in enumerate(line) if one.get("role") in _RECORDS), None)
    near = [page.element(one) for one in line[: 3 if record is None else record + 1]]
    near += islice(page.element(line[record or 0]).iterdescendants(), 60)
    ids = [one for element in near for name, value in element.items() for one in _ids_in(str(name), str(value))]
    return list(filter(None, dict.fromkeys(ids)))[:100]


def _ids_in(attribute: str, value: str) -> Iterator[str]:
    if not ID_ATTRIBUTE.match(attribute) or len(value) > 300:
        return
    if attribute in ("value", "data-value", "data-id"):
        yield value
    for part in re.split("[/?&=#]", value):
        if re.fullmatch(r"[\w%-]*[0-9][\w%-]*", part):
            yield from (part, re.split("[-_]", part)[-1])  # as in contact-17


def chosen(page: UndrawnPage) -> dict[str, list[str]]:
    """What each chosen option or ticked box is sent as, by its label."""
    sent: dict[str, list[str]] = {}
    for field in page.html.iter("select", "input"):
        if field.tag == "select":
            for option in page.controls.chosen(field):
                for label in labels_of(option):
                    sent.setdefault(label, []).append(value_of(option))
        elif type_of(field) in BOXES and page.controls.is_ticked(field) and (node := page.node(field)) is not None:
            sent.setdefault(page.name(node), []).append(value_of(field))
    sent.pop("", None)
    return sent


def _is_a_complaint(element: Node) -> bool:
    return element.get("aria-invalid") == "true" or has_error_class(element)
