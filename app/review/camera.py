"""Pictures of a run, for its report. A run that succeeds takes none unless it was asked to."""

import asyncio
import base64
import logging
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Locator, Page
from pydantic import BaseModel, ValidationError

from wellworn.core.errors import BadInput
from wellworn.core.files import write_text
from wellworn.core.masking import Masker
from wellworn.core.result import StepRecord
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.model import Check, Step
from wellworn.core.workflow.target import Target, parse_target
from wellworn.replayer.page.tabs import FrameGone, call, held
from wellworn.replayer.session import Session
from wellworn.review.page_log import PageLog, log_of

LONGEST_LOOK_S, LONGEST_SHOT_S = 4, 6
PATIENCE_S = 1  # for a target that has not appeared yet
KEPT_RUNS = 200
# If a picture fails for any reason, the run continues without the picture.
_MISHAPS = (PlaywrightError, FrameGone, RunStopped, BadInput, TimeoutError)


class Shot(BaseModel):
    step: int | None  # among the result's steps; None for the page that the run stopped at
    jpeg: str  # base64
    box: tuple[float, float, float, float] | None = None  # the target's left, top, width and height, in percent


class Album(BaseModel):
    wellworn_screenshots: int = 1
    shots: list[Shot] = []
    log: PageLog | None = None  # of the page that the run stopped at


@dataclass
class Camera:
    session: Session
    secrets: dict[str, str] = field(repr=False)
    shoots_every_step: bool
    of_other_rows: Collection[str] = field(default=(), repr=False)  # their secrets, which a site may list
    album: Album = field(default_factory=Album)
    stopped_at: str | None = None

    async def before(self, step: Step, index: int) -> None:
        if self.shoots_every_step and step.target:
            await self._shoot(index, step.target)

    async def after(self, record: StepRecord, index: int) -> None:
        """Takes a picture after a step that has none yet, such as a step with no target."""
        if self.shoots_every_step and record.outcome == "done" and all(shot.step != index for shot in self.album.shots):
            with suppress(*_MISHAPS):
                await self.session.finder.rest()
            await self._shoot(index, None)

    async def at_stop(self, stop: RunStopped) -> None:
        with suppress(RunStopped):  # the browser has closed
            url = self.session.finder.tabs.page.url
            if url.startswith("http"):
                self.stopped_at = Masker(self.secrets).text(url)
                await self._shoot(None, _subject(stop.part) if stop.cause != "unproved" else None)
                await self._read_log()

    def keep(self, home: Path, run_id: str) -> None:
        if not (self.album.shots or self.album.log):
            return
        try:
            write_text(album_path(home, run_id), self.album.model_dump_json(), private=True)
            albums = sorted(album_path(home, run_id).parent.glob("[!.]*.json"), key=lambda path: path.stat().st_mtime)
            for old in albums[:-KEPT_RUNS]:
                old.unlink(missing_ok=True)
        except (BadInput, OSError) as error:
            logging.getLogger("wellworn").warning("The screenshots were not kept: %s", error)

    async def _read_log(self) -> None:
        finder = self.session.finder
        with suppress(*_MISHAPS):
            async with asyncio.timeout(LONGEST_LOOK_S):
                state = await call(finder.tabs.page.main_frame, "state", finder.timing(0))
                self.album.log = await log_of(finder.tabs.page, state.get("status") or None, Masker(self.secrets))

    async def _shoot(self, index: int | None, target: Target | None) -> None:
        box = None
        with suppress(*_MISHAPS):
            async with asyncio.timeout(LONGEST_LOOK_S):
                await self.session.finder.tabs.page.bring_to_front()  # behind a pop-up it is drawn once a second
                box = await self._box_of(target, 0 if index is None else PATIENCE_S) if target else None
        with suppress(*_MISHAPS):
            async with asyncio.timeout(LONGEST_SHOT_S):
                page = self.session.finder.tabs.page
                hidden = await self._secret_places(page)
                jpeg = await page.screenshot(type="jpeg", quality=70, caret="initial", mask=hidden, mask_color="#333")
                self.album.shots.append(Shot(step=index, jpeg=base64.b64encode(jpeg).decode(), box=box))

    async def _box_of(self, target: Target, patience: float) -> tuple[float, float, float, float] | None:
        """Returns the target's box. Asks the page directly, since the finder would heal, and dismiss interruptions."""
        finder, (inner, outer) = self.session.finder, target.split_frame()
        page = finder.tabs.page
        question = {"query": inner.query(finder.values), "mode": "look", "interruptions": []}
        frames = page.frames[1:] if outer else [page.main_frame]
        for frame in frames:
            if (await call(frame, "aim", question | {"timing": finder.timing(patience)})).get("problem"):
                continue
            element = await held(frame)
            await element.scroll_into_view_if_needed()
            if (box := await element.bounding_box()) and (size := page.viewport_size):
                across, down = 100 / size["width"], 100 / size["height"]
                return box["x"] * across, box["y"] * down, box["width"] * across, box["height"] * down
        return None

    async def _secret_places(self, page: Page) -> list[Locator]:
        """Returns the elements that show a secret. Fields are compared here, so that no page script gets a secret."""
        if not self.secrets:
            return []
        masker = Masker(self.secrets)
        places: list[Locator] = []
        for frame in page.frames:
            fields = frame.locator("input, textarea")
            values = await fields.evaluate_all("(fields) => fields.map((field) => field.value)")
            places += [fields.nth(at) for at, value in enumerate(values) if masker.finds(value)]
            places += [frame.get_by_text(secret) for secret in self.secrets.values()]
            if self.of_other_rows:
                shown = await frame.locator(":root").inner_text()
                places += [frame.get_by_text(secret) for secret in self.of_other_rows if secret in shown]
        return places


def album_of(home: Path, run_id: str) -> Album:
    try:
        return Album.model_validate_json(album_path(home, run_id).read_bytes())
    except (OSError, ValidationError):
        return Album()


def album_path(home: Path, run_id: str) -> Path:
    return home / "screenshots" / f"{run_id}.json"


def _subject(part: object) -> Target | None:
    if isinstance(part, Check):
        text = part.value or part.one or part.none
        return parse_target(text) if text else None
    return part.target if isinstance(part, Step) else None
