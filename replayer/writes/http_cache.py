"""Keeps the browser's cache from answering for pages and data. Scripts, styles and images stay cached.

A write changes pages at addresses that nobody can tell, and so does a colleague. A form from the cache would send old
values back.
"""

import re
from contextlib import suppress
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from playwright.async_api import BrowserContext
from playwright.async_api import Error as PlaywrightError

from wellworn.core.workflow.model import SAFE_METHODS, Workflow
from wellworn.core.workflow.request import origin
from wellworn.replayer.writes.browser_headers import relation
from wellworn.replayer.writes.exchange import WireReply, WireRequest
from wellworn.replayer.writes.held_reply import HeldReply
from wellworn.replayer.writes.interception import Paused, ReplyHandler
from wellworn.replayer.writes.script_options import has_own_headers, options_of

NO_CACHE = {"Cache-Control": "no-cache"}
_PROGRAM_FILE = re.compile(r"\.(m?js|css|wasm|svg|png|woff2?)$")  # some pages load these with fetch
_stored: WeakKeyDictionary[BrowserContext, set[str]] = WeakKeyDictionary()  # the addresses of data that may be cached


def may_hold_records(paused: Paused) -> bool:
    is_data = paused.is_data and not _PROGRAM_FILE.search(urlsplit(paused.request.url).path)
    return (paused.is_page or is_data) and paused.request.method in SAFE_METHODS


def takes_a_header(paused: Paused, site: str) -> bool:
    """Whether the request may say no-cache. To another origin, that would cost a preflight that the site may refuse."""
    asked = _asked(paused)
    sender = asked.header("origin") or asked.header("referer") or site
    return paused.is_page or origin(asked.url) == origin(sender)


def is_plain(paused: Paused) -> bool:
    """Whether CDP shows all its headers rightly. To add a header, we must send the others back."""
    return not (paused.is_data and has_own_headers(_asked(paused)))


def is_of_the_site(paused: Paused, workflow: Workflow) -> bool:
    """Whether it asks for the site's own data, and not a public file such as a translation."""
    asked = _asked(paused)
    return (
        bool(asked.header("cookie") or asked.header("authorization"))
        or any(origin(asked.url) in sends.request for write in workflow.writes for sends in write.sends)
        or relation(workflow.site, asked.url) != "cross-site"
    )


async def proceed_fresh(
    paused: Paused, context: BrowserContext, site: str, then: ReplyHandler, *, is_proof: bool
) -> None:
    """For data that cannot always say no-cache. It acts for a proof, or if an earlier reply may be cached."""
    stored, url, headers = _stored.setdefault(context, set()), paused.request.url, None
    if is_proof or url in stored:
        if takes_a_header(paused, site) and not (await options_of(_asked(paused), context.pages)).odd_headers:
            headers = NO_CACHE
        elif url in stored:
            await clear(context)

    async def note(held: HeldReply) -> None:
        if _is_reusable(held.head):
            stored.add(url)
        await then(held)

    await paused.proceed_and_hold(note, headers)


async def clear(context: BrowserContext) -> None:
    """CDP cannot remove a single entry."""
    stored = _stored.setdefault(context, set())
    gone = set(stored)
    with suppress(PlaywrightError, IndexError):  # the page is gone
        cdp = await context.new_cdp_session(context.pages[0])
        await cdp.send("Network.clearBrowserCache")
        stored -= gone
        await cdp.detach()


def _is_reusable(reply: WireReply) -> bool:
    """Whether a cache may use the reply again without asking the site."""
    control = ",".join(reply.all_of("cache-control")).lower()
    if "no-store" in control or "no-cache" in control:
        return False
    if stated := re.findall(r"(?:max-age|stale-while-revalidate)=(\d+)", control):
        return any(seconds.strip("0") for seconds in stated)
    return bool(reply.all_of("expires") or reply.all_of("last-modified")) or reply.status in (300, 301, 308, 410)


def _asked(paused: Paused) -> WireRequest:
    return WireRequest(paused.request.method, paused.request.url, paused.headers)
