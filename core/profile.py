"""The locale, time zone and window size of a browser. A site's words, dates and menus depend on them."""

import re
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from wellworn.core.errors import BadInput

SHORTEST_SIDE, LONGEST_SIDE = 100, 20_000


def _checked_locale(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}", text):
        raise BadInput(f"{text!r} is not a locale. Write one like de-DE.")
    return text


def _checked_timezone(text: str) -> str:
    try:
        ZoneInfo(text)
    except (KeyError, ValueError, OSError):
        raise BadInput(f"{text!r} is not a time zone. Write one like Europe/Berlin.") from None
    return text


def _checked_viewport(text: str) -> str:
    sides = re.fullmatch(r"([0-9]{1,5})x([0-9]{1,5})", text)
    if not sides or not all(SHORTEST_SIDE <= int(side) <= LONGEST_SIDE for side in sides.groups()):
        limits = f"each side from {SHORTEST_SIDE} to {LONGEST_SIDE}"
        raise BadInput(f"{text!r} is not a window size. Write one like 1280x720, with {limits}.")
    return text


class Profile(BaseModel):
    """What the browser was like in the recording. A replay uses the same."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    locale: Annotated[str, AfterValidator(_checked_locale)] | None = Field(default=None, description="Such as de-DE.")
    timezone: Annotated[str, AfterValidator(_checked_timezone)] | None = Field(
        default=None, description="Such as Europe/Berlin."
    )
    viewport: Annotated[str, AfterValidator(_checked_viewport)] | None = Field(
        default=None, description="The page's width and height, such as 1280x720."
    )

    def playwright_options(self) -> dict[str, Any]:
        """The settings that are set, as options for `new_context`."""
        options: dict[str, Any] = {"locale": self.locale, "timezone_id": self.timezone}
        if self.viewport:
            width, height = map(int, self.viewport.split("x"))
            options["viewport"] = {"width": width, "height": height}
        return {name: value for name, value in options.items() if value}
