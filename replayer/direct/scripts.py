"""Notices when a page's scripts change. A direct run never runs scripts, so a new script needs the browser."""

import asyncio
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from email.utils import parsedate_to_datetime
from typing import Any, cast
from urllib.parse import urlsplit

from lxml import etree

from wellworn.core.run_errors import NeedsBrowser
from wellworn.core.workflow.request import origin
from wellworn.replayer.direct.document import Document
from wellworn.replayer.direct.traits import Familiar, Traits, digest_of
from wellworn.replayer.writes.client import Client
from wellworn.replayer.writes.exchange import NoReply, NotSent, WireReply, WireRequest

LONGEST_FRESH_S = 60
MOST_KEPT = 500
_LITERAL = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\d+""")
_OPERAND = r"""(?:["']([^"'\\\n]{1,200})["']|(?<![\w.])(\d{1,15}(?:\.\d{1,9})?(?:e\d)?)(?![\w.]))"""
_COMPARED = re.compile(rf"(?:[=!]=|(?<![=<>])[<>]=?|\bcase)\s?{_OPERAND}|{_OPERAND}\s?(?:[=!]=|[<>](?![<>]))", re.ASCII)
_HANDLERS = etree.XPath("//@*[starts-with(name(), 'on')]")
_CODE_TYPES = re.compile("(?i)|module|.*(java|ecma)script")
_CHANGED = "A script of the page is new, or has changed."


@dataclass(frozen=True)
class _Script:
    reply: WireReply
    traits: Traits
    fresh_until: float


class Scripts:
    """Fetches each script as often as a browser's cache would, and at least once a minute."""

    def __init__(self) -> None:
        self.may_be_newer = True  # than those in the browser's cache
        self._known: dict[str, _Script] = {}

    async def add_traits(self, documents: list[Document], traits: Traits, client: Client) -> None:
        urls = {url for document in documents for url in add_traits_in_html(document, traits)}
        if len(self._known) > MOST_KEPT:
            self._known.clear()
        stale = [url for url in urls if url not in self._known or self._known[url].fresh_until <= time.monotonic()]
        for failure in await asyncio.gather(*(self._fetch(url, client) for url in stale)):
            if failure:
                raise NeedsBrowser(failure)
        for url in urls:
            traits.include(self._known[url].traits)
        traits.add_comparisons()

    async def _fetch(self, url: str, client: Client) -> str | None:
        known = self._known.get(url)
        marks = {"If-None-Match": "etag", "If-Modified-Since": "last-modified"} if known else {}
        asked = {name: text for name, mark in marks.items() if known for text in known.reply.all_of(mark)}
        try:
            reply = await client.fetch(WireRequest("GET", url, asked))
        except (NotSent, NoReply):
            return f"The script {urlsplit(url).path} did not load."
        if known and (reply.status == 304 or (reply.status, reply.body) == (known.reply.status, known.reply.body)):
            self._known[url] = _Script(known.reply, known.traits, time.monotonic() + _freshness(known.reply))
            return None
        self.may_be_newer |= known is not None
        traits, path = Traits(), urlsplit(url).path
        _add_code(traits, path, reply.body.decode(errors="replace") if reply.status == 200 else reply.location)
        self._known[url] = _Script(reply, traits, time.monotonic() + _freshness(reply))
        return None


def has_familiar_scripts(document: Document, familiar: Familiar) -> bool:
    """Whether each script in the page's HTML was seen in at least one row. Script files are not fetched."""
    traits = Traits()
    add_traits_in_html(document, traits)
    return traits.fixed.keys() <= familiar.rows.keys()


def add_traits_in_html(document: Document, traits: Traits) -> list[str]:
    """Returns the addresses of the site's own script files."""
    own, outline = [], set()
    for script in document.html.iter("script"):
        if script.get("src"):
            url = document.address(script.get("src", ""))
            outline.add(url.partition("?")[0])
            if origin(url) == origin(document.reply.url):
                own.append(url)
            else:
                traits.add_varying(url.partition("?")[0], url, _CHANGED)
        elif _CODE_TYPES.fullmatch(script.get("type", "")):
            outline.add(_add_code(traits, "", script.text or ""))
        else:
            traits.add_varying(("data", script.get("type"), script.get("id")), script.text, _CHANGED)
    for handler in cast(list[Any], _HANDLERS(document.html)):
        outline.add(_add_code(traits, handler.attrname, str(handler)))
    if any(meta.get("http-equiv", "").lower() == "refresh" for meta in document.html.iter("meta")):
        outline.add("refresh")
    traits.add(("scripts", sorted(outline)), _CHANGED)
    return own


def _add_code(traits: Traits, place: str, code: str) -> str:
    """Adds the code's traits. Returns its digest without texts and numbers, which may be tokens or record data."""
    skeleton = digest_of((place, _LITERAL.sub("", code)))
    traits.add(skeleton, _CHANGED)
    traits.add_varying(skeleton, code, _CHANGED)
    for found in _COMPARED.finditer(code):
        text, number = found[1] or found[3], found[2] or found[4]
        traits.compared.add(text.casefold() if text else Decimal(number))
    return skeleton


def _freshness(reply: WireReply) -> float:
    """How many seconds the reply stays fresh, by the rules of HTTP caches."""
    control = ",".join(reply.all_of("cache-control")).lower()
    if "no-cache" in control or "no-store" in control:
        return 0
    if stated := re.search(r"(?<!-)max-age=(\d{1,10})", control):
        return min(int(stated[1]), LONGEST_FRESH_S)
    with suppress(ValueError, IndexError):
        age = time.time() - parsedate_to_datetime(reply.all_of("last-modified")[0]).timestamp()
        return min(age / 10, LONGEST_FRESH_S)
    return 0
