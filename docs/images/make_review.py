"""Makes review.png: `.venv/bin/python docs/images/make_review.py`. It records the demo site, and opens the review."""

import asyncio
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from wellworn.cli.work.review_files import NewFiles
from wellworn.cli.work.review_page import ReviewPage
from wellworn.engine.teaching.recording import Recording, header_for
from wellworn.engine.tryout.starting import Means
from wellworn.fixtures import DemoSite
from wellworn.fixtures.demonstrations import DEMONSTRATIONS
from wellworn.recorder.browsers import recording_context
from wellworn.review.page.window import Window


async def make(site: DemoSite, folder: Path) -> None:
    files = NewFiles(folder / "mail.trace", folder / "mail.yaml")
    async with recording_context(site.url, headed=False) as context:
        async with Recording(context, files.trace, header_for(site.url, "", None, []), {}) as recording:
            await DEMONSTRATIONS["send-mail"].perform(recording.page)
        assert context.browser
        async with Window.open(context.browser) as window:
            review = files.open({"password": site.password}, ())
            serving = asyncio.create_task(ReviewPage(window, review, files, Means()).run(tries=True))
            await window.page.set_viewport_size({"width": 1240, "height": 790})
            await window.page.get_by_text("Ready", exact=True).wait_for(timeout=180_000)
            await window.page.screenshot(path=Path(__file__).with_name("review.png"))
            window.hang_up()
            await serving


if __name__ == "__main__":
    with DemoSite() as demo, TemporaryDirectory() as scratch:
        os.environ["WELLWORN_HOME"] = scratch
        asyncio.run(make(demo, Path(scratch)))
