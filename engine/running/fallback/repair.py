"""Builds the repaired workflow from the steps that still worked and the agent's compiled actions."""

from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import TypeVar

from wellworn.agent.executor import Executor
from wellworn.core.errors import BadInput
from wellworn.core.files import write_beside
from wellworn.core.result import Heal
from wellworn.core.trace import Signal, read_trace
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.compare import breaches
from wellworn.core.workflow.model import Check, Login, Step, Workflow, walk
from wellworn.core.workflow.patch import revised, with_heals
from wellworn.core.workflow.template import RunValues
from wellworn.core.workflow.walk import names_in
from wellworn.engine.preparing.workflow_files import repair_path
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.fallback.progress import Progress
from wellworn.engine.running.fallback.revision import replaced, with_blocks
from wellworn.engine.running.fallback.stretches import Stretch
from wellworn.recorder.journal import Journal
from wellworn.replayer.blocks import Block

_Part = TypeVar("_Part")


class Repair:
    """Keeps two versions. The file gets all that the agent did, and the running workflow only what weakens nothing."""

    def __init__(self, attempt: Attempt, executor: Executor, journal: Journal, trace: Path) -> None:
        self._attempt, self._executor, self._journal, self._trace = attempt, executor, journal, trace
        self._running = attempt.job.workflow.model_copy()  # its blocks are in the runner's `mended`
        self._for_file = attempt.job.workflow.model_copy()
        self._blocks_for_file: dict[int, list[Step]] = {}
        self._open: dict[Block, Progress] = {}
        self._is_whole = True  # all that the agent did could be compiled

    def follow(self, progress: Progress) -> None:
        self._open[progress.block] = progress

    def progress_in(self, block: Block) -> Progress:
        return self._open.setdefault(block, Progress(block))

    def begin_stretch(self, progress: Progress) -> Stretch:
        session, job = self._attempt.session, self._attempt.job
        self._journal.add(start := Signal(kind="turn"))
        looped = {block.owner.each for block in self._attempt.replay.blocks if block.owner}
        known = job.params | {name: value for name, value in session.values.items() if isinstance(value, str)}
        params = job.masker.data({name: known[name] for name in known.keys() - looped - job.secrets.keys()})
        values = RunValues(session.values, deepcopy(session.values.ids))
        progress.parts.append(stretch := Stretch(session.finder.tabs.page.url, start.time, values, params))
        return stretch

    def end_stretch(self, stretch: Stretch) -> None:
        self._journal.add(end := Signal(kind="turn"))
        stretch.end = end.time

    def move_proof(self, write: Step, old: Check, new: Check) -> None:
        """From now on, this write of the innermost block is proved by `new`."""
        replay, block = self._attempt.replay, self._attempt.replay.blocks[-1]

        def moved(checks: list[Check]) -> list[Check]:
            return [new if check == old else check for check in checks]

        self._running.final = self._for_file.final = moved(self._running.final)
        if isinstance(write.proof, list):
            block.steps = replaced(block.steps, write, write.model_copy(update={"proof": moved(write.proof)}))
            replay.mended[id(block.written)] = block.steps
        replay.session.revise(with_blocks(self._running, replay.mended))
        was, now = (check.model_dump_json(exclude_defaults=True) for check in (old, new))
        replay.session.log.moved_proofs.append((was, now))

    async def close(self, block: Block) -> None:
        """Repairs a block that is done. The further rounds of a loop then need no agent."""
        if block not in self._open:
            return
        replay = self._attempt.replay
        try:
            steps = self._blocks_for_file[id(block.written)] = await self._steps_of(self._open.pop(block))
        except BadInput:
            self._is_whole = False
            return
        self._running.fingerprints = self._for_file.fingerprints
        workflow = with_blocks(self._running, replay.mended | {id(block.written): steps})
        if block.owner and not (self._executor.policy.was_breached or breaches(replay.session.workflow, workflow)):
            replay.mended[id(block.written)] = steps
            replay.session.revise(workflow)

    async def write(self) -> str | None:
        """Writes the candidate beside the original, and returns its path. A session that broke a rule leaves none."""
        await self.close(self._attempt.replay.blocks[0])
        if self._executor.policy.was_breached or not self._is_whole:
            return None
        new = with_blocks(self._for_file, self._blocks_for_file)
        used = {str(step.target) for step in walk([*new.steps, *new.login_steps])}
        new.fingerprints = {key: one for key, one in new.fingerprints.items() if key.split(" at /")[0] in used}
        with suppress(BadInput):  # the task is done, and must not fail for its repair
            return write_candidate(self._attempt, new)
        return None

    async def _steps_of(self, progress: Progress) -> list[Step]:
        await self._executor.catch_up()
        self._journal.flush()
        recorded = read_trace(self._trace)
        steps: list[Step] = []
        progress.advance_to(len(progress.steps))
        for part in progress.parts:
            if isinstance(part, Step):
                is_opened_again = part.open and steps and steps[-1].open == part.open and not part.irreversible
                steps += [] if is_opened_again else [part]
            elif compiled := part.compiled(recorded, self._attempt.session.guard.policy):
                self._take_in(steps, compiled, part, is_the_start=not (steps or progress.block.owner))
        first = progress.block.written[0]
        if first.open and not progress.block.owner and not (steps and steps[0].open):
            steps.insert(0, first)  # the login led to the first page by itself, and a saved session would not
        return steps

    def _take_in(self, steps: list[Step], compiled: Workflow, stretch: Stretch, *, is_the_start: bool) -> None:
        new, (opening, *added) = self._for_file, compiled.steps
        if not stretch.begins_at(opening, new.site):
            added.insert(0, opening)
        only_signs_in = not compiled.writes and names_in(added) & set(compiled.secrets) - names_in(new.steps)
        if compiled.login or only_signs_in:
            new.login = _login(new.login, compiled, added)
        if not only_signs_in:
            _append(steps, opening, added, is_the_start=is_the_start)
            new.reads = _joined(new.reads, compiled.reads)
        new.background = _joined(new.background, compiled.background)
        new.interruptions = _joined(new.interruptions, compiled.interruptions)
        new.fingerprints = new.fingerprints | compiled.fingerprints


