"""Records a tab's requests and WebSocket messages, and facts about their replies."""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import BrowserContext, Frame, Page, Request, Response, WebSocket
from playwright.async_api import Error as PlaywrightError

from wellworn.core import trace
from wellworn.core.masking import is_token
from wellworn.core.workflow.bodies import calls_in, flatten, message_body, parsed, polled_messages, read_fields
from wellworn.core.workflow.request import SAFE_METHODS, SOCKET
from wellworn.recorder.background_calls import BackgroundCalls
from wellworn.recorder.exchanges import LARGEST_REPLY, Exchange, Exchanges
from wellworn.recorder.replies import LONGEST_REPLY, Replies
from wellworn.recorder.uploads import Uploads

_KEPT_TYPES = {"document", "xhr", "fetch", "ping", "other"}
_LONGEST_MESSAGE = 1_000_000


class Traffic:
    def __init__(self, add: Callable[[trace.Event], None], background: BackgroundCalls) -> None:
        self.charsets: dict[int, str] = {}  # by tab, of the form that was last used
        self.last_heard = time.monotonic()
        self.unanswered: set[Request] = set()
        self._add = add
        self._background = background
        self._numbers: dict[Request, int] = {}
        self._statuses: dict[Request, int] = {}  # of those whose body is still coming
        self._readings: dict[Request, asyncio.Task[None]] = {}  # of the replies that have not ended
        self._replies = Replies()
        self.exchanges = Exchanges()
        self.uploads = Uploads()

    def follow(self, page: Page, tab: int) -> None:
        page.on("request", lambda request: self._on_request(tab, request))
        page.on("response", lambda response: self._on_response(tab, response))
        page.on("requestfinished", lambda request: self._on_finished(tab, request))
        page.on("requestfailed", lambda request: self._answered(tab, request, self._statuses.pop(request, 0)))
        page.on("websocket", lambda socket: self._on_socket(tab, socket))

    def follow_new_tabs(self, context: BrowserContext, tab_of_opener: Callable[[], int | None]) -> None:
        """A form may be sent into a new tab, whose first request comes before the tab is announced."""
        tabs: dict[Request, int] = {}

        def on_request(request: Request) -> None:
            is_form = request.is_navigation_request() and request.method not in SAFE_METHODS
            if is_form and _frame_of(request) is None and (tab := tab_of_opener()):
                tabs[request] = tab
                self._on_request(tab, request)

        def on_response(response: Response) -> None:
            if tab := tabs.pop(response.request, None):
                self._on_response(tab, response)

        context.on("request", on_request)
        context.on("response", on_response)

    def _on_request(self, tab: int, request: Request) -> None:
        self.last_heard = time.monotonic()
        self.unanswered.add(request)
        if request.resource_type not in _KEPT_TYPES or not request.url.startswith("http"):
            return
        number = self._numbers[request] = len(self._numbers) + 1
        charset = self.charsets.get(tab, "utf-8") if request.resource_type == "document" else "utf-8"
        sent = trace.Request(tab=tab, id=number, method=request.method, url=request.url, type=_type_of(request))
        body = request.post_data_buffer
        for message in (messages := polled_messages(request.method, request.url, body)):
            self._add_message(tab, request.url, message)
        if file := self.uploads.in_body(request.headers.get("content-type", ""), body or b""):
            fields = read_fields(sent.url, {}, None) | {"body": [file[0]]}
            self._add(sent.model_copy(update={"fields": fields, "is_piece": file[1]}))
        elif not messages:
            self._add_calls(sent, request.headers, body, charset)

    def _add_message(self, tab: int, url: str, message: bytes) -> None:
        self.last_heard = time.monotonic()
        sent = trace.Request(tab=tab, id=0, method=SOCKET, url=url, type="websocket")
        self._add_calls(sent, {}, message[:_LONGEST_MESSAGE], "utf-8")

    def _add_calls(self, sent: trace.Request, headers: dict[str, str], body: bytes | None, charset: str) -> None:
        """Each call of a batch is a request of its own, under the same id."""
        for call in calls_in(body) or [body or b""]:
            fields = self.uploads.named(read_fields("" if sent.method == SOCKET else sent.url, headers, call, charset))
            echoed = [] if sent.method in SAFE_METHODS else self._replies.echoed(fields)
            is_json = call.startswith((b"{", b"["))
            self._add(sent.model_copy(update={"fields": fields, "is_json": is_json, "echoed": echoed}))

    def _on_response(self, tab: int, response: Response) -> None:
        request = response.request
        if request.method == "GET" and request.resource_type in ("xhr", "fetch") and response.ok:
            self._statuses[request] = response.status  # a site may send the headers at once, and hold the body back
            self.unanswered.discard(request)
        else:
            self._answered(tab, request, response.status)
        kind = response.headers.get("content-type", "")
        is_data = request.resource_type in ("xhr", "fetch") and re.search(r"json|[/+]xml|text/plain", kind)
        if request in self._numbers and (is_data or request.method not in SAFE_METHODS):
            # A stream never ends. Nor does a body that the page leaves unread, as it often does after a POST.
            will_end = "content-length" in response.headers and request.method == "GET"
            self._readings[request] = self._background.start(self._read_reply(tab, response), is_awaited=will_end)

    def _on_finished(self, tab: int, request: Request) -> None:
        if reading := self._readings.pop(request, None):
            self._background.expect(reading)
        if status := self._statuses.pop(request, 0):
            self._answered(tab, request, status)

    async def _read_reply(self, tab: int, response: Response) -> None:
        request, text = response.request, ""
        is_send = request.method not in SAFE_METHODS
        if is_send and await response.header_value("set-cookie"):
            self._add(trace.Reply(tab=tab, id=self._numbers[request], hands_a_key=True))
        if request.resource_type in ("xhr", "fetch"):
            body = await self._kept_body(tab, response)
            text = body.decode(errors="replace") if len(body) <= LONGEST_REPLY else ""
            self._replies.add(text)
        if is_send and text:
            hands_a_key = any(is_token(name, leaf) for name, leaf in flatten(parsed(text[:20_000])))
            self._add(trace.Reply(tab=tab, id=self._numbers[request], size=len(text), hands_a_key=hands_a_key))

    async def _kept_body(self, tab: int, response: Response) -> bytes:
        request, sent = response.request, response.request.post_data_buffer or b""
        kind = request.headers.get("content-type", "")
        is_plain = not (self.uploads.may_be_in(sent) or kind.startswith("multipart/"))
        exchange = Exchange(self._numbers[request], tab, request.url, request.headers, sent if is_plain else b"")
        length = response.headers.get("content-length", "")
        if not (300 <= response.status < 400 or (length.isdigit() and int(length) > LARGEST_REPLY)):
            with suppress(PlaywrightError):  # its page has gone
                exchange.reply = await response.body()
        self.exchanges.add(exchange)
        return exchange.reply

    def _answered(self, tab: int, request: Request, status: int) -> None:
        self.last_heard = time.monotonic()
        self.unanswered.discard(request)
        if request in self._numbers:
            self._add(trace.Response(tab=tab, id=self._numbers[request], status=status))

    def _on_socket(self, tab: int, socket: WebSocket) -> None:
        def on_received(message: str | bytes) -> None:
            body = message_body(message)
            self._replies.add(body.decode(errors="replace"))
            self.exchanges.add_message(tab, body)

        socket.on("framesent", lambda message: self._add_message(tab, socket.url, message_body(message)))
        socket.on("framereceived", on_received)


def _type_of(request: Request) -> str:
    """The browser's type, which does not tell a tab's own page from a redirect or a frame's page."""
    if request.resource_type != "document":
        return request.resource_type
    if request.redirected_from:
        return "redirect"
    frame = _frame_of(request)
    return "frame" if frame and frame.parent_frame else "document"


def _frame_of(request: Request) -> Frame | None:
    try:
        return request.frame
    except PlaywrightError:  # its tab is not there yet
        return None
