"""The guard on outgoing requests. It blocks all requests except the harmless ones and the expected write."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol, assert_never

from wellworn.core.workflow.bodies import read_fields
from wellworn.core.workflow.field_rules import WholeRequest
from wellworn.core.workflow.model import SAFE_METHODS, Sends, Workflow
from wellworn.core.workflow.request import SOCKET, Outgoing
from wellworn.core.workflow.texts import HANDED
from wellworn.replayer.page.tabs import tell_of_block
from wellworn.replayer.writes import http_cache
from wellworn.replayer.writes.client import Client
from wellworn.replayer.writes.decision import (
    BlockDraft,
    BlockUnknown,
    BlockWrongWrite,
    GuardPolicy,
    HoldWrite,
    LetThrough,
    SendWrite,
    decide_batch,
)
from wellworn.replayer.writes.fake_writes import FakeWrites
from wellworn.replayer.writes.handed import Handed
from wellworn.replayer.writes.held_reply import HeldReply
from wellworn.replayer.writes.interception import Paused
from wellworn.replayer.writes.reply import Reply
from wellworn.replayer.writes.sender import Sender
from wellworn.replayer.writes.uploads import Uploads


@dataclass
class Permit:
    """Allows each of a step's requests once, and records what happened to them."""

    due: list[Sends]
    enter: Callable[[Outgoing, bool], None]  # saves a request in the ledger, and whether it is sent at most once
    whole: WholeRequest = field(default_factory=WholeRequest)
    replies: list[Reply] = field(default_factory=list)
    under_way: int = 0
    bytes_sent: Counter[str] = field(default_factory=Counter)  # of each file that goes in pieces
    held_back: Outgoing | None = None  # a request that was wrong, or that a dry run stopped
    wrong: list[str] = field(default_factory=list)  # the wrong fields of `held_back`
    error: OSError | None = None  # the ledger's error
    progress: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def is_open(self) -> bool:
        return bool(self.due) and not (self.held_back or self.error)

    @property
    def is_spent(self) -> bool:
        return not (self.under_way or self.is_open)

    async def wait_for_progress(self) -> None:
        await self.progress.wait()
        self.progress.clear()


class Screen(Protocol):
    """Stricter rules that see each request before the guard does."""

    async def deals_with(self, paused: Paused) -> bool:
        """Whether the screen handled the request. If not, the guard decides."""

    def note_blocked(self, request: Outgoing) -> None:
        """Notes a request that the screen or the guard blocked."""


class Witness(Protocol):
    """Keeps what a run in the browser asked for, and the pages that it got."""

    def note(self, paused: Paused, policy: GuardPolicy) -> None:
        """Notes a request that the guard allows."""

    async def keep_page(self, paused: Paused, reply: HeldReply) -> None: ...


class Voucher(Protocol):
    """Checks the parts of a write that are believed only of a page that was just loaded."""

    def note_read(self, paused: Paused) -> None:
        """Notes a script's request that the guard allows."""

    def doubts(self, write: Paused) -> list[str]:
        """The parts that nothing vouches for. The write is sent only if there are none."""


