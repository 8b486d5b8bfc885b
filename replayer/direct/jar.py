"""A browser's cookies, kept in memory while no browser is used."""

import time
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Cookie

from wellworn.replayer.writes.exchange import is_secure


class MemoryJar:
    """Cookies in Playwright's format. A direct run stays on one origin, so SameSite never blocks a cookie."""

    def __init__(self, cookies: list[Any]) -> None:
        self._cookies = {_identity(cookie): cookie for cookie in cookies}

    @property
    def all(self) -> list[Any]:
        now = time.time()
        return [cookie for cookie in self._cookies.values() if not 0 <= cookie.get("expires", -1) <= now]

    async def cookies(self, url: str | None = None, /) -> list[Cookie]:
        if url is None:
            return self.all
        parts = urlsplit(url)
        return [
            cookie
            for cookie in self.all
            if _is_in_domain(parts.hostname or "", cookie["domain"])
            and _is_in_path(parts.path or "/", cookie["path"])
            and (not cookie.get("secure") or is_secure(url))
        ]

    async def add_cookies(self, cookies: list[Any], /) -> None:
        self._cookies = {_identity(cookie): cookie for cookie in (*self.all, *cookies)}


def without_dates(cookies: list[Any]) -> set[tuple[object, ...]]:
    """The cookies without their expiry dates. Many sites set a cookie again on each page, only to extend it."""
    return {(*_identity(cookie), cookie["value"]) for cookie in cookies}


def _identity(cookie: Any) -> tuple[object, ...]:
    return cookie["name"], cookie["domain"], cookie["path"], cookie.get("partitionKey")


def _is_in_domain(host: str, domain: str) -> bool:
    return f".{host}".endswith(domain) if domain.startswith(".") else host == domain.strip("[]")


def _is_in_path(path: str, prefix: str) -> bool:
    return path == prefix or path.startswith(prefix.removesuffix("/") + "/")
