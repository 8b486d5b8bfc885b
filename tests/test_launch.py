import re

from wellworn.core.browser.launch import installed_browser


async def switched_off(browser):
    cdp = await browser.new_browser_cdp_session()
    command = (await cdp.send("SystemInfo.getInfo"))["commandLine"]
    return set(re.findall(r"--disable-features=(\S+)", command)[-1].split(","))


def test_what_playwright_turns_off_stays_off(wait_for, driver, plain_browser):
    theirs = wait_for(driver.chromium.launch(executable_path=installed_browser()))
    expected = wait_for(switched_off(theirs))
    wait_for(theirs.close())
    assert "PaintHolding" in expected
    assert wait_for(switched_off(plain_browser)) > expected