def _append(steps: list[Step], opening: Step, added: list[Step], *, is_the_start: bool) -> None:
    """A workflow begins by opening a page, and never opens two in a row."""
    opens = bool(added and added[0].open)
    if opens and steps and steps[-1].open:
        steps.pop()
    steps += [opening, *added] if is_the_start and not opens else added


def _joined(old: list[_Part], new: list[_Part]) -> list[_Part]:
    return [*old, *(one for one in new if one not in old)]


def _login(old: Login | None, compiled: Workflow, steps: list[Step]) -> Login:
    """The first field shows that nobody is signed in, since the secret's field may be on a later page."""
    kept = {"at": old.at, "inside": old.inside} if old else {"at": None}
    if compiled.login:
        return compiled.login.model_copy(update=kept)
    secret = next(at for at, step in enumerate(steps) if names_in(step) & set(compiled.secrets))
    is_on_first_page = all(step.fill or step.select or step.check for step in steps[:secret])
    sign = steps[secret] if is_on_first_page else next(step for step in steps if step.target)
    steps[-1].after = []  # a run may sign in from another page, and then ends elsewhere
    return Login(when=str(sign.target), steps=steps).model_copy(update=kept)


def write_candidate(attempt: Attempt, workflow: Workflow) -> str:
    """Saves the repair and returns its path.

    It never overwrites the original, or an earlier and maybe edited repair.
    """
    file = attempt.job.file
    workflow.site = workflow_file.loads(file.text).workflow.site  # as in the file, even if the run used another site
    heals = [Heal(was=str(was), now=str(now)) for was, now in attempt.session.finder.heals]
    text = with_heals(revised(file, workflow), heals)
    workflow_file.loads(text)
    return str(write_beside(repair_path(file), text))
