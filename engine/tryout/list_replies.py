"""Finds the replies that brought a listed record to its page."""

import html
import json

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Response

from wellworn.core.workflow.request import Outgoing

LARGEST_REPLY = 10_000_000


def request_of(reply: Response) -> Outgoing:
    return Outgoing(reply.request.method, reply.url, {})


async def holding_and_all_data(replies: list[Response], texts: list[str]) -> tuple[list[Response], list[Response]]:
    """The replies of data that hold one of the texts, and all of them. Both are empty if only the page holds one."""
    answered = [reply for reply in replies if reply.ok]
    data = [reply for reply in answered if reply.request.resource_type in ("xhr", "fetch")]
    holding = await _holding(data, texts)
    loads = [reply for reply in answered if reply.request.resource_type == "document"]
    return ([], []) if not holding and await _holding(loads, texts) else (holding, data)


async def _holding(replies: list[Response], texts: list[str]) -> list[Response]:
    return [reply for reply in replies if await _holds_one(reply, texts)]


async def _holds_one(reply: Response, texts: list[str]) -> bool:
    if reply.request.timing["responseEnd"] < 0 or int(reply.headers.get("content-length") or 0) > LARGEST_REPLY:
        return False  # a stream has no end to wait for
    try:
        body = (await reply.body()).decode(errors="replace")
    except PlaywrightError:  # its page has gone
        return False
    return any(form in body for text in texts for form in (text, json.dumps(text)[1:-1], html.escape(text)))
