"""A page as the site sent it, and a request for one."""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache
from urllib.parse import quote, urljoin

from lxml import etree
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from wellworn.core.page.snapshot import Node
from wellworn.core.run_errors import NeedsBrowser
from wellworn.core.workflow.request import origin
from wellworn.replayer.direct.undrawn_page import UndrawnPage
from wellworn.replayer.writes.exchange import WireReply

_LEFT_IN_ADDRESSES = "%/:=&?~+!$,;'@()*[]|"


@dataclass(frozen=True)
class Navigation:
    url: str
    body: bytes | None = None  # of a POST
    content_type: str = ""

    @property
    def method(self) -> str:
        return "GET" if self.body is None else "POST"


@dataclass(eq=False)
class Document:
    """A page's reply, parsed only on first use."""

    reply: WireReply
    hidden_kinds: Set[str]
    _revealed: frozenset[Node] = frozenset()

    def reveal(self, elements: list[Node]) -> None:
        """Shows hidden elements, as a script would. The fields keep what they hold."""
        controls = self.page.controls
        self._revealed |= {*elements}
        del self.page
        self.page.controls = controls

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        """The charset, and the text."""
        if not self.reply.is_html:
            raise NeedsBrowser(f"{self.reply.url} is not HTML.")
        return html_to_unicode(self.reply.content_type, self.reply.body)

    @cached_property
    def html(self) -> Node:
        """The parsed HTML. lxml does not add or close tags as a browser does, so Lexbor rewrites the HTML first."""
        whole = (LexborHTMLParser(self._decoded[1]).html or "").encode()
        parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
        html: Node | None = etree.fromstring(whole, parser)
        if html is None or any(error.level_name == "FATAL" for error in parser.error_log):
            raise NeedsBrowser(f"{self.reply.url} cannot be read completely without a browser.")
        return html

    @cached_property
    def page(self) -> UndrawnPage:
        try:
            return UndrawnPage(self.html, self.hidden_kinds, self._revealed)
        except RecursionError:
            raise NeedsBrowser(f"{self.reply.url} is nested too deeply.") from None

    def mentions(self, words: Iterable[str]) -> bool:
        """Whether the HTML has one of these words anywhere, in any case. The page is not parsed for that."""
        text = self._decoded[1].lower()
        return any(word in text for word in words)

    @property
    def charset(self) -> str:
        return self._decoded[0]

    @property
    def referrer(self) -> str | None:
        """The Referer header that the page's policy allows in a request to the same site."""
        stated = [meta.get("content", "") for meta in self.html.iterfind(".//meta[@name='referrer']")]
        policy = ",".join([*self.reply.all_of("referrer-policy"), *stated]).rpartition(",")[2].strip().lower()
        if policy in ("origin", "strict-origin"):
            return f"{origin(self.reply.url)}/"
        return None if policy == "no-referrer" else self.reply.url

    def address(self, written: str) -> str:
        """Where a link, a form or a script of this page leads."""
        base = self.html.find("head/base[@href]") if written.strip() else None
        return joined(self.reply.url if base is None else joined(self.reply.url, base.get("href", "")), written)


@lru_cache(maxsize=1024)  # each row's pages name the same scripts and links
def joined(base: str, written: str) -> str:
    try:
        return quote(urljoin(base, written.strip()).partition("#")[0], safe=_LEFT_IN_ADDRESSES)
    except ValueError:
        raise NeedsBrowser(f"{written[:100]!r} is not an address.") from None
