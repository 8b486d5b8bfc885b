"""Opens a workflow's first page, and signs in where the site asks for that."""

import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from playwright.async_api import Error as PlaywrightError

from wellworn.core.one_time_codes import period, seeds_in, wait_until_after
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.model import Login, Step, walk
from wellworn.core.workflow.request import url_matches
from wellworn.core.workflow.target import Target, parse_target
from wellworn.replayer.page.finder import FIRST_LOOK_S
from wellworn.replayer.page.tabs import FrameGone
from wellworn.replayer.session import Session

MOST_LOGINS = 2  # one at the start, and one if the session expires during the run


class Rejected(RunStopped):
    def __init__(self) -> None:
        super().__init__("login", "The site did not accept the login. Check the account and its secrets.")


@dataclass
class SignIn:
    session: Session
    do_step: Callable[[Step], Awaitable[bool]]  # false where the step was skipped
    before_login: Callable[[], Awaitable[None]]
    after_login: Callable[[], Awaitable[None]]
    trusts_session: Callable[[], bool]
    on_guest_page: Callable[[], None]  # the site showed the first page though nobody was signed in
    _counts: Counter[int] = field(default_factory=Counter)  # by the `id` of the login
    _last_code: tuple[int, int] | None = None  # of the present login: the step that typed it, and its period

    @property
    def most(self) -> int:
        """The highest number of logins to any one site."""
        return max(self._counts.values(), default=0)

    async def to_other_sites(self) -> None:
        """Signs in to the other sites before the task, so that a failed login there comes before any write."""
        for login in self.session.workflow.other_logins:
            await self.session.perform(Step(open=login.at))
            await self.if_asked()

    async def after_opening(self, opening: Step) -> None:
        """Ends on the page that `opening` asks for, signed in."""
        login = self.session.workflow.login
        if login is None:
            return
        has_signed_in = await self.if_asked()
        # A site may show its pages to a guest too. Or it redirected the tab, perhaps because nobody is signed in.
        if login.at and not has_signed_in:
            is_at_opening = await self._is_at(opening)
            may_be_a_guest = login.inside and not await self.session.finder.shows(parse_target(login.inside))
            if may_be_a_guest or not (is_at_opening and self.trusts_session()):
                await self.session.perform(Step(open=login.at))
                if await self.if_asked() and is_at_opening:
                    self.on_guest_page()
        if login.at and not await self._is_at(opening):
            await self.session.perform(opening)

    async def open_if_only_a_guest(self) -> bool:
        """Opens the login page if it asks for a login. After a session expires, a page may only lack buttons."""
        session, login = self.session, self.session.workflow.login
        if login is None or not login.at or self.most:
            return False
        await session.writer.baselines.drop()
        session.prover.side.last_load.forget()
        try:
            beside = await session.prover.side.actions()  # so that the tab stays where the run stopped
            await beside.act(Step(open=login.at))
            is_asked = await beside.finder.is_signed_out()
        except (RunStopped, PlaywrightError, FrameGone):
            return False
        return is_asked and await session.perform(Step(open=login.at))

    async def if_asked(self) -> bool:
        """Signs in if the page shows that nobody is. Returns whether it did."""
        login = self.session.finder.login_here
        if login is None or not await self.session.finder.is_signed_out():
            return False
        if not login.steps or self._counts[id(login)] >= MOST_LOGINS:
            advice = "Run `wellworn login` with this workflow, and sign in there."
            raise RunStopped("login", f"Nobody is signed in. {advice}")
        await self.before_login()
        self._counts[id(login)] += 1
        with self.session.signing_in():
            await self._log_in(login)
        await self.after_login()
        return True

    async def _log_in(self, login: Login) -> None:
        """A refused code gets one more try. It may just have expired, or a person or another machine has used it."""
        self._last_code = None
        try:
            await self._do_steps(login, 0)
            await self._wait_until_accepted(login)
        except Rejected:
            if self._last_code is None:
                raise
            code_step, spent = self._last_code
            await wait_until_after(spent)
            await self._do_steps(login, await self._step_to_go_on_with(login, code_step))
            await self._wait_until_accepted(login)

    async def _step_to_go_on_with(self, login: Login, code_step: int) -> int:
        """After a refused code, a site asks for the code again, or for everything, or shows only an error."""
        finder, field = self.session.finder, login.steps[code_step].target
        for must_open in (False, True):
            if must_open:
                await self.session.perform(Step(open=login.at or self.session.workflow.steps[0].open or "/"))
            if await finder.shows(parse_target(login.when), FIRST_LOOK_S):
                return 0
            if field and await finder.shows(field):
                return code_step
        raise Rejected

    async def _is_at(self, opening: Step) -> bool:
        session = self.session
        state = await session.finder.rest()
        is_there = url_matches(opening.open or "", session.workflow.site, session.values, state.get("url", ""))
        return is_there and state["status"] < 400

    async def _do_steps(self, login: Login, start: int) -> None:
        has_sent = True  # the page that was opened may show the error of an earlier try
        for number, step in enumerate(login.steps[start:], start):
            if number > start and has_sent and await self._is_over(login, step):
                return
            try:
                was_done = await self.do_step(step)
            except RunStopped as stop:
                if stop.cause == "changed" and has_sent and await self.session.finder.ask("complaint"):
                    raise Rejected from None
                raise
            has_sent = was_done and not step.fill
            if was_done and seeds_in(step.with_):
                self._last_code = number, period()

    async def _is_over(self, login: Login, step: Step) -> bool:
        """Whether the login ended before this step. A site may skip its later questions for a known browser."""
        finder = self.session.finder
        if step.target is None or await finder.shows(step.target, min(finder.patience, 3 * FIRST_LOOK_S)):
            return False
        signs = [parse_target(login.when), *(one.target for one in login.steps if one.fill and one.target)]
        if await finder.ask("complaint") or await finder.heal(step.target):
            return False
        return not any([await finder.shows(sign) for sign in signs])

    def _sign_of_last_form(self, login: Login) -> list[Target]:
        """Its last field, or else its button. The task's own form may have such a field too, as for a new user."""
        in_task = {step.target for step in walk(self.session.workflow.steps)}
        fields = [step.target for step in login.steps if step.fill and step.target]
        controls = [*fields[-1:], login.steps[-1].target] if fields else []
        return [target for target in controls if target and target not in in_task][:1]

    async def _wait_until_accepted(self, login: Login) -> None:
        finder = self.session.finder
        signs = [parse_target(login.when), *self._sign_of_last_form(login)]
        deadline = time.monotonic() + min(finder.patience, 3 * FIRST_LOOK_S)
        while True:
            status = (await finder.rest()).get("status", 0)
            if status >= 500:
                raise RunStopped("unreachable", f"The login was answered with {status}.")
            if status < 400 and not any([await finder.shows(sign) for sign in signs]):
                return
            if status >= 400 or time.monotonic() > deadline:
                raise Rejected
            await finder.ask("idle", {"timing": finder.timing(0.1)})
