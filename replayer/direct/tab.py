"""A tab with no browser. The guard checks each of its requests, as it does for a browser."""

from collections.abc import Awaitable, Callable, Set
from dataclasses import dataclass, replace

from wellworn.core.run_errors import NeedsBrowser, RunStopped
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.template import Values
from wellworn.replayer.direct.document import Document, Navigation, joined
from wellworn.replayer.page.tabs import Tabs
from wellworn.replayer.writes import cookies
from wellworn.replayer.writes.browser_headers import Source
from wellworn.replayer.writes.client import Client
from wellworn.replayer.writes.exchange import NoReply, NotSent, WireReply, WireRequest
from wellworn.replayer.writes.guard import Guard
from wellworn.replayer.writes.interception import Paused

MOST_REDIRECTS = 10
Read = Callable[[WireRequest], Awaitable[WireReply]]


@dataclass(frozen=True)
class Manners:
    """How the browser behaves on this site."""

    headers: dict[str, str]  # the headers of its page requests
    hidden_kinds: Set[str]  # the kinds of element that the site's styles or scripts hide
    leads_on: bool  # after a write, a script takes the tab to a page that a direct run does not load


class DirectTab(Tabs):
    def __init__(
        self, values: Values, guard: Guard, read: Read, manners: Manners, on_page: Callable[[Document], None]
    ) -> None:
        super().__init__(None, values)
        self.shown: Document | None = None  # None before the first page, and after one that did not come
        self.may_hold_a_notice = False  # the next page may show a write's one-time message
        self._guard, self._read, self._manners, self._on_page = guard, read, manners, on_page

    @property
    def url(self) -> str:
        return self.shown.reply.url if self.shown else ""

    @property
    def document(self) -> Document:
        if self.shown is None:
            raise RunStopped("unreachable", "The page did not load.")
        return self.shown

    async def _load(self, url: str) -> int:
        if self.may_hold_a_notice:
            self.may_hold_a_notice = False
            await self.go(Navigation(joined(url, "")), sender=None)
        await self.go(Navigation(joined(url, "")), sender=None)
        return self.document.reply.status

    async def go(self, navigation: Navigation, sender: Document | None) -> None:
        """Loads a page, and follows redirects. `sender` is the page that has the link or form."""
        self.shown, client = None, self._guard.sender.client
        for hop in range(MOST_REDIRECTS):
            if origin(navigation.url) != origin(client.site):
                raise NeedsBrowser(f"The task leads to another site, {origin(navigation.url)}.")
            headers = await self._headers_for(navigation, sender, client)
            asked = WireRequest(navigation.method, navigation.url, headers, navigation.body or b"")
            request = _HeldRequest(asked, sender.reply.url if sender else None, client, self._read)
            request.is_page, request.is_redirect = True, hop > 0
            await self._guard.decide(request)
            reply = request.outcome()
            await cookies.take_from(client.jar, reply, reply.url)
            if not reply.location:
                self.shown = Document(reply, self._manners.hidden_kinds)
                return self._on_page(self.shown)
            if reply.status in (307, 308) and navigation.method != "GET":
                raise NeedsBrowser(f"{navigation.url} asks for the form to be sent again.")
            navigation = Navigation(joined(reply.url, reply.location))
        raise RunStopped("unreachable", f"{navigation.url} redirects again and again.")

    async def cookies(self) -> list[str]:
        return await cookies.cookies_for(self._guard.sender.client.jar, self.url, self.url)

    async def send_as_script(self, write: WireRequest) -> None:
        """Sends the write as a script would. The tab stays on its page."""
        client = self._guard.sender.client
        if origin(write.url) != origin(client.site):
            raise NeedsBrowser(f"The write goes to another site, {origin(write.url)}.")
        pairs = await cookies.cookies_for(client.jar, write.url, self.url)
        headers = write.headers | ({"Cookie": "; ".join(pairs)} if pairs else {})
        request = _HeldRequest(replace(write, headers=headers), self.url, client, self._read)
        await self._guard.decide(request)
        await cookies.take_from(client.jar, request.outcome(), self.url)

    async def _headers_for(self, navigation: Navigation, sender: Document | None, client: Client) -> dict[str, str]:
        headers = dict(self._manners.headers)
        if referrer := sender and sender.referrer:
            headers["Referer"] = referrer
        if navigation.body is not None:
            headers |= {
                "Content-Type": navigation.content_type,
                "Origin": origin(navigation.url) if referrer else "null",
            }
        if pairs := await cookies.cookies_for(client.jar, navigation.url, navigation.url):
            headers["Cookie"] = "; ".join(pairs)
        return headers


class _HeldRequest(Paused):
    def __init__(self, asked: WireRequest, sender: str | None, client: Client, read: Read) -> None:
        super().__init__(asked.method, asked.url, asked.headers, asked.body)
        self._sender, self._client, self._read = sender, client, read
        self._outcome: WireReply | RunStopped = RunStopped("unreachable", f"{asked.url} gave no reply.")

    def outcome(self) -> WireReply:
        if isinstance(self._outcome, RunStopped):
            raise self._outcome
        return self._outcome

    async def proceed(self, headers: dict[str, str] | None = None) -> None:
        url = self.request.url
        if self.request.method != "GET":  # a browser that takes the row over would send it again
            self._outcome = NeedsBrowser(f"The task sends {self.request} besides its write.")
            return
        request = WireRequest("GET", url, self.headers | (headers or {}), only_reads=True)
        try:
            reply = await self._read(
                await self._client.complete(request, Source("document", "navigate", self._sender, url))
            )
        except (NotSent, NoReply) as error:
            self._outcome = RunStopped("unreachable", f"{url} did not load: {str(error).rstrip('.')}.")
        except NeedsBrowser as stop:
            self._outcome = stop
        else:
            self._outcome = RunStopped("unreachable", f"{url} did not load completely.") if reply.is_cut else reply

    async def block(self) -> None:
        self.was_blocked = True
        self._outcome = NeedsBrowser(f"The guard blocked {self.request}.")

    async def fail(self) -> None:
        pass

    async def fulfil(self, status: int, headers: list[dict[str, str]], body: bytes) -> None:
        self._outcome = WireReply(self.request.url, status, [(one["name"], one["value"]) for one in headers], body)

    async def tab_address(self) -> str | None:
        return self._sender or self.request.url
