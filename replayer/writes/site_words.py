"""The site's own words in a reply that refuses a write."""

import json
import re
from collections.abc import Iterator

import lxml.html
from lxml.etree import LxmlError

from wellworn.core.page.complaints import has_error_class

LONGEST_QUOTE, LONGEST_WORD = 200, 100
_COMPLAINT_KEY = re.compile(r"message|error|detail|reason|title|description|^msg$", re.IGNORECASE)
_CODE_KEY = re.compile(r"code|type|trace|stack|url|^status$|^(request|error)?_?id$", re.IGNORECASE)
_NOT_SHOWN = "//head | //script | //style | //template | //*[@hidden]"
_STYLED_AWAY = "//*[contains(translate(@style, ' ', ''), 'display:none')]"
_AROUND_THE_MESSAGE = "//nav | //header | //footer | //aside | //select | //button | //textarea | //a[not(ancestor::p)]"


def complaint_in(reply: str) -> str:
    """What the reply marks as its complaint, or else the start of its text."""
    try:
        return quoted(" ".join(dict.fromkeys(_in_data(json.loads(reply)))))
    except (ValueError, RecursionError):
        return quoted(_on_page(reply))


def quoted(text: str) -> str:
    """Cuts between words, since a secret that is cut in two would no longer be masked."""
    text = " ".join(text.split())
    if len(text) <= LONGEST_QUOTE:
        return text
    space = text.rfind(" ", LONGEST_QUOTE - LONGEST_WORD, LONGEST_QUOTE + 1)
    return f"{text[:space]} …" if space > 0 else text[:LONGEST_QUOTE]  # some scripts have no spaces


def _in_data(data: object) -> list[str]:
    """Data with no key for a complaint is usually a list of them by field, as in {"email": ["is taken"]}."""
    if isinstance(data, dict) and (named := {key: part for key, part in data.items() if _COMPLAINT_KEY.search(key)}):
        data = named
    return list(_texts(data, ""))


def _texts(data: object, key: str) -> Iterator[str]:
    if isinstance(data, dict):
        for name, part in data.items():
            if not (isinstance(part, str) and _CODE_KEY.search(name) and " " not in part):
                yield from _texts(part, name)
    elif isinstance(data, list):
        for part in data:
            yield from _texts(part, key)
    elif isinstance(data, str) and data.strip():
        yield f"{key}: {data}" if key and not _COMPLAINT_KEY.search(key) else data


def _on_page(html: str) -> str:
    try:
        page = lxml.html.document_fromstring(html.encode(errors="replace"), lxml.html.HTMLParser(encoding="utf-8"))
    except LxmlError:  # it is empty
        return ""
    _drop(page, f"{_NOT_SHOWN} | {_STYLED_AWAY}")
    marked = [one for one in page.iterfind(".//*") if has_error_class(one) or one.get("role") == "alert"]
    outermost = [one for one in marked if not any(parent in marked for parent in one.iterancestors())]
    if said := " ".join(dict.fromkeys(filter(None, map(_text_of, outermost)))):
        return said
    _drop(page, _AROUND_THE_MESSAGE)
    return _text_of(next((one for one in page.iterfind(".//*") if "main" in (one.tag, one.get("role"))), page))


def _drop(page: lxml.html.HtmlElement, path: str) -> None:
    for element in page.xpath(path):
        if element.getparent() is not None:
            element.drop_tree()


def _text_of(element: lxml.html.HtmlElement) -> str:
    return " ".join(" ".join(map(str, element.itertext())).split())
