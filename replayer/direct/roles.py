"""What HTML alone says of an element: whether it shows, and its role. `core/page/dom.js` asks the browser instead."""

import re
from dataclasses import dataclass
from functools import lru_cache

from wellworn.core.page.snapshot import Node
from wellworn.core.page.tables import HIGHLIGHT_CLASS, INPUT_ROLES, LEAVES, NO_ROLES, TAG_ROLES

CONTROLS = ("input", "select", "textarea", "button")
_NEVER_SHOWN = {"head", "script", "style", "template", "noscript", "datalist", "link", "meta", "title"}
_BREAKING = """address article aside blockquote body br button caption center dd details dialog div dl dt fieldset
figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr input legend li main menu meter nav ol p pre progress
search section select summary table tbody td textarea tfoot th thead tr ul"""
_BREAKING_TAGS = frozenset(_BREAKING.split())
_OF_LOOKS = frozenset(("class", "id", "hidden", "open", "type", "style", "contenteditable", "role"))
_HIDING_STYLE = re.compile(r"(?i)(^|[;\s])(display\s*:\s*none|visibility\s*:\s*(hidden|collapse))")
_DISPLAY = re.compile(r"(?i)(?:^|[;\s])display\s*:\s*([\w-]+)")


def type_of(control: Node) -> str:
    usual = {"input": "text", "button": "submit"}.get(control.tag)
    return (control.get("type") or usual).lower() if usual else control.tag


@dataclass(frozen=True)
class Looks:
    """What an element's tag and attributes say, wherever it stands."""

    kind: str
    is_hidden: bool
    is_leaf: bool  # its content is left out of the page's text, as a field's content is
    is_folded: bool  # only its summary shows
    breaks_text: bool
    is_named_a_highlight: bool
    role: str | None  # None where more than this decides


def looks_of(element: Node) -> Looks:
    return _looks(element.tag, *[pair for pair in element.items() if pair[0] in _OF_LOOKS])


@lru_cache(maxsize=4096)  # a site's pages repeat few kinds of element
def _looks(tag: str, *pairs: tuple[str, str]) -> Looks:
    attributes = dict(pairs)
    is_editable = attributes.get("contenteditable", "false") != "false"
    display = _DISPLAY.search(attributes.get("style", ""))
    return Looks(
        kind=_kind_of(tag, attributes),
        is_hidden=_is_hidden(tag, attributes),
        is_leaf=tag in LEAVES or is_editable,
        is_folded=tag == "details" and "open" not in attributes,
        breaks_text=display[1].lower() not in ("inline", "contents") if display else tag in _BREAKING_TAGS,
        is_named_a_highlight=tag == "mark" or bool(HIGHLIGHT_CLASS.search(attributes.get("class", ""))),
        role=_plain_role(tag, attributes.get("role", "").split(), is_editable),
    )


def _kind_of(tag: str, attributes: dict[str, str]) -> str:
    """As `kindsOfElements` in survey.js writes it."""
    if classes := attributes.get("class", "").strip():
        return f"{tag}.{classes}"
    return f"{tag}#{attributes['id']}" if attributes.get("id") else ""


def _is_hidden(tag: str, attributes: dict[str, str]) -> bool:
    if tag in _NEVER_SHOWN or "hidden" in attributes or (tag == "dialog" and "open" not in attributes):
        return True
    if tag == "input" and attributes.get("type", "").lower() == "hidden":
        return True
    return "style" in attributes and _HIDING_STYLE.search(attributes["style"]) is not None


def is_highlight(element: Node, looks: Looks) -> bool:
    """Whether the element marks letters that a search found. Those letters are part of the text around them."""
    if looks.breaks_text or len(element):
        return False
    return _is_marked(element) or (
        element.tag == "span" and not element.get("class") and any(map(_is_marked, _touching(element)))
    )


def _is_marked(element: Node) -> bool:
    is_named_so = looks_of(element).is_named_a_highlight
    return not len(element) and (is_named_so or (element.tag == "span" and _is_inside_a_word(element)))


def _is_inside_a_word(element: Node) -> bool:
    sibling, parent, own = element.getprevious(), element.getparent(), element.text or ""
    before = (sibling.tail if sibling is not None else parent.text if parent is not None else "") or ""
    joins = ((before[-1:], own[:1]), (own[-1:], (element.tail or "")[:1]))
    return any((first.islower() or first.isupper()) and second.islower() for first, second in joins)


def _touching(element: Node) -> list[Node]:
    before, after = element.getprevious(), element.getnext()
    pairs = ((before, before is not None and before.tail), (after, element.tail))
    return [sibling for sibling, between in pairs if sibling is not None and not between]


def role_of(element: Node, looks: Looks) -> str:
    return _role_by_attributes(element) if looks.role is None else looks.role


def _plain_role(tag: str, stated: list[str], is_editable: bool) -> str | None:
    if tag in ("iframe", "frame"):
        return "frame"
    if is_editable:
        return "textbox"
    if stated:
        return "" if stated[0] in NO_ROLES else stated[0]
    return TAG_ROLES.get(tag) or None


def _role_by_attributes(element: Node) -> str:
    match element.tag:
        case "a" if "href" in element.attrib:
            return "link"
        case "input":
            return INPUT_ROLES.get(type_of(element), "textbox")
        case "select" if element.get("aria-hidden") != "true":  # else a widget replaces it
            return "listbox" if is_a_list_box(element) else "combobox"
        case "th":
            return "rowheader" if _heads_a_row(element) else "columnheader"
        case "section" if element.get("aria-label") or "aria-labelledby" in element.attrib:
            return "region"
    return ""


def is_a_list_box(select: Node) -> bool:
    size = select.get("size", "")
    return "multiple" in select.attrib or (size.isdecimal() and int(size) > 1)


def _heads_a_row(header: Node) -> bool:
    if header.get("scope") == "row":
        return True
    row = header.getparent()
    return next(header.iterancestors("thead"), None) is None and row is not None and row.find("td") is not None
