"""A raw HTTP request and its reply, and the two ways in which an exchange fails."""

from dataclasses import dataclass
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit


@dataclass(frozen=True)
class WireRequest:
    method: str
    url: str
    headers: dict[str, str]
    body: bytes = b""
    priority: str = "u=1, i"
    only_reads: bool = False  # whatever its method, so it may be sent again

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers.items() if key.lower() == name.lower()), None)

    @property
    def boundary(self) -> str:
        """What separates the parts of a multipart body. Empty for any other body."""
        return (self.header("content-type") or "").partition("boundary=")[2]


@dataclass(frozen=True)
class WireReply:
    url: str  # the address that replied
    status: int
    headers: list[tuple[str, str]]  # a byte that is not UTF-8 is kept as a surrogate
    body: bytes  # decompressed
    is_cut: bool = False  # the body is incomplete

    def all_of(self, name: str) -> list[str]:
        return [value for key, value in self.headers if key.lower() == name]

    def clears(self, kind: str) -> bool:
        """Whether its Clear-Site-Data header names this kind of data."""
        named = {word.strip() for line in self.all_of("clear-site-data") for word in line.split(",")}
        return bool(named & {f'"{kind}"', '"*"'}) and is_secure(self.url)

    @property
    def content_type(self) -> str:
        return "".join(self.all_of("content-type")[-1:]).lower()

    @property
    def is_html(self) -> bool:
        return self.content_type.startswith("text/html")

    @property
    def location(self) -> str:
        """The Location header, unchanged. Empty if the reply is not a redirect."""
        return "".join(self.all_of("location")[:1]) if self.status in (301, 302, 303, 307, 308) else ""


class NotSent(Exception):
    """No byte of the request reached the site. The message is a sentence or two of advice."""


class NoReply(Exception):
    """The request may have reached the site."""


@lru_cache(maxsize=64)  # each request asks
def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback and not getattr(address, "ipv4_mapped", None)


def is_secure(url: str) -> bool:
    """Whether a browser treats the address as secure: nobody on the network can read the request."""
    parts = urlsplit(url)
    return parts.scheme == "https" or is_loopback(parts.hostname or "")
