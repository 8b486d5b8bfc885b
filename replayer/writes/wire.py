"""HTTP exchanges with the browser's proxy and certificates. A write has its own connection, and is never retried."""

import asyncio
import os
import re
import ssl
import sys
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote
from urllib.request import getproxies, proxy_bypass, proxy_bypass_environment  # type: ignore[attr-defined]

import certifi
import httpcore2
import httpx2
import truststore

from wellworn.core.browser_settings import KEY_PASSWORD, PROXY_PASSWORD, BrowserSettings
from wellworn.core.obstacles import CHECK_PROXY, TRUST_IT
from wellworn.core.workflow.request import origin
from wellworn.replayer.writes.exchange import NoReply, NotSent, WireReply, WireRequest, is_loopback
from wellworn.replayer.writes.lenient import LenientBackend

CONNECT_S = 30
LONGEST_REPLY_S = 300
KEPT_OPEN_S = 5
_BEFORE_SENDING = (
    httpcore2.ConnectError,
    httpcore2.ConnectTimeout,
    httpcore2.ProxyError,
    httpcore2.UnsupportedProtocol,
)
_NO_ISSUER = "unable to get local issuer certificate"
Pool = httpcore2.AsyncConnectionPool


async def exchange(request: WireRequest, settings: BrowserSettings, patience: float) -> WireReply:
    """Sends one request. Raises NotSent or NoReply. An event stream ends after `patience` seconds of silence."""
    try:
        return await _exchange_once(request, settings, patience)
    except NotSent as error:
        if _NO_ISSUER not in str(error) or not await _find_intermediates(httpx2.URL(request.url), settings):
            raise
    return await _exchange_once(request, settings, patience)


async def _exchange_once(request: WireRequest, settings: BrowserSettings, patience: float) -> WireReply:
    with _before_sending():
        pool = await _pool(_parsed(request.url), settings, LenientBackend())
    async with pool:
        return await _exchange_over(pool, request, patience)


class KeptConnections:
    """Connections that stay open for the reads of one site, with one set of settings."""

    def __init__(self) -> None:
        self._pool: Pool | None = None

    async def read(self, request: WireRequest, settings: BrowserSettings, patience: float) -> WireReply:
        if self._pool is None:
            with _before_sending():
                pool = await _pool(httpx2.URL(request.url), settings, httpcore2.AnyIOBackend())
            self._pool = self._pool or pool
        try:
            if not (reply := await _exchange_over(self._pool, request, patience)).is_cut:
                return reply
        except NoReply:  # the site may have closed the connection at that very moment, or its reply is malformed
            pass
        except NotSent as error:
            if _NO_ISSUER not in str(error):
                raise
        return await exchange(request, settings, patience)

    async def close(self) -> None:
        if self._pool:
            await self._pool.aclose()


@contextmanager
def _before_sending() -> Iterator[None]:
    try:
        yield
    except (httpx2.InvalidURL, ValueError, OSError) as error:
        raise NotSent(f"{error}.") from None


async def _exchange_over(pool: Pool, request: WireRequest, patience: float) -> WireReply:
    with _before_sending():
        message = _message(request)
    deadline = asyncio.get_running_loop().time() + LONGEST_REPLY_S
    async with _reply_to(message, pool, deadline) as response:
        head = WireReply(request.url, response.status, [_decoded(*field) for field in response.headers], b"")
        is_stream = head.content_type.startswith("text/event-stream")
        packed, is_cut = await _body(response, deadline, patience if is_stream else None)
    body, is_damaged = _unpacked(packed, ",".join(head.all_of("content-encoding")))
    return replace(head, body=body, is_cut=(is_cut or is_damaged) and not is_stream)


async def _find_intermediates(url: httpx2.URL, settings: BrowserSettings) -> bool:
    """Fetches the certificates that the site's chain lacks. Whether the site is trusted now."""
    from wellworn.replayer.writes.intermediates import complete_chain  # slow to load, and rarely needed

    async def fetch(address: str) -> bytes:
        with suppress(NotSent, NoReply):
            return (await _exchange_once(WireRequest("GET", address, {}), settings, CONNECT_S)).body
        return b""

    with suppress(TimeoutError):
        async with asyncio.timeout(CONNECT_S):
            leaf = await _certificate_of(url, settings)
            return await complete_chain(await _tls(settings), url.raw_host.decode(), leaf, fetch)
    return False


