"""Finds and starts a browser."""

import asyncio
import os
import re
import shutil
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from playwright.async_api import Browser, Playwright, async_playwright
from playwright.async_api import Error as PlaywrightError

from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.errors import BadInput
from wellworn.core.run_errors import first_line

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
)
_ON_MACOS = ("Google Chrome", "Chromium", "Microsoft Edge")
_ON_WINDOWS = (
    ("Google", "Chrome", "Application", "chrome.exe"),
    ("Chromium", "Application", "chrome.exe"),
    ("Microsoft", "Edge", "Application", "msedge.exe"),
)
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")

# Chromium heeds only the last --disable-features, so this repeats Playwright's own list. A test keeps the two in step.
_OFF_IN_PLAYWRIGHT = (
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,"
    "HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,"
    "OptimizationHints,PaintHolding,PreconnectToSearch,SuppressFullscreenFromUnfocusedView,TcpPortRandomizationWin,"
    "ThirdPartyStoragePartitioning,msEdgeUpdateLaunchServicesPreferredVersion,msForceBrowserSignIn"
)
_COSTLY = (
    # Each new window, headless too, loads its address bar's pop-ups as web pages, which costs a second of CPU.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "RenderDocument",  # sets up a new frame and compositor for each page, also within one site
    "SpareRendererForSitePerProcess",  # starts a process that a run on one site never uses
)
# The page that answers a write is handed to Chromium with no address. It would count as public, and on an intranet
# could not load its own scripts.
_IN_THE_WAY = "LocalNetworkAccessChecks"
_LEAN_FOR_A_PERSON = f"--disable-features={_OFF_IN_PLAYWRIGHT},{','.join(_COSTLY)}"
LEAN = f"{_LEAN_FOR_A_PERSON},{_IN_THE_WAY}"
_ENVIRONMENT = threading.Lock()  # a driver takes the process's own, and clients may run on several threads
_ahead: WeakKeyDictionary[Playwright, asyncio.Task[Browser]] = WeakKeyDictionary()


def installed_browser() -> str | None:
    """The browser that WELLWORN_BROWSER names, or else Chrome, Chromium or Edge from PATH or its usual folder."""
    if setting := os.environ.get("WELLWORN_BROWSER"):
        if found := shutil.which(setting):
            return found
        raise BadInput(f"WELLWORN_BROWSER is {setting}, which is not a program. Point it at Chrome or Chromium.")
    return next(filter(None, map(shutil.which, [*_PROGRAMS, *_usual_places()])), None)


def _usual_places() -> list[str]:
    on_macos = [
        f"{folder}/{name}.app/Contents/MacOS/{name}"
        for name in _ON_MACOS
        for folder in ("/Applications", os.path.expanduser("~/Applications"))  # noqa: PTH111 - Path may raise
    ]
    folders = [os.environ[name] for name in _WINDOWS_FOLDERS if name in os.environ]
    return [*on_macos, *(str(Path(folder, *parts)) for parts in _ON_WINDOWS for folder in folders)]


def has_a_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def wants_sandbox() -> bool:
    is_root = sys.platform != "win32" and os.geteuid() == 0  # Chromium has no sandbox for root
    return not is_root and not os.environ.get("WELLWORN_NO_SANDBOX")


@asynccontextmanager
async def start_driver(settings: BrowserSettings) -> AsyncIterator[Playwright]:
    """Playwright's driver learns whom to trust from its environment alone, and only as it starts."""
    trust = {"NODE_USE_SYSTEM_CA": "1"} if settings.checks_tls_in_driver else {}
    if trust and settings.ca_cert:
        trust["NODE_EXTRA_CA_CERTS"] = str(settings.ca_cert)
    async with AsyncExitStack() as exits:
        async with _environment(trust) if trust else AsyncExitStack():
            playwright = await exits.enter_async_context(async_playwright())
        yield playwright


@asynccontextmanager
async def _environment(variables: dict[str, str]) -> AsyncIterator[None]:
    while not _ENVIRONMENT.acquire(blocking=False):
        await asyncio.sleep(0.02)
    before = {name: os.environ[name] for name in variables if name in os.environ}
    try:
        os.environ.update(variables)
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)
        _ENVIRONMENT.release()


async def attach(playwright: Playwright, endpoint: str) -> Browser:
    try:
        return await playwright.chromium.connect_over_cdp(endpoint)
    except PlaywrightError as error:
        shown = re.sub(r"(?<=//)[^/]*@|\?.*", "", endpoint)  # a browser service puts its key in the address
        hint = "Start it with --remote-debugging-port=9222, and pass http://127.0.0.1:9222."
        why = re.sub(r"(?<=//)[^/\s]*@|\?\S*", "", first_line(error))
        raise BadInput(f"No browser answers at {shown}: {why}. {hint}") from None


def launch_ahead(playwright: Playwright) -> asyncio.Task[Browser]:
    """Starts a headless browser, for the driver's next `launch` of such a one. That call raises what went wrong."""
    _ahead[playwright] = asyncio.create_task(_launched(playwright, False, False, {}))
    return _ahead[playwright]


async def launch(
    playwright: Playwright, *, headed: bool = False, for_a_person: bool = False, **options: Any
) -> Browser:
    """`options` are Playwright's own, and override ours.

    A person may browse anywhere, and their browser sends its own writes. So it keeps the Local Network Access check.
    """
    if not (headed or for_a_person or options) and (begun := _ahead.pop(playwright, None)):
        return await begun
    return await _launched(playwright, headed, for_a_person, options)


async def _launched(playwright: Playwright, headed: bool, for_a_person: bool, options: dict[str, Any]) -> Browser:
    program = options.get("executable_path") or installed_browser() or playwright.chromium.executable_path
    if not (options.get("channel") or Path(program).exists()):
        raise BadInput(
            "No browser was found. Install Chrome, Edge or Chromium (apt install chromium), run "
            "`python -m playwright install chromium`, or set WELLWORN_BROWSER to its path."
        )
    if headed and not has_a_display():
        raise BadInput("There is no display to open a window on. Use a desktop, xvfb-run, or `record --cdp`.")
    if headed and "headless" in Path(program).name:
        raise BadInput(f"{program} cannot open a window. Unset WELLWORN_BROWSER, or point it at Chrome or Chromium.")
    ours: dict[str, Any] = {
        "executable_path": None if options.get("channel") else program,
        "headless": not headed,
        "chromium_sandbox": wants_sandbox(),
        "handle_sigint": False,  # Ctrl-C must leave time to save
        "handle_sigterm": False,
    }
    options["args"] = [_LEAN_FOR_A_PERSON if for_a_person else LEAN, *options.get("args", [])]
    try:
        return await playwright.chromium.launch(**ours | options)
    except PlaywrightError as error:
        hint = "Check that it runs, or set WELLWORN_BROWSER to another."
        if "sandbox" in error.message.lower().replace("--no-sandbox", ""):
            hint = "Its sandbox is not available here; WELLWORN_NO_SANDBOX=1 runs without."
        raise BadInput(f"{options.get('channel') or program} did not start: {first_line(error)}. {hint}") from None
