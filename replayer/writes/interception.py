"""Makes the browser pause each request and each WebSocket message until the guard decides on it."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import BrowserContext, CDPSession
from playwright.async_api import Error as PlaywrightError

from wellworn.core.workflow.bodies import calls_in, message_body, polled_messages, read_fields
from wellworn.core.workflow.request import SOCKET, Outgoing, socket_address
from wellworn.replayer.writes.held_reply import HeldReply

WATCHED_TYPES = ("Document", "XHR", "Fetch", "Ping", "Other")  # the rest can only be GETs, and keep their cache
Decide = Callable[["Paused"], Awaitable[None]]
ReplyHandler = Callable[[HeldReply], Awaitable[None]]


class Paused(ABC):
    """Something that the page wants to send."""

    frame = ""
    is_redirect = is_page = is_data = is_beacon = was_blocked = False
    is_whole = True  # all of its body could be read
    is_polled = False  # it is a POST that stands in for a WebSocket's messages

    def __init__(self, method: str, url: str, headers: dict[str, str], body: bytes) -> None:
        self.headers = headers
        self.body = body
        self._messages = polled_messages(method, url, body)
        if self._messages:
            self.is_polled = True
            self.request = Outgoing(SOCKET, socket_address(url), read_fields("", {}, self._messages[0]))
        else:
            self.request = Outgoing(method, url, read_fields(url, headers, body))

    def read_as(self, charset: str) -> None:
        """Reads the fields again in `charset`. A form is sent in its page's charset, but the request omits it."""
        method, url = self.request.method, self.request.url
        self.request = Outgoing(method, url, read_fields(url, self.headers, self.body, charset))

    @property
    def calls(self) -> list[Outgoing]:
        """Each call of a batch, or else the one request."""
        method, url = self.request.method, self.request.url
        calls = self._messages or calls_in(self.body)
        return [Outgoing(method, url, read_fields(url, {}, call)) for call in calls] or [self.request]

    @abstractmethod
    async def proceed(self, headers: dict[str, str] | None = None) -> None: ...

    @abstractmethod
    async def block(self) -> None: ...

    @abstractmethod
    async def fulfil(self, status: int, headers: list[dict[str, str]], body: bytes) -> None:
        """Gives the page this reply, without asking the site."""

    async def proceed_and_hold(self, deal_with: ReplyHandler, headers: dict[str, str] | None = None) -> None:
        """The page gets the reply only when `deal_with` hands it over."""
        await self.proceed(headers)

    async def fail(self) -> None:
        """Tells the page that its connection broke."""
        await self.block()

    async def tab_address(self) -> str | None:
        """The address of the request's tab, or None if the request comes from a frame or a worker."""
        return None


class PausedRequest(Paused):
    def __init__(self, cdp: CDPSession, event: dict[str, Any], handlers: dict[str, ReplyHandler]) -> None:
        request = event["request"]
        entries = request.get("postDataEntries", [])
        body = b"".join(base64.b64decode(entry.get("bytes", "")) for entry in entries)
        super().__init__(request["method"], request["url"], request["headers"], body)
        self._cdp = cdp
        self._id = event["requestId"]
        self._handlers = handlers
        self.frame = event.get("frameId", "")
        self.is_redirect = "redirectedRequestId" in event
        self.is_page = event["resourceType"] == "Document"
        self.is_data = event["resourceType"] in ("XHR", "Fetch")
        self.is_beacon = event["resourceType"] == "Ping"
        self.is_whole = all("bytes" in entry for entry in entries) and bool(entries or not request.get("hasPostData"))

    async def proceed(self, headers: dict[str, str] | None = None) -> None:
        await self._answer("continueRequest", self._with(headers))

    async def proceed_and_hold(self, deal_with: ReplyHandler, headers: dict[str, str] | None = None) -> None:
        self._handlers[self._id] = deal_with
        await self._answer("continueRequest", {"interceptResponse": True, **self._with(headers)})

    def _with(self, headers: dict[str, str] | None) -> dict[str, Any]:
        if not headers:
            return {}
        # The paused request lacks its partitioned cookies. Without the header, Chromium adds them all.
        kept = {name: value for name, value in self.headers.items() if name.lower() != "cookie"}
        return {"headers": [{"name": name, "value": value} for name, value in (kept | headers).items()]}

    async def block(self) -> None:
        self.was_blocked = True
        await self._answer("failRequest", {"errorReason": "Aborted"})  # which leaves the page as it is

    async def fulfil(self, status: int, headers: list[dict[str, str]], body: bytes) -> None:
        content = base64.b64encode(body).decode()
        lines = "\0".join(f"{header['name']}: {header['value']}" for header in headers)
        head = base64.b64encode(lines.encode(errors="surrogateescape")).decode()  # a value need not be UTF-8
        reply = {"responseCode": status, "responsePhrase": "-", "binaryResponseHeaders": head, "body": content}
        await self._answer("fulfillRequest", reply)

    async def fail(self) -> None:
        await self._answer("failRequest", {"errorReason": "ConnectionClosed"})

    async def tab_address(self) -> str | None:
        try:
            target = (await self._cdp.send("Target.getTargetInfo", {"targetId": self.frame}))["targetInfo"]
        except PlaywrightError:  # a frame that shares its parent's process is not a CDP target
            return None
        return str(target["url"]) if target["type"] == "page" else None

    async def _answer(self, verb: str, details: dict[str, Any]) -> None:
        with suppress(PlaywrightError):  # the page or the browser is gone
            await self._cdp.send(f"Fetch.{verb}", {"requestId": self._id, **details})


class PausedMessage(Paused):
    """A WebSocket message. `page/sockets.js` holds the message, and sends it once `may_go` is true."""

    def __init__(self, url: str, message: str | bytes) -> None:
        super().__init__(SOCKET, socket_address(url), {}, message_body(message))
        self.may_go = False

    async def proceed(self, headers: dict[str, str] | None = None) -> None:
        self.may_go = True

    async def block(self) -> None:
        self.was_blocked = True

    async def fulfil(self, status: int, headers: list[dict[str, str]], body: bytes) -> None:
        pass  # a message has no reply of its own


async def watch(cdp: CDPSession, decide: Decide) -> None:
    """Pauses requests for `decide`, and leaves the cache on.

    On the browser's own CDP session, this covers every tab, worker and cross-site frame.
    """
    handlers: dict[str, ReplyHandler] = {}  # by request

    async def on_pause(event: dict[str, Any]) -> None:
        if "responseStatusCode" in event or "responseErrorReason" in event:
            await handlers.pop(event["requestId"], HeldReply.hand_over)(HeldReply(cdp, event))
        else:
            await decide(PausedRequest(cdp, event, handlers))

    cdp.on("Fetch.requestPaused", on_pause)
    await cdp.send("Fetch.enable", {"patterns": [{"resourceType": kind} for kind in WATCHED_TYPES]})


async def watch_sockets(context: BrowserContext, decide: Decide) -> None:
    async def may_send(_: object, url: object, text: object, is_base64: object) -> bool:
        message = PausedMessage(str(url), base64.b64decode(str(text)) if is_base64 else str(text))
        await decide(message)
        return message.may_go

    await context.expose_binding("__wellwornMaySend", may_send)
