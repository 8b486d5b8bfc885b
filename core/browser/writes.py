"""One write, from its baseline to its verdict."""

import asyncio
import hashlib
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from playwright.async_api import Error as PlaywrightError

from wellworn.core.formats import template
from wellworn.core.formats.request import Outgoing
from wellworn.core.formats.result import Entry
from wellworn.core.formats.workflow import HERE, Check, Step
from wellworn.core.formats.workflow_file import templates

from .actions import Hands
from .baselines import Baselines
from .guard import Guard, Permit, Reply
from .ledger import Ledger
from .proofs import Prover, kind_of
from .stop import Rehearsed, SignedOut, Stop

SILENCE_S = 4.0  # an idle page that has not sent the write by then never will


@dataclass
class Writer:
    hands: Hands
    guard: Guard
    prover: Prover
    ledger: Ledger
    proof_seconds: float
    entries: list[Entry] = field(default_factory=list)
    _awaiting_final: list[Entry] = field(default_factory=list)

    @cached_property
    def baselines(self) -> Baselines:
        return Baselines(self.ledger)

    def look_ahead(self, step: Step) -> None:
        """Starts on the baseline of a coming write, if nothing in its proof is yet to be learnt."""
        checks, values = self.hands.finder.workflow.proof_of(step), self.hands.finder.values
        names = {name for _, text in templates(checks) for name in template.names(text)}
        is_known = names <= {*values} and all(check.load not in (None, HERE) for check in checks)
        if checks and is_known:
            self.baselines.begin(self._claim(checks, ""), lambda: self.prover.baseline(checks, ""))

    async def write(self, step: Step, check_before: Callable[[], Awaitable[None]]) -> None:
        finder = self.hands.finder
        workflow, page = finder.workflow, (await finder.rest()).get("url", "")
        checks = workflow.proof_of(step)
        entry = Entry(
            number=len(self.entries) + 1,
            what=template.render(step.irreversible or "", finder.values),
            step=next(index for index, write in enumerate(workflow.writes) if write is step),
            claim=self._claim(checks, page),
            page=page,
            values={name: value for name, value in finder.values.items() if name not in workflow.secrets},
        )
        async with self.baselines.taken(entry.claim, lambda: self.prover.baseline(checks, page)) as entry.baseline:
            await check_before()
            replies = await (self._send(step, entry) if step.sends else self._send_unguarded(step, entry))
            try:
                await self._judge(step, checks, entry, replies)
            finally:
                self.ledger.record(entry)

    def _claim(self, checks: list[Check], page: str) -> str:
        finder = self.hands.finder
        spelled = [template.render(text, finder.values) for _, text in templates(checks)]
        here = [page] if any(check.load == HERE for check in checks) else []
        return hashlib.sha256(repr([finder.workflow.site, *spelled, *here]).encode()).hexdigest()[:32]

    def _enter(self, entry: Entry, request: Outgoing | None) -> None:
        entry.request = entry.request or (str(request) if request else None)
        self.ledger.record(entry)
        if entry not in self.entries:
            self.entries.append(entry)

    async def _send(self, step: Step, entry: Entry) -> list[Reply]:
        blocked_before = len(self.guard.blocked)
        permit = self.guard.permit = Permit(list(step.sends), lambda request: self._enter(entry, request))
        try:
            await self._act_until_spent(step, permit)
        finally:
            self.guard.permit = None
        while permit.under_way:
            await permit.progress.wait()
            permit.progress.clear()
        if not permit.replies:
            raise await self._why_unsent(step, permit, self.guard.blocked[blocked_before:])
        if permit.due:
            raise Stop("unproved", f"The step sent only a part of its write: {permit.due[0].request} did not follow.")
        return permit.replies

    async def _act_until_spent(self, step: Step, permit: Permit) -> None:
        finder = self.hands.finder
        try:
            await self.hands.act(step)
        except (Stop, PlaywrightError):
            if not (permit.under_way or permit.replies or permit.held_back):
                raise  # otherwise the request has the last word
        if permit.is_spent:
            return
        silence = asyncio.ensure_future(finder.ask("idle", {"timing": finder.timing(min(SILENCE_S, finder.patience))}))
        silence.add_done_callback(lambda _: permit.progress.set())
        try:
            while not (permit.is_spent or silence.done()):
                await permit.progress.wait()
                permit.progress.clear()
        finally:
            silence.cancel()
            await asyncio.gather(silence, return_exceptions=True)

    async def _why_unsent(self, step: Step, permit: Permit, blocked: list[Outgoing]) -> Stop:
        finder = self.hands.finder
        await finder.ask("stay")
        if permit.error:
            return Stop("interrupted", f"The write was held back, since the ledger failed: {permit.error}")
        if permit.held_back and not permit.wrong:
            self.guard.blocked.append(permit.held_back)
            return Rehearsed(f"Stopped before the write. It would have sent {permit.held_back}.")
        if request := permit.held_back:
            wanted = {name: text for sends in step.sends for name, text in sends.fields.items()}
            faults = [
                f"{name} was {repr(request.fields[name][0]) if name in request.fields else 'missing'}, "
                f"not {'the id of ' * ('|id}' in wanted[name])}{template.render(wanted[name], finder.values)!r}"
                for name in permit.wrong
            ]
            return Stop("changed", f"The guard blocked {request}: {'; '.join(faults)}.")
        if blocked:
            return Stop("changed", f"The guard blocked {blocked[0]}: the workflow sends {step.sends[0].request}.")
        finder.tabs.raise_surprise()
        if complaint := await finder.ask("complaint"):
            return Stop("refused", f"The page did not take the values: {complaint}")
        return Stop("changed", f"The page did not send {step.sends[0].request}.")

    async def _send_unguarded(self, step: Step, entry: Entry) -> list[Reply]:
        """A write by GET or WebSocket: it is entered before the action, which is all that can be done."""
        if self.guard.policy == "dry run":
            raise Rehearsed("Stopped before a write that the guard cannot hold.")
        if step.target:
            await self.hands.finder.aim(step.target, "look")
        self._enter(entry, None)
        self.guard.at_most_once = False
        await self.hands.act(step)
        return []

    async def _judge(self, step: Step, checks: list[Check], entry: Entry, replies: list[Reply]) -> None:
        entry.response = replies[-1].status if replies else None
        entry.created = self.prover.created_by(checks, replies, "")
        if replies and not any(reply.connected for reply in replies):
            entry.state = "refused"
            raise Stop("unreachable", "The site took no connection, so the write did not arrive.")
        self.ledger.record(entry)
        refusal = None
        with suppress(Stop, PlaywrightError):  # a broken page says nothing about the write
            landed_on = (await self.hands.finder.rest()).get("url", "")  # and it takes the one-time messages
            entry.created = entry.created or self.prover.created_by(checks, [], landed_on * (landed_on != entry.page))
            refusal = await self._form_is_back(step, replies)
        refusal = _plain_refusal(replies) or refusal
        if refusal and await self._is_unchanged(checks, entry, refusal):
            entry.state = "refused"
            raise refusal
        if checks:
            if doubt := await self.prover.poll(checks, entry, self.proof_seconds):
                answer = f"answered {entry.response}" if entry.response else "gave no reply that could be read"
                raise Stop("unproved", f"The write was sent and the site {answer}, but {doubt}.")
            for proved in [*self._awaiting_final, entry]:
                proved.state, proved.proof = "proved", kind_of(checks)
                self.ledger.record(proved)
            self._awaiting_final.clear()
        elif not all(reply.status and reply.status < 400 for reply in replies):
            raise Stop(
                "unproved", f"The write got {entry.response or 'no reply'}, and the workflow has no proof of it."
            )
        elif step.proof == "response" and replies:
            entry.state, entry.proof = "proved", "response"
        elif step.proof == "final":
            self._awaiting_final.append(entry)

    async def _form_is_back(self, step: Step, replies: list[Reply]) -> Stop | None:
        finder = self.hands.finder
        if len(replies) == 1 and replies[0].is_page and replies[0].status == 200 and step.target:
            complaint = await finder.ask("complaint")
            if complaint and await finder.shows(step.target):
                return Stop("refused", f"The site sent the form back: {complaint}")
        return None

    async def _is_unchanged(self, checks: list[Check], entry: Entry, refusal: Stop) -> bool:
        try:
            return not checks or await self.prover.doubt(checks, entry) is not None
        except SignedOut:
            refusal.cause, refusal.retryable = "login", True
            return True
        except Stop:
            return False


def _plain_refusal(replies: list[Reply]) -> Stop | None:
    if not replies or not all(reply.status and 400 <= reply.status < 500 and reply.status != 499 for reply in replies):
        return None
    status, text = replies[0].status, replies[0].text
    words = template.squeeze(re.sub(r"(?s)<(head|script|style)\b.*?</\1>|<[^>]*>", " ", text))[:200]
    message = f"The site refused the write with {status}" + (f": {words}" if words else ".")
    return Stop("login" if status == 401 else "refused", message, retryable=status in (401, 408, 429))
