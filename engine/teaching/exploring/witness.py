"""When an agent says that it has finished, wellworn checks the compiled workflow's proof itself."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from playwright.async_api import Error as PlaywrightError

from wellworn.agent.executor import Executor
from wellworn.agent.policy import UnlistedWrite
from wellworn.compiler import compile_trace
from wellworn.compiler.steps.uses import uses_of, without_uses
from wellworn.core.errors import BadInput
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import Finding, Page, Request, Trace
from wellworn.core.workflow import template
from wellworn.core.workflow.model import HERE, Check, Step, Workflow
from wellworn.core.workflow.write_plan import WritePlan, proof_of
from wellworn.engine.teaching.exploring.baselines import Baseline, recorded_baseline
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
        return await self._read_proofs(sent[-1] if sent else None)

    async def _read_proofs(self, last_sent: UnlistedWrite | None) -> tuple[bool | None, str] | None:
        writes = self.workflow.writes
        self.executor.session.revise(self.workflow)
        self.executor.session.values.update({name: one.example or "" for name, one in self.workflow.parameters.items()})
        try:
            last = await self._read(proof_of(self.workflow, writes[-1]), last_sent)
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
        if not checks:
            return None
        here = sent.page if sent else self.executor.outline.url
        before, after = self._pages(sent)
        created = session.prover.created_at(checks, [page.url for page in after])
        baselines = [self._baseline(check, before, here) for check in checks]
        place = template.render(checks[0].load or created or "", session.values)
        context = ProofContext(here, [baseline.count if baseline else 0 for baseline in baselines], created)
        return await self._compare(checks, baselines, context, place, here)

    async def _compare(
        self, checks: list[Check], baselines: list[Baseline | None], context: ProofContext, place: str, here: str
    ) -> tuple[bool | None, str] | None:
        if all(baselines):
            as_seen = list(map(_as_far_as_seen, checks, baselines))
            if (doubt := await self._doubt(as_seen, context)) is None:
                return True, f"A fresh load of {here if place == HERE else place} shows the result."
            if as_seen == checks:
                return self._failure(doubt)
        # Without a whole count from before the write, we can only check that such a record exists.
        asked = [
            check if baseline and baseline.is_whole else _as_any_number(check)
            for check, baseline in zip(checks, baselines, strict=True)
        ]
        if doubt := await self._doubt(asked, context):
            return self._failure(doubt)
        return None, f"A fresh {place} shows the record. It was not seen before the write, so it may be an old one."

    async def _doubt(self, checks: list[Check], context: ProofContext) -> str | None:
        session = self.executor.session
        return await session.prover.poll(checks, context, session.settings.patience, live=False)

    def _failure(self, doubt: str) -> tuple[bool | None, str]:
        return None if self.executor.session.prover.was_cut_off else False, f"On a fresh page, {doubt}."

    def _baseline(self, check: Check, before: list[list[Page]], here: str) -> Baseline | None:
        if check.count not in ("one_more", "more"):
            return Baseline(0, is_whole=True)
        found = (recorded_baseline(check, pages, here, self.executor.session.finder) for pages in before)
        return next(filter(None, found), None)

    def _pages(self, sent: UnlistedWrite | None) -> tuple[list[list[Page]], list[Page]]:
        """The recorded pages before the write, and the pages after it.

        An earlier write may have changed a list. So the former are grouped by those writes, the latest group first.
        """
        events, writes = self.trace.events, self.executor.policy.sent
        until = next((number for number, one in enumerate(writes, 1) if one is sent), 0)
        bounds = [0, *map(self._place_of, writes[:until]), len(events)]
        *before, after = (
            [event for event in events[start:end] if isinstance(event, Page) and not event.frame]
            for start, end in pairwise(bounds)
        )
        return before[::-1], after

    def _place_of(self, sent: UnlistedWrite) -> int:
        events, policy = self.trace.events, self.executor.policy
        asked = sent.request.method, policy.masker.text(sent.request.url)
        places = [n for n, e in enumerate(events) if isinstance(e, Request) and (e.method, e.url) == asked]
        alike = [one for one in policy.sent if (one.request.method, policy.masker.text(one.request.url)) == asked]
        return next((n for n, one in zip(reversed(places), reversed(alike), strict=False) if one is sent), 0)


def _as_far_as_seen(check: Check, baseline: Baseline | None) -> Check:
    """A count of the first page is compared with the first page. An old record further on must not pass for new."""
    return check if baseline and baseline.is_whole else check.model_copy(update={"next": None})


def _as_any_number(check: Check) -> Check:
    return check.model_copy(update={"one_more": None, "more": check.one_more or check.more})
