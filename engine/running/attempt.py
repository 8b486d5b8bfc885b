"""One attempt at a job in a browser: its session, its saved login, and its end."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from playwright.async_api import BrowserContext
from playwright.async_api import Error as PlaywrightError

from wellworn.core.errors import BadInput
from wellworn.core.result import Entry, StepRecord
from wellworn.core.run_errors import Rehearsed, RunStopped, browser_failed, interrupted
from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.engine.preparing.job import Job
from wellworn.engine.running.later_choices import LaterChoices
from wellworn.engine.running.quoting import quote_the_page
from wellworn.engine.running.resuming.resumption import Resumption
from wellworn.library.saved_logins import SavedLogin
from wellworn.library.used_codes import with_new_codes
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.login import Rejected
from wellworn.replayer.page.tabs import FrameGone
from wellworn.replayer.resuming.landing import note_landing
from wellworn.replayer.runner import Hooks, Runner
from wellworn.replayer.session import BrowserPages, Session
from wellworn.replayer.writes.ledger import Ledger
from wellworn.replayer.writes.reply import Reply
from wellworn.replayer.writes.state import SiteRefused
from wellworn.review.camera import Camera, album_path

_EFFECTS = {"adds": "add", "changes": "change"}


class Attempt:
    """`stop` says how it ended. Whatever goes wrong inside, the caller gets to give a verdict."""

    def __init__(self, job: Job, home: Path, context: BrowserContext, session: Session) -> None:
        self.job, self.home, self.context, self.session = job, home, context, session
        self.saved = job.saved_login(home)
        hooks = Hooks(
            self._may_log_in,
            self._save_login,
            self._ask,
            self._tell,
            self._trusts_session,
            self.saved.note_open_to_guests,
        )
        self.replay = Runner(session, job.file, hooks)
        self.camera = Camera(session, job.secrets, job.screenshots, job.secrets_of_batch)
        self.stop: RunStopped | None = None
        self.was_cancelled = self.has_signed_in = self._is_confirmed = False
        self.before_step: Callable[[Step], Awaitable[None]] | None = None
        session.around_step = partial(with_new_codes, home, job.secrets)
        self._ahead: Entry | None = None  # for a step that may add a record
        self.is_reusable = True  # its context, by the next run
        self._choices = LaterChoices(job, session)
        self._step: Step | None = None  # that is being done
        self._writes_behind = 0  # those that a step has followed

    @classmethod
    @asynccontextmanager
    async def begin(cls, browser: GuardedBrowser, job: Job, home: Path, ledger: Ledger) -> AsyncIterator["Attempt"]:
        workflow = job.workflow
        browsing = job.settings.browser.after(workflow.browser)
        async with browser.turn:
            state = _saved_state(job, job.saved_login(home))
            context = await browser.context(job.login_key, workflow.site, browsing, state)
            settings = replace(job.settings, browser=browsing)
            session = Session(BrowserPages(context.pages[0]), workflow, job.values, ledger, settings)
            attempt = cls(job, home, context, session)
            browser.guard = session.guard
            try:
                async with attempt.catching():
                    yield attempt
                    await attempt._keep_cookies()
                attempt._own_up_to_possible_writes()
                if attempt.stop and not attempt.was_cancelled:
                    await quote_the_page(attempt.stop, session.finder, job.masker)
                    await attempt.camera.at_stop(attempt.stop)
            finally:
                await session.close()
                # A run that stopped may have left a half-filled form in the site's storage.
                await browser.release(
                    context, keep_for=job.login_key if attempt.is_reusable and not attempt.stop else None
                )

    async def go_on_with(self, resumption: Resumption) -> None:
        session, result = self.session, resumption.run.result
        session.log.entries += [entry.model_copy() for entry in resumption.proved]
        session.actions.downloads += map(Path, result.downloads if result and resumption.point else ())
        self._writes_behind = len(resumption.proved)
        with suppress(OSError):  # its pictures are of steps that the run's result no longer has
            album_path(self.home, resumption.run.id).unlink()
        await (self.replay.resume(resumption.point) if resumption.point else self.replay.run())

    @asynccontextmanager
    async def catching(self) -> AsyncIterator[None]:
        try:
            yield
        except RunStopped as stop:
            self.stop = stop
            if isinstance(stop, Rejected):
                self.saved.reject()
        except asyncio.CancelledError:
            self.stop, self.was_cancelled = interrupted(), True
        except PlaywrightError as error:
            self.stop = browser_failed(error)
        except FrameGone:
            self.stop = RunStopped("unreachable", "The browser or its tab closed.")
        except (OSError, BadInput) as error:
            self.stop = RunStopped("interrupted", str(error))

    def _own_up_to_possible_writes(self) -> None:
        """A run that stopped after such a step is not tried again. If it added a record, it has not merely failed."""
        stop, log, steps = self.stop, self.session.log, self.replay.possible_writes
        adding = next((step for step in steps if step.may_write == "adds"), None)
        if not (stop and adding):
            self._withdraw_the_entry_ahead()
        if stop is None or not steps or {entry.state for entry in log.entries} - {"refused"}:
            return
        entry = self._possible_write(adding or steps[0])
        stop.retryable = False
        stop.message += f" Before that, {entry.caveat}. Look at the site before you run this again."
        if adding:
            log.entries.append(entry)
            log.save(entry)

    def _withdraw_the_entry_ahead(self) -> None:
        if self._ahead and not self.session.log.entries:
            self.session.log.settle(self._ahead, SiteRefused([Reply(connected=False)]))

    def _possible_write(self, step: Step) -> Entry:
        what = self.job.masker.text(self.replay.spelled(step))
        doubt = f"`{what}` may have {'added' if step.may_write == 'adds' else 'changed'} a record"
        return Entry(number=self.session.log.next_number, what=what, caveat=doubt)

    def _trusts_session(self) -> bool:
        """Whether a first page that asks for no login shows that somebody is signed in."""
        if self.job.settings.browser.cdp or self.has_signed_in:
            return True
        if _saved_state(self.job, self.saved) is None:
            return False
        return not (_believes_the_page(self.job.workflow) and self.saved.is_open_to_guests())

    async def _may_log_in(self) -> None:
        if self.saved.was_rejected():
            raise RunStopped(
                "login",
                "The site rejected these credentials within the last hour, so they were not tried again. "
                "Correct them, or run `wellworn login`.",
            )

    async def _save_login(self) -> None:
        self.has_signed_in = True
        if not self.job.settings.browser.cdp:  # it would hold the person's cookies of every site
            self.saved.save(await self.context.storage_state())

    async def _keep_cookies(self) -> None:
        """Sites renew their cookies. Their storage is kept as it was at the login, free of drafts."""
        if self.job.settings.browser.cdp:
            return
        with suppress(PlaywrightError, BadInput):  # the task is done, and must not fail for this
            if (state := self.saved.state()) and (cookies := await self.context.cookies()) != state["cookies"]:
                self.saved.save(state | {"cookies": cookies})

    async def _ask(self, step: Step) -> None:
        self._step = step
        if len(self.session.log.entries) > self._writes_behind and step.let is None:
            self._writes_behind = len(self.session.log.entries)
            await note_landing(self.session, step)
        if self.job.pause:
            await self.job.pause(self.job.masker.text(self.replay.spelled(step)))
        if self.before_step:
            await self.before_step(step)
        await self.camera.before(step, len(self.replay.records))
        if step.may_write and self.session.guard.policy.mode == "dry run":
            await self._stop_short_of(step)
        if (step.irreversible or step.may_write == "adds") and not self.session.log.entries:
            await self._choices.refuse_missing_options()
            self._before_the_first_write(step)

    def _before_the_first_write(self, step: Step) -> None:
        if not self._is_confirmed:
            self._is_confirmed = self.job.may_write(step)
            if not self._is_confirmed:
                raise RunStopped("interrupted", "The write was not confirmed.")
        if step.may_write == "adds" and self.job.workflow.writes:
            # In case the process dies. The run's first write takes this entry's place.
            self._ahead = self._possible_write(step)
            self.session.log.ledger.record(self._ahead)

    async def _stop_short_of(self, step: Step) -> None:
        if step.target:
            await self.session.finder.aim(step.target, "look", insist=not step.optional)
        what = self.job.masker.text(self.replay.spelled(step))
        raise Rehearsed(f"Stopped before `{what}`, which may {_EFFECTS[step.may_write or 'changes']} a record.")

    async def _tell(self, record: StepRecord) -> None:
        record.step = self.job.masker.text(record.step)
        self.job.on_step(record)
        if self._step and record.outcome == "done":
            await self._choices.note_options(self._step)
        await self.camera.after(record, len(self.replay.records) - 1)


def _saved_state(job: Job, saved: SavedLogin) -> dict[str, Any] | None:
    return None if job.signs_in_anew else saved.state()


def _believes_the_page(workflow: Workflow) -> bool:
    """Whether a page that shows a guest less could give a wrong answer. Other workflows stop at a missing target."""
    return any(step.if_ or step.read or step.download or step.optional for step in walk(workflow.steps))