class Guard:
    def __init__(self, client: Client, policy: GuardPolicy, fake_writes: FakeWrites | None = None) -> None:
        self.handed = Handed()
        self.sender = Sender(client, policy.mode == "send natively", fake_writes)
        self._uploads = Uploads(policy.workflow, policy.values)
        self._follows_addresses = _has_a_handed_address(policy.workflow)
        self.blocked: list[Outgoing] = []
        self.carrier: Outgoing | None = None  # the first request allowed as harmless that held the run's values
        self.charset = "utf-8"  # of the form that is about to be sent
        self.not_worth_drawing: str | None = None  # an address that the task's last write may redirect to
        self.witness: Witness | None = None
        self.voucher: Voucher | None = None
        self.first_page: Paused | None = None  # it shows how the browser asks for pages
        self._policy = policy
        self._permit: Permit | None = None
        self._screen: Screen | None = None
        self._fresh_readers = 0
        self._is_saving = False
        self._bound_for: dict[str, str] = {}  # by frame, the address that it began to load

    @property
    def policy(self) -> GuardPolicy:
        """The current policy, with the requests that an open permit allows."""
        if self._permit and self._permit.is_open:
            return replace(self._policy, due=tuple(self._permit.due), whole=self._permit.whole)
        return self._policy

    @property
    def is_reading_fresh(self) -> bool:
        return self._fresh_readers > 0

    def revise(self, workflow: Workflow) -> None:
        self._policy = replace(self._policy, workflow=workflow)
        self._uploads = Uploads(workflow, self._policy.values)
        self._follows_addresses = _has_a_handed_address(workflow)

    def end_writing(self) -> None:
        """From now on the run is a dry run."""
        self._policy = replace(self._policy, mode="dry run")

    def screen_with(self, screen: Screen) -> None:
        self._screen = screen

    def reroute(self, pattern: Sends) -> None:
        """Changes the expected write to `pattern`, which has another address."""
        if self._permit:
            self._permit.due[:] = [pattern]

    @contextmanager
    def permitting(self, permit: Permit) -> Iterator[None]:
        self._permit = permit
        try:
            yield
        finally:
            self._permit = None

    @contextmanager
    def signing_in(self) -> Iterator[None]:
        self._policy = replace(self._policy, is_signing_in=True)
        try:
            yield
        finally:
            self._policy = replace(self._policy, is_signing_in=False)

    @contextmanager
    def reading_fresh(self) -> Iterator[None]:
        """Inside this block, pages come from the site and not from a cache."""
        self._fresh_readers += 1
        try:
            yield
        finally:
            self._fresh_readers -= 1

    @contextmanager
    def saving_documents(self) -> Iterator[None]:
        self._is_saving = True
        try:
            yield
        finally:
            self._is_saving = False

    async def decide(self, paused: Paused) -> None:
        if paused.is_page and not paused.is_redirect:
            paused.read_as(self.charset)
            self.first_page = self.first_page or paused
            self._bound_for[paused.frame] = paused.request.url
        self._add_what_the_run_knows(paused)
        if not (self._screen and await self._screen.deals_with(paused)):
            await self._carry_out(paused)
        if self._screen and paused.was_blocked:
            self._screen.note_blocked(paused.request)
        if paused.is_page and paused.was_blocked:
            await self._tell_it_stays(paused)

    def _add_what_the_run_knows(self, paused: Paused) -> None:
        request = paused.request
        if paused.is_data:
            self.handed.note_request(paused)
        if request.method not in (*SAFE_METHODS, SOCKET):
            fields = self._uploads.named(read_fields(request.url, {}, None), request.fields, paused.body)
            paused.request = replace(request, fields=fields, is_handed=self.handed.has_address(request.url))

    async def block(self, paused: Paused) -> None:
        """Blocks the request, and lists it in the result."""
        if not paused.is_beacon:
            self.blocked.append(paused.request)
        await paused.block()

    async def _carry_out(self, paused: Paused) -> None:
        policy = self.policy
        calls = [paused.request] if policy.lists_whole(paused.request) else paused.calls
        match decision := decide_batch(calls, policy):
            case LetThrough():
                self._note_carrier(paused.request, policy)
                await self._let_through(paused, policy)
            case SendWrite() if self.voucher and (doubts := self.voucher.doubts(paused)):
                self._hold_back(paused.request, doubts)
                await self.block(paused)
            case SendWrite(patterns):
                await self._send(paused, patterns)
            case HoldWrite():
                self._hold_back(paused.request, [])
                self.blocked.append(paused.request)
                await paused.block()
            case BlockWrongWrite(call, fields):
                self._hold_back(call, list(fields))
                await self.block(paused)
            case BlockDraft():
                await paused.block()
            case BlockUnknown():
                await self.block(paused)
            case _:
                assert_never(decision)

    async def _let_through(self, paused: Paused, policy: GuardPolicy) -> None:
        headers = http_cache.NO_CACHE if self._must_be_fresh(paused) else None
        if self.witness:
            self.witness.note(paused, policy)
        if self.voucher and paused.is_data:
            self.voucher.note_read(paused)
        context, is_proof = self.sender.client.context, self.is_reading_fresh
        keep = self.handed.keep if self._follows_addresses else HeldReply.hand_over
        may_be_stale = not headers and http_cache.may_hold_records(paused)
        if context and may_be_stale and (is_proof or http_cache.is_of_the_site(paused, policy.workflow)):
            await http_cache.proceed_fresh(paused, context, policy.workflow.site, keep, is_proof=is_proof)
        elif paused.is_data and self._follows_addresses:
            await paused.proceed_and_hold(keep, headers)
        elif not paused.is_page:
            await paused.proceed(headers)
        elif self._is_saving and not is_proof:
            await paused.proceed_and_hold(HeldReply.hand_over_to_save, headers)
        elif self.witness:
            await paused.proceed_and_hold(partial(self.witness.keep_page, paused), headers)
        elif paused.is_redirect and not is_proof and paused.request.url == self.not_worth_drawing:
            await paused.proceed_and_hold(partial(self._withhold, paused), headers)
        else:
            await paused.proceed(headers)

    async def _withhold(self, paused: Paused, reply: HeldReply) -> None:
        if await reply.withhold():
            await self._tell_it_stays(paused)

    async def _tell_it_stays(self, paused: Paused) -> None:
        await tell_of_block(self.sender.client.pages, self._bound_for.get(paused.frame, ""))

    def _note_carrier(self, request: Outgoing, policy: GuardPolicy) -> None:
        """Notes an allowed request with the run's values, since the workflow may list a write as harmless."""
        is_sure = request.method in SAFE_METHODS or policy.is_signing_in or policy.is_query(request)
        if not is_sure and not self.carrier and policy.carries_values(request):
            self.carrier = request

    def _must_be_fresh(self, paused: Paused) -> bool:
        is_proof = self.is_reading_fresh and paused.request.method in SAFE_METHODS
        is_wanted = is_proof or http_cache.may_hold_records(paused)
        return (
            is_wanted and http_cache.is_plain(paused) and http_cache.takes_a_header(paused, self._policy.workflow.site)
        )

    def _hold_back(self, request: Outgoing, wrong: list[str]) -> None:
        assert self._permit
        self._permit.held_back = request
        self._permit.wrong = wrong
        self._permit.progress.set()

    async def _send(self, paused: Paused, patterns: tuple[Sends, ...]) -> None:
        permit = self._permit
        assert permit
        for pattern in patterns:
            if self._is_last_of(pattern, paused, permit):
                permit.due.remove(pattern)
        permit.under_way += 1
        try:
            permit.enter(paused.request, not self.sender.is_native(paused))
        except OSError as error:
            permit.error = error
            await paused.block()
        else:
            permit.replies.append(await self.sender.send(paused, self.handed if self._follows_addresses else None))
        finally:
            permit.under_way -= 1
            permit.progress.set()

    def _is_last_of(self, pattern: Sends, paused: Paused, permit: Permit) -> bool:
        if not pattern.pieces:
            return True
        # A request that carries no piece of the file ends the repetition too.
        size = self._uploads.size_of_piece(pattern.pieces, paused.headers, paused.body)
        permit.bytes_sent[pattern.pieces] += size
        return not size or permit.bytes_sent[pattern.pieces] >= len(self._uploads.content_of(pattern.pieces))


def _has_a_handed_address(workflow: Workflow) -> bool:
    return any(sends.request.endswith(f" {HANDED}") for write in workflow.writes for sends in write.sends)
