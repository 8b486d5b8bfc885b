"""Sends a write once. Chromium repeats a POST when a kept-alive connection drops, so it is sent from outside."""

from dataclasses import dataclass, replace
from urllib.parse import urljoin

from playwright.async_api import APIResponse, BrowserContext
from playwright.async_api import Error as PlaywrightError

from wellworn.core.workflow.request import SOCKET, origin
from wellworn.replayer.writes.fake_writes import FakeWrites, PageReply
from wellworn.replayer.writes.interception import Paused
from wellworn.replayer.writes.reply import Reply

REPLY_TIMEOUT_MS = 60_000
LONGEST_REPLY = 200_000  # of its text, as far as it is kept
_NEVER_CONNECTED = ("ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN")
_SPENT_HEADERS = {"content-encoding", "content-length", "transfer-encoding", "set-cookie"}


@dataclass(frozen=True)
class Sender:
    context: BrowserContext
    always_natively: bool
    fake_writes: FakeWrites | None

    def is_native(self, paused: Paused) -> bool:
        """Whether the browser itself sends it, and so may repeat it."""
        return paused.request.method != SOCKET and (self.always_natively or not paused.is_whole)

    async def send(self, paused: Paused) -> Reply:
        if self.fake_writes and (fake := self.fake_writes.intercept(paused.request, paused.is_page, paused.headers)):
            return await _answered(paused, paused.request.url, fake)
        if self.is_native(paused) or paused.request.method == SOCKET:
            await paused.proceed()
            return Reply(is_page=paused.is_page)
        try:
            response = await self._fetch(paused, paused.request.url)
            body = await response.body()
            await response.dispose()
        except PlaywrightError as error:
            await paused.fulfil(502, [{"name": "Content-Type", "value": "text/plain"}], b"No reply came.")
            connected = not any(code in error.message.partition("\n")[0] for code in _NEVER_CONNECTED)
            return Reply(is_page=paused.is_page, connected=connected, was_lost=True)
        headers = [{"name": h["name"], "value": h["value"]} for h in response.headers_array]
        answer = PageReply(response.status, [h for h in headers if h["name"].lower() not in _SPENT_HEADERS], body)
        if self.fake_writes:
            self.fake_writes.keep(answer)
        reply = await _answered(paused, response.url, answer)
        return replace(reply, was_redirected=response.url != paused.request.url)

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
    return Reply(answer.status, location, answer.body[:LONGEST_REPLY].decode(errors="replace"), paused.is_page)
