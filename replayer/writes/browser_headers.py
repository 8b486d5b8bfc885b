"""The headers that Chromium adds to a request only after the guard has seen it."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from wellworn.core.browser_settings import bare_origin
from wellworn.core.domains import registered_domain
from wellworn.replayer.writes.exchange import WireRequest, is_secure


@dataclass(frozen=True)
class Source:
    """Where a request comes from."""

    destination: str  # as Sec-Fetch-Dest names it
    mode: str  # as Sec-Fetch-Mode names it
    sender: str | None  # the address of the document, or None if no page started the request
    top: str  # the address of the tab, which is the key of partitioned cookies


def late_headers(request: WireRequest, source: Source, *, has_cache: bool) -> dict[str, str]:
    headers = {"Connection": "keep-alive", "Accept-Encoding": "gzip, deflate"}
    if not has_cache:
        headers |= {"Pragma": "no-cache", "Cache-Control": "no-cache"}
    elif source.mode == "navigate" and request.method == "POST":
        headers["Cache-Control"] = "max-age=0"
    if not is_secure(request.url):
        return headers
    headers["Accept-Encoding"] += ", br, zstd"
    headers["Sec-Fetch-Site"] = relation(source.sender, request.url)
    headers["Sec-Fetch-Mode"] = source.mode
    if source.mode == "navigate":  # a step's click or key is real input
        headers["Sec-Fetch-User"] = "?1"
    headers["Sec-Fetch-Dest"] = source.destination
    if relation(source.top, request.url) == "cross-site" and request.header("cookie"):
        headers["Sec-Fetch-Storage-Access"] = "active"
    return headers


def accept_language(languages: list[str]) -> str:
    """The Accept-Language header that Chromium builds from `navigator.languages`."""
    first, *others = (language.partition("@")[0] for language in languages or ["en-US"])
    return ",".join([first, *(f"{language};q=0.{max(1, 9 - place)}" for place, language in enumerate(others))])


def relation(sender: str | None, url: str) -> str:
    if sender is None:
        return "none"
    if bare_origin(sender) == bare_origin(url):
        return "same-origin"
    return "same-site" if site_of(sender) == site_of(url) else "cross-site"


def site_of(url: str) -> str:
    """The scheme and the registered domain, such as https://example.co.uk."""
    parts = urlsplit(url)
    domain = registered_domain(parts.hostname or "")
    return f"{parts.scheme}://[{domain}]" if ":" in domain else f"{parts.scheme}://{domain}"
