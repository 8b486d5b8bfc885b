"""The browser's cookies, for a request that is sent outside the browser.

Chromium shows a paused request without its partitioned cookies. When we give Chromium a reply, it stores the reply's
partitioned cookies as ordinary cookies. So this module reads and writes partitioned cookies itself.
"""

import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, Protocol
from urllib.parse import urlsplit

from playwright.async_api import Cookie
from playwright.async_api import Error as PlaywrightError

from wellworn.core.domains import registered_domain
from wellworn.replayer.writes.browser_headers import relation, site_of
from wellworn.replayer.writes.exchange import WireReply

LONGEST_LIFE_S = 400 * 86_400  # Chromium keeps no cookie longer


class CookieJar(Protocol):
    """A store of cookies, such as a browser context."""

    async def cookies(self, urls: str | None = None, /) -> list[Cookie]: ...

    async def add_cookies(self, cookies: list[Any], /) -> None: ...


async def cookies_for(
    jar: CookieJar, url: str, top: str, *, only_partitioned: bool = False, is_cross_site: bool = False
) -> list[str]:
    """The cookies for `url`, each as `name=value`. `top` is the address of the tab."""
    pairs = []
    for cookie in sorted(await jar.cookies(url), key=lambda cookie: -len(cookie["path"])):
        partition = cookie.get("partitionKey")
        if is_cross_site and cookie.get("sameSite") != "None":
            continue
        if partition == site_of(top) if partition else not only_partitioned:
            pairs.append(f"{cookie['name']}={cookie['value']}".removeprefix("="))
    return pairs


async def take_from(jar: CookieJar, reply: WireReply, top: str) -> None:
    """Applies the reply's Set-Cookie headers, and then its Clear-Site-Data."""
    await store(jar, reply.all_of("set-cookie"), reply.url, top)
    if reply.clears("cookies"):
        domain = site_of(reply.url).partition("://")[2]
        own = [cookie for cookie in await jar.cookies() if f".{cookie['domain']}".endswith(f".{domain}")]
        if gone := [cookie for cookie in own if cookie.get("partitionKey") in (None, site_of(top))]:
            await jar.add_cookies([{**cookie, "expires": 1} for cookie in gone])


def is_partitioned(line: str) -> bool:
    return "partitioned" in _attributes(line)


def name_in(line: str) -> str:
    return line.partition("=")[0].strip()


async def store(jar: CookieJar, lines: list[str], url: str, top: str) -> None:
    """Applies these Set-Cookie headers from `url` to the jar."""
    for line in lines:
        if cookie := _parsed(line, url, top):
            with suppress(PlaywrightError):  # the browser would have refused it too
                await jar.add_cookies([cookie])


def _attributes(line: str) -> dict[str, str]:
    parts = (part.partition("=") for part in line.split(";")[1:])
    return {name.strip().lower(): value.strip() for name, _, value in parts}


def _parsed(line: str, url: str, top: str) -> Any:
    """Parses a Set-Cookie header. http.cookies would drop a cookie with an unknown attribute, such as Partitioned."""
    parts, attributes = urlsplit(url), _attributes(line)
    host, domain = parts.hostname or "", attributes.get("domain", "").lstrip(".").lower()
    if domain and not f".{host}".endswith(f".{domain}"):
        return None
    if domain not in ("", host) and registered_domain(domain) != registered_domain(host):  # such as co.uk
        return None
    path = attributes.get("path", "")
    cookie: dict[str, Any] = {
        "name": name_in(line),
        "value": line.partition(";")[0].partition("=")[2].strip(),
        "domain": f".{domain}" if domain else host,
        "path": path if path.startswith("/") else parts.path.rpartition("/")[0] or "/",
        "secure": "secure" in attributes,
        "httpOnly": "httponly" in attributes,
        "expires": _expiry(attributes),
    }
    if (same_site := attributes.get("samesite", "").capitalize()) in ("Strict", "Lax", "None"):
        cookie["sameSite"] = same_site
    if "partitioned" in attributes:
        cookie |= {"partitionKey": site_of(top), "_crHasCrossSiteAncestor": relation(top, url) == "cross-site"}
    return cookie


def _expiry(attributes: dict[str, str]) -> float:
    """When the cookie expires, or -1 if it lasts until the browser closes. A time in the past removes the cookie."""
    with suppress(KeyError, ValueError):
        return max(1, time.time() + max(-1, min(int(attributes["max-age"]), LONGEST_LIFE_S)))
    with suppress(KeyError, ValueError):
        return max(1, parsedate_to_datetime(attributes["expires"]).timestamp())
    return -1
