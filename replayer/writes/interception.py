"""Has the browser hold each request until it is told what to do with it."""

import base64
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from wellworn.core.workflow.request import Outgoing, read_fields

WATCHED_TYPES = ("Document", "XHR", "Fetch", "Ping", "Other")  # the rest can only be GETs, and keep their cache


class Paused:
    """A request that the browser holds."""

    def __init__(self, cdp: CDPSession, event: dict[str, Any]) -> None:
        self._cdp = cdp
        self._id = event["requestId"]
        request = event["request"]
        self.was_blocked = False
        self.frame: str = event.get("frameId", "")
        self.is_redirect = "redirectedRequestId" in event
        self.is_page = event["resourceType"] == "Document"
        self.is_beacon = event["resourceType"] == "Ping"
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


async def watch(cdp: CDPSession, judge: Callable[[Paused], Awaitable[None]]) -> None:
    """On the browser's own session this sees every tab, worker and cross-site frame, and leaves the cache on."""

    async def on_pause(event: dict[str, Any]) -> None:
        await judge(Paused(cdp, event))

    cdp.on("Fetch.requestPaused", on_pause)
    await cdp.send("Fetch.enable", {"patterns": [{"resourceType": kind} for kind in WATCHED_TYPES]})
