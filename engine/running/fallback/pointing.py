"""Checks a page at which the agent points as the list that now shows a write's record."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from wellworn.agent.executor import Executor
from wellworn.agent.tools import Outcome
from wellworn.core.page.snapshot import Node, Snapshot
from wellworn.core.result import Entry
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.coverage import record_keys
from wellworn.core.workflow.model import Check, Workflow
from wellworn.core.workflow.target import ANY_PAGER, RECORD_ROLES, Target, parse_target
from wellworn.engine.running.fallback.shown_list import ShownList
from wellworn.replayer.writes.proof import ProofContext


@dataclass(frozen=True)
class _Sighting:
    record: Target
    has: dict[str, str]
    node: Node


def can_hold_elsewhere(proof: Check, workflow: Workflow) -> bool:
    """False if only the proof's own page says that the write was made, as where a record was moved to an archive."""
    if not proof.one:
        return bool(proof.one_more)
    record, keys = parse_target(proof.one), record_keys(workflow)
    shown = [*record.holding, *proof.has.values()]
    shows_a_change = any(set(template.names(text)) - keys for text in shown)
    return shows_a_change or bool(proof.has) or record.scope is not None or record.under is not None


@dataclass
class Pointing:
    executor: Executor
    proof: Check
    entry: Entry
    supplied: list[str]  # what the agent has typed or opened
    found: Check | None = None

    async def point(self) -> Outcome:
        """Accepts the page if one record shows all the values, also on a fresh load."""
        await self.executor.look()
        shown = ShownList(self.executor, self.proof, self.supplied)
        if (sighting := next(self._sightings(shown.page), None)) is None:
            raise shown.refusal("no row or item of this page shows all of the write's values")
        shown.refuse_unless_stored(sighting.node)
        shown.refuse_if_searched(sighting.record, sighting.has, shown.page.text(sighting.node))
        keys = {"load": shown.address(shown.url), "has": sighting.has, "next": self.proof.next and ANY_PAGER}
        keys |= self.proof.model_dump(include={"value", "equals"})
        check = Check.model_validate(keys | {self.proof.count: str(sighting.record)})
        if doubt := await self._doubt(check):
            raise shown.refusal(f"on a fresh load, {doubt}")
        self.found = check
        return Outcome("Found.", ends=True)

    def _sightings(self, page: Snapshot) -> Iterator[_Sighting]:
        """The record as the workflow's proof describes it, and then as any row or item. It is matched as a count is."""
        finder, in_parts = self.executor.session.finder, bool(self.proof.one_more)
        own = parse_target(self.proof.one_more or self.proof.one or "")
        # Where the record stands, as in the list "Done", may be what proves the write.
        own = own if self.proof.one else Target(own.kind, own.name, own.holding, places=own.places)
        wanted = (*own.holding, *self.proof.has.values())
        options = [(own, self.proof.has)] if own.holding else []
        name = None if own.kind == "css" else own.name
        options += [(replace(own, kind=kind, name=name, holding=wanted, places=()), {}) for kind in RECORD_ROLES]
        for record, has in options if wanted else ():
            patterns = finder.patterns(has, in_any_case=in_parts)
            for node in page.matching(record.query(finder.values, in_parts=in_parts)):
                if page.row_has(node, patterns):
                    yield _Sighting(record, has, node)

    async def _doubt(self, check: Check) -> str | None:
        prover = self.executor.session.prover
        if check.one:
            return await prover.poll([check], ProofContext.of(self.entry), 0, live=False)
        # The count before the write is another list's, so no number proves anything here. The same one speaks against.
        try:
            count = (await prover.read(check, self.entry.page, None)).count
        except RunStopped as stop:
            return f"the page could not be read: {stop.message.rstrip('.')}"
        if count and count == self.entry.baseline[0]:
            return f"there are {count} such records, as there were before the write"
        return None if count else "there is no such record"