async def _certificate_of(url: httpx2.URL, settings: BrowserSettings) -> bytes:
    """The site's certificate, unchecked. The connection ends after the handshake, and carries no request."""
    shown = [b""]

    async def stop_after_handshake(event: str, details: dict[str, Any]) -> None:
        if event.endswith("start_tls.complete"):  # the last one is the site's, and not a proxy's
            shown.append(details["return_value"].get_extra_info("ssl_object").getpeercert(True))
        elif event.endswith("send_request_headers.started") and details["request"].method != b"CONNECT":
            raise NotSent

    unchecked = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
    message = httpx2.Request("HEAD", url.join("/"), extensions={"trace": stop_after_handshake})
    with suppress(NotSent, NoReply):
        async with (
            await _pool(url, settings, httpcore2.AnyIOBackend(), unchecked) as pool,
            _reply_to(message, pool, None),
        ):
            pass
    return shown[-1]


def answer_to_digest(request: WireRequest, challenge: str, user: str, password: str) -> str | None:
    """The Authorization header that a Digest challenge asks for."""
    message = _message(request)
    flow = httpx2.DigestAuth(user, password).auth_flow(message)
    next(flow)
    with suppress(StopIteration, httpx2.ProtocolError, NotImplementedError, KeyError):
        refusal = httpx2.Response(401, headers={"WWW-Authenticate": challenge}, request=message)
        return flow.send(refusal).headers["Authorization"]
    return None


def _message(request: WireRequest) -> httpx2.Request:
    async def add_priority(event: str, details: dict[str, Any]) -> None:
        if event == "http2.send_request_headers.started":  # Chromium leaves it out over HTTP/1.1
            details["request"].headers.append((b"priority", request.priority.encode()))

    headers = [(name.encode(), _encoded(name, value)) for name, value in request.headers.items()]
    extensions: dict[str, Any] = {"timeout": {"connect": CONNECT_S}}
    if request.url.startswith("https"):  # there is no HTTP/2 without TLS
        extensions["trace"] = add_priority
    url = _parsed(request.url)
    return httpx2.Request(request.method, url, headers=headers, content=request.body, extensions=extensions)


@lru_cache(maxsize=64)  # the rows of a batch ask for the same few addresses
def _parsed(url: str) -> httpx2.URL:
    return httpx2.URL(url)


async def _pool(
    url: httpx2.URL, settings: BrowserSettings, network: httpcore2.AnyIOBackend, tls: ssl.SSLContext | None = None
) -> Pool:
    through = None
    if proxy := _proxy_for(url, settings):
        own = settings.model_copy(update={"client_cert": None})
        to_proxy = await _tls(own, for_proxy=True) if proxy.url.scheme == "https" else None
        through = httpcore2.Proxy(_address(proxy.url), proxy.raw_auth, ssl_context=to_proxy)
    tls = tls or (await _tls(settings) if url.scheme == "https" else _unused_tls())
    kind = _ToLocalhost if url.host.endswith(".localhost") and not proxy else Pool
    return kind(tls, through, max_connections=100, keepalive_expiry=KEPT_OPEN_S, http2=True, network_backend=network)


def _address(url: httpx2.URL) -> httpcore2.URL:
    return httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)


class _ToLocalhost(Pool):
    """Sends every name under .localhost to this machine. Chromium does that, but not every system does."""

    async def handle_async_request(self, request: httpcore2.Request) -> httpcore2.Response:
        request.extensions["sni_hostname"] = request.url.host.decode()
        request.url.host = b"localhost"
        return await super().handle_async_request(request)


def _proxy_for(url: httpx2.URL, settings: BrowserSettings) -> httpx2.Proxy | None:
    """The proxy from the settings, or else the system's proxy, which the browser also uses."""
    if settings.proxy:
        if proxy_bypass_environment(url.host, {"no": settings.proxy_bypass or ""}):
            return None
        user = settings.proxy_user
        return httpx2.Proxy(origin(settings.proxy), auth=(user, settings.passwords[PROXY_PASSWORD]) if user else None)
    proxies = {} if is_loopback(url.host) else getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or proxy_bypass(url.host):
        return None
    return httpx2.Proxy(address if "://" in address else f"http://{address}")


async def _tls(settings: BrowserSettings, *, for_proxy: bool = False) -> ssl.SSLContext:
    """The TLS context. Loading the certificate authorities is slow, so it is done once, in a thread."""
    needed = settings.model_dump(include={"ca_cert", "client_cert", "client_key"})
    changed_at = tuple(path.stat().st_mtime_ns for path in needed.values() if path)  # a certificate gets renewed
    password = settings.passwords.get(KEY_PASSWORD, "")
    return await asyncio.to_thread(_loaded_tls, tuple(needed.items()), password, changed_at, for_proxy)


