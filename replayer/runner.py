"""Sequences a workflow's steps through a session. It only sequences: the session acts, checks and guards."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from wellworn.core.result import Entry, StepRecord
from wellworn.core.run_errors import RunStopped, SignedOut
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Login, Step
from wellworn.core.workflow.request import origin, url_matches
from wellworn.core.workflow.target import parse_target
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.replayer.page.finder import FIRST_LOOK_S
from wellworn.replayer.session import Session

LOOK_AHEAD = 15  # steps before a write at which its baseline is begun
MOST_LOGINS = 2  # one at the start, and one if the session runs out on the way


class Rejected(RunStopped):
    """The site turned the credentials down."""


async def _nothing(*_: object) -> None:
    pass


@dataclass
class Hooks:
    before_login: Callable[[], Awaitable[None]] = _nothing
    after_login: Callable[[], Awaitable[None]] = _nothing
    before_step: Callable[[Step], Awaitable[None]] = _nothing
    after_step: Callable[[StepRecord], Awaitable[None]] = _nothing


@dataclass
class Runner:
    session: Session
    file: WorkflowFile
    hooks: Hooks = field(default_factory=Hooks)
    records: list[StepRecord] = field(default_factory=list)
    started: float = field(default_factory=time.monotonic)
    at: int = 0  # the place among the workflow's own steps of the one under way; past the last for `final`
    _logins: int = 0

    async def run(self) -> None:
        """Returns if every step and check held, and raises Stop otherwise."""
        steps = self.session.workflow.steps
        await self.enter()
        restarts = 0  # a proof's page may ask for a login that the task's pages do not
        while True:
            try:
                return await self.go_on(int(bool(steps[0].open)))
            except SignedOut:
                if self.session.writer.entries or max(self._logins, restarts) >= MOST_LOGINS:
                    raise
                restarts += 1
                await self.session.writer.baselines.drop()
                await self._start_again()

    async def go_on(self, start: int) -> None:
        """Does the steps from this place on, and the final checks."""
        steps = self.session.workflow.steps
        await self._steps(steps[start:], start)
        self.at = len(steps)
        await self._final()

    async def enter(self) -> None:
        """Opens the first page, signed in, and makes its checks."""
        first, self.at = self.session.workflow.steps[0], 0
        await self.sign_in()
        await self.session.finder.verify(first.after if first.open else [])

    async def sign_in(self) -> None:
        first = self.session.workflow.steps[0]
        # Its checks speak of the page behind the login.
        opening = first.model_copy(update={"after": []}) if first.open else Step(open="/")
        await self._step(first, opening)
        login = await self._login_due()
        start = self.session.workflow.login.at if self.session.workflow.login else None
        if start and not login and not await self._is_at(opening):  # sent away, perhaps for want of a login
            await self.session.perform(Step(open=start))
            login = await self._login_due()
        if login:
            await self._log_in(login)
        if start and not await self._is_at(opening):
            await self.session.perform(opening)

    async def _is_at(self, opening: Step) -> bool:
        state, workflow = await self.session.finder.rest(), self.session.workflow
        is_there = url_matches(opening.open or "", workflow.site, self.session.values, state.get("url", ""))
        return is_there and state["status"] < 400

    async def _start_again(self) -> None:
        if login := await self._login_due():
            await self._log_in(login)
        await self.session.finder.tabs.switch(1)
        await self.enter()

    async def _login_due(self) -> Login | None:
        return self.session.workflow.login if await self.session.finder.is_signed_out() else None

    async def _steps(self, steps: list[Step], start: int | None = None) -> None:
        values = self.session.values
        for at, step in enumerate(steps):
            self.at = self.at if start is None else start + at
            coming = next((s for s in steps[at : at + LOOK_AHEAD] if s.irreversible or s.each or s.call), step)
            if coming.irreversible and coming is not step:
                self.session.writer.look_ahead(coming)
            if not (step.each and step.as_):
                await self._step(step, step)
                continue
            items = values[step.each]
            rounds: Sequence[str | dict[str, str]] = [items] if isinstance(items, str) else items
            writer, outer_is_last = self.session.writer, self.session.writer.is_last_round
            for number, item in enumerate(rounds, 1):
                writer.is_last_round = outer_is_last and number == len(rounds)
                for name in [name for name in values if name.startswith((f"{step.as_}|", f"{step.as_}."))]:
                    del values[name]  # the last round's ids must not pass for this one's
                values |= {step.as_: item} if isinstance(item, str) else {f"{step.as_}.{k}": v for k, v in item.items()}
                await self._steps(step.steps)

    async def _step(self, written: Step, step: Step) -> None:
        await self.hooks.before_step(step)
        begun = time.monotonic()
        record = StepRecord(line=self.file.line_of(written), step=self._spelled(step), started=begun - self.started)
        self.records.append(record)
        try:
            record.outcome = "done" if await self.session.perform(step) else "skipped"
        except RunStopped as stop:
            stop.part = stop.part if stop.part and self.file.place_of(stop.part) else written
            raise
        finally:
            record.seconds = time.monotonic() - begun
            await self.hooks.after_step(record)

    def _spelled(self, step: Step) -> str:
        shown = {
            name: value for name, value in self.session.values.items() if name not in self.session.workflow.secrets
        }
        return "".join(
            part if isinstance(part, str) else template.convert(part, shown) if part.name in shown else "…"
            for part in template.parse(str(step))
        )

    async def _log_in(self, login: Login) -> None:
        if not login.steps or self._logins >= MOST_LOGINS:
            raise RunStopped(
                "login", "Nobody is signed in. Run `wellworn login` with this workflow, and sign in there."
            )
        await self.hooks.before_login()
        self._logins += 1
        self.session.signing_in(True)
        try:
            await self._sign_in(login)
        finally:
            self.session.signing_in(False)
        await self.hooks.after_login()

    async def _sign_in(self, login: Login) -> None:
        finder = self.session.finder
        try:
            await self._steps(login.steps)
        except RunStopped as stop:
            has_sent = any(r.outcome == "done" and not r.step.startswith("fill") for r in self.records[-2:-1])
            if stop.cause == "changed" and has_sent and await finder.ask("complaint"):
                raise Rejected(
                    "login", "The site did not accept the login. Check the account and its secrets."
                ) from None
            raise
        fields = [step.target for step in login.steps if step.fill and step.target]
        signs = [parse_target(login.when), *fields[-1:]]
        deadline = time.monotonic() + min(finder.patience, 3 * FIRST_LOOK_S)
        while True:
            status = (await finder.rest()).get("status", 0)
            if status >= 500:
                raise RunStopped("unreachable", f"The login was answered with {status}.")
            if status < 400 and not any([await finder.shows(sign) for sign in signs]):
                return
            if status >= 400 or time.monotonic() > deadline:
                raise Rejected("login", "The site did not accept the login. Check the account and its secrets.")
            await finder.ask("idle", {"timing": finder.timing(0.1)})

    async def _final(self) -> None:
        session, workflow = self.session, self.session.workflow
        if not session.writer.recovery:  # or the page that these speak of never came
            await session.finder.verify([check for check in workflow.final if not check.is_proof], at_rest=True)
        if workflow.writes:
            return
        await session.finder.rest()
        session.finder.tabs.raise_surprise()
        if own := [request for request in session.guard.blocked if origin(request.url) == origin(workflow.site)]:
            raise RunStopped(
                "changed", f"The page tried to send {own[0]}, which the workflow does not know. It was blocked."
            )
        if stored := [check for check in workflow.final if check.is_proof]:
            here = Entry(number=0, what="", step=0, page=session.finder.tabs.page.url)
            if doubt := await session.prover.poll(stored, here, session.settings.patience):
                stop = RunStopped("changed", f"The final check does not hold: {doubt}.")
                stop.part = stored[0] if len(stored) == 1 else None
                raise stop
