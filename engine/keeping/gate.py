"""The gate. A version is put in use only if a run proves it, and its proof fails when the write is faked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import get_args

from playwright.async_api import Error as PlaywrightError

from wellworn.core.errors import BadInput
from wellworn.core.result import Branch, Entry, Result, StepRecord
from wellworn.core.run_errors import RunStopped, first_line
from wellworn.core.validation import Validation
from wellworn.core.workflow.compare import breaches
from wellworn.core.workflow.model import Side, Step, Workflow, walk
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.core.workflow.write_plan import PlannedWrite, WritePlan
from wellworn.engine.keeping.resetting import Reset, reset_site
from wellworn.engine.preparing.job import Job, prepare
from wellworn.engine.preparing.values import checked_values
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.engine import Engine
from wellworn.library.versions.lifecycle import Passed, Superseded
from wellworn.library.versions.static_checks import flaws, left_out
from wellworn.library.versions.store import Version
from wellworn.replayer.session import Settings
from wellworn.replayer.writes.fake_writes import FakeWrites, PageReply
from wellworn.replayer.writes.ledger import NoLedger


class _Refused(Exception):
    """The message says why."""


async def validate(
    engine: Engine,
    file: WorkflowFile,
    params: Mapping[str, object] | None = None,
    *,
    reset: Reset | None = None,
    live: bool = False,
    approve: bool = False,
    approver: str = "the calling program",
    site: str | None = None,
    secrets: Mapping[str, str] | None = None,
    settings: Settings | None = None,
    account: str = "",
    on_stage: Callable[[str], None] = lambda stage: None,
    on_step: Callable[[StepRecord], None] = lambda record: None,
    may_write: Callable[[Step], bool] = lambda step: True,
) -> Validation:
    """Runs the gate's tests, and puts the workflow in use if it passes.

    `approve` accepts the weaker checks that `needs_approval` lists. Never offer it to a model. The history names
    `approver` for it, which may be a person only if one is known to be there.

    Only bad input raises, and a failing reset counts as bad input. A cancelled run raises `Interrupted`, as in
    `Engine.run`.
    """
    if live and reset is not None:
        raise BadInput("--reset and --live cannot be used together. Use --live only where the site cannot be reset.")
    if isinstance(reset, str) and not reset.strip():
        raise BadInput("--reset is empty. Give the command that puts the site back to its known state.")
    values = _values(file.workflow, params or {}, live)
    job = prepare(file, values, site=site, secrets=secrets, settings=settings)
    job = replace(job, account=account, on_step=on_step, may_write=may_write, is_gate=True)
    job = replace(job, settings=replace(job.settings, remembers_items=live))
    _refuse_empty(job)
    version = engine.library.add(file, "user", "given to the gate", (file.path,))
    async with engine.runs.lock(f"gate {job.workflow.site}"):  # one gate's reset would spoil another gate's run
        return await _Gate(engine, job, version, reset, live, approver if approve else None, on_stage).verdict()


def _values(workflow: Workflow, params: Mapping[str, object], live: bool) -> dict[str, object]:
    """Returns the values to test with. A live write is a real request, so it never uses the recorded examples."""
    if live and workflow.writes:
        return dict(params)
    return {**workflow.examples, **params}


def _refuse_empty(job: Job) -> None:
    for name, parameter in job.workflow.parameters.items():
        if not "".join(map(str, job.params[name])).strip() and parameter.example and not parameter.optional:
            raise BadInput(f"{name} is empty, which would prove nothing about its field. Add --param {name}=…")


@dataclass
class _Gate:
    engine: Engine
    job: Job
    version: Version
    reset: Reset | None
    live: bool
    approver: str | None  # who accepts weaker checks, if anyone does
    on_stage: Callable[[str], None]
    evidence: list[str] = field(default_factory=list)
    needs_approval: list[str] = field(default_factory=list)
    result: Result | None = None
    _taken: list[Branch] = field(default_factory=list)
    _is_clean: bool = False  # nothing has been written since the last reset

    async def verdict(self) -> Validation:
        library, reason = self.engine.library, ""
        old = library.trusted(self.version.name)
        try:
            self._examine(old)
            cases = await (self._try_live() if self.live and self.job.workflow.writes else self._try_cases(old))
            params = [job.params for job in cases if job.masker.data(job.params) == job.params]
            version = library.publish(self.version, Passed(self.job.workflow.site, old, params, tuple(self.evidence)))
        except (_Refused, Superseded) as refusal:
            reason = self.job.masker.text(str(refusal))
            version = library.note(self.version, "gate", f"refused: {reason}", (*self.needs_approval, *self.evidence))
        except BadInput as error:
            if not (self.live and self.result):
                raise
            reason, version = f"The request was done, but the version was not published. {error}", self.version
        return Validation(
            published=not reason,
            name=version.name,
            version=version.number,
            state=version.state,
            path=str(library.path(version)),
            reason=reason,
            evidence=self.evidence,
            needs_approval=self.needs_approval,
            result=self.result,
        )

    def _examine(self, old: Version | None) -> None:
        """Makes all the checks that can refuse the version before the site is touched."""
        library = self.engine.library
        written = library.file(self.version).workflow
        if found := list(flaws(written)):
            raise _Refused(" ".join(found))
        if old and (given_up := breaches(library.file(old).workflow, written)):
            if not self.approver:
                self.needs_approval = given_up
                raise _Refused(
                    f"It is weaker than {old}, so it needs a person's --approve. If it is another task, rename it."
                )
            self.evidence += [f"approved by {self.approver}: {sentence}" for sentence in given_up]
        if written.writes and written.branches and self.live:
            raise _Refused("A live run takes only one side of an `if`. Pass --reset COMMAND, so that each is proved.")
        if written.writes and self.reset is None and not self.live:
            raise _Refused(
                "It writes. Pass --reset COMMAND, or --live with the values of a request that you want done."
            )

    async def _try_cases(self, old: Version | None) -> list[Job]:
        stored = self._stored_cases(old)
        writes = list(WritePlan(self.job.workflow))
        proved = [(self.job, await self._prove(self.job, "its values"))]
        for branch, side in self._sides():
            if (job := self._job_for(branch, side)) is not None:
                proved.append((job, await self._prove(job, f"the example for `{side}` of `{branch}`")))
                self._refuse_unless_taken(branch, side)
        for write in writes:
            job, real = next((pair for pair in proved if write.id in pair[1].begun), proved[0])
            await self._fake(job, write, frozenset([write.id]), real.answers)
        for job in stored:
            await self._prove(job, f"a stored case of {old}")
        if writes:
            await self._start_afresh()
        return [*(job for job, _ in proved), *stored]

    def _sides(self) -> list[tuple[Step, Side]]:
        """Returns the sides of each `if` that have steps."""
        sides = ((branch, side) for branch in self.job.workflow.branches for side in get_args(Side))
        return [(branch, side) for branch, side in sides if branch.blocks[side]]

    def _job_for(self, branch: Step, side: Side) -> Job | None:
        """Returns a job that takes this side of the branch, or None if a run has already taken it."""
        if self._was_taken(branch, side):
            return None
        if side not in branch.examples:
            raise _Refused(
                f"No run took `{side}` of `{branch}`. Give that step values that do: "
                f"examples: {{{side}: {{name: value}}}}"
            )
        values = {**self.job.params, **branch.examples[side]}
        return replace(self.job, params=checked_values(self.job.workflow, values))

    def _was_taken(self, branch: Step, side: Side) -> bool:
        return Branch(line=self.job.file.line_of(branch), took=side) in self._taken

    def _refuse_unless_taken(self, branch: Step, side: Side) -> None:
        if not self._was_taken(branch, side):
            raise _Refused(
                f"The example for `{side}` of `{branch}` took the other side. Check the site's data after the reset."
            )

    async def _try_live(self) -> list[Job]:
        """Fakes the write, then makes the real one.

        In the other order, the real record would satisfy the fake's proof.
        """
        if run := self.engine.runs.unsettled(self.job.request):
            raise _Refused(f"Run {run.id} may have done this request already. First run `wellworn settle {run.id}`.")
        unfaked = list(WritePlan(self.job.workflow))
        if not _has_possible_writes(self.job.workflow):
            await self._fake(self.job, unfaked[0], frozenset(write.id for write in unfaked), {})
            del unfaked[0]
        await self._prove(self.job, "the live request")
        for step in (write.step for write in unfaked):  # to fake one, the writes before it would have to be made twice
            how = "was not tested by itself" if step.proof == "final" else "did not hold before its write"
            self.evidence.append(f"the proof of `{step}` {how}")
        return []

    def _stored_cases(self, old: Version | None) -> list[Job]:
        jobs = [self.job]
        for case in self.engine.library.cases(old) if old and old.id != self.version.id else []:
            try:
                given = prepare(self.job.file, case, secrets=self.job.secrets, settings=self.job.settings).params
            except BadInput as error:
                if not self.approver:
                    self.needs_approval = [f"It cannot take a stored case: {error}"]
                    raise _Refused(f"A stored case of {old} no longer fits. --approve skips it.") from None
                self.evidence.append(f"approved by {self.approver}: a stored case was skipped. {error}")
                continue
            if given not in [job.params for job in jobs]:
                jobs.append(replace(self.job, params=given))
        return jobs[1:]

    async def _start_afresh(self) -> None:
        await (await self.engine.browser(self.job.settings.browser)).cool()
        if self.reset is not None and not self._is_clean:
            self.on_stage("Resetting the site")
            await reset_site(self.reset)
            self._is_clean = True

    async def _prove(self, job: Job, what: str) -> FakeWrites:
        await self._start_afresh()
        self.on_stage(f"Running it with {what}")
        fake_writes, workflow = FakeWrites(), job.workflow
        # The first run also tries the login steps, which a saved session would skip.
        signs_in = self.result is None and bool(workflow.logins) and all(login.steps for login in workflow.logins)
        result = self.result = await self.engine.run(
            _run_with_fake_writes(replace(job, signs_in_anew=signs_in), fake_writes)
        )
        self._is_clean &= not (workflow.writes or _has_possible_writes(workflow))
        self._taken += result.branches
        outcome = result.status if result.reason else f"{result.status}, proof: {result.proof}"
        self.evidence.append(f"run {result.run} with {what}: {outcome}")
        if result.status != "succeeded":
            raise _Refused(f"Its run with {what} ended {result.status}: {result.reason}")
        if early := [write.step for write in WritePlan(workflow) if write.id in fake_writes.held_early]:
            raise _Refused(
                f"The proof of `{early[0]}` held before the write was made, so it proves nothing. "
                "Make it name the record, or use values that the site does not hold yet."
            )
        if found := list(left_out(workflow, job.params, fake_writes.sent)):
            raise _Refused(" ".join(found))
        return fake_writes

    async def _fake(
        self, job: Job, write: PlannedWrite, fakes: frozenset[str], answers: dict[str, list[PageReply]]
    ) -> None:
        await self._start_afresh()
        step = write.step
        self.on_stage(f"Faking the write of `{step}`")
        fake_writes = FakeWrites(fakes, {name: real for name, real in answers.items() if name in fakes})

        def tell_step(record: StepRecord) -> None:
            is_meant_to_stop = record.outcome == "stopped" and write.id in fake_writes.begun
            self.job.on_step(record.model_copy(update={"outcome": "held"}) if is_meant_to_stop else record)

        job = _run_with_fake_writes(replace(job, may_write=lambda step: True, on_step=tell_step), fake_writes)
        try:
            browser = await self.engine.browser(job.settings.browser)
            async with Attempt.begin(browser, job, self.engine.home, NoLedger()) as attempt:
                await attempt.replay.run()
        except PlaywrightError as error:
            raise _Refused(f"The browser failed: {first_line(error)}.") from None
        entries, stop = attempt.session.log.entries, attempt.stop
        self._is_clean &= all(entry.write in fakes for entry in entries) and not attempt.replay.possible_writes
        if attempt.was_cancelled:
            raise _Refused("The run was interrupted.")
        stop = _stop_by_its_proof(write, entries, stop, fake_writes)
        self.evidence.append(f"with `{step}` faked, the proof failed: {self.job.masker.text(stop.message)}")


def _stop_by_its_proof(
    write: PlannedWrite, entries: list[Entry], stop: RunStopped | None, fake_writes: FakeWrites
) -> RunStopped:
    """Refuses the workflow unless the proof of this faked write stopped the run."""
    faked = [entry for entry in entries if entry.write == write.id]
    if "proved" in [entry.state for entry in faked] or write.id in fake_writes.held_early:
        raise _Refused(
            f"The proof of `{write.step}` held though the write was faked, so it cannot fail. "
            "Make it name the record, or use values that the site does not hold yet."
        )
    if stop and faked and (any(entry.proof_failed for entry in entries) or stop.cause in ("changed", "no_match")):
        return stop
    why = stop.message if stop else "it was not reached."
    raise _Refused(f"The proof of `{write.step}` could not be tested: {why}")


def _run_with_fake_writes(job: Job, fake_writes: FakeWrites) -> Job:
    return replace(job, settings=replace(job.settings, fake_writes=fake_writes))


def _has_possible_writes(workflow: Workflow) -> bool:
    """Such a step cannot be faked, since no request is known for it."""
    return any(step.may_write for step in walk(workflow.steps))
