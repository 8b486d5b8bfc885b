"""Sends a write once, from outside Chromium, since Chromium repeats a request when its connection drops."""

import asyncio
from dataclasses import dataclass, field, replace
from urllib.parse import urljoin

from playwright.async_api import Error as PlaywrightError

from wellworn.core.workflow.request import SOCKET, origin
from wellworn.replayer.writes import cookies, site_data
from wellworn.replayer.writes.browser_headers import Source
from wellworn.replayer.writes.client import Client
from wellworn.replayer.writes.exchange import NoReply, NotSent, WireReply, WireRequest
from wellworn.replayer.writes.fake_writes import FakeWrites, PageReply
from wellworn.replayer.writes.handed import Handed
from wellworn.replayer.writes.interception import Paused
from wellworn.replayer.writes.reply import Reply

LONGEST_REPLY = 200_000  # the most bytes of a reply's text that are kept
MOST_REDIRECTS = 3
_SPENT_HEADERS = {"content-encoding", "content-length", "transfer-encoding", "set-cookie"}


@dataclass(frozen=True)
class Sender:
    client: Client
    always_natively: bool
    fake_writes: FakeWrites | None
    _under_way: set[asyncio.Task[Reply]] = field(default_factory=set)

    def is_native(self, paused: Paused) -> bool:
        """Whether the browser itself sends the request, and so may repeat it."""
        if paused.request.method == SOCKET:
            return paused.is_polled
        return self.always_natively or not paused.is_whole

    async def send(self, paused: Paused, handed: Handed | None = None) -> Reply:
        """`handed` is told of the reply before the page gets it."""
        if self.fake_writes and (fake := self.fake_writes.intercept(paused.request, paused.is_page, paused.headers)):
            return await _answered(paused, paused.request.url, fake, handed)
        if self.is_native(paused) or paused.request.method == SOCKET:
            await (paused.proceed_and_hold(handed.keep) if handed and paused.is_data else paused.proceed())
            return Reply(is_page=paused.is_page)
        sending = asyncio.create_task(self._send_from_outside(paused, handed))
        self._under_way.add(sending)
        sending.add_done_callback(self._under_way.discard)
        await asyncio.wait([sending])
        return Reply(is_page=paused.is_page, was_lost=True) if sending.cancelled() else sending.result()

    def hang_up(self) -> None:
        """Cancels writes in progress. One that waits for its connection must not be sent after its run ends."""
        for sending in self._under_way:
            sending.cancel()

    async def _send_from_outside(self, paused: Paused, handed: Handed | None) -> Reply:
        request = WireRequest(paused.request.method, paused.request.url, paused.headers, paused.body)
        try:
            source = await self._source_of(paused, request)
            reply = await self._follow(await self.client.complete(request, source), source)
            lines = await self._apply(reply, request, source)
        except NotSent as error:
            await paused.fail()
            return Reply(is_page=paused.is_page, connected=False, was_lost=True, text=str(error))
        except (NoReply, PlaywrightError):
            await paused.fail()
            return Reply(is_page=paused.is_page, was_lost=True)
        if reply.is_cut and not _location(reply.url, _lasting_headers(reply)):  # a redirect needs no body
            await paused.fail()
            return Reply(is_page=paused.is_page, was_lost=True)
        answer = PageReply(reply.status, _lasting_headers(reply), reply.body)
        if self.fake_writes:
            self.fake_writes.keep(answer)
        set_cookies = [{"name": "Set-Cookie", "value": line} for line in lines]
        told = await _answered(paused, reply.url, replace(answer, headers=[*answer.headers, *set_cookies]), handed)
        return replace(told, was_redirected=reply.url != request.url)

    async def _apply(self, reply: WireReply, request: WireRequest, source: Source) -> list[str]:
        """Does what Chromium omits for a reply that it is given. Returns the Set-Cookie lines that are left to it."""
        client, lines = self.client, reply.all_of("set-cookie")
        partitioned = list(filter(cookies.is_partitioned, lines))
        if (partitioned or reply.all_of("clear-site-data")) and await client.has_credentials(request, source):
            if client.context:
                await site_data.clear_storage_and_cache(client.context, reply)
            if reply.clears("cookies"):
                await cookies.take_from(client.jar, reply, source.top)
                return []
            await cookies.store(client.jar, partitioned, reply.url, source.top)
        return [line for line in lines if line not in partitioned]

    async def _source_of(self, paused: Paused, request: WireRequest) -> Source:
        tab = await paused.tab_address()
        pages = self.client.pages
        top = tab or (pages[0].url if pages else self.client.site)
        # A page may hide both headers by its referrer policy.
        named = [address for address in (request.header("origin"), request.header("referer")) if address != "null"]
        sender = next(filter(None, named), top if top.startswith("http") else self.client.site)
        if not paused.is_page:
            return Source("empty", "no-cors" if paused.is_beacon else "cors", sender, top)
        if tab is None:
            return Source("iframe", "navigate", sender, top)
        was_opened = request.method == "GET" and not any(named)  # as from the address bar
        return Source("document", "navigate", None if was_opened else sender, request.url)

    async def _follow(self, request: WireRequest, source: Source) -> WireReply:
        """Sends the request, and follows a 307 or 308. If the browser followed it, the guard would see a repeat."""
        first, reply, visited = request, await self.client.send(request), {request.url}
        while reply.status in (307, 308) and len(visited) <= MOST_REDIRECTS:
            onward = _location(reply.url, _lasting_headers(reply)).partition("#")[0]
            if not onward or onward in visited or origin(onward) != origin(request.url):
                break
            visited.add(onward)
            if await self.client.has_credentials(first, source):
                request = await self.client.redirected(request, reply, onward, source)
            else:
                request = replace(request, url=onward)
            try:
                reply = await self.client.send(request)
            except NotSent as error:  # the first address has received the write
                raise NoReply(str(error)) from None
        return reply


def _lasting_headers(reply: WireReply) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in reply.headers if name.lower() not in _SPENT_HEADERS]


def _location(url: str, headers: list[dict[str, str]]) -> str:
    try:
        return next((urljoin(url, h["value"]) for h in headers if h["name"].lower() == "location"), "")
    except ValueError:
        return ""


async def _answered(paused: Paused, url: str, answer: PageReply, handed: Handed | None) -> Reply:
    if handed:
        handed.note_reply(WireReply(url, answer.status, [(h["name"], h["value"]) for h in answer.headers], answer.body))
    await paused.fulfil(answer.status, answer.headers, answer.body)
    text = answer.body[:LONGEST_REPLY].decode(errors="replace")
    return Reply(answer.status, _location(url, answer.headers), text, paused.is_page)
