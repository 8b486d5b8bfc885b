"""The work behind `wellworn record` for a person, and behind `wellworn review`."""

import asyncio
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from playwright.async_api import BrowserContext

from wellworn.cli.run_output import err, say
from wellworn.cli.shared import forget_interrupt, on_interrupt, was_interrupted
from wellworn.cli.trace_output import has_terminal, trace_path
from wellworn.cli.work.review_files import EarlierFiles, NewFiles
from wellworn.cli.work.review_page import Outcome, review_in_window
from wellworn.cli.work.review_terminal import review_at_terminal
from wellworn.cli.work.teaching import finish_teaching
from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.errors import BadInput
from wellworn.core.files import unused
from wellworn.core.launch import has_a_display, launch, start_driver
from wellworn.core.trace import Header
from wellworn.core.workflow.request import origin
from wellworn.engine.preparing.secrets import read_secrets, with_passwords
from wellworn.engine.teaching.recording import Recording, header_for
from wellworn.engine.teaching.reviewing import Review
from wellworn.engine.tryout.starting import Means
from wellworn.recorder.browsers import recording_context
from wellworn.review.page.window import Bounds, bounds_of


@dataclass(frozen=True)
class Wish:
    """What to record, and what is to follow."""

    header: Header
    secrets: dict[str, str] = field(repr=False)
    browser: BrowserSettings
    out: Path | None
    optional: tuple[str, ...] = ()
    with_bar: bool = True
    rehearses: bool = True
    reviews: bool = True


def record(wish: Wish) -> None:
    while _Take(wish).run() == "again":
        pass


class _Take:
    """One recording, and its review."""

    def __init__(self, wish: Wish) -> None:
        self.wish, self.files = wish, NewFiles(trace_path(wish.out), wish.out)
        self.secrets = dict(wish.secrets)  # and those that the person types
        self.means = Means(self.secrets, wish.browser)

    def run(self) -> Outcome:
        wish = self.wish
        if outcome := asyncio.run(self._in_the_window()):
            return outcome
        if wish.reviews and has_terminal() and not was_interrupted() and (review := self._review):
            return review_at_terminal(review, self.files, self.means, tries=wish.rehearses)
        if wish.browser.cdp or not wish.with_bar:  # Ctrl-C is how such a recording is finished
            forget_interrupt()
        finish_teaching(self.files.trace, wish.out, self.means if wish.rehearses else None, wish.optional)
        return "done"

    async def _in_the_window(self) -> Outcome | None:
        """None if there was no review in the window."""
        wish = self.wish
        async with recording_context(wish.header.url, wish.browser) as context:
            bounds = await self._record(context)
            if bounds is None or not context.browser or not (review := self._review):
                return None
            await context.close()  # the site's pages are gone before the review's is opened
            return await review_in_window(
                context.browser, review, self.files, self.means, tries=wish.rehearses, bounds=bounds
            )

    async def _record(self, context: BrowserContext) -> Bounds | None:
        """Returns where the window is, if a person pressed Finish in it and a review is to follow."""
        wish, stopped = self.wish, asyncio.Event()
        on_interrupt(stopped.set)
        async with Recording(context, self.files.trace, wish.header, wish.secrets, with_bar=wish.with_bar) as session:
            session.recorder.journal.steps.listeners.append(lambda words: say(err, f"  {words}"))
            end = "press Finish" if wish.with_bar else "close the tab or press Ctrl-C"
            say(err, ("Recording", "bold red"), f". Do the task, look at its result, then {end}.")
            await session.until_closed(stopped)
        say(err, f"Saved {self.files.trace}.")
        self.secrets.update(session.recorder.journal.masker.latest)
        if wish.reviews and session.was_finished and context.pages and not was_interrupted():
            return await bounds_of(context.pages[0])
        return None

    @cached_property
    def _review(self) -> Review | None:
        try:
            return self.files.open(self.secrets, self.wish.optional)
        except BadInput as error:  # the next move is told once the workflow has been attempted
            say(err, ("There is no review", "yellow"), f". {str(error).partition('. ')[0].rstrip('.')}.")
            return None


def review_file(path: Path, trace: Path | None, browser: BrowserSettings, *, at_terminal: bool) -> None:
    files, means = EarlierFiles.named(path, trace), Means(browsing=browser)
    review = files.open()
    if has_a_display() and not at_terminal:
        outcome = asyncio.run(_in_a_new_window(review, files, means))
    elif has_terminal():
        outcome = review_at_terminal(review, files, means, tries=False)
    else:
        raise BadInput("A review needs a window or a terminal. In a script, use `wellworn compile --param`.")
    if outcome == "again":
        old = review.standing.recorded.header
        header, secrets = header_for(old.url, "", None, old.secrets), read_secrets(old.secrets, origin(old.url))
        out = unused(files.path) if files.has_edits else files.path
        record(Wish(header, secrets, with_passwords(browser, old.url), out))


async def _in_a_new_window(review: Review, files: EarlierFiles, means: Means) -> Outcome:
    async with start_driver(BrowserSettings()) as playwright:
        browser = await launch(playwright, headed=True, for_a_person=True)
        try:
            return await review_in_window(browser, review, files, means, tries=False)
        finally:
            await browser.close()
