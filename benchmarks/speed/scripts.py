"""The plain scripts: locators, auto-waiting, no sleeps. As a process: python scripts.py URL PASSWORD SUBJECT"""

import asyncio
import os
import sys

from playwright.async_api import Page, async_playwright, expect


async def mail_login(page: Page, url: str, password: str) -> None:
    await page.goto(url)
    await page.get_by_label("Username").fill("demo")
    await page.get_by_label("Password").fill(password)
    await page.get_by_role("button", name="Log in").click()
    await page.get_by_role("link", name="Compose").click()


async def mail_task(page: Page, subject: str, check: bool) -> None:
    await page.get_by_label("To", exact=True).fill("bo@example.com")
    await page.get_by_label("Subject").fill(subject)
    await page.get_by_label("Message").fill("See you at noon")
    await page.get_by_role("button", name="Send").click()
    if check:
        await page.wait_for_url("**/sent")
        await page.reload()
        await expect(page.get_by_role("row").filter(has_text=subject)).to_have_count(1)


async def admin_login(page: Page, url: str, password: str) -> None:
    await page.goto(url)
    await page.get_by_label("Username").fill("admin")
    await page.get_by_label("Password").fill(password)
    await page.get_by_role("button", name="Log in").click()
    await page.get_by_role("link", name="Products", exact=True).click()
    await page.get_by_role("link", name="Add product").click()


async def admin_task(page: Page, name: str, check: bool) -> None:
    await page.get_by_label("Name").fill(name)
    await page.get_by_label("Category").select_option(label="Garden")
    await page.get_by_label("Price").fill("19.50")
    await page.get_by_label("Featured").check()
    await page.get_by_role("button", name="Save", exact=True).click()
    if check:
        await page.wait_for_url("**/product/")
        await page.reload()
        await expect(page.get_by_role("row").filter(has_text=name)).to_have_count(1)


async def main(switch: str, url: str, password: str, subject: str) -> None:
    """`switch` is the one that wellworn starts Chromium with, so that both get the same browser."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=os.environ.get("WELLWORN_BROWSER"), args=[switch])
        page = await browser.new_page()
        await mail_login(page, url, password)
        await mail_task(page, subject, check=True)
        await browser.close()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
