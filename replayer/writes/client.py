"""Sends writes and backend proofs outside the browser, with the browser's headers, cookies and credentials."""

import base64
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from weakref import WeakKeyDictionary

from playwright.async_api import Browser, BrowserContext, Page

from wellworn.core.browser_settings import HTTP_PASSWORD, BrowserSettings, bare_origin
from wellworn.core.workflow.request import origin
from wellworn.replayer.pace import pace_of
from wellworn.replayer.writes import cookies
from wellworn.replayer.writes.browser_headers import Source, late_headers, relation
from wellworn.replayer.writes.exchange import WireReply, WireRequest, is_secure
from wellworn.replayer.writes.script_options import has_own_headers, options_of

_agents: WeakKeyDictionary[Browser, str] = WeakKeyDictionary()


def load_wire() -> None:
    """Imports `wire` early. The import takes a tenth of a second, so it can run while a browser starts."""
    import_module("wellworn.replayer.writes.wire")


@dataclass
class Client:
    """An HTTP client. A request that gets no reply raises NotSent or NoReply."""

    jar: cookies.CookieJar
    site: str
    settings: BrowserSettings
    patience: float
    context: BrowserContext | None = None  # a direct run has none
    user_agent: str = ""
    on_exchange: Callable[[WireRequest, WireReply], None] = lambda request, reply: None

    @property
    def pages(self) -> list[Page]:
        return self.context.pages if self.context else []

    async def complete(self, request: WireRequest, source: Source) -> WireRequest:
        """Adds the cookies and headers that a paused request still lacks."""
        if source.mode == "cors" and has_own_headers(request):
            request = replace(request, headers=request.headers | (await options_of(request, self.pages)).odd_headers)
        partitioned = await cookies.cookies_for(self.jar, request.url, source.top, only_partitioned=True)
        shown = (request.header("cookie") or "").split("; ")
        if partitioned and await self.has_credentials(request, source):
            request = _with_cookies(request, [*(pair for pair in partitioned if pair not in shown), *shown])
        late = late_headers(request, source, has_cache=not self.settings.turns_cache_off)
        given = {name.lower() for name, value in request.headers.items() if value}
        late = {name: value for name, value in late.items() if name.lower() not in given}
        priority = "u=0, i" if source.mode == "navigate" else "u=1, i"
        return replace(request, headers=request.headers | late, priority=priority)

    async def has_credentials(self, request: WireRequest, source: Source) -> bool:
        """Whether the browser would send cookies with this request, and take those of its reply."""
        if source.mode != "cors" or request.header("cookie"):
            return True
        return not (await options_of(request, self.pages)).omits_credentials

    async def send(self, request: WireRequest) -> WireReply:
        reply = await self._send_with_password(request)
        pace_of(self.site).note(reply.status, "".join(reply.all_of("retry-after")[:1]))
        self.on_exchange(request, reply)
        return reply

    async def _send_with_password(self, request: WireRequest) -> WireReply:
        """Sends the request once. Sends it again only if the site asks for a password that the request lacked."""
        if not (self.settings.http_user and self._is_for_site(request)) or request.header("authorization"):
            return await self._exchange(request)
        # Without TLS, send the password only when the site asks for it: a site that uses Digest never needs it.
        first = _with_header(request, "Authorization", self._basic()) if is_secure(request.url) else request
        reply = await self._exchange(first)
        answer = self._answer_to(reply, request) if reply.status == 401 else None
        if answer is None or answer == first.header("authorization"):
            return reply
        return await self._exchange(_with_header(request, "Authorization", answer))

    async def redirected(self, request: WireRequest, reply: WireReply, url: str, source: Source) -> WireRequest:
        """The same request for another address of its origin, with that address's cookies."""
        await cookies.take_from(self.jar, reply, source.top)
        is_cross_site = "cross-site" in (relation(source.top, url), relation(source.sender, url))
        pairs = await cookies.cookies_for(self.jar, url, source.top, is_cross_site=is_cross_site)
        if is_cross_site:  # which other cookies may go depends on their age, so keep the browser's choice
            shown = (request.header("cookie") or "").split("; ")
            names = {*map(cookies.name_in, [*shown, *pairs])}
            pairs = [
                pair for pair in await cookies.cookies_for(self.jar, url, source.top) if cookies.name_in(pair) in names
            ]
        return _with_cookies(replace(request, url=url), pairs)

    async def fetch(self, asked: WireRequest, *, as_a_guest: bool = False) -> WireReply:
        """Sends a read as a script on the site's own page would. Follows no redirect."""
        url, request = asked.url, replace(asked, headers={"User-Agent": await self._browser_agent(), "Accept": "*/*"})
        request = replace(request, only_reads=True)
        if asked.method != "GET":
            request = _with_header(request, "Origin", origin(self.site))
        request = _with_header(request, "Referer", f"{origin(self.site)}/")
        if self.settings.locale:
            request = _with_header(request, "Accept-Language", self.settings.locale)
        request = _with_cookies(request, await cookies.cookies_for(self.jar, url, self.site))
        request = await self.complete(request, Source("empty", "cors", self.site, self.site))
        for name, value in asked.headers.items():
            request = _with_header(request, name, value)
        if as_a_guest:
            return await self.send(_with_cookies(request, []))
        reply = await self.send(request)
        await cookies.take_from(self.jar, reply, self.site)
        return reply

    async def _exchange(self, request: WireRequest) -> WireReply:
        from wellworn.replayer.writes import wire

        settings = self.settings
        if not self._is_for_site(request):
            settings = settings.model_copy(update={"client_cert": None, "client_key": None})
        return await wire.exchange(request, settings, self.patience)

    def _is_for_site(self, request: WireRequest) -> bool:
        return bare_origin(request.url) == bare_origin(self.site)

    def _basic(self) -> str:
        credentials = f"{self.settings.http_user}:{self.settings.passwords[HTTP_PASSWORD]}"
        return "Basic " + base64.b64encode(credentials.encode()).decode()

    def _answer_to(self, refusal: WireReply, request: WireRequest) -> str | None:
        from wellworn.replayer.writes import wire

        challenges = {text.partition(" ")[0].lower(): text for text in refusal.all_of("www-authenticate")}
        if "digest" in challenges:
            user, password = self.settings.http_user or "", self.settings.passwords[HTTP_PASSWORD]
            return wire.answer_to_digest(request, challenges["digest"], user, password)
        return self._basic() if "basic" in challenges else None

    async def _browser_agent(self) -> str:
        browser = self.context.browser if self.context else None
        if self.user_agent or browser is None:
            return self.user_agent
        if browser not in _agents:
            cdp = await browser.new_browser_cdp_session()
            _agents[browser] = (await cdp.send("Browser.getVersion"))["userAgent"]
            await cdp.detach()
        return _agents[browser]


def _with_header(request: WireRequest, name: str, value: str | None) -> WireRequest:
    others = {key: text for key, text in request.headers.items() if key.lower() != name.lower()}
    return replace(request, headers=others if value is None else others | {name: value})


def _with_cookies(request: WireRequest, pairs: list[str]) -> WireRequest:
    return _with_header(request, "Cookie", "; ".join(filter(None, pairs)) or None)
