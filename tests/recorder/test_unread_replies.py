"""A reply that never ends must not hold the recording up."""

import asyncio

from wellworn.recorder import recorder
from wellworn.recorder.background_calls import BackgroundCalls


def test_a_reply_that_the_page_leaves_unread_is_not_waited_for(pages, record, monkeypatch):
    monkeypatch.setattr(recorder, "_FINISH_S", 1000)  # longer than a test may take
    pages["/draft"] = (
        200,
        {"Content-Type": "application/json", "Content-Length": "2", "Cache-Control": "no-store"},
        "{}",
    )
    pages["/"] = """<button onclick="window.kept = fetch('/draft', {method: 'POST'})">Keep</button>"""

    async def perform(page):
        async with page.expect_response("**/draft"):
            await page.get_by_role("button").click()

    assert record(pages.url, perform).exists()


def test_a_call_that_outlasts_one_wait_is_left_out_of_the_next(wait_for):
    async def wait_twice():
        calls = BackgroundCalls()
        endless = calls.start(asyncio.Event().wait())
        await calls.wait(0)
        await calls.wait(1000)
        return endless.cancel()

    assert wait_for(wait_twice())
