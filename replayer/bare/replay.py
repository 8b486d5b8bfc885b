"""One attempt to run a row as bare requests."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from wellworn.core.records.matching import has_fields
from wellworn.core.result import StepRecord
from wellworn.core.run_errors import NeedsBrowser, RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.bodies import read_fields
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.replayer.bare.kept import Kept, hand_over
from wellworn.replayer.bare.obstacles import backends_of, is_a_switch
from wellworn.replayer.bare.page_reads import names_with_id
from wellworn.replayer.bare.pages import NoPages
from wellworn.replayer.bare.reads import EXPIRED, Reader
from wellworn.replayer.bare.recipe import Recipe
from wellworn.replayer.bare.sources import Supply, text_of
from wellworn.replayer.bare.traits import refuse_if_against_rules
from wellworn.replayer.direct.replay import NO_HOOKS
from wellworn.replayer.runner import Runner
from wellworn.replayer.session import Session, Settings
from wellworn.replayer.writes import cookies
from wellworn.replayer.writes.client import Client
from wellworn.replayer.writes.exchange import WireReply, WireRequest
from wellworn.replayer.writes.interception import Paused
from wellworn.replayer.writes.ledger import Ledger

FRESH_FOR_S = 1.0  # an older reading of a record is not sent back


class BareReplay:
    """`check_before_write` raises RunStopped. It is the last moment to leave the row to a browser."""

    def __init__(
        self, file: WorkflowFile, values: Values, recipe: Recipe, client: Client, ledger: Ledger, settings: Settings
    ) -> None:
        self._recipe, self._client, self._fields = recipe, client, list[str]()
        self.session = Session(NoPages(client, self._send, self._fields), file.workflow, values, ledger, settings)
        self.runner = Runner(self.session, file, NO_HOOKS)
        [self._write] = file.workflow.writes

    async def run(self, kept: Kept, check_before_write: Callable[[Step, Supply], Awaitable[None]]) -> None:
        session, write, began = self.session, self._write, time.monotonic()
        self._supply, self._check_before_write = Supply(session.values, kept, {}), check_before_write
        record = StepRecord(line=self.runner.file.line_of(write), step=self.runner.spelled(write), started=0)
        self.runner.records.append(record)
        try:
            self._refuse_early()
            hand_over(kept, session.workflow, self._recipe, session.guard.handed)
            if self._must_read_before_the_baseline():
                await self._read(with_calls=True)
            await session.writer.write(write, session.plan, self._make_request, is_last_round=True)
            record.outcome = "done"
        except RunStopped as stop:
            stop.part = stop.part or write
            raise
        finally:
            record.seconds = time.monotonic() - began
            await session.close()

    def _refuse_early(self) -> None:
        refuse_if_against_rules(self._recipe.rules, self.session.values)
        if not self._recipe.names_of("kept") <= self._supply.kept.keys():
            raise NeedsBrowser(EXPIRED)

    def _must_read_before_the_baseline(self) -> bool:
        ids = names_with_id(backends_of(self.session.workflow))
        return bool(ids - self._write.ids.keys()) or any(read.is_call for read in self._recipe.reads)

    async def _read(self, *, with_calls: bool = False) -> None:
        values, supply = self.session.values, self._supply
        reads = [read for read in self._recipe.reads if with_calls or not read.is_call]
        await Reader.beside(self.session.prover.data).fill(supply, reads)
        supply.cookies = await cookies_of_the_page(self._client)
        for name in {part.id_of for part in self._recipe.parts if part.id_of} - self._write.ids.keys():
            found = [text_of(part.value_in(supply)) for part in self._recipe.parts if part.id_of == name]
            if values.ids.setdefault(name, found) != found:
                raise NeedsBrowser(f"The id of {name} has changed a moment ago.")

    async def _make_request(self) -> None:
        """Runs after the baseline, so that the fields which go back to the site are read last."""
        await self._read()
        read_at = time.monotonic()
        self._request = self._recipe.request(self._supply)
        if self._is_so_already():
            raise NeedsBrowser("The record is in that state already, so the page may not offer the write.")
        await self._check_before_write(self._write, self._supply)
        if time.monotonic() - read_at > FRESH_FOR_S:
            records = dict(self._supply.records)
            await self._read()
            if self._supply.records != records:
                raise NeedsBrowser("The record has changed a moment ago.")
        self._fields += read_fields(self._request.url, self._request.headers, self._request.body)

    def _is_so_already(self) -> bool:
        backends = backends_of(self.session.workflow)
        sets_a_state = any(not template.names(text) for backend in backends for text in backend.has.values())
        return (sets_a_state or is_a_switch(self._write)) and proof_held_before(self.session)

    async def _send(self) -> None:
        client, request = self._client, self._request
        if self._recipe.has_cookies and (pairs := await cookies.cookies_for(client.jar, request.url, client.site)):
            request = replace(request, headers=request.headers | {"Cookie": "; ".join(pairs)})
        held = _HeldWrite(request)
        await self.session.guard.decide(held)
        if held.reply:
            await cookies.take_from(client.jar, held.reply, client.site)


def proof_held_before(session: Session) -> bool:
    """Whether the record had, at the baseline, all that the proof looks for."""
    record: Any = session.prover.record_to_edit
    wanted = [backend.has for backend in backends_of(session.workflow) if backend.has]
    return record is not None and has_fields(record, wanted[-1], session.values)


async def cookies_of_the_page(client: Client) -> dict[str, str]:
    """A script may copy a cookie into its write."""
    return {cookie["name"]: cookie["value"] for cookie in await client.jar.cookies(client.site)}


class _HeldWrite(Paused):
    def __init__(self, request: WireRequest) -> None:
        super().__init__(request.method, request.url, request.headers, request.body)
        self.reply: WireReply | None = None

    async def proceed(self, headers: dict[str, str] | None = None) -> None:
        await self.block()  # the guard does not take it for the write

    async def block(self) -> None:
        self.was_blocked = True

    async def fulfil(self, status: int, headers: list[dict[str, str]], body: bytes) -> None:
        self.reply = WireReply(self.request.url, status, [(one["name"], one["value"]) for one in headers], body)
