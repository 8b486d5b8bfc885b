"""A light form with a one-time token, and a list of its latest rows: python light_form.py PORT DATABASE"""

import html
import secrets
import sqlite3
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

LISTED = 20
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Mail</title><link rel="icon" href="data:,">
<nav><a href="/compose">Compose</a> <a href="/sent">Sent</a></nav><main>{}</main></html>"""
FORM = """<h1>New message</h1><form method="post" action="/compose"><input type="hidden" name="token" value="{}">
<p><label for="to">To</label> <input id="to" name="to" type="email" required></p>
<p><label for="subject">Subject</label> <input id="subject" name="subject" maxlength="200"></p>
<p><label for="body">Message</label> <textarea id="body" name="body"></textarea></p><button>Send</button></form>"""
LIST = "<h1>Sent</h1><table><thead><tr><th>To</th><th>Subject</th></tr></thead><tbody>{}</tbody></table>"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    db: sqlite3.Connection
    tokens: set[str] = set()  # noqa: RUF012 - all requests share them
    lock = threading.Lock()

    def handle(self) -> None:
        with suppress(ConnectionError):  # clients are killed in the middle of a request
            super().handle()

    def do_GET(self) -> None:
        if self.path != "/sent":
            self.tokens.add(token := secrets.token_hex(16))
            return self.answer(200, FORM.format(token))
        with self.lock:
            mails = self.db.execute(
                "SELECT recipient, subject FROM mails ORDER BY rowid DESC LIMIT ?", [LISTED]
            ).fetchall()
        rows = (f"<tr><td>{html.escape(to)}</td><td>{html.escape(subject)}</td></tr>" for to, subject in mails)
        return self.answer(200, LIST.format("".join(rows)))

    def do_POST(self) -> None:
        length = int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        form = dict(parse_qsl(body.decode()))
        if len(body) < length or form.get("token") not in self.tokens:
            return self.answer(403, "<h1>This form has expired</h1>")
        with self.lock, self.db:
            self.tokens.remove(form["token"])
            self.db.execute("INSERT INTO mails VALUES (:to, :subject, :body)", form)
        return self.answer(303, "", Location="/sent")

    def answer(self, status: int, main: str, **headers: str) -> None:
        page = PAGE.format(main).encode()
        self.send_response(status)
        usual = {
            "Content-Type": "text/html; charset=utf-8",
            "Content-Length": str(len(page)),
            "Cache-Control": "no-store",
        }
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(page)

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    Handler.db = sqlite3.connect(sys.argv[2], check_same_thread=False)
    Handler.db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
    Handler.db.execute("CREATE TABLE mails (recipient, subject, body)")
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
