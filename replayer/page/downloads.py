"""Saves the file that a click downloads."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from playwright.async_api import Download

from wellworn.core.dated_names import download_path
from wellworn.core.run_errors import RunStopped
from wellworn.replayer.page.file_checks import fault_of
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.problems import status_stop
from wellworn.replayer.page.tabs import FrameGone, call

LONGEST_WAIT_S = 60
LOOK_EVERY_S = 0.3


async def download(
    finder: Finder, click: Callable[[], Awaitable[None]], folder: Path, file_type: str | None
) -> Path | None:
    """Clicks, and returns the path of the saved file. None if no download began."""
    tabs = finder.tabs
    tabs.started_downloads = asyncio.Queue()
    failures = (await finder.rest()).get("failures", 0)
    await click()
    started = await _started(finder, failures)
    if started is None:
        return None
    if failure := await started.failure():
        raise RunStopped("unreachable", f"The download was cut off: {failure}.")
    path = _free_name(folder, started.suggested_filename)
    await started.save_as(path)
    if fault := fault_of(path, started.suggested_filename, file_type):
        path.unlink()  # otherwise a script that reads the folder would use the bad file
        raise RunStopped("unreachable", f"The download {path.name} {fault}, so it was not kept.")
    await finder.ask("stay")
    return path


async def _started(finder: Finder, failures_before: int) -> Download | None:
    tabs, deadline = finder.tabs, time.monotonic() + LONGEST_WAIT_S
    while time.monotonic() < deadline:
        with suppress(TimeoutError):
            return await asyncio.wait_for(tabs.started_downloads.get(), LOOK_EVERY_S)
        try:
            page = tabs.all[-1] if tabs.opened.is_set() else tabs.page
            state = await call(page.main_frame, "state", finder.timing(0))
        except FrameGone:  # a tab that was opened for the file closes again
            continue
        if stop := status_stop(state["status"], state["url"]):
            raise stop
        if state["status"] >= 400 or state["failures"] > failures_before:
            raise RunStopped("unreachable", "The site answered with an error in place of the file.")
    return None


def _free_name(folder: Path, suggested: str) -> Path:
    name = Path(re.sub(r"[^\w .()+-]", "_", PureWindowsPath(suggested).name).strip(" .-")[-120:] or "download")
    wanted = download_path(folder, name)
    wanted.parent.mkdir(parents=True, exist_ok=True)
    path, copy = wanted, 1
    while True:
        try:
            path.touch(exist_ok=False)
            return path.absolute()
        except FileExistsError:
            copy += 1
            path = wanted.with_stem(f"{wanted.stem} ({copy})")
