"""Makes passes through a draft, and mends it where one stops. A try-out and a run's search both do that."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from wellworn.core.masking import Masker
from wellworn.core.run_errors import TargetAbsent
from wellworn.core.workflow.model import Step
from wellworn.engine.tryout.draft import Draft, Drafter
from wellworn.engine.tryout.known_reads import KnownReads
from wellworn.engine.tryout.other_values import Sample
from wellworn.engine.tryout.proposals import proposals
from wellworn.engine.tryout.stage import Stage
from wellworn.engine.tryout.veil import Veil
from wellworn.engine.tryout.walk import Part, Pass
from wellworn.replayer.page.problems import PROBLEMS

MOST_PASSES = 14


@dataclass
class Attempt:
    draft: Draft
    made: Pass

    @property
    def is_through(self) -> bool:
        """What follows a request that had to be held says nothing about the workflow."""
        return self.made.is_through or self.made.lacks_a_held_read or self.made.waits_for_a_held_check

    @property
    def may_be_mended(self) -> bool:
        """A request that the try-out held looks like an outage to the run."""
        stop = self.made.stop
        if stop is None or self.is_through:
            return False
        is_our_outage = isinstance(stop, TargetAbsent) and bool(self.made.screen.has_held)
        return stop.cause in ("changed", "no_match", "refused") or is_our_outage

    @property
    def is_barred(self) -> bool:
        """Whether a button was disabled, as Save is when the record has these values already."""
        return bool(self.made.stop and self.made.stop.message.endswith(PROBLEMS["disabled"].format(target="")))

    @property
    def progress(self) -> tuple[bool, float, int]:
        move = self.draft.move_of(self.made.step)
        reached = float("inf") if self.made.is_at_the_end else move.order if move else -1
        return self.is_through, reached, self.made.part


@dataclass
class Passes:
    drafter: Drafter
    draft: Draft  # the best so far
    stage: Stage
    tell: Callable[[str], None]
    _passes: int = field(default=0, init=False)
    _may_heal: bool = field(default=False, init=False)  # a healed target misses in every run, so a better one is sought
    _last: Attempt | None = field(default=None, init=False)  # whose tab is open

    def __post_init__(self) -> None:
        self.veil = Veil(self.draft.line, Masker(self.stage.secrets))
        self.known = KnownReads(self.draft)
        self.limits: KnownReads | None = self.known  # on what a pass may ask for; with None, those of a dry run

    def _accepts(self, draft: Draft) -> bool:
        """Whether a proposed draft may be tried."""
        return True

    async def _mend(self, attempt: Attempt, with_proofs: bool) -> Attempt:
        """Faults lie behind each other. A proposal is accepted if a new pass then gets further."""
        while (stop := attempt.made.stop) and attempt.may_be_mended:
            self.tell(f"`{attempt.made.step or 'final'}` stopped: {self.veil.message(stop.message)}")
            if further := await self._by_a_proposal(attempt, with_proofs):
                attempt = further
            elif self._may_heal or attempt.made.part is not Part.TARGET or stop.cause != "changed":
                break
            else:
                self._may_heal = True
                attempt = await self._pass(self.drafter.draft(attempt.draft.evidence), attempt.made.sample, with_proofs)
        return attempt

    async def _by_a_proposal(self, attempt: Attempt, with_proofs: bool) -> Attempt | None:
        """The first pass that a proposal gets further."""
        for proposal in await proposals(attempt.draft, attempt.made, self.veil):
            draft = self.drafter.revised(attempt.draft, proposal)
            if draft.file.text == attempt.draft.file.text or self._passes >= MOST_PASSES or not self._accepts(draft):
                continue
            again = await self._pass(draft, attempt.made.sample, with_proofs)
            is_another_proof = attempt.made.part is again.made.part is Part.BASELINE
            if again.progress > attempt.progress or is_another_proof:
                return again
        return None

    async def _pass(self, draft: Draft, sample: Sample, with_proofs: bool) -> Attempt:
        self._passes += 1
        if not with_proofs:
            draft = draft.without_proofs()
        if not self._may_heal:
            draft = draft.without_healing()
        made = await Pass.make(self.stage, draft.file, sample, self.limits, partial(self._might_write, draft))
        self.veil.allow(sample.values.values())
        self._last = Attempt(draft, made)
        return self._last

    def _might_write(self, draft: Draft, step: Step) -> bool:
        move = draft.move_of(step)
        return move is not None and any(move.order >= unsafe.order for unsafe in self.known.may_write)
