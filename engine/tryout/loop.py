"""The try-out itself: passes with other values, the proof's controls, and a last pass of the finished file."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from playwright.async_api import Error as PlaywrightError

from wellworn.compiler.classify.effects import is_same_list
from wellworn.compiler.steps.checks import is_chooser, keys_of
from wellworn.compiler.timeline import PageState, RecordedAction
from wellworn.core.page.snapshot import Snapshot
from wellworn.core.run_errors import RunStopped, TargetAbsent
from wellworn.core.tried import Ending, Problem, SecondPage, SecondValues, Sighting
from wellworn.core.workflow.model import Step, walk
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.engine.tryout.draft import Draft
from wellworn.engine.tryout.guests import is_surely_a_login
from wellworn.engine.tryout.looking_back import end_of_the_way, later_pages
from wellworn.engine.tryout.other_values import OtherValues, Sample
from wellworn.engine.tryout.passes import MOST_PASSES, Attempt, Passes
from wellworn.engine.tryout.proposals import as_recorded, blocking_what_nobody_asked_for
from wellworn.engine.tryout.proving import Proving
from wellworn.engine.tryout.scouting import beyond_the_first_page
from wellworn.engine.tryout.stage import DoubtfulLogin, SecondLogin
from wellworn.engine.tryout.walk import Part, Pass, StoppedShort
from wellworn.replayer.writes.exchange import NoReply, NotSent, WireRequest

MOST_ROUNDS = 3
LONGEST_S, LONGEST_TIDYING_S = 140, 20


@dataclass
class TryOut(Passes):
    folder: Path
    untried: list[str] = field(default_factory=list)
    opened: list[str] = field(default_factory=list)
    _has_looked_back: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.values = OtherValues(self.draft, self.folder)

    async def run(self) -> list[Sighting]:
        """Returns what the trace is to keep."""
        best: Attempt | None = None
        try:
            async with asyncio.timeout(LONGEST_S):
                best, problem = await self._try()
        except TimeoutError:
            problem = Problem(cause=f"The try-out did not end within {LONGEST_S} s.", remedy="try again")
        except RunStopped as stop:
            problem = Problem(cause=self.veil.message(stop.message), remedy="try again")
        with suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_TIDYING_S):
                await self._leave_as_found()
        steps = [str(step) for step in self.draft.steps]
        untried, opened = list(dict.fromkeys(self.untried)), list(dict.fromkeys(self.opened))
        ending = Ending(steps=steps, problem=problem, untried=untried, opened=opened)
        return [*self.draft.evidence, *(self._second_session(best) if best else ()), ending]

    async def _try(self) -> tuple[Attempt, Problem | None]:
        self.stage.may_sign_in = await is_surely_a_login(self.draft, self.stage, self.values.recorded, self.known)
        if blocking := blocking_what_nobody_asked_for(self.draft):
            self.draft = self.drafter.revised(self.draft, blocking)
            self.values = OtherValues(self.draft, self.folder)
        best = await self._reach(self.values.samples(), with_proofs=False)
        if not best.is_through and not self._lacks_only_its_record(best):
            return best, self._problem(best)
        return await self._finish(best)

    async def _finish(self, best: Attempt) -> tuple[Attempt, Problem | None]:
        """Tests the proofs and tries the whole workflow, until that changes no proof."""
        assert self._last
        samples = [*await self._far_samples(best), best.made.sample]
        for _ in range(MOST_ROUNDS):
            if problem := await self._test_proofs():
                return best, problem
            if not (best.is_through and (self.draft.workflow.writes or len(samples) > 1)):
                break
            tested = self._proofs()
            self.tell("Trying the finished workflow.")
            last = await self._reach(samples[:-1] or samples, with_proofs=True)
            if isinstance(last.made.stop, SecondLogin):
                self.untried.append("the finished workflow in a new tab, which needs a second login")
                break
            if not (best := last).is_through:
                return best, self._problem(best)
            if tested == self._proofs():
                break
        self._note_untried(best)
        return best, None

    def _proofs(self) -> list[object]:
        return [one.chosen for one in (*self.draft.decisions("proof"), *self.draft.decisions("data proof"))]

    async def _reach(self, samples: list[Sample], *, with_proofs: bool) -> Attempt:
        """The attempt that got furthest. Its draft becomes the try-out's."""
        attempts: list[Attempt] = []
        for sample in samples:
            attempt = await self._pass(self.draft, sample, with_proofs)
            is_hopeless = attempt.is_barred and sample is not samples[-1]
            attempts.append(attempt if is_hopeless else await self._mend(attempt, with_proofs))
            stop = attempts[-1].made.stop
            if attempts[-1].is_through or (stop and stop.cause == "login") or self._passes >= MOST_PASSES:
                break
        best = max(attempts, key=lambda attempt: attempt.progress)
        self.draft = self.drafter.draft(best.draft.evidence)
        return best

    async def _pass(self, draft: Draft, sample: Sample, with_proofs: bool) -> Attempt:
        attempt = await super()._pass(draft, sample, with_proofs)
        varied = [f"{name} = {value!r}" for name, value in sample.values.items() if value != self.values.recorded[name]]
        self.tell(f"Pass {self._passes}, with {', '.join(varied) or 'the recorded values'}.")
        for pick in self.values.picks:
            if pick.others and not pick.is_choice and _was_opened(pick.move, attempt.made):
                self.opened.append(" ".join(str(sample.values[spot.name]) for spot in pick.spots))
        return attempt

    async def _far_samples(self, best: Attempt) -> list[Sample]:
        assert self._last
        for pick in reversed([pick for pick in self.values.picks if not pick.is_choice and best.is_through]):
            if far := await beyond_the_first_page(self.draft, self._last.made, pick.spots, pick.others):
                return [Sample(best.made.sample.values | other.values) for other in far[:2]]
        return []

    async def _test_proofs(self) -> Problem | None:
        assert self._last
        if not self.draft.workflow.writes:
            return None
        self.tell("Testing the proof.")
        proving = Proving(self.drafter, self.draft, self._last.made, self.veil)
        problem = await proving.test_all()
        self.draft = proving.draft
        if (problem or WritePlan(self.draft.workflow).unproved()) and await self._look_back():
            return await self._test_proofs() or (problem if WritePlan(self.draft.workflow).unproved() else None)
        self.untried += proving.untried
        return problem

    async def _look_back(self) -> bool:
        """Whether it has brought new evidence. It is done once, and not where opening the record may be a write."""
        if self._has_looked_back:
            return False
        self._has_looked_back = True
        self.tell("Looking for the result on the pages that led to the write.")
        whole_way = self.drafter.revised(self.draft, as_recorded(self.draft, "")).without_proofs()
        is_beyond = end_of_the_way(whole_way)
        sample = Sample(dict(self.values.recorded), looks_back=True)
        made = await Pass.make(
            self.stage,
            whole_way.file,
            sample,
            self.known,
            lambda step: is_beyond(step) or self._might_write(whole_way, step),
        )
        self._last = Attempt(whole_way, made)
        found = await later_pages(whole_way, made, self.veil)
        self.draft = self.drafter.revised(self.draft, [*found])
        return bool(found)

    def _lacks_only_its_record(self, attempt: Attempt) -> bool:
        """Whether the task used up its record, and the site showed no other."""
        stop, step, line = attempt.made.stop, attempt.made.step, attempt.draft.line
        move, write = attempt.draft.move_of(step), next((one for one in line.moves if one.writes), None)
        if not (isinstance(stop, TargetAbsent) and move and move.target and write):
            return False
        if not self._has_the_recorded_keys(attempt, move):
            return False
        if stop.matches is None:  # the record is there, but no longer offers what the task did to it
            return (move.document, move.url) == (write.document, write.url)
        later = _later_views_of_its_list(attempt.draft, move, write)
        return not any(view.page.find(move.target.split_frame()[0], attempt.draft.flow.at()) for view in later[-1:])

    def _has_the_recorded_keys(self, attempt: Attempt, move: RecordedAction) -> bool:
        """Whether the values that pick records, up to this move, are those of the recording."""
        keys = keys_of(one for one in attempt.draft.line.moves if one.order <= move.order)
        values, recorded = attempt.made.sample.values, self.values.recorded
        return bool(keys) and all(values.get(name) == recorded.get(name) for name in keys)

    def _problem(self, attempt: Attempt) -> Problem:
        made = attempt.made
        assert made.stop
        cause, step = self.veil.message(made.stop.message), made.place
        if made.screen.unknown:
            cause += f" The page asked for {self.veil.text(str(made.screen.unknown[-1]))}, which was held."
        if isinstance(made.stop, DoubtfulLogin):
            return Problem(step=step, cause=cause, remedy="edit")
        if made.stop.cause in ("unreachable", "login", "interrupted"):
            return Problem(step=step, cause=cause, remedy="try again")
        if made.part is Part.BASELINE:
            return Problem(
                step=step, cause=f"Its proof cannot be read with other values. {cause}", remedy="show the result"
            )
        return Problem(
            step=step, cause=cause, remedy="second example" if made.part is Part.REQUEST else "show the step"
        )

    def _note_untried(self, best: Attempt) -> None:
        made = best.made
        self._note_where_it_ended(best)
        if made.file.workflow.login_steps and not self.stage.signed_in:
            self.untried.append("the login, which the site did not ask for")
        if same := [name for name, value in made.sample.values.items() if value == self.values.recorded[name]]:
            self.untried.append(f"another value for {', '.join(same)}")

    def _note_where_it_ended(self, best: Attempt) -> None:
        made, steps = best.made, list(walk(best.made.file.workflow.steps))
        if made.screen.guessed:
            held = self.veil.text(str(made.screen.guessed[0]))
            self.untried.append(f"what follows {held}, which is only guessed to be a read")
        elif made.waits_for_a_held_check:
            self.untried.append(f"the request of `{made.step}`, which the page sends only after a check that was held")
        elif isinstance(made.stop, StoppedShort):
            is_a_download = made.step is not None and made.step.download
            why = "a site may keep a download" if is_a_download else "it seems to have changed something when recorded"
            self.untried.append(f"`{made.step}` and what follows: {why}")
        elif not best.is_through:
            self.untried.append(
                f"`{made.step}` and what follows: the task has used up its record, and the site showed no other"
            )
        elif made.step is not None and made.step is not steps[-1]:
            self.untried.append(f"the steps after the write `{made.step}`")

    def _second_session(self, best: Attempt) -> list[Sighting]:
        pages = {move.order: seen.xml for seen in best.made.pages if (move := best.draft.move_of(seen.step))}
        kept = [SecondPage(move=order, xml=self.veil.page(Snapshot(xml))) for order, xml in pages.items()]
        return [SecondValues(values=best.made.sample.values), *kept]

    async def _leave_as_found(self) -> None:
        """A site may remember a list's last filter. So each list is asked for as the person last asked for it."""
        if self._last is None:
            return
        session = self._last.made.session
        for url in self.known.originals_of(self.stage.sent.gets):
            with suppress(NotSent, NoReply, PlaywrightError):
                await session.guard.sender.client.fetch(WireRequest("GET", url, {}))
        if session.guard.carrier and self._passes < MOST_PASSES:  # the filter went in a request's body
            draft = self.draft.without_proofs()

            def picks(step: Step) -> bool:
                move = draft.move_of(step)
                is_a_pick = move is not None and move.verb != "open" and is_chooser(move)
                return bool(step.irreversible) or is_a_pick or self._might_write(draft, step)

            await Pass.make(self.stage, draft.file, Sample(dict(self.values.recorded)), self.known, picks)


def _was_opened(move: RecordedAction, made: Pass) -> bool:
    is_done = is_chooser(move) and any(str(step) == str(move.step) for step in made.done)
    return is_done and any(call.is_page or call.event.type != "other" for call in move.calls)


def _later_views_of_its_list(draft: Draft, move: RecordedAction, write: RecordedAction) -> list[PageState]:
    line = draft.line
    return [view for view in (*line.views_between(write.order), *line.second_look) if is_same_list(view, move.view)]
