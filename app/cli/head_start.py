"""Playwright's driver takes as long to start as the engine takes to import, so `run` does both at once."""

import asyncio
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module

from playwright.async_api import Playwright, async_playwright


@dataclass(frozen=True)
class HeadStart:
    runner: asyncio.Runner  # the driver belongs to its loop
    driver: Playwright


@contextmanager
def head_start(module: str) -> Iterator[HeadStart]:
    """Imports the module. No browser is started, since the input is yet to be checked."""

    async def start() -> Playwright:
        driver, _ = await asyncio.gather(async_playwright().start(), asyncio.to_thread(_import_for_good, module))
        return driver

    with asyncio.Runner() as runner:
        driver = runner.run(start())
        try:
            yield HeadStart(runner, driver)
        finally:
            runner.run(driver.stop())


def _import_for_good(module: str) -> None:
    """What an import makes lives until the exit, so the collector need not walk it, now or then."""
    gc.disable()
    import_module(module)
    gc.freeze()
    gc.enable()
