"""Finds and starts a browser."""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Playwright
from playwright.async_api import Error as PlaywrightError

from wellworn.core.errors import BadInput
from wellworn.core.run_errors import first_line

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)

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
LEAN = f"--disable-features={_OFF_IN_PLAYWRIGHT},{','.join(_COSTLY)}"


def installed_browser() -> str | None:
    """The browser that WELLWORN_BROWSER names, or else Chrome or Chromium from PATH."""
    if setting := os.environ.get("WELLWORN_BROWSER"):
        if found := shutil.which(setting):
            return found
        raise BadInput(f"WELLWORN_BROWSER is {setting}, which is not a program. Point it at Chrome or Chromium.")
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


async def launch(playwright: Playwright, *, headed: bool = False, **options: Any) -> Browser:
    """`options` are Playwright's own, and override ours."""
    program = options.get("executable_path") or installed_browser() or playwright.chromium.executable_path
    if not (options.get("channel") or Path(program).exists()):
        raise BadInput(
            "No browser was found. Install Chrome or Chromium (apt install chromium), run "
            "`python -m playwright install chromium`, or set WELLWORN_BROWSER to its path."
        )
    if headed and sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise BadInput("There is no display to open a window on. Use a desktop, xvfb-run, or `record --cdp`.")
    if headed and "headless" in Path(program).name:
        raise BadInput(f"{program} cannot open a window. Unset WELLWORN_BROWSER, or point it at Chrome or Chromium.")
    is_root = sys.platform != "win32" and os.geteuid() == 0  # Chromium has no sandbox for root
    sandbox = not is_root and not os.environ.get("WELLWORN_NO_SANDBOX")
    ours: dict[str, Any] = {
        "executable_path": None if options.get("channel") else program,
        "headless": not headed,
        "args": [LEAN],
        "chromium_sandbox": sandbox,
        "handle_sigint": False,  # Ctrl-C must leave time to save
        "handle_sigterm": False,
    }
    try:
        return await playwright.chromium.launch(**ours | options)
    except PlaywrightError as error:
        hint = "Check that it runs, or set WELLWORN_BROWSER to another."
        if "sandbox" in error.message.lower().replace("--no-sandbox", ""):
            hint = "Its sandbox is not available here; WELLWORN_NO_SANDBOX=1 runs without."
        raise BadInput(f"{options.get('channel') or program} did not start: {first_line(error)}. {hint}") from None
