"""Fills in a request for the site's data. A value stays text wherever it stands."""

import json
import re
from collections.abc import Callable, Iterator
from urllib.parse import quote
from xml.sax.saxutils import escape

from wellworn.core.errors import BadInput
from wellworn.core.workflow import template
from wellworn.core.workflow.model import DataRequest
from wellworn.core.workflow.request import absolute
from wellworn.core.workflow.template import Slot, Values

Encoder = Callable[[str, bool], str]  # is told whether the text stands between double quotes


def url_of(request: DataRequest, site: str, values: Values) -> str:
    url = absolute(_filled(request.address, values, _for_an_address), site)
    pairs = [
        f"{quote(name, safe='[]')}={quote(_filled(text, values, _for_a_filter), safe='')}"
        for name, texts in request.query.items()
        for text in ([texts] if isinstance(texts, str) else texts)
    ]
    return url + ("&" if "?" in url else "?") * bool(pairs) + "&".join(pairs)


def body_of(request: DataRequest, values: Values) -> tuple[str, str]:
    """The body, and its content type."""
    written = request.body or ""
    if written.startswith(("{", "[")):
        return _filled(written, values, _for_json), "application/json"
    if written.startswith("<"):
        return _filled(written, values, lambda text, _: escape(text, {'"': "&quot;", "'": "&apos;"})), "text/xml"
    return _filled(written, values, _for_an_address), "application/x-www-form-urlencoded" if written else ""


def with_quoting(written: str) -> Iterator[tuple[str | Slot, bool]]:
    """Each part of a template, and whether a double quote is open after it."""
    is_quoted = False
    for part in template.parse(written):
        if isinstance(part, str):
            is_quoted ^= re.sub(r"\\.", "", part).count('"') % 2 == 1
        yield part, is_quoted


def _filled(written: str, values: Values, encode: Encoder) -> str:
    return "".join(
        part if isinstance(part, str) else encode(_text_of(part, values), is_quoted)
        for part, is_quoted in with_quoting(written)
    )


def _text_of(slot: Slot, values: Values) -> str:
    if slot.conversion != "id":
        return template.convert(slot, values)
    ids = template.ids_in(values).get(slot.name, [])
    if len(ids) != 1:
        raise BadInput(f"A request for data needs the one id of {slot.name}. Give the write an entry under `ids`.")
    return ids[0]


def _for_an_address(text: str, is_quoted: bool) -> str:
    return quote(text, safe="")


def _for_a_filter(text: str, is_quoted: bool) -> str:
    """A field of the query may hold JSON, or an expression such as title~"${title}"."""
    return json.dumps(text, ensure_ascii=False)[1:-1] if is_quoted else text


def _for_json(text: str, is_quoted: bool) -> str:
    if not (is_quoted or re.fullmatch(r"-?\d+(\.\d+)?|true|false", text)):
        raise BadInput(f"A request for data needs a number in place of {text!r}.")
    return _for_a_filter(text, is_quoted)
