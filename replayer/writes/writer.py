"""One write, from its baseline to its verdict."""

import asyncio
import hashlib
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from playwright.async_api import Error as PlaywrightError

from wellworn.core.result import Entry
from wellworn.core.run_errors import Rehearsed, RunStopped, SignedOut
from wellworn.core.workflow import template
from wellworn.core.workflow.model import HERE, Check, Step, walk
from wellworn.core.workflow.request import Outgoing
from wellworn.core.workflow.walk import templates
from wellworn.replayer.page.actions import Actions
from wellworn.replayer.writes.baseline import Baselines
from wellworn.replayer.writes.fake_writes import FAKED_PROOF_S
from wellworn.replayer.writes.guard import Guard, Permit, Reply
from wellworn.replayer.writes.ledger import Ledger
from wellworn.replayer.writes.proof import ProofReader, kind_of
from wellworn.replayer.writes.recovery import Recovery

SILENCE_S = 4.0  # an idle page that has not sent the write by then never will


@dataclass
class Writer:
    actions: Actions
    guard: Guard
    prover: ProofReader
    ledger: Ledger
    proof_seconds: float
    act: Callable[[Step], Awaitable[None]]
    entries: list[Entry] = field(default_factory=list)
    is_last_round: bool = True  # of the `each` steps under way
    recovery: Recovery | None = None  # set while the tab shows the wreck of a write that was proved all the same
    _awaiting_final: list[Entry] = field(default_factory=list)

    @cached_property
    def baselines(self) -> Baselines:
        return Baselines(self.ledger)

    def look_ahead(self, step: Step) -> None:
        """Starts on the baseline of a coming write, if nothing in its proof is yet to be learnt."""
        checks, values = self._proof_of(step), self.actions.finder.values
        names = {name for _, text in templates(checks) for name in template.names(text)}
        is_known = names <= {*values} and all(check.load not in (None, HERE) for check in checks)
        if checks and is_known:
            self.baselines.begin(self._claim(checks, ""), lambda: self.prover.baseline(checks, ""))

    async def write(self, step: Step, check_before: Callable[[], Awaitable[None]]) -> None:
        """Returns once the write is proved and its `after` checks hold, or where it has no proof of its own."""
        page, checks = (await self.actions.finder.rest()).get("url", ""), self._proof_of(step)
        entry = self._entry_for(step, checks, page)
        async with self.baselines.taken(entry.claim, lambda: self.prover.baseline(checks, page)) as entry.baseline:
            await self._begin_faking(checks, entry)
            await check_before()
            standing = await self.actions.finder.ask("complaint")
            replies = await (self._send(step, checks, entry) if step.sends else self._send_unguarded(step, entry))
            try:
                await self._judge(step, checks, entry, replies, standing)
            finally:
                self.note(entry)
        # What the site stores outranks what its page says.
        if not (self.recovery or (entry.ends_task and entry.state == "proved")):
            await self.actions.finder.verify(step.after)

    async def _begin_faking(self, checks: list[Check], entry: Entry) -> None:
        if fake_writes := self.guard.fake_writes:
            fake_writes.begin(entry.step)
            if checks and await self.prover.poll(checks, entry, 0, live=False) is None:
                fake_writes.held_early.add(entry.step)

    @property
    def _is_faking(self) -> bool:
        return bool(self.guard.fake_writes and self.guard.fake_writes.is_faking)

    def _proof_of(self, step: Step) -> list[Check]:
        return self.actions.finder.workflow.proof_of(step, is_last_round=self.is_last_round)

    def _entry_for(self, step: Step, checks: list[Check], page: str) -> Entry:
        workflow, values = self.actions.finder.workflow, self.actions.finder.values
        ends_task = self.is_last_round and step is list(walk(workflow.steps))[-1]
        needed = {name for _, text in templates(checks) for name in template.names(text)}
        needed |= {*workflow.outputs} if ends_task else set()
        needed -= {*workflow.secrets}
        if any(isinstance(check.backend, str) for check in checks):  # a function is given them all
            needed = {*values} - {*workflow.secrets, *workflow.parameters}
        return Entry(
            number=len(self.entries) + 1,
            what=template.render(step.irreversible or "", values),
            step=next(index for index, write in enumerate(workflow.writes) if write is step),
            claim=self._claim(checks, page),
            page=page,
            values={name: value for name, value in values.items() if name.removesuffix("|id") in needed},
            is_last_round=self.is_last_round,
            ends_task=ends_task,
        )

    def _claim(self, checks: list[Check], page: str) -> str:
        workflow = self.actions.finder.workflow
        values = self.actions.finder.values | dict.fromkeys(workflow.secrets, "")
        spelled = [template.render(text, values) for _, text in templates(checks)]
        here = [page] if any(check.load == HERE for check in checks) else []
        return hashlib.sha256(repr([workflow.site, *spelled, *here]).encode()).hexdigest()[:32]

    def enter(self, entry: Entry, request: Outgoing | None) -> None:
        entry.request = entry.request or (str(request) if request else None)
        entry.at_most_once = self.guard.at_most_once = self.guard.at_most_once and request is not None
        self.ledger.record(entry)
        if entry not in self.entries:
            self.entries.append(entry)

    def note(self, entry: Entry) -> None:
        with suppress(OSError):  # the ledger then goes on saying `sent`, which is safe
            self.ledger.record(entry)

    async def _send(self, step: Step, checks: list[Check], entry: Entry) -> list[Reply]:
        def enter(request: Outgoing) -> None:
            entry.caveat = _only_a_part(permit)
            self.enter(entry, request)

        blocked_before = len(self.guard.blocked)
        permit = self.guard.permit = Permit(list(step.sends), enter)
        try:
            await self._act_until_spent(step, permit)
        finally:
            self.guard.permit = None
        while permit.under_way:
            await permit.progress.wait()
            permit.progress.clear()
        if not permit.replies:
            stop = await self._why_unsent(step, permit, self.guard.blocked[blocked_before:])
            if not (permit.held_back or permit.error):
                await self._rule_out_another_way(checks, entry)
            raise stop
        if permit.error:
            entry.caveat = "the ledger failed before the rest of the write"
        return permit.replies

    async def _rule_out_another_way(self, checks: list[Check], entry: Entry) -> None:
        """A changed page may have made the write by GET or WebSocket."""
        with suppress(RunStopped, PlaywrightError):
            if not await self.prover.has_moved(checks, entry):
                return
            entry.caveat = "the guard saw no write, though the site's records changed"
            self.enter(entry, None)
        if entry.caveat:
            raise RunStopped("unproved", f"The step was made, and {entry.caveat}.")

    async def _act_until_spent(self, step: Step, permit: Permit) -> None:
        finder = self.actions.finder
        try:
            await self.actions.act(step)
        except (RunStopped, PlaywrightError):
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

    async def _why_unsent(self, step: Step, permit: Permit, blocked: list[Outgoing]) -> RunStopped:
        finder = self.actions.finder
        await finder.ask("stay")
        if permit.error:
            return RunStopped("interrupted", f"The write was held back, since the ledger failed: {permit.error}")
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
            return RunStopped("changed", f"The guard blocked {request}: {'; '.join(faults)}.")
        if blocked:
            return RunStopped("changed", f"The guard blocked {blocked[0]}: the workflow sends {step.sends[0].request}.")
        finder.tabs.raise_surprise()
        if complaint := await finder.ask("complaint"):
            return RunStopped("refused", f"The page did not take the values: {complaint}")
        return RunStopped("changed", f"The page did not send {step.sends[0].request}.")

    async def _send_unguarded(self, step: Step, entry: Entry) -> list[Reply]:
        """A write by GET or WebSocket: it is entered before the action, which is all that can be done."""
        if self.guard.policy == "dry run":
            raise Rehearsed("Stopped before a write that the guard cannot hold.")
        if step.target:
            await self.actions.finder.aim(step.target, "look")
        self.enter(entry, None)
        if self._is_faking:
            return []
        try:
            await self.act(step)
        except (RunStopped, PlaywrightError):
            return [Reply(is_page=True, was_lost=True)]  # the proof has the last word
        return []

    async def _judge(
        self, step: Step, checks: list[Check], entry: Entry, replies: list[Reply], standing: str | None
    ) -> None:
        entry.response = replies[-1].status if replies else None
        entry.created = self.prover.created_by(checks, replies, "")
        if replies and not any(reply.connected for reply in replies):
            entry.state = "refused"
            raise RunStopped("unreachable", "The site took no connection, so the write did not arrive.")
        refusal = _plain_refusal(replies)
        if any(reply.is_refusal for reply in replies) and not refusal:
            entry.caveat = "a part of it was refused"
        self._note_refusal(entry, refusal)
        is_wrecked = any(reply.was_lost or (reply.status or 0) >= 400 for reply in replies)
        try:
            state = await self.actions.finder.rest()  # which also takes the one-time messages
            landed_on = state.get("url", "")
            entry.created = entry.created or self.prover.created_by(checks, [], landed_on * (landed_on != entry.page))
            is_wrecked |= state.get("status", 0) >= 500 or not landed_on.startswith("http")
            refusal = refusal or await self._form_is_back(step, replies, standing)
        except (RunStopped, PlaywrightError):  # a broken page says nothing about the write
            is_wrecked = True
        self._note_refusal(entry, refusal)
        if refusal and await self._is_unchanged(checks, entry, refusal):
            entry.state = "refused"
            raise refusal
        if doubt := entry.caveat or await self._doubt(step, checks, entry, replies, is_wrecked):
            answer = f"the site answered {entry.response}" if entry.response else "no reply could be read"
            raise RunStopped("unproved", f"The write was sent and {answer}, but {doubt}.")
        self._credit(step, checks, entry)
        if is_wrecked:
            self.recovery = Recovery.after(step, checks, entry, replies, self.actions.finder)

    def _note_refusal(self, entry: Entry, refusal: RunStopped | None) -> None:
        if refusal and not entry.created and all(count is None for count in entry.baseline):
            entry.caveat = "it was refused, and its proof may have held before"
        self.note(entry)

    async def _doubt(
        self, step: Step, checks: list[Check], entry: Entry, replies: list[Reply], is_wrecked: bool
    ) -> str | None:
        finder = self.actions.finder
        if checks:
            seconds = FAKED_PROOF_S if self._is_faking else self.proof_seconds
            doubt = await self.prover.poll(checks, entry, seconds, live=not is_wrecked)
            entry.proof_failed = bool(doubt) and not (is_wrecked or self.prover.was_cut_off)
            return doubt
        if is_wrecked or (step.proof == "response" and not (replies and all(reply.status for reply in replies))):
            return "the workflow has no other proof of it"
        if step.proof != "response":
            return None
        if await finder.is_signed_out():
            return "the site then asked to sign in"
        try:
            await finder.verify([*step.after, *(finder.workflow.final if entry.ends_task else [])])
        except RunStopped as stop:
            return f"the page does not agree: {stop.message.rstrip('.')}"
        return None

    def _credit(self, step: Step, checks: list[Check], entry: Entry) -> None:
        workflow = self.actions.finder.workflow
        is_last = step is workflow.writes[-1]
        if checks:
            has_final = is_last and entry.is_last_round
            for proved in [*(self._awaiting_final if has_final else []), entry]:
                proved.state, proved.proof = "proved", kind_of(checks)
                self.note(proved)
        elif step.proof == "response":
            entry.state, entry.proof = "proved", "response"
        elif workflow.waits_for_final(step):
            self._awaiting_final.append(entry)

    async def _form_is_back(self, step: Step, replies: list[Reply], standing: str | None) -> RunStopped | None:
        """A complaint that was `standing` before the write says nothing of it."""
        finder = self.actions.finder
        if len(replies) == 1 and replies[0].is_page and replies[0].status == 200 and step.target:
            complaint = await finder.ask("complaint")
            if complaint and complaint != standing and await finder.shows(step.target):
                return RunStopped("refused", f"The site sent the form back: {complaint}")
        return None

    async def _is_unchanged(self, checks: list[Check], entry: Entry, refusal: RunStopped) -> bool:
        try:
            if await self.prover.has_moved(checks, entry):
                return False
            is_counted = any(count is not None for count in entry.baseline)
            return is_counted or not checks or await self.prover.doubt(checks, entry, live=False) is not None
        except SignedOut:
            refusal.cause, refusal.retryable = "login", True
            return True
        except RunStopped:
            return False


def _only_a_part(permit: Permit) -> str:
    return f"only a part of it was sent: {permit.due[0].request} did not follow" if permit.due else ""


def _plain_refusal(replies: list[Reply]) -> RunStopped | None:
    if not replies or not all(reply.is_refusal for reply in replies):
        return None
    status, text = replies[0].status, replies[0].text
    words = template.squeeze(re.sub(r"(?s)<(head|script|style)\b.*?</\1>|<[^<>]*>", " ", text))[:200]
    message = f"The site refused the write with {status}" + (f": {words}" if words else ".")
    return RunStopped("login" if status == 401 else "refused", message, retryable=status in (401, 408, 429))
