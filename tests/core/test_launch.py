import re

import pytest

from tests.conftest import FULL_BROWSER
from wellworn.core.errors import BadInput
from wellworn.core.launch import launch


async def switched_off(browser):
    cdp = await browser.new_browser_cdp_session()
    command = (await cdp.send("SystemInfo.getInfo"))["commandLine"]
    return set(re.findall(r"--disable-features=(\S+)", command)[-1].split(","))


def test_what_playwright_turns_off_stays_off(wait_for, driver, full_browser):
    theirs = wait_for(driver.chromium.launch(executable_path=FULL_BROWSER))
    expected = wait_for(switched_off(theirs))
    wait_for(theirs.close())
    assert "PaintHolding" in expected
    assert wait_for(switched_off(full_browser.browser)) > expected


def test_the_headless_shell_is_refused_where_a_window_is_needed(wait_for, driver, tmp_path, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":0")
    (shell := tmp_path / "chrome-headless-shell").touch()
    with pytest.raises(BadInput, match="cannot open a window"):
        wait_for(launch(driver, headed=True, executable_path=str(shell)))
