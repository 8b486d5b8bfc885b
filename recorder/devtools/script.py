"""Reads the JSON that Chrome DevTools' Recorder panel exports."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from wellworn.core.errors import BadInput, suggestion
from wellworn.core.files import read_text
from wellworn.core.profile import SHORTEST_SIDE, Profile
from wellworn.core.workflow.texts import checked_site

LARGEST_FILE, MOST_STEPS = 10_000_000, 5000
# What each type of step must have. A script in the file is never run; the player waits for quiet pages instead.
_NEEDS = {
    **dict.fromkeys(("click", "doubleClick", "hover", "waitForElement"), ("selectors",)),
    **dict.fromkeys(("keyDown", "keyUp"), ("key",)),
    "change": ("selectors", "value"),
    "navigate": ("url",),
    "setViewport": ("width", "height"),
    **dict.fromkeys(("scroll", "close", "waitForExpression", "emulateNetworkConditions"), ()),
}
_BROWSER_PAGES = ("chrome:", "chrome-search:", "chrome-untrusted:", "edge:", "about:")


class _AssertedEvent(BaseModel):
    url: str = ""  # of the page that the step led to


class DevtoolsStep(BaseModel):
    type: str
    number: int = 0  # in the file, from 1
    selectors: list[list[str] | str] | None = Field(None, min_length=1)
    value: str | None = None
    url: str | None = None
    key: str | None = None
    width: int | None = Field(None, gt=0, le=20_000)
    height: int | None = Field(None, gt=0, le=20_000)
    button: Literal["primary", "auxiliary", "secondary"] = "primary"
    target: str = "main"  # or the address of another tab, or of a frame from another site
    frame: list[int] = []
    visible: bool = True
    events: list[_AssertedEvent] = Field([], alias="assertedEvents")


class _File(BaseModel):
    title: str = ""
    steps: list[DevtoolsStep] = Field(max_length=MOST_STEPS)


@dataclass(frozen=True)
class DevtoolsScript:
    task: str
    url: str
    steps: list[DevtoolsStep]  # without the first navigation
    profile: Profile | None  # its window's size


def read_devtools(path: Path) -> DevtoolsScript:
    """Reads the file. A step that cannot be played is refused now, so that no task is left half done."""
    file = _parsed(path)
    for number, step in enumerate(file.steps, 1):
        step.number = number
        _require_playable(step, path)
    steps = _without_browser_pages(file.steps)
    first = next(filter(_opens_or_acts, steps), None)
    if first is None or first.url is None:
        raise BadInput(f"{path} does not begin by opening a page. Add a navigate step before its first action.")
    for step in steps:
        checked_site(step.url or first.url)
    task = "" if file.title.startswith("Recording ") else " ".join(file.title.split())
    rest = [step for step in steps if step is not first]
    return DevtoolsScript(task, first.url, rest, _profile(steps))


def _require_playable(step: DevtoolsStep, path: Path) -> None:
    if step.type not in _NEEDS:
        hint = suggestion(step.type, _NEEDS) or " Remove it."
        raise BadInput(f"Step {step.number} of {path} is a {step.type!r}, which cannot be played.{hint}")
    if missing := [key for key in _NEEDS[step.type] if getattr(step, key) is None]:
        raise BadInput(f"Step {step.number} of {path} has no {missing[0]}. Export the recording again.")


def _opens_or_acts(step: DevtoolsStep) -> bool:
    return bool(step.url or step.selectors or step.key)


def _without_browser_pages(steps: list[DevtoolsStep]) -> list[DevtoolsStep]:
    """Replaces the steps on one of Chrome's own pages, such as a new tab, with a visit to where they led."""
    kept, is_on_browser_page = [], False
    for step in steps:
        if step.type == "navigate":
            is_on_browser_page = (step.url or "").startswith(_BROWSER_PAGES)
        if not is_on_browser_page or step.type == "setViewport":
            kept.append(step)
        elif led_to := [event.url for event in step.events if event.url.startswith(("http:", "https:"))]:
            kept.append(DevtoolsStep.model_validate({"type": "navigate", "url": led_to[0], "number": step.number}))
            is_on_browser_page = False
    return kept


def _profile(steps: list[DevtoolsStep]) -> Profile | None:
    for step in steps:
        if step.type == "setViewport" and min(step.width or 0, step.height or 0) >= SHORTEST_SIDE:
            return Profile(viewport=f"{step.width}x{step.height}")
    return None


def _parsed(path: Path) -> _File:
    export = "In the Recorder panel, choose Export, then JSON."
    try:
        data = json.loads(read_text(path, "recording", LARGEST_FILE))
    except (json.JSONDecodeError, RecursionError) as error:
        raise BadInput(f"{path} is not JSON: {error}. {export}") from None
    try:
        return _File.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(str(key + 1) if isinstance(key, int) else key for key in fault["loc"][:3])
        why = f" ({place}: {fault['msg']})" * bool(place)
        raise BadInput(f"{path} is not a DevTools recording{why}. {export}") from None
