"""Looks at the page and the site after a write, until the verdict has all that it needs."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, replace

from playwright.async_api import Error as PlaywrightError

from wellworn.core.result import Entry
from wellworn.core.run_errors import RunStopped, SignedOut
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check, Step
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import ANY
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.writes.guard import Guard
from wellworn.replayer.writes.proof import FIRST_PAUSE_S, LONGEST_PAUSE_S, ProofContext, ProofReader
from wellworn.replayer.writes.proof_pages import LATE_PART_S
from wellworn.replayer.writes.reply import Reply
from wellworn.replayer.writes.state import WriteLog
from wellworn.replayer.writes.write_verdict import (
    InDoubt,
    LookAt,
    Observed,
    Pending,
    ProofResult,
    Proved,
    ProvedBy,
    Records,
    Refused,
    caveat_of,
    never_arrived,
    verdict_on_write,
)

_TURNED_AWAY = (401, 408, 429)  # the site did not begin to work on the request


@dataclass(frozen=True)
class Earlier:
    """What went wrong before a write says nothing about that write."""

    complaint: str | None
    errors: list[str]
    blocked: int  # how many requests the guard had blocked
    was_confirmed: bool  # the page still had the words that confirmed the last row

    @classmethod
    async def on(cls, finder: Finder, guard: Guard, step: Step) -> "Earlier":
        complaint, errors = await asyncio.gather(finder.ask("complaint"), finder.ask("errorMessages"))
        return cls(complaint, errors, len(guard.blocked), finder.is_on_old_page and await _confirms(finder, step))


@dataclass
class Observer:
    """Observes one write. Saves each fact that `settle` needs at once, since the process may die."""

    finder: Finder
    prover: ProofReader
    log: WriteLog
    step: Step
    checks: list[Check]
    entry: Entry
    proof_seconds: float
    earlier: Earlier

    async def verdict(self, replies: list[Reply]) -> tuple[Refused | InDoubt | Proved | Pending, Observed]:
        seen = self._from_replies(replies)
        if not never_arrived(seen):
            self._note(seen)
            seen = await self._with_page(seen)
            self._note(seen)
        while isinstance(verdict := verdict_on_write(seen), LookAt):
            if verdict.what == "records":
                seen = replace(seen, records=await self._records_in_time(replies))
            else:
                seen = replace(seen, proof=ProofResult(await self._doubt(seen)))
        return verdict, seen

    def _from_replies(self, replies: list[Reply]) -> Observed:
        self.entry.response = replies[-1].status if replies else None
        self.entry.created = self.prover.created_by(self.checks, replies)
        return Observed(
            self._proved_by(),
            replies,
            caveat=self.entry.caveat,
            has_baseline=any(count is not None for count in self.entry.baseline),
            names_new_record=bool(self.entry.created),
        )

    def _proved_by(self) -> ProvedBy:
        if self.checks:
            return "checks"
        return "response" if self.step.proof == "response" else "nothing yet"

    def _note(self, seen: Observed) -> None:
        self.entry.caveat = self.entry.caveat or caveat_of(seen)
        self.log.save(self.entry)

    async def _with_page(self, seen: Observed) -> Observed:
        try:
            await self._let_the_page_go_to_its_new_record(seen.replies)
            state = await self.finder.rest()  # this also uses up the one-time messages
            landed_on = state.get("url", "")
            if not self.entry.created and landed_on != self.entry.page:
                self.entry.created = self.prover.created_at(self.checks, [landed_on])
            page_broke = state.get("status", 0) >= 500 or not landed_on.startswith("http")
            seen = replace(seen, names_new_record=bool(self.entry.created), page_broke=page_broke)
            seen = replace(seen, form_complaint=await self._form_complaint(seen.replies))
            return seen if seen.is_wrecked else replace(seen, new_complaint=await self._new_complaint())
        except (RunStopped, PlaywrightError):  # a broken page says nothing about the write
            return replace(seen, page_broke=True)

    async def _let_the_page_go_to_its_new_record(self, replies: list[Reply]) -> None:
        """An application may first load the code for that page, and no wait for its data includes that."""
        is_needed = not self.entry.created and any(check.created for check in self.checks)
        if is_needed and replies and all(reply.status in range(200, 300) and not reply.is_page for reply in replies):
            timing = self.finder.timing(min(self.finder.patience, LATE_PART_S))
            await self.finder.ask("urlLeaves", {"url": self.entry.page, "timing": timing})

    async def _new_complaint(self) -> str | None:
        """An error that neither the recording nor the page before had, unless the site also confirms the write."""
        if self._may_complain_of_the_guard():
            return None
        new = [text for text in await self.finder.ask("errorMessages") if not self._is_known(text)]
        if not new or (not self.earlier.was_confirmed and await _confirms(self.finder, self.step)):
            return None
        return str(new[0][:200])

    def _may_complain_of_the_guard(self) -> bool:
        """A page whose own request was blocked, such as a search for suggestions, reports a broken connection."""
        blocked = {origin(request.url) for request in self.prover.guard.blocked[self.earlier.blocked :]}
        return self.finder.tabs.url == self.entry.page and origin(self.entry.page) in blocked

    def _is_known(self, error: str) -> bool:
        if not any(map(str.isalpha, error)) or error in self.earlier.errors:
            return True
        values = self.finder.values
        return any(template.matches(f"{ANY}{words}{ANY}", values, error) for words in self.step.usual_complaints)

    async def _form_complaint(self, replies: list[Reply]) -> str | None:
        target = self.step.target
        if not (len(replies) == 1 and replies[0].is_page and replies[0].status == 200 and target):
            return None
        complaint: str | None = await self.finder.ask("complaint")
        if not complaint or complaint == self.earlier.complaint or not await self.finder.shows(target):
            return None
        return complaint if await self._form_is_unspent() else None

    async def _form_is_unspent(self) -> bool:
        """Whether the form still holds the typed text, or marks a field. An accepted form comes back empty."""
        if await self.finder.ask("marksAField"):
            return True
        typed = [check for check in self.step.before if check.value]
        for check in typed:
            with suppress(RunStopped):
                await self.finder.verify([check], patience=0)
                return True
        return not typed

    async def _records_in_time(self, replies: list[Reply]) -> Records:
        """A site may store a write, refuse it, and list it late. It gets as long as after a good reply."""
        stored = [check for check in self.checks if check.is_proof]
        can_show = any(check.listed or self.entry.created or not check.created for check in stored)
        may_be_stored = can_show and not all(reply.status in _TURNED_AWAY for reply in replies)
        deadline, pause = time.monotonic() + (self.proof_seconds if may_be_stored else 0), FIRST_PAUSE_S
        while True:
            is_last = time.monotonic() >= deadline
            if (records := await self._records()) != "unchanged" or is_last:
                return records
            await asyncio.sleep(min(pause, deadline - time.monotonic()))
            pause = min(pause * 2, LONGEST_PAUSE_S)

    async def _records(self) -> Records:
        context = ProofContext.of(self.entry)
        try:
            if await self.prover.has_moved(self.checks, context):
                return "maybe changed"
            if not self.checks or any(count is not None for count in context.baseline):
                return "unchanged"
            proof_holds = await self.prover.doubt(self.checks, context, live=False) is None
            return "maybe changed" if proof_holds else "unchanged"
        except SignedOut:
            return "signed out"
        except RunStopped:
            return "maybe changed"

    async def _doubt(self, seen: Observed) -> str | None:
        if not self.checks:
            return await self._page_disagrees()
        context = ProofContext.of(self.entry)
        doubt = await self.prover.poll(self.checks, context, self.proof_seconds, live=not seen.is_wrecked)
        found_an_older = self.prover.found_an_older
        self.entry.proof_failed = bool(doubt) and not (seen.is_wrecked or self.prover.was_cut_off or found_an_older)
        if doubt and (found_an_older or await self._may_be_an_older_record(seen)):
            self.entry.caveat = doubt  # `settle` cannot know this, and would take the older record for proof
        return doubt

    async def _may_be_an_older_record(self, seen: Observed) -> bool:
        live = [check for check in self.checks if not check.is_proof]
        if seen.is_wrecked or not (live and any(check.created for check in self.checks)):
            return False
        return await self.prover.poll(live, ProofContext(), 0) is not None

    async def _page_disagrees(self) -> str | None:
        if await self.finder.is_signed_out():
            return "the site then asked to sign in"
        final = self.finder.workflow.final if self.entry.ends_task else []
        try:
            await self.finder.verify([*self.step.after, *final])
        except RunStopped as stop:
            return f"the page does not agree: {stop.message.rstrip('.')}"
        return None


async def _confirms(finder: Finder, write: Step) -> bool:
    return bool(write.confirmed_by) and await finder.shows(Target("text", f"{ANY}{write.confirmed_by}{ANY}"))
