"""Keeps, in memory only, what a page asks of its site before a row's write, and that write."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from playwright.async_api import BrowserContext, Request
from playwright.async_api import Error as PlaywrightError

from wellworn.core.workflow.bodies import read_fields
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.request import Outgoing
from wellworn.replayer.session import Session
from wellworn.replayer.writes.exchange import WireReply, WireRequest

LAST_REPLIES_S = 1.0


@dataclass
class Exchange:
    request: WireRequest
    is_page: bool
    is_of_the_opening: bool  # the first page sends it whatever the task is
    reply: WireReply | None = field(default=None, repr=False)  # None if the page gave it up


class Traffic:
    def __init__(self, context: BrowserContext, session: Session) -> None:
        self.exchanges: list[Exchange] = []
        self.write: WireRequest | None = None
        self.has_login = False
        self._context, self._session, self.is_opening = context, session, True
        self._keeping: list[asyncio.Task[None]] = []
        context.on("request", self._note)

    def note_step(self, step: Step) -> None:
        is_signing_in = self._session.finder.signing_in
        if is_signing_in:  # what the page asked before that was refused
            self.has_login, self.exchanges = True, []
        self.is_opening = is_signing_in or (step.open is not None and step.open == self._session.workflow.steps[0].open)

    def note_exchange(self, request: WireRequest) -> None:
        """Is told what our own client sends. The write is the first that is no read."""
        if self.write is None and not request.only_reads:
            self.write = request

    async def close(self) -> None:
        keeping, self._keeping = self._keeping, []
        with suppress(KeyError):  # it is closed already
            self._context.remove_listener("request", self._note)
        if keeping:
            for unanswered in (await asyncio.wait(keeping, timeout=LAST_REPLIES_S))[1]:
                unanswered.cancel()

    def _note(self, request: Request) -> None:
        session = self._session
        if request.resource_type not in ("xhr", "fetch", "document") or session.log.entries:
            return
        asked = WireRequest(request.method, request.url, request.headers, request.post_data_buffer or b"")
        outgoing = Outgoing(asked.method, asked.url, read_fields(asked.url, asked.headers, asked.body))
        policy = session.guard.policy
        is_read = policy.is_read(outgoing) or (asked.method == "GET" and not policy.is_background(outgoing))
        if is_read and asked.url.startswith("http"):
            self.exchanges.append(exchange := Exchange(asked, request.resource_type == "document", self.is_opening))
            self._keeping.append(asyncio.create_task(_keep_reply(request, exchange)))


async def _keep_reply(request: Request, exchange: Exchange) -> None:
    with suppress(PlaywrightError):  # the page has moved on
        if response := await request.response():
            has_data = not exchange.is_page and response.status not in (204, *range(300, 400))
            body = await response.body() if has_data else b""
            exchange.reply = WireReply(request.url, response.status, list(response.headers.items()), body)
