"""HTTP exchanges with the browser's proxy and certificates. A write has its own connection, and is never retried."""

import asyncio
import os
import ssl
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import cache
from typing import Any
from urllib.request import getproxies, proxy_bypass, proxy_bypass_environment  # type: ignore[attr-defined]

import certifi
import httpcore2  # noqa: F401 - httpx2 would import it at the first write, and make that wait
import httpx2
import truststore

from wellworn.core.browser_settings import KEY_PASSWORD, PROXY_PASSWORD, BrowserSettings
from wellworn.core.obstacles import CHECK_PROXY, TRUST_IT
from wellworn.core.workflow.request import origin
from wellworn.replayer.writes.exchange import NoReply, NotSent, WireReply, WireRequest, is_loopback

CONNECT_S = 30
LONGEST_REPLY_S = 300
_BEFORE_SENDING = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)


async def exchange(request: WireRequest, settings: BrowserSettings, patience: float) -> WireReply:
    """Sends one request. Raises NotSent or NoReply. An event stream ends after `patience` seconds of silence."""
    with _before_sending():
        transport = await _transport(httpx2.URL(request.url), settings)
    async with transport:
        return await _exchange_over(transport, request, patience)


class KeptConnections:
    """Connections that stay open for the reads of one site, with one set of settings."""

    def __init__(self) -> None:
        self._transport: httpx2.AsyncHTTPTransport | None = None

    async def read(self, request: WireRequest, settings: BrowserSettings, patience: float) -> WireReply:
        if self._transport is None:
            with _before_sending():
                transport = await _transport(httpx2.URL(request.url), settings)
            self._transport = self._transport or transport
        try:
            return await _exchange_over(self._transport, request, patience)
        except NoReply:  # the site may have closed the connection at that very moment
            return await exchange(request, settings, patience)

    async def close(self) -> None:
        if self._transport:
            await self._transport.aclose()


@contextmanager
def _before_sending() -> Iterator[None]:
    try:
        yield
    except (httpx2.InvalidURL, ValueError, OSError) as error:
        raise NotSent(f"{error}.") from None


async def _exchange_over(transport: httpx2.AsyncHTTPTransport, request: WireRequest, patience: float) -> WireReply:
    with _before_sending():
        message = _message(request)
    deadline = asyncio.get_running_loop().time() + LONGEST_REPLY_S
    async with _reply_to(message, transport, deadline) as response:
        is_stream = response.headers.get("content-type", "").startswith("text/event-stream")
        headers = [(name.decode("latin-1"), _decoded(value)) for name, value in response.headers.raw]
        body, is_cut = await _body(response, deadline, patience if is_stream else None)
        return WireReply(request.url, response.status_code, headers, body, is_cut and not is_stream)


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

    headers = [(name.encode(), value.encode(errors="replace")) for name, value in request.headers.items()]
    extensions: dict[str, Any] = {"timeout": {"connect": CONNECT_S}}
    if request.url.startswith("https"):  # there is no HTTP/2 without TLS
        extensions["trace"] = add_priority
    return httpx2.Request(request.method, request.url, headers=headers, content=request.body, extensions=extensions)


async def _transport(url: httpx2.URL, settings: BrowserSettings) -> httpx2.AsyncHTTPTransport:
    proxy = _proxy_for(url, settings)
    if proxy and proxy.url.scheme == "https":
        proxy.ssl_context = await _tls(settings.model_copy(update={"client_cert": None}), for_proxy=True)
    tls = await _tls(settings) if url.scheme == "https" else _unused_tls()
    kind = _ToLocalhost if url.host.endswith(".localhost") and not proxy else httpx2.AsyncHTTPTransport
    return kind(verify=tls, proxy=proxy, http2=True)


class _ToLocalhost(httpx2.AsyncHTTPTransport):
    """Sends every name under .localhost to this machine. Chromium does that, but not every system does."""

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        request.extensions["sni_hostname"] = request.url.host
        request.url = request.url.copy_with(host="localhost")
        return await super().handle_async_request(request)


def _proxy_for(url: httpx2.URL, settings: BrowserSettings) -> httpx2.Proxy | None:
    """The proxy from the settings, or else the system's proxy, which the browser also uses."""
    if settings.proxy:
        if proxy_bypass_environment(url.host, {"no": settings.proxy_bypass or ""}):
            return None
        user = settings.proxy_user
        return httpx2.Proxy(origin(settings.proxy), auth=(user, settings.passwords[PROXY_PASSWORD]) if user else None)
    proxies = getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or is_loopback(url.host) or proxy_bypass(url.host):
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
    """For plain HTTP, where httpx2 would otherwise load the authorities."""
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
async def _reply_to(
    message: httpx2.Request, transport: httpx2.AsyncHTTPTransport, deadline: float
) -> AsyncIterator[httpx2.Response]:
    try:
        async with asyncio.timeout_at(deadline):
            response = await transport.handle_async_request(message)
    except _BEFORE_SENDING as error:
        raise NotSent(_why_not_sent(error)) from None
    except Exception as error:  # noqa: BLE001 - h2 and ssl raise their own, and any of them may follow the sending
        raise NoReply(str(error) or type(error).__name__) from None
    try:
        yield response
    finally:
        await response.aclose()


async def _body(response: httpx2.Response, deadline: float, longest_silence: float | None) -> tuple[bytes, bool]:
    """The part of the body that arrived, and whether it is incomplete."""
    parts = []
    try:
        async with asyncio.timeout_at(deadline), asyncio.timeout(longest_silence) as silence:
            async for part in response.aiter_bytes():
                parts.append(part)
                if longest_silence is not None:
                    silence.reschedule(asyncio.get_running_loop().time() + longest_silence)
    except Exception:  # noqa: BLE001 - as above; the status has come, and must not be lost
        return b"".join(parts), True
    return b"".join(parts), False


def _why_not_sent(error: Exception) -> str:
    if isinstance(error, httpx2.ProxyError):
        return f"The proxy answered {error}. {CHECK_PROXY}"
    if "certificate" in str(error):
        why = str(error).rpartition("failed: ")[2].partition(" (_ssl")[0].rstrip(".")
        return f"Its certificate was not trusted: {why}. {TRUST_IT}"
    if "SSL" in str(error):
        return f"TLS failed: {error}."
    return "If the browser reaches the site through a proxy, give that as --proxy."


def _decoded(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.decode("latin-1")
