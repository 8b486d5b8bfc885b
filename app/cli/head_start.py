"""Playwright's driver and a browser take as long to start as the engine takes to import, so both are done at once."""

import asyncio
import gc
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from playwright.async_api import Browser, Playwright, async_playwright

from wellworn.library.home import home_path


@dataclass(frozen=True)
class HeadStart:
    runner: asyncio.Runner  # the driver works only in this runner's loop
    driver: Playwright
    cache: Path  # for the code that Node compiles, so it must be private

    def note_use_of_browser(self) -> None:
        """Later runs with this home folder then start theirs at once."""
        with suppress(OSError):
            self.cache.mkdir(mode=0o700, exist_ok=True)


def needs_the_usual_browser(options: Mapping[str, object]) -> bool:
    return not any(options.get(name) for name in ("direct", "cdp", "headed", "step", "ca_cert", "client_cert"))


@contextmanager
def head_start(module: str, *, with_browser: bool) -> Iterator[HeadStart]:
    """Imports the module while the driver starts. The browser opens no page, since the input is not checked yet."""
    cache = home_path() / "driver-cache"
    if has_run_before := os.path.isdir(cache):  # noqa: PTH112 - Path may raise
        os.environ.setdefault("NODE_COMPILE_CACHE", str(cache))
    launches: list[asyncio.Task[Browser]] = []

    async def start_driver(has_launcher: asyncio.Task[object]) -> Playwright:
        driver = await async_playwright().start()
        if with_browser and has_run_before:
            await has_launcher  # two threads that import at once may see each other's half-made modules
            from wellworn.core.launch import launch_ahead

            launches.append(launch_ahead(driver))
        return driver

    async def start() -> Playwright:
        has_launcher = asyncio.create_task(asyncio.to_thread(import_module, "wellworn.core.launch"))
        starting = asyncio.create_task(start_driver(has_launcher))
        await has_launcher
        await asyncio.to_thread(_import_alone, module)
        return await starting

    async def stop(driver: Playwright) -> None:
        await asyncio.gather(*launches, return_exceptions=True)  # or the browser might outlive its driver
        await driver.stop()

    with asyncio.Runner() as runner:
        with _kept_from_the_collector():
            driver = runner.run(start())
        try:
            yield HeadStart(runner, driver, cache)
        finally:
            runner.run(stop(driver))


def _import_alone(module: str) -> None:
    """sqlite-utils imports these wherever they are installed, which takes longer than all of Playwright."""
    unwanted = [name for name in ("numpy", "pandas") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(unwanted))  # type: ignore[arg-type]  # None makes an import fail
    try:
        import_module(module)
    finally:
        for name in unwanted:
            del sys.modules[name]


@contextmanager
def _kept_from_the_collector() -> Iterator[None]:
    """What imports make lives until the exit anyway."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