@cache
def _unused_tls() -> ssl.SSLContext:
    """For plain HTTP, where httpcore2 would otherwise load the authorities."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@cache
def _loaded_tls(files: tuple[tuple[str, Any], ...], password: str, *_: object) -> ssl.SSLContext:
    settings = BrowserSettings.model_construct(**dict(files), passwords={KEY_PASSWORD: password})
    if sys.platform == "linux":  # where truststore would read the system's authorities again for each connection
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        tls.load_default_certs()
    else:
        tls = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # Chromium includes the public authorities. Playwright's driver reads this variable, so a write does too.
    for authorities in filter(None, (certifi.where(), os.environ.get("NODE_EXTRA_CA_CERTS"))):
        with suppress(FileNotFoundError):
            tls.load_verify_locations(authorities)
    if settings.ca_cert:
        tls.load_verify_locations(settings.ca_cert)
    settings.show_certificate_in(tls)
    return tls


@asynccontextmanager
async def _reply_to(message: httpx2.Request, pool: Pool, deadline: float | None) -> AsyncIterator[httpcore2.Response]:
    request = httpcore2.Request(
        message.method,
        _address(message.url),
        headers=message.headers.raw,
        content=message.content,
        extensions=message.extensions,
    )
    try:
        async with asyncio.timeout_at(deadline):
            response = await pool.handle_async_request(request)
    except _BEFORE_SENDING as error:
        raise NotSent(_why_not_sent(error)) from None
    except Exception as error:  # noqa: BLE001 - h2 and ssl raise their own, and any of them may follow the sending
        raise NoReply(str(error) or type(error).__name__) from None
    try:
        yield response
    finally:
        await response.aclose()


async def _body(response: httpcore2.Response, deadline: float, longest_silence: float | None) -> tuple[bytes, bool]:
    """The part of the body that arrived, and whether it is incomplete."""
    parts = []
    try:
        async with asyncio.timeout_at(deadline), asyncio.timeout(longest_silence) as silence:
            async for part in response.aiter_stream():
                parts.append(part)
                if longest_silence is not None:
                    silence.reschedule(asyncio.get_running_loop().time() + longest_silence)
    except Exception:  # noqa: BLE001 - as above; the status has come, and must not be lost
        return b"".join(parts), True
    return b"".join(parts), False


def _unpacked(body: bytes, codings: str) -> tuple[bytes, bool]:
    """The decompressed body, and whether it is damaged."""
    try:
        for coding in reversed(codings.lower().replace(" ", "").split(",")):
            if body and coding in ("gzip", "x-gzip"):
                body = _gunzipped(body)
            elif body and coding in ("deflate", "br", "zstd"):
                body = httpx2.Response(200, headers={"Content-Encoding": coding}, content=body).content
    except (httpx2.DecodingError, zlib.error):
        return b"", True
    return body, False


def _gunzipped(body: bytes) -> bytes:
    """Like Chromium, this needs no checksum at the end, and ignores what follows it."""
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16)
    unpacked = unpacker.decompress(body)
    if not unpacker.eof:  # only the checksum may be missing, and not a part of the text
        bare = zlib.decompressobj(-zlib.MAX_WBITS)
        bare.decompress(body[10:])
        if not bare.eof:
            raise zlib.error
    return unpacked


def _why_not_sent(error: Exception) -> str:
    if isinstance(error, httpcore2.ProxyError):
        return f"The proxy answered {error}. {CHECK_PROXY}"
    if "certificate" in str(error):
        why = str(error).rpartition("failed: ")[2].partition(" (_ssl")[0].rstrip(".")
        return f"Its certificate was not trusted: {why}. {TRUST_IT}"
    if "SSL" in str(error):
        return f"TLS failed: {error}."
    return "If the browser reaches the site through a proxy, give that as --proxy."


def _encoded(name: str, value: str) -> bytes:
    """A script's header has one byte for each character. A cookie is in UTF-8."""
    if name.lower() != "cookie":
        with suppress(UnicodeEncodeError):
            return value.encode("latin-1")
    return value.encode(errors="surrogateescape")


def _decoded(name: bytes, value: bytes) -> tuple[str, str]:
    text = value.decode(errors="surrogateescape")
    if name.lower() == b"location":  # it is shown and stored, so its odd bytes are quoted, as a browser quotes them
        text = re.sub("[\udc80-\udcff]", lambda odd: quote(odd[0], errors="surrogateescape"), text)
    return name.decode("latin-1"), text
