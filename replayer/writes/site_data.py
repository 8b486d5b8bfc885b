"""Obeys Clear-Site-Data, which Chromium ignores in a reply that it did not fetch itself."""

from contextlib import suppress

from playwright.async_api import BrowserContext
from playwright.async_api import Error as PlaywrightError

from wellworn.core.workflow.request import origin
from wellworn.replayer.writes import http_cache
from wellworn.replayer.writes.exchange import WireReply

_STORAGE = "local_storage,indexeddb,file_systems,cache_storage,service_workers"


async def clear_storage_and_cache(context: BrowserContext, reply: WireReply) -> None:
    if reply.clears("cache"):
        await http_cache.clear(context)
    if reply.clears("storage"):
        with suppress(PlaywrightError, IndexError):  # the page is gone
            cdp = await context.new_cdp_session(context.pages[0])
            await cdp.send("Storage.clearDataForOrigin", {"origin": origin(reply.url), "storageTypes": _STORAGE})
            await cdp.detach()
