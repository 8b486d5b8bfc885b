"""A browser, and the script that stands in for the person who demonstrates a task in it."""

import atexit
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import expect, sync_playwright

from .task import Task, Values

PAUSE_BETWEEN_ACTIONS_MS = 150
PATIENCE_MS = 30_000
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--window-size=1280,860",
    "--remote-debugging-port=0",
]


@cache
def chromium() -> str:
    """A Chromium that reaches only this machine. Some pages ask other sites for fonts or videos."""
    if not (found := shutil.which("chromium") or shutil.which("google-chrome")):
        raise SystemExit("There is no chromium on PATH. On Debian: apt-get install chromium")
    flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    wrapper = Path(tempfile.mkdtemp(prefix="browser-"), "chromium")
    atexit.register(shutil.rmtree, wrapper.parent)
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.join([found, *flags])} "$@"\n')
    wrapper.chmod(0o700)
    return str(wrapper)


@contextmanager
def browser() -> Iterator[str]:
    """Yields the address at which a new Chromium takes commands."""
    with tempfile.TemporaryDirectory(prefix="profile-", ignore_cleanup_errors=True) as profile:
        flags = [*FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        process = subprocess.Popen(
            [chromium(), *flags, "about:blank"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            port_file = Path(profile, "DevToolsActivePort")
            while not (port_file.exists() and "\n" in port_file.read_text()):
                if process.poll() is not None:
                    raise SystemExit("chromium did not start")
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port_file.read_text().split()[0]}"
        finally:
            end(process)


def demonstrate(endpoint: str, task: Task, values: Values, folder: Path, url: str | None = None) -> None:
    """Does the task in the tab that is open, or at `url`. A script that breaks leaves a picture in the folder."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        [context] = playwright.chromium.connect_over_cdp(endpoint, slow_mo=PAUSE_BETWEEN_ACTIONS_MS).contexts
        context.set_default_timeout(PATIENCE_MS)
        if url:
            context.pages[0].goto(url)
        page = next(page for page in context.pages if page.url.startswith("http"))
        try:
            task.perform(page, values)
        except (PlaywrightError, AssertionError):
            page.screenshot(path=folder / "broken.png")
            raise
        time.sleep(1)  # a person looks at the result before stopping


def end(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
