"""The guard on outgoing requests. Whatever is not known to be harmless stays in, but for the write that is due."""

import asyncio
import base64
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urljoin

from playwright.async_api import APIResponse, BrowserContext, CDPSession
from playwright.async_api import Error as PlaywrightError

from wellworn.core.errors import BadInput
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Sends, Workflow
from wellworn.core.workflow.request import SAFE_METHODS, Outgoing, holds, origin, read_fields
from wellworn.core.workflow.template import Values
from wellworn.replayer.page.tabs import tell_of_block
from wellworn.replayer.writes.fake_writes import FakeWrites, PageReply

REPLY_TIMEOUT_MS = 60_000
WATCHED_TYPES = ("Document", "XHR", "Fetch", "Ping", "Other")  # the rest can only be GETs, and keep their cache
_NEVER_CONNECTED = ("ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN")
_SPENT_HEADERS = {"content-encoding", "content-length", "transfer-encoding", "set-cookie"}

Policy = Literal["send", "send natively", "dry run"]


@dataclass
class Reply:
    status: int | None = None  # None where no reply came, or the browser took it
    location: str = ""
    text: str = ""
    is_page: bool = False
    connected: bool = True
    was_lost: bool = False

    @property
    def is_refusal(self) -> bool:
        """499 is a proxy's word for a client that left, while the site may have gone on."""
        return self.status is not None and 400 <= self.status < 499


@dataclass
class Permit:
    """Lets each of a step's requests out once."""

    due: list[Sends]
    enter: Callable[[Outgoing], None]  # puts the write in the ledger; the request leaves only after it returns
    replies: list[Reply] = field(default_factory=list)
    under_way: int = 0
    held_back: Outgoing | None = None  # wrong, or stopped by a dry run
    wrong: list[str] = field(default_factory=list)
    error: Exception | None = None
    progress: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def is_spent(self) -> bool:
        return not self.under_way and bool(not self.due or self.held_back or self.error)


class Paused:
    """A request that the browser holds until it is told what to do."""

    def __init__(self, cdp: CDPSession, event: dict[str, Any]) -> None:
        self._cdp, self._id = cdp, event["requestId"]
        request = event["request"]
        self.was_blocked = False
        self.frame: str = event.get("frameId", "")
        self.is_redirect = "redirectedRequestId" in event
        self.type: str = event["resourceType"]
        self.headers: dict[str, str] = request["headers"]
        entries = request.get("postDataEntries", [])
        self.body = b"".join(base64.b64decode(entry.get("bytes", "")) for entry in entries)
        self.is_whole = all("bytes" in entry for entry in entries) and bool(entries or not request.get("hasPostData"))
        self.request = Outgoing(request["method"], request["url"], read_fields(request["url"], self.headers, self.body))

    async def proceed(self, headers: dict[str, str] | None = None) -> None:
        extra = {"headers": [{"name": k, "value": v} for k, v in (self.headers | headers).items()]} if headers else {}
        await self._answer("continueRequest", extra)

    async def block(self) -> None:
        self.was_blocked = True
        await self._answer("failRequest", {"errorReason": "Aborted"})  # which leaves the page as it is

    async def fulfil(self, status: int, headers: list[dict[str, str]], body: bytes) -> None:
        content = base64.b64encode(body).decode()
        reply = {"responseCode": status, "responsePhrase": "-", "responseHeaders": headers, "body": content}
        await self._answer("fulfillRequest", reply)

    async def _answer(self, verb: str, details: dict[str, Any]) -> None:
        with suppress(PlaywrightError):  # the page has left, or the browser is gone
            await self._cdp.send(f"Fetch.{verb}", {"requestId": self._id, **details})


