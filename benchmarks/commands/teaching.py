"""The commands that record, compile, try out and review."""

import asyncio
import json
import os
import pty
import signal
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from playwright.async_api import BrowserContext, Page, async_playwright, expect

from wellworn.cli.run_output import err
from wellworn.cli.work.review_files import EarlierFiles
from wellworn.cli.work.review_page import ReviewPage
from wellworn.core.launch import LEAN, installed_browser, launch
from wellworn.engine.tryout.starting import Means
from wellworn.fixtures.demonstrations import DEMONSTRATIONS
from wellworn.review.page.window import Window

from ..speed.applications import PocketBase
from ..speed.row_sites import free_port
from .inputs import SIZES, Inputs, flags
from .pages import long_form, serving
from .timing import Clock, ended, require, start

PATIENCE_MS = 120_000


async def recording(clock: Clock, inputs: Inputs) -> None:
    """The small site is the demo site. The large one is PocketBase, a single-page application."""
    if inputs.size == SIZES["small"]:
        task = DEMONSTRATIONS["send-mail"]
        inputs.site.reset()
        async with _persons_browser(inputs.folder) as (context, cdp):
            await _record(clock, context, cdp, inputs.site.url, task.values, task.perform)
            await clock.command("login (signed in already)", inputs.example("send-mail"), cdp)
        return
    async with (
        PocketBase.started(inputs.folder / "pocketbase") as app,
        _persons_browser(inputs.folder) as (context, cdp),
    ):

        async def edit(page: Page) -> None:
            await app.log_in(page)
            await app.demonstrate(page, "Paid 01234")

        await _record(clock, context, cdp, app.origin + app.start, app.values("Paid 01234"), edit)


@asynccontextmanager
async def _persons_browser(folder: Path) -> AsyncIterator[tuple[BrowserContext, str]]:
    port = free_port()
    async with async_playwright() as playwright:
        context = await playwright.chromium.launch_persistent_context(
            folder / "profile", executable_path=installed_browser(), args=[LEAN, f"--remote-debugging-port={port}"]
        )
        async with context:
            yield context, f"--cdp=http://127.0.0.1:{port}"


async def _record(
    clock: Clock,
    context: BrowserContext,
    cdp: str,
    url: str,
    values: dict[str, str],
    perform: Callable[[Page], Awaitable[None]],
) -> None:
    async def until(process: asyncio.subprocess.Process, words: str) -> None:
        assert process.stdout
        await process.stdout.readuntil(words.encode())

    with clock.timing("wellworn record (until it records)"):
        process = await start("record", url, cdp, "--out=taught.yaml", *flags(values))
        await until(process, "Recording")
    try:
        await perform(context.pages[-1])
    finally:
        process.send_signal(signal.SIGINT)
    with clock.timing("wellworn record (after Finish: the second look)"):
        await until(process, "Saved")
    with clock.timing("wellworn record (after Finish: the try-out)"):
        told = await ended(process)
    require("Ready" in told, told)


async def traces(clock: Clock, inputs: Inputs) -> None:
    """A form with a button after each field."""
    fields, path = inputs.size.fields, inputs.folder / "form.yaml"
    with serving(long_form(fields)) as url:
        Path("form.json").write_text(json.dumps({"title": "Fill in the form", "steps": _devtools_steps(url, fields)}))
        await clock.command("import --no-rehearse", "form.json", "--yes", "--param=first=word0", "--out", path)
        await clock.command("compile", "form.trace", "--out", path)
        await clock.command("judge", "form.trace", exits=(0, 1))
        told = await clock.command("try", path, exits=(0, 1))  # a form that sends nothing is not ready
        require("Pass 1" in told and "stopped" not in told, told)
    await _review_at_a_terminal(clock, path)
    with err.capture():  # Save describes the workflow
        await _review_page(clock, path)


def _devtools_steps(url: str, fields: int) -> list[dict[str, object]]:
    steps: list[dict[str, object]] = [{"type": "navigate", "url": url}]
    for number in range(fields):
        steps.append({"type": "change", "selectors": ["main input"], "value": f"word{number}"})
        steps.append({"type": "click", "selectors": ["main button"]})
    return steps


async def _review_at_a_terminal(clock: Clock, path: Path) -> None:
    """Enter takes the default of each question."""

    def read_all() -> None:
        with suppress(OSError):  # the terminal has closed
            while os.read(ours, 65536):
                pass

    ours, theirs = pty.openpty()
    with clock.timing("wellworn review --terminal"):
        process = await start("review", "--terminal", path, stdin=theirs, stderr=theirs)
        os.close(theirs)
        os.write(ours, b"\n" * 200)
        await asyncio.gather(ended(process), asyncio.to_thread(read_all))
    os.close(ours)


async def _review_page(clock: Clock, path: Path) -> None:
    async with async_playwright() as playwright, Window.open(await launch(playwright)) as window:
        page, files = window.page, EarlierFiles.named(path, None)
        page.set_default_timeout(PATIENCE_MS)
        with clock.timing("the review page: it opens"):
            review = ReviewPage(window, files.open(), files, Means())
            review.trying.follows_changes = False  # `try` has timed the try-out
            serving = asyncio.create_task(review.run(tries=False))
            await page.get_by_role("heading", name="Values").wait_for()
        with clock.timing("the review page: a parameter is renamed"):
            name = page.locator("form.value input[name=name]").first
            await name.fill("renamed")
            await name.press("Enter")
            await expect(page.locator(".slot").first).to_have_text("renamed", timeout=PATIENCE_MS)
        with clock.timing("the review page: Save"):
            await page.get_by_role("button", name="Save", exact=True).click()
            await page.get_by_role("button", name="Close", exact=True).click()
            await serving
