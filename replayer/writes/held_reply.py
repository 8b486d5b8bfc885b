"""A reply that the browser has paused, and the ways to give it to the page."""

import base64
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from wellworn.core.page.complaints import may_complain
from wellworn.replayer.writes.exchange import WireReply


class HeldReply:
    def __init__(self, cdp: CDPSession, event: dict[str, Any]) -> None:
        self._cdp = cdp
        self._id = event["requestId"]
        headers = [(header["name"], header["value"]) for header in event.get("responseHeaders", [])]
        self.head = WireReply(event["request"]["url"], event.get("responseStatusCode", 0), headers, b"")

    async def copy(self) -> WireReply | None:
        """A copy of the reply, with its body if that is HTML or JSON. None if the request failed."""
        head = self.head
        if not (head.is_html or head.content_type.partition(";")[0].endswith(("/json", "+json"))) or head.location:
            return head if head.status else None
        try:
            answer = await self._cdp.send("Fetch.getResponseBody", {"requestId": self._id})
        except PlaywrightError:
            return None
        body = base64.b64decode(answer["body"]) if answer["base64Encoded"] else answer["body"].encode()
        return WireReply(head.url, head.status, head.headers, body)

    async def hand_over(self) -> None:
        await self._answer("continueRequest", {})

    async def hand_over_to_save(self) -> None:
        """Gives the reply to the page, but makes the browser download a PDF instead of showing it."""
        if not self.head.content_type.startswith("application/pdf"):
            return await self.hand_over()
        name = "".join(self.head.all_of("content-disposition")).partition(";")[2]
        kept = [pair for pair in self.head.headers if pair[0].lower() != "content-disposition"]
        headers = [{"name": key, "value": text} for key, text in [*kept, ("Content-Disposition", f"attachment;{name}")]]
        return await self._answer("continueResponse", {"responseCode": self.head.status, "responseHeaders": headers})

    async def withhold(self) -> bool:
        """Keeps the tab on its current page; the reply's cookies are still set.

        False for a reply that the run must see: an error, no HTML, or a page that may complain of the write.
        """
        page = await self.copy() if self.head.status == 200 and self.head.is_html else None
        if page is None or may_complain(page.body):
            await self.hand_over()
            return False
        await self._answer("fulfillRequest", {"responseCode": 204})
        return True

    async def _answer(self, verb: str, details: dict[str, Any]) -> None:
        with suppress(PlaywrightError):  # the page is gone
            await self._cdp.send(f"Fetch.{verb}", {"requestId": self._id, **details})