class Guard:
    def __init__(self, context: BrowserContext, workflow: Workflow, values: Values, policy: Policy) -> None:
        self.context, self.workflow, self.values, self.policy = context, workflow, values, policy
        self.permit: Permit | None = None
        self.signing_in = False
        self.wants_fresh = False
        self.blocked: list[Outgoing] = []
        self.at_most_once = True
        self.fake_writes: FakeWrites | None = None
        self.screen: Callable[[Paused], Awaitable[bool]] | None = None  # an agent's policy: True if it has decided
        self._bound_for: dict[str, str] = {}  # by frame, the address that its page set out for

    async def judge(self, paused: Paused) -> None:
        if paused.type == "Document" and not paused.is_redirect:
            self._bound_for[paused.frame] = paused.request.url
        await self._decide(paused)
        if paused.type == "Document" and paused.was_blocked:
            await tell_of_block(self.context, self._bound_for.get(paused.frame, ""))

    async def _decide(self, paused: Paused) -> None:
        request = paused.request
        if self.screen and await self.screen(paused):
            return None
        if request.method in SAFE_METHODS:
            # On another origin the header would cost a preflight that the site may refuse.
            own = paused.type == "Document" or origin(request.url) == origin(self.workflow.site)
            return await paused.proceed({"Cache-Control": "no-cache"} if self.wants_fresh and own else None)
        permit = self.permit
        aimed = [sends for sends in permit.due if self.fits(request, sends, fields=False)] if permit else []
        right = next((sends for sends in aimed if self.fits(request, sends)), None)
        if permit and right and not (permit.held_back or permit.error or self._is_query(request)):
            return await self._let_out(paused, permit, right)
        if self.signing_in or self._is_query(request) or self._is_among(self.workflow.reads, request):
            return await paused.proceed()
        if self.is_background(request):
            return await (paused.block() if self.policy == "dry run" else paused.proceed())
        if permit and aimed and not permit.held_back:
            permit.held_back, permit.wrong = request, request.wrong_fields(aimed[0], self.values)
            permit.progress.set()
        if paused.type != "Ping":
            self.blocked.append(request)
        return await paused.block()

    def knows(self, request: Outgoing) -> bool:
        """Whether the workflow speaks of this request, as a write or as harmless."""
        harmless = [*self.workflow.reads, *self.workflow.background]
        return bool(self._writes_like(request)) or self._is_query(request) or self._is_among(harmless, request)

    def is_background(self, request: Outgoing) -> bool:
        return self._is_among(self.workflow.background, request)

    def fits(self, request: Outgoing, sends: Sends, *, fields: bool = True) -> bool:
        try:
            goes_there = request.goes_to(sends, self.workflow.site, self.values)
            return goes_there and not (fields and request.wrong_fields(sends, self.values))
        except BadInput:  # it names a value that is yet to be read
            return False

    def _writes_like(self, request: Outgoing) -> list[Sends]:
        """The writes that this may be: early, repeated, or with wrong values."""
        return [
            sends
            for step in self.workflow.writes
            for sends in step.sends
            if self.fits(request, sends, fields=False)
            and all(
                name in request.fields if template.names(text) else holds(request.fields.get(name, []), text, {})
                for name, text in sends.fields.items()
            )
        ]

    def _is_query(self, request: Outgoing) -> bool:
        """Not so where a write has a field of that name for the user's text."""
        typed = (template.names(sends.fields.get("query", "")) for sends in self._writes_like(request))
        return request.is_query and not any(typed)

    def _is_among(self, harmless: list[Sends], request: Outgoing) -> bool:
        """What looks like a write passes only by something that tells it from that write."""
        writes = self._writes_like(request)
        return any(
            self.fits(request, known) and all(_marks(known) - _marks(write) for write in writes) for known in harmless
        )

    async def _let_out(self, paused: Paused, permit: Permit, sends: Sends) -> None:
        permit.due.remove(sends)
        permit.under_way += 1
        try:
            if self.policy == "dry run":
                permit.held_back = paused.request
                await paused.block()
                return
            self.at_most_once &= not self._is_native(paused)
            if await self._entered(paused, permit):
                permit.replies.append(await self.send(paused))
        finally:
            permit.under_way -= 1
            permit.progress.set()

    async def _entered(self, paused: Paused, permit: Permit) -> bool:
        try:
            permit.enter(paused.request)
        except OSError as error:
            permit.error = error
            await paused.block()
        return permit.error is None

    def _is_native(self, paused: Paused) -> bool:
        return self.policy == "send natively" or not paused.is_whole

    async def send(self, paused: Paused) -> Reply:
        """Chromium repeats a POST when a kept-alive connection drops, so the write is sent from outside it."""
        if self.fake_writes and (
            fake := self.fake_writes.intercept(paused.request, paused.type == "Document", paused.headers)
        ):
            return await _answered(paused, paused.request.url, fake)
        if self._is_native(paused):
            await paused.proceed()
            return Reply(is_page=paused.type == "Document")
        try:
            response = await self._fetch(paused, paused.request.url)
            body = await response.body()
            await response.dispose()
        except PlaywrightError as error:
            await paused.fulfil(502, [{"name": "Content-Type", "value": "text/plain"}], b"No reply came.")
            connected = not any(code in error.message.partition("\n")[0] for code in _NEVER_CONNECTED)
            return Reply(is_page=paused.type == "Document", connected=connected, was_lost=True)
        headers = [{"name": h["name"], "value": h["value"]} for h in response.headers_array]
        answer = PageReply(response.status, [h for h in headers if h["name"].lower() not in _SPENT_HEADERS], body)
        if self.fake_writes:
            self.fake_writes.keep(answer)
        return await _answered(paused, response.url, answer)

    async def _fetch(self, paused: Paused, url: str, hops: int = 3) -> APIResponse:
        response = await self.context.request.fetch(
            url,
            method=paused.request.method,
            headers=paused.headers,
            data=paused.body or None,
            max_retries=0,
            max_redirects=0,
            timeout=REPLY_TIMEOUT_MS,
        )
        onward = urljoin(url, response.headers.get("location", ""))
        # These two say that the request was not taken, and belongs elsewhere.
        if response.status in (307, 308) and hops and onward != url and origin(onward) == origin(url):
            return await self._fetch(paused, onward, hops - 1)
        return response


async def _answered(paused: Paused, url: str, answer: PageReply) -> Reply:
    await paused.fulfil(answer.status, answer.headers, answer.body)
    location = next((urljoin(url, h["value"]) for h in answer.headers if h["name"].lower() == "location"), "")
    return Reply(answer.status, location, answer.body[:200_000].decode(errors="replace"), paused.type == "Document")


def _marks(sends: Sends) -> set[object]:
    """All that a request must have to be this one."""
    path, _, query = sends.request.partition("?")
    parts = {part for part in enumerate(path.split("/")) if part[1] != "*"}
    return {*parts, *re.findall("[^&]+", query), *sends.fields.items()}


async def watch(cdp: CDPSession, judge: Callable[[Paused], Awaitable[None]]) -> None:
    """On the browser's own session this sees every tab, worker and cross-site frame, and leaves the cache on."""

    async def on_pause(event: dict[str, Any]) -> None:
        await judge(Paused(cdp, event))

    cdp.on("Fetch.requestPaused", on_pause)
    await cdp.send("Fetch.enable", {"patterns": [{"resourceType": kind} for kind in WATCHED_TYPES]})
