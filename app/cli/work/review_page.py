"""The review in a window: does what the page asks for, and keeps the page up to date."""

from typing import Literal

from playwright.async_api import Browser

from wellworn.cli.run_output import err, say
from wellworn.cli.shared import on_interrupt
from wellworn.cli.work.demonstrations import TO_DO, demonstrate
from wellworn.cli.work.review_files import Files, with_sheet
from wellworn.core.errors import BadInput
from wellworn.core.workflow.template import squeeze
from wellworn.engine.teaching.reviewing import Review
from wellworn.engine.teaching.trying_meanwhile import BackgroundTryOut
from wellworn.engine.tryout.starting import Means
from wellworn.review.page.view import Refusal, Trying, View, render
from wellworn.review.page.window import Bounds, Request, Window
from wellworn.review.saved import Saved
from wellworn.review.values import ROLE_WORDS, Role

Outcome = Literal["done", "again"]


async def review_in_window(
    browser: Browser, review: Review, files: Files, means: Means, *, tries: bool, bounds: Bounds | None = None
) -> Outcome:
    """With `tries`, the try-out begins at once."""
    async with Window.open(browser, bounds) as window:
        say(err, ("Review", "bold"), " it in the window, and press Save.")
        return await ReviewPage(window, review, files, means).run(tries=tries)


class ReviewPage:
    def __init__(self, window: Window, review: Review, files: Files, means: Means) -> None:
        self.window, self.review, self.files, self.means = window, review, files, means
        self.trying = BackgroundTryOut(review, means, window.ask_to_redraw)
        self.saved: Saved | None = None
        self._outcome: Outcome | None = None
        self._refusal: Refusal | None = None
        self._saves_next = False  # as soon as the try-out ends
        self._elsewhere = ""
        self._handled = 0

    async def run(self, *, tries: bool) -> Outcome:
        on_interrupt(self.window.hang_up)
        async with self.trying:
            try:
                if tries:
                    self.trying.start()
                await self._serve()
            finally:  # a fault of ours must not lose the work either
                if not (self._outcome or self.saved):
                    self.files.leave(self.review)
        return self._outcome or "done"

    async def _serve(self) -> None:
        await self._draw()
        while not self._outcome and (request := await self.window.next_request()):
            try:
                await self._handle(request)
                self.trying.catch_up()
                if self._saves_next and not self.trying.is_running:
                    self._saves_next = False
                    self.saved = self.files.save(self.review)
            except BadInput as error:
                key = request.key if request.act in ("value", "output") else ""
                self._refusal, self._saves_next = Refusal(key, squeeze(str(error)), request.number), False
            self._handled = max(self._handled, request.number)
            await self._draw()

    async def _handle(self, request: Request) -> None:
        if request.act == "redraw":
            return
        if request.act == "save" and self._refusal and self._refusal.number > request.seen:
            return  # the person has not yet seen that their last change was refused
        self._refusal = None
        if self.saved:
            self._after_saving(request.act, self.saved)
            return
        match request.act:
            case "value" | "output":
                self._change(request)
            case "answer":
                await self._answer(request.key)
            case "try":
                self.trying.start()
            case "skip":
                self.trying.stop()
            case "save":
                self._saves_next = True
            case "again" | "discard":
                self.files.discard()
                self._outcome = "again" if request.act == "again" else "done"

    def _after_saving(self, act: str, saved: Saved) -> None:
        if act == "sheet" and not saved.sheet:
            self.saved = with_sheet(saved)
        elif act == "close":
            self._outcome = "done"

    def _change(self, request: Request) -> None:
        fields, self._saves_next = request.fields, False
        if request.act == "value":
            role: Role = next((one for one in ROLE_WORDS if one == fields.get("role")), "constant")
            self.review.set_value(request.key, role, fields.get("name", ""), fields.get("text", ""))
        else:
            kept = [name.removeprefix("keep ") for name in fields if name.startswith("keep ")]
            titles = {source: fields.get(f"title {source}", source) for source in kept}
            self.review.set_output(request.key, fields.get("name", ""), titles)

    async def _answer(self, key: str) -> None:
        questions = self.review.standing.questions(is_being_tried=self.trying.is_running)
        options = [option for one in questions for option in one.options if View.key_of(one, option) == key]
        for option in options[:1]:
            if option.choice and not option.is_chosen:
                self.review.choose(option.choice)
            elif option.remedy in TO_DO:
                self._elsewhere = f"In the other window, {TO_DO[option.remedy]}."
                await self._draw()
                try:
                    await demonstrate(self.review, option.remedy, self.means.browsing)
                finally:
                    self._elsewhere = ""
                    on_interrupt(self.window.hang_up)
            if option.remedy:
                self.trying.start()

    async def _draw(self) -> None:
        standing, trying = self.review.standing, self.trying
        view = View(
            title=self.files.title,
            workflow=standing.file.workflow,
            values=standing.values,
            previews=standing.previews,
            questions=list(standing.questions(is_being_tried=trying.is_running)),
            effects=standing.effects,
            notes=standing.notes,
            pictures=self.review.pictures,
            trying=Trying(trying.is_running, trying.step, trying.news),
            was_tried=bool(standing.endings),
            is_ready=standing.readiness.problem is None,
            loss=self.files.loss,
            saves_next=self._saves_next,
            elsewhere=self._elsewhere,
            refusal=self._refusal,
            saved=self.saved,
        )
        await self.window.show(*render(view), self._handled)
