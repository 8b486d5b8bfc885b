"""What a script asked for, where a paused request does not show it. `page/activity.js` keeps the notes."""

import asyncio
import re
from dataclasses import dataclass, field

from playwright.async_api import Page

from wellworn.core.workflow.request import origin
from wellworn.replayer.writes.exchange import WireRequest

PAGE_ANSWERS_S = 0.5  # a page that waits in a synchronous request cannot answer
_USUAL = re.compile("(?i)sec-.*|accept.*|user-agent|origin|referer|cookie|content-type|x-requested-with")
_NOTE = "url => window.__wellwornOptions?.get(url)"


@dataclass(frozen=True)
class ScriptOptions:
    omits_credentials: bool = False
    odd_headers: dict[str, str] = field(default_factory=dict)  # with characters outside ASCII, which CDP drops


def own_headers(headers: dict[str, str]) -> dict[str, str]:
    """Those that a script has set."""
    return {name.lower(): text for name, text in headers.items() if not _USUAL.fullmatch(name)}


def has_own_headers(request: WireRequest) -> bool:
    return bool(own_headers(request.headers))


async def options_of(request: WireRequest, pages: list[Page]) -> ScriptOptions:
    sender = origin(request.header("origin") or request.header("referer") or "")
    frames = [frame for page in pages for frame in page.frames]
    frames = [frame for frame in frames if origin(frame.url) == sender] or frames
    asking = [asyncio.create_task(frame.evaluate(_NOTE, request.url)) for frame in frames]
    if asking:
        await asyncio.wait(asking, timeout=PAGE_ANSWERS_S)
    for task in asking:
        task.cancel()
    for note in await asyncio.gather(*asking, return_exceptions=True):
        if isinstance(note, dict) and isinstance(odd := note.get("oddHeaders"), dict):
            own = [name for name in request.headers if name.lower() in odd and not _USUAL.fullmatch(name)]
            return ScriptOptions(bool(note.get("omitsCredentials")), {name: str(odd[name.lower()]) for name in own})
    return ScriptOptions()
