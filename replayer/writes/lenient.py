"""Connections that accept the replies that Chromium accepts, where h11 and h2 are stricter.

Each serves one request. It rewrites the bytes of the reply before the HTTP library reads them.
"""

import re
import ssl
from collections.abc import AsyncIterator
from typing import Any

import httpcore2

LONGEST_HEAD = 256 * 1024  # as in Chromium
_READ_BYTES = 64 * 1024
_REQUEST_LINE = re.compile(rb"[!-~]+ \S+ HTTP/(1\.1|2\.0)\r\n")
_STATUS_LINE = re.compile(rb"(?is).{0,4}?HTTP(?:[^ ]* +(\d{3}))?")
_FIELD = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)", re.DOTALL)
_GOAWAY = 7
Fields = list[tuple[bytes, bytes]]


class LenientBackend(httpcore2.AnyIOBackend):
    async def connect_tcp(self, *arguments: Any, **options: Any) -> httpcore2.AsyncNetworkStream:
        return _LenientStream(await super().connect_tcp(*arguments, **options))


class _LenientStream(httpcore2.AsyncNetworkStream):
    def __init__(self, stream: httpcore2.AsyncNetworkStream) -> None:
        self._stream = stream
        self._unread = bytearray()
        self._timeout: float | None = None
        self._reply: AsyncIterator[bytes] | None = None  # None before the request, as in a SOCKS handshake

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if self._reply is None and (line := _REQUEST_LINE.match(buffer)):
            self._reply = self._http2() if line[1] == b"2.0" else self._http1()
        await self._stream.write(buffer, timeout)

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        self._timeout = timeout
        return await (anext(self._reply, b"") if self._reply else self._stream.read(max_bytes, timeout))

    async def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        return _LenientStream(await self._stream.start_tls(ssl_context, server_hostname, timeout))

    async def aclose(self) -> None:
        await self._stream.aclose()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)

    async def _http2(self) -> AsyncIterator[bytes]:
        """Leaves out a GOAWAY that promises to answer our request. h2 would read nothing after it."""
        while len(head := await self._exactly(9)) == 9:
            payload = await self._exactly(int.from_bytes(head[:3]))
            if not (head[3] == _GOAWAY and int.from_bytes(payload[:4]) > 0):
                yield head + payload

    async def _http1(self) -> AsyncIterator[bytes]:
        status = 100
        while 100 <= status < 200:
            first, *lines = await self._head()
            if not (stated := _STATUS_LINE.match(first)):
                raise httpcore2.RemoteProtocolError("The reply is not HTTP." if first else "The site hung up.")
            status, fields = int(stated[1] or 200), _framed(_fields_in(lines))
            yield b"HTTP/1.1 %d -\r\n%b\r\n" % (status, b"".join(b"%b: %b\r\n" % field for field in fields))
        if (b"Transfer-Encoding", b"chunked") in fields:
            async for part in self._chunks():
                yield part
        else:
            while part := await self._at_most(_READ_BYTES):
                yield part

    async def _head(self) -> list[bytes]:
        lines = [(await self._line()).strip() or (await self._line()).strip()]
        size = 0
        while lines[0] and (line := await self._line()).strip(b"\r\n"):
            lines.append(line.rstrip(b"\r\n"))
            if (size := size + len(line)) > LONGEST_HEAD:
                raise httpcore2.RemoteProtocolError("The reply's headers are too long.")
        if lines[0] and not line:  # a header that would change the reply's meaning may be missing
            raise httpcore2.RemoteProtocolError("The reply ends within its headers.")
        return lines

    async def _chunks(self) -> AsyncIterator[bytes]:
        """The chunks, each with the CRLF that a site may have cut to LF."""
        while stated := re.fullmatch(rb"([\da-fA-F]{1,15}) *(;.*)?\r?\n", await self._line()):
            if not (left := int(stated[1], 16)):
                yield b"0\r\n\r\n"
                return
            while left and (part := await self._at_most(left)):
                left -= len(part)
                yield b"%x\r\n%b\r\n" % (len(part), part)
            if (await self._line()).strip():
                return

    async def _line(self) -> bytes:
        """With its line break. Empty if the connection ends first."""
        while not (end := self._unread.find(b"\n") + 1):
            if len(self._unread) > LONGEST_HEAD or not await self._receive():
                return b""
        return self._take(end)

    async def _exactly(self, size: int) -> bytes:
        while len(self._unread) < size and await self._receive():
            pass
        return self._take(size)

    async def _at_most(self, size: int) -> bytes:
        if not self._unread:
            await self._receive()
        return self._take(size)

    async def _receive(self) -> bool:
        self._unread += (part := await self._stream.read(_READ_BYTES, self._timeout))
        return bool(part)

    def _take(self, size: int) -> bytes:
        part = bytes(self._unread[:size])
        del self._unread[:size]
        return part


def _fields_in(lines: list[bytes]) -> Fields:
    """Skips each line that is not a header."""
    unfolded = re.sub(rb"\n[ \t]+", b" ", b"\n".join(lines)).split(b"\n")
    found = filter(None, map(_FIELD.fullmatch, unfolded))
    return [(field[1], re.sub(rb"[\r\v\f]", b" ", field[2]).strip()) for field in found]


def _framed(fields: Fields) -> Fields:
    """Keeps only a length or a transfer coding that Chromium would use."""
    codings = b",".join(value for name, value in fields if name.lower() == b"transfer-encoding").lower()
    others = [field for field in fields if field[0].lower() not in (b"transfer-encoding", b"content-length")]
    if b"chunked" in map(bytes.strip, codings.split(b",")):
        return [*others, (b"Transfer-Encoding", b"chunked")]
    lengths = [field for field in fields if field[0].lower() == b"content-length"]
    return others + [field for field in lengths if re.fullmatch(rb"\d[\d, ]*", field[1])]
