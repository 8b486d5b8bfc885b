"""One write, from its baseline to its verdict."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import assert_never

from playwright.async_api import Error as PlaywrightError

from wellworn.core.bookmark import Bookmark
from wellworn.core.masking import TOKEN_NAME
from wellworn.core.records.replies import texts_at
from wellworn.core.result import Entry
from wellworn.core.run_errors import Rehearsed, RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import counts_rows
from wellworn.core.workflow.field_rules import Controls, WholeRequest
from wellworn.core.workflow.model import HERE, Check, Step
from wellworn.core.workflow.request import SOCKET, Outgoing, socket_address, url_matches
from wellworn.core.workflow.walk import slot_names, templates
from wellworn.core.workflow.write_plan import PlannedWrite, WritePlan
from wellworn.replayer.page.actions import address_of
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.writes.baseline import Baselines, Counts
from wellworn.replayer.writes.fake_writes import FAKED_PROOF_S
from wellworn.replayer.writes.guard import Guard, Permit
from wellworn.replayer.writes.observer import Earlier, Observer
from wellworn.replayer.writes.proof import ProofContext, ProofReader
from wellworn.replayer.writes.recovery import Recovery
from wellworn.replayer.writes.reply import Reply
from wellworn.replayer.writes.site_words import complaint_in
from wellworn.replayer.writes.state import ProofHeld, SiteAccepted, SiteRefused, WriteLog, settle, settle_by_proof
from wellworn.replayer.writes.unsent import OutdatedForm, why_unsent
from wellworn.replayer.writes.write_verdict import InDoubt, Pending, Proved, Refused

SILENCE_S = 4.0  # an idle page that has not sent the write by then never will


@dataclass
class Writer:
    finder: Finder
    guard: Guard
    prover: ProofReader
    log: WriteLog
    baselines: Baselines
    act: Callable[[Step], Awaitable[None]]
    is_batch_row: bool = False
    recovery: Recovery | None = None  # set while the tab shows an error page after a proved write

    def look_ahead(self, checks: list[Check]) -> None:
        """Starts to read the baseline of a coming write, if all values in its proof are known."""
        if self.baselines.has_begun:
            return
        is_known = slot_names(checks) <= self.finder.values.keys()
        is_known &= not any(template.needs_an_id(text) for _, text in templates(checks))
        if checks and is_known and all((check.listed or check).load not in (None, HERE) for check in checks):
            claim = self._claim(checks, "")
            self.baselines.begin(claim, lambda: self._baseline(checks, "", claim))

    async def _baseline(self, checks: list[Check], page: str, claim: str) -> Counts:
        """Reads the baseline. A batch row may reuse the page of the last row's proof.

        That page was read before this row's turn began, so it is not reused if a write has the same claim.
        """
        may_reuse = self.is_batch_row and not (self.guard.witness or self.log.ledger.has_claim(claim))
        return await self.prover.baseline(checks, page, may_reuse=may_reuse)

    async def write(
        self, step: Step, plan: WritePlan, check_before: Callable[[], Awaitable[None]], *, is_last_round: bool
    ) -> None:
        """Returns once the write is proved and its `after` checks hold, or where it has no proof of its own."""
        planned = plan.of_step(step)
        checks = planned.proof_in(is_last_round=is_last_round)
        page = (await self.finder.rest()).get("url", "")
        await self.prover.data.look_up_ids(step, page)
        entry = self._entry_for(planned, checks, page, is_last_round)
        async with self.baselines.taken(
            entry.claim, lambda: self._baseline(checks, page, entry.claim)
        ) as entry.baseline:
            self.prover.note_shortcuts(entry)
            await self._begin_faking(planned, checks, entry)
            self.prover.side.last_load.forget()
            self.guard.not_worth_drawing = self._page_of_the_proof_alone(checks, entry)
            await check_before()
            await self._refuse_outdated_form(step)
            seconds = FAKED_PROOF_S if self._is_faking else self.finder.patience
            earlier, _ = await asyncio.gather(
                Earlier.on(self.finder, self.guard, step), self.prover.side.note_storage()
            )
            observer = Observer(self.finder, self.prover, self.log, step, checks, entry, seconds, earlier)
            if step.sends:
                with self._entered_ahead(entry):
                    replies = await self._send(step, checks, entry)
            else:
                replies = await self._send_unguarded(step, entry)
            try:
                await self._conclude(observer, replies, plan)
            finally:
                self.log.save(entry)
        # What the site stores counts more than what its page says.
        if not (self.recovery or (entry.ends_task and entry.state == "proved")):
            await self.finder.verify(step.after)

    async def _refuse_outdated_form(self, step: Step) -> None:
        """Not for the rows that earn a direct run: their writes are compared with the first load of the form."""
        if step.fresh_form and step.target and not self.guard.witness:
            own = [name for sends in step.sends for name in sends.fields]
            changed = await self.finder.ask_about(step.target, "changedSinceLoad", own=own, token=TOKEN_NAME)
            if changed != []:
                raise OutdatedForm(changed)

    def _page_of_the_proof_alone(self, checks: list[Check], entry: Entry) -> str | None:
        """The address of a table that the proof loads anyway, if nothing reads the page after the write.

        That page is then not drawn, so its one-time message may appear on the next page.
        """
        if not (self.is_batch_row and entry.ends_task and len(checks) == 1):
            return None
        [check] = checks
        if check.load in (None, HERE) or not all(one.is_proof for one in self.finder.workflow.final):
            return None
        return address_of(check.load or "", self.finder) if counts_rows(check) else None

    async def _conclude(self, observer: Observer, replies: list[Reply], plan: WritePlan) -> None:
        entry = observer.entry
        verdict, seen = await observer.verdict(replies)
        match verdict:
            case Refused(cause, message, retryable):
                settle(entry, SiteRefused(replies))
                raise RunStopped(cause, message, retryable=retryable)
            case InDoubt(why):
                answer = f"the site answered {entry.response}" if entry.response else "no reply could be read"
                if (entry.response or 0) >= 500 and (words := complaint_in(replies[-1].text)):
                    answer += f' ("{words}")'
                raise RunStopped("unproved", f"The write was sent and {answer}, but {why}.")
            case Proved(by):
                if by == "response":
                    settle(entry, SiteAccepted(replies))
                else:
                    self.log.save(*settle_by_proof(entry, ProofHeld(observer.checks), self.log.entries, plan))
            case Pending():
                pass
            case _:
                assert_never(verdict)
        if seen.is_wrecked:
            self.recovery = Recovery.after(observer.step, observer.checks, entry, replies, self.finder)

    async def _begin_faking(self, planned: PlannedWrite, checks: list[Check], entry: Entry) -> None:
        if fake_writes := self.guard.sender.fake_writes:
            fake_writes.begin(planned.id)
            if checks and await self.prover.poll(checks, ProofContext.of(entry), 0, live=False) is None:
                fake_writes.held_early.add(planned.id)

    @property
    def _is_faking(self) -> bool:
        fake_writes = self.guard.sender.fake_writes
        return fake_writes is not None and fake_writes.is_faking

    def _entry_for(self, planned: PlannedWrite, checks: list[Check], page: str, is_last_round: bool) -> Entry:
        values = self.finder.values
        ends_task = is_last_round and planned.is_last_step
        needed = self._names_to_keep(checks, ends_task)
        return Entry(
            number=self.log.next_number,
            what=template.render(planned.step.irreversible or "", values),
            write=planned.id,
            claim=self._claim(checks, page),
            page=page,
            values={name: value for name, value in values.items() if name in needed},
            ids={name: ids for name, ids in values.ids.items() if name in needed},
            is_last_round=is_last_round,
            ends_task=ends_task,
            loop_item=self.log.loop_item,
            bookmark=None if ends_task or self.log.loop_item else self._bookmark(),
        )

    def _bookmark(self) -> Bookmark:
        workflow, values = self.finder.workflow, self.finder.values
        given = {*workflow.secrets, *workflow.parameters}
        return self.log.bookmark({name: value for name, value in values.items() if name not in given}, values.ids)

    def _names_to_keep(self, checks: list[Check], ends_task: bool) -> set[str]:
        """The names of the values that `settle` needs later, for the proof and the outputs."""
        workflow = self.finder.workflow
        if any(isinstance(check.backend, str) for check in checks):  # a function is given them all
            return self.finder.values.keys() - {*workflow.secrets, *workflow.parameters}
        outputs = workflow.outputs if ends_task else []
        return {*slot_names(checks), *outputs} - {*workflow.secrets}

    def _claim(self, checks: list[Check], page: str) -> str:
        """A digest of the proof. Ledgers store claims, so the same proof must always give the same claim."""
        workflow = self.finder.workflow
        values = self.finder.values | dict.fromkeys(workflow.secrets, "")
        spelled = [template.render(text, values) for _, text in templates(checks)]
        here = [page] if any(check.load == HERE for check in checks) else []
        return hashlib.sha256(repr([workflow.site, *spelled, *here]).encode()).hexdigest()[:32]

    async def _send(self, step: Step, checks: list[Check], entry: Entry) -> list[Reply]:
        def enter(request: Outgoing, at_most_once: bool) -> None:
            entry.caveat = f"only a part of it was sent: {permit.due[0].request} did not follow" if permit.due else ""
            self.log.enter(entry, str(request), at_most_once=at_most_once)

        if may_go_unseen := await self._may_go_by_a_worker(step):
            self._enter_unseen(entry)
        blocked_before = len(self.guard.blocked)
        permit = Permit(list(step.sends), enter, await self._as_the_page_stands(step))
        with self.guard.permitting(permit):
            await self._act_until_spent(step, permit)
        while permit.under_way:
            await permit.wait_for_progress()
        if may_go_unseen and not permit.replies:
            return []  # the proof decides the outcome
        if not permit.replies:
            await self.finder.ask("stay")
            stop = await why_unsent(step, permit, self.guard.blocked[blocked_before:], self.finder)
            if not (permit.held_back or permit.error):
                await self._rule_out_another_way(checks, entry)
            raise stop
        if permit.error:
            entry.caveat = "the ledger failed before the rest of the write"
        return permit.replies

    async def _may_go_by_a_worker(self, step: Step) -> bool:
        """Whether the write is a message on a socket that the page itself has not opened."""
        addresses = [one.request.partition(" ")[2] for one in step.sends if one.method == SOCKET]
        if not addresses:
            return False
        page, site = await self.finder.ask("socketsInReach"), self.finder.workflow.site
        own = [socket_address(url) for url in page["urls"]]
        is_in_reach = all(any(url_matches(one, site, self.finder.values, url) for url in own) for one in addresses)
        return page["hasWorker"] and not is_in_reach

    @contextmanager
    def _entered_ahead(self, entry: Entry) -> Iterator[None]:
        """With an attached browser, saves the write in the ledger before the click.

        That browser keeps running without us. If we lose it after the click, it sends the write with no guard.
        """
        is_needed = self.guard.sender.client.settings.cdp and self.guard.policy.mode != "dry run"
        if is_needed:
            self.log.enter(entry, None, at_most_once=False)
        try:
            yield
        except RunStopped as stop:
            if is_needed and not entry.request and stop.cause not in ("unreachable", "unproved"):
                self.log.settle(entry, SiteRefused([Reply(connected=False)]))  # the guard saw that nothing was sent
            raise

    async def _as_the_page_stands(self, step: Step) -> WholeRequest:
        finder = self.finder
        page = await (finder.ask_about(step.target, "controls") if step.target else finder.ask("controls"))
        self.guard.charset = page["charset"]
        controls = Controls(frozenset(page["shown"]), frozenset(page["hidden"]))
        stored = {name: texts_at(self.prover.record_to_edit, name) for sends in step.sends for name in sends.as_stored}
        return WholeRequest(controls, finder.has_strayed, stored)

    async def _rule_out_another_way(self, checks: list[Check], entry: Entry) -> None:
        """Stops the run if the records changed, since a changed page may have written by GET or WebSocket."""
        with suppress(RunStopped, PlaywrightError):
            if not await self.prover.has_moved(checks, ProofContext.of(entry)):
                return
            entry.caveat = "the guard saw no write, though the site's records changed"
            self.log.enter(entry, None, at_most_once=False)
        if entry.caveat:
            raise RunStopped("unproved", f"The step was done, and {entry.caveat}.")

    async def _act_until_spent(self, step: Step, permit: Permit) -> None:
        try:
            await self.act(step)
        except (RunStopped, PlaywrightError):
            if not (permit.under_way or permit.replies or permit.held_back):
                raise  # otherwise the request decides the outcome
        if permit.is_spent:
            return
        if step.within:
            await self.finder.tabs.page.mouse.move(0, 0)  # an offer to undo stays for as long as the mouse is on it
        timing = self.finder.timing(step.within or min(SILENCE_S, self.finder.patience))
        silence = asyncio.ensure_future(self.finder.ask("idle", {"timing": timing}))
        silence.add_done_callback(lambda _: permit.progress.set())
        try:
            while not (permit.is_spent or silence.done()):
                await permit.wait_for_progress()
        finally:
            silence.cancel()
            await asyncio.gather(silence, return_exceptions=True)

    def _enter_unseen(self, entry: Entry) -> None:
        if self.guard.policy.mode == "dry run":
            raise Rehearsed("Stopped before a write that the guard cannot block.")
        self.log.enter(entry, None, at_most_once=False)

    async def _send_unguarded(self, step: Step, entry: Entry) -> list[Reply]:
        """Makes a write that the guard cannot see. The only protection is a ledger entry before the action."""
        if step.target:
            await self.finder.aim(step.target, "look")
        self._enter_unseen(entry)
        if self._is_faking:
            return []
        try:
            await self.act(step)
        except (RunStopped, PlaywrightError):
            return [Reply(is_page=True, was_lost=True)]  # the proof decides the outcome
        return []
