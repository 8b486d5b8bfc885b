"""When an agent says that it has finished, wellworn checks the compiled workflow's proof itself."""

from contextlib import suppress
from dataclasses import dataclass

from playwright.async_api import Error as PlaywrightError

from wellworn.agent.executor import Executor
from wellworn.agent.policy import UnlistedWrite
from wellworn.compiler import compile_trace
from wellworn.compiler.steps.uses import uses_of, without_uses
from wellworn.core.errors import BadInput
from wellworn.core.page.snapshot import Snapshot
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import Finding, Page, Request, Trace
from wellworn.core.workflow import template
from wellworn.core.workflow.model import HERE, Check, Step, Workflow
from wellworn.core.workflow.request import absolute, url_matches
from wellworn.core.workflow.target import parse_target
from wellworn.core.workflow.write_plan import WritePlan, proof_of
from wellworn.replayer.writes.proof import ProofContext


async def findings_of(executor: Executor, workflow: Workflow, recorded: Trace) -> list[Finding]:
    """Checks the agent's own writes. A workflow that the agent used has already proved its writes."""
    own = without_uses(recorded)
    if not (uses := uses_of(recorded)):
        return await Witness(executor, workflow, own).findings()
    executor.policy.end_writing()
    with suppress(BadInput):  # the agent took no step of its own
        if (own_part := compile_trace(own).workflow).writes or executor.policy.sent:
            return await Witness(executor, own_part, own).findings()
    evidence = " ".join(f"{use.workflow} succeeded, in run {use.run}." for use in uses)
    return [Finding(dimension="stored", holds=None if executor.policy.sent else True, evidence=evidence)]


@dataclass
class Witness:
    executor: Executor
    workflow: Workflow
    trace: Trace

    async def findings(self) -> list[Finding]:
        policy, found = self.executor.policy, []
        policy.end_writing()
        unguarded = [step for step in self.workflow.writes if not step.sends]
        if unguarded and not policy.settings.allow_writes:
            evidence = f"`{unguarded[0]}` wrote in a way that the guard cannot hold, and nobody had allowed it."
            found.append(Finding(dimension="rules", holds=False, evidence=evidence))
        if ruling := await self._stored():
            found.append(Finding(dimension="stored", holds=ruling[0], evidence=ruling[1]))
        return found

    async def _stored(self) -> tuple[bool | None, str] | None:
        writes, sent = self.workflow.writes, self.executor.policy.sent
        if sent and sent[-1].reply and sent[-1].reply.is_refusal:
            return False, f"The site refused {sent[-1].request} with {sent[-1].reply.status}."
        if sent and not writes:
            return None, f"{sent[-1].request} was sent, and no step of the workflow sends it."
        if not writes or WritePlan(self.workflow).unproved():
            return None
        self.executor.session.revise(self.workflow)
        self.executor.session.values.update({name: one.example or "" for name, one in self.workflow.parameters.items()})
        try:
            last = await self._read(proof_of(self.workflow, writes[-1]), sent[-1] if sent else None)
            return (await self._doubt_about(writes[:-1]) or last) if last and last[0] else last
        except (BadInput, RunStopped, PlaywrightError) as error:
            return None, f"The proof could not be read: {str(error).splitlines()[0]}"

    async def _doubt_about(self, earlier: list[Step]) -> tuple[None, str] | None:
        """Checks the earlier writes.

        A failed proof is only a doubt, since a later write may have changed the record.
        """
        policy = self.executor.policy
        requests = reversed(policy.sent[:-1])
        for write in reversed(earlier):
            own = (one for one in requests if policy.guard.policy.likeness(one.request, write.sends[0]).goes_there)
            sent = next(own, None) if write.sends else None
            ruling = await self._read(proof_of(self.workflow, write), sent)
            if ruling and not ruling[0]:
                return None, f"The earlier write `{write}` is not shown to be stored. {ruling[1]}"
        return None

    async def _read(self, checks: list[Check], sent: UnlistedWrite | None) -> tuple[bool | None, str] | None:
        session = self.executor.session
        here = sent.page if sent else self.executor.outline.url
        before, after = self._pages(sent)
        created = session.prover.created_at(checks, [page.url for page in after])
        counts = [self._count(check, before, here) if check.count in ("one_more", "more") else 0 for check in checks]
        # Without a count from before the write, we can only check that such a record exists.
        asked = [
            check.model_copy(update={"one_more": None, "more": check.one_more or check.more})
            if count is None
            else check
            for check, count in zip(checks, counts, strict=True)
        ]
        context = ProofContext(here, [count or 0 for count in counts], created)
        if doubt := await session.prover.poll(asked, context, session.settings.patience, live=False):
            return None if session.prover.was_cut_off else False, f"On a fresh page, {doubt}."
        place = template.render(checks[0].load or created or "", session.values) if checks else ""
        if None in counts:
            return None, f"A fresh {place} shows the record. It was not seen before the write, so it may be an old one."
        return (True, f"A fresh load of {here if place == HERE else place} shows the result.") if checks else None

    def _pages(self, sent: UnlistedWrite | None) -> tuple[list[Page], list[Page]]:
        """The recorded pages before the write, and the pages after it."""
        events, policy, at = self.trace.events, self.executor.policy, 0
        if sent:
            asked = sent.request.method, policy.masker.text(sent.request.url)
            places = [n for n, e in enumerate(events) if isinstance(e, Request) and (e.method, e.url) == asked]
            alike = [one for one in policy.sent if (one.request.method, policy.masker.text(one.request.url)) == asked]
            at = next((n for n, one in zip(reversed(places), reversed(alike), strict=False) if one is sent), 0)
        before, after = (
            [e for e in part if isinstance(e, Page) and not e.frame] for part in (events[:at], events[at:])
        )
        return before, after

    def _count(self, check: Check, pages: list[Page], here: str) -> int | None:
        values, target = self.executor.session.values, parse_target(check.one_more or check.more or "")
        if check.steps or target.split_frame()[1]:
            return None
        address = template.escape(here) if check.load == HERE else absolute(check.load or "", self.workflow.site)
        seen = [
            page
            for page in pages
            if url_matches(address, self.workflow.site, values, page.url) and page.url.count("=") == address.count("=")
        ]
        return max((len(Snapshot(page.xml).find(target, values)) for page in seen), default=None)
