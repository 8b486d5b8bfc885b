"""Stands in front of an application, and can answer a save without passing it on."""

import http.client
import re
import select
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOP_HEADERS = {"connection", "keep-alive", "transfer-encoding", "date", "server"}
Headers = list[tuple[str, str]]


@dataclass
class Proxy:
    app_port: int
    port: int = 0
    save: str = "(?!)"
    fakes: bool = False
    real_reply: tuple[int, Headers, bytes] | None = None

    def watch(self, save: str) -> None:
        self.save, self.fakes, self.real_reply = save, False, None


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    proxy: Proxy


class _Forward(BaseHTTPRequestHandler):
    server: _Server

    def forward(self) -> None:
        # The browser may leave, and the application may be stopped under a long poll.
        with suppress(OSError, http.client.HTTPException):
            if self.headers.get("Upgrade", "").lower() == "websocket":
                self._tunnel()
            else:
                self._exchange()

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_COPY = do_HEAD = do_OPTIONS = forward

    def _exchange(self) -> None:
        proxy = self.server.proxy
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_save = re.match(proxy.save, f"{self.command} {self.path} {body.decode(errors='replace')}", re.DOTALL)
        if is_save and proxy.fakes and proxy.real_reply:
            status, headers, content = proxy.real_reply
            self._begin(status, headers)
            self.wfile.write(content)
            return
        with closing(http.client.HTTPConnection("127.0.0.1", proxy.app_port, timeout=120)) as app:
            app.request(self.command, self.path, body or None, dict(self.headers))
            reply = app.getresponse()
            self._begin(reply.status, reply.getheaders())
            content = b""
            while chunk := reply.read1():
                self.wfile.write(chunk)
                content += chunk if is_save else b""
        if is_save and not proxy.real_reply:
            # The demonstration's cookies must not reach a later browser.
            headers = [(name, value) for name, value in reply.getheaders() if name.lower() != "set-cookie"]
            proxy.real_reply = reply.status, headers, content

    def _begin(self, status: int, headers: Headers) -> None:
        self.send_response(status)
        for name, value in headers:
            if name.lower() not in HOP_HEADERS:
                self.send_header(name, value)
        self.end_headers()

    def _tunnel(self) -> None:
        lines = [self.requestline, *(f"{name}: {value}" for name, value in self.headers.items()), "", ""]
        with socket.create_connection(("127.0.0.1", self.server.proxy.app_port)) as app:
            app.sendall("\r\n".join(lines).encode())
            while True:
                source = select.select([self.connection, app], [], [])[0][0]
                if not (chunk := source.recv(65536)):
                    return
                (app if source is self.connection else self.connection).sendall(chunk)

    def log_message(self, format: str, *args: object) -> None:
        """The benchmark's output is its results."""


@contextmanager
def in_front_of(app_port: int, port: int = 0) -> Iterator[Proxy]:
    with _Server(("127.0.0.1", port), _Forward) as server:
        server.proxy = Proxy(app_port, server.server_address[1])
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.proxy
        finally:
            server.shutdown()
