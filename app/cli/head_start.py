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
    runner: asyncio.Runner  # the driver works only in this runner's loop
    driver: Playwright


@contextmanager
def head_start(module: str) -> Iterator[HeadStart]:
    """Imports the module while the driver starts. No browser is started, since the input is not checked yet."""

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
    """Imports the module, and hides its objects from the garbage collector. They live until the exit anyway."""
    gc.disable()
    import_module(module)
    gc.freeze()
    gc.enable()
