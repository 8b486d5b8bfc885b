"""A site for small pages that a test writes itself. What it stores in SQLite is the truth.

A page may call `store(record)`, which posts to /records, and has the stored records in `<ul id="stored">`.
"""

import email.policy
import json
import sqlite3
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

HEAD = """<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
<script>
const $ = (selector) => document.querySelector(selector);
const slow = (ms) => fetch("/slow?ms=" + ms);
async function list() {
  const records = await (await fetch("/records")).json();
  const item = (row) => Object.assign(document.createElement("li"), {textContent: Object.values(row).join(" · ")});
  $("#stored")?.replaceChildren(...records.map(item));
}
async function store(record, path = "/records") {
  await fetch(path, {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(record)});
  await list();
}
addEventListener("DOMContentLoaded", () => $("#stored") && list());
</script>"""


class PageSite:
    """`pages[path] = html`, or a function of the query and the fields that gives html or `(status, headers, body)`."""

    def __init__(self, host="127.0.0.1"):
        self._host, self.cookies = host, ""  # of the latest request
        self.routes, self.requests, self.forgets = {}, [], False
        self.asked = threading.local()  # the `method`, `headers` and raw `body` of the request that a route answers
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute("CREATE TABLE records (json TEXT)")
        self._lock = threading.Lock()

    def __setitem__(self, path, page):
        self.routes[path] = page

    def __enter__(self):
        self._server = ThreadingHTTPServer((self._host, 0), type("Handler", (_Handler,), {"site": self}))
        self._server.handle_error = lambda *_: None  # browsers hang up freely
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        self.url = f"http://{self._host}:{self._server.server_port}"
        self.other_site = self.url.replace("127.0.0.1", "localhost")
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def records(self):
        with self._lock:
            return [json.loads(text) for (text,) in self._db.execute("SELECT json FROM records ORDER BY rowid")]

    def store(self, record):
        with self._lock:
            if not self.forgets:
                self._db.execute("INSERT INTO records VALUES (?)", [json.dumps(record)])


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        url = urlsplit(self.path)
        fields = dict(parse_qsl(url.query)) | self._body()
        self.site.requests.append((self.command, url.path, fields))
        self.site.cookies = self.headers.get("Cookie", "")
        answer = self.site.routes.get(url.path) or self._built_in(url.path, fields)
        answer = answer(fields) if callable(answer) else answer
        status, headers, body = (200, {}, HEAD + answer) if isinstance(answer, str) else answer
        self.send_response(status)
        for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET

    def _built_in(self, path, fields):
        if path == "/slow":
            time.sleep(int(fields["ms"]) / 1000)
        if path == "/records" and self.command != "GET":
            self.site.store(fields)
            if self.headers.get_content_type() != "application/json":
                return 303, {"Location": "/"}, ""
        status = 200 if path in ("/records", "/slow") or self.command != "GET" else 404
        return status, {"Content-Type": "application/json"}, json.dumps(self.site.records)

    def _body(self):
        body, kind = self.rfile.read(int(self.headers.get("Content-Length", 0))), self.headers.get("Content-Type", "")
        vars(self.site.asked).update(method=self.command, headers=self.headers, body=body)
        if kind.startswith("multipart/"):
            parts = email.message_from_bytes(f"Content-Type: {kind}\n\n".encode() + body, policy=email.policy.HTTP)
            return {
                name: text
                for part in parts.iter_parts()
                for name, text in (
                    ("file", part.get_filename()),
                    ("text", part.get_payload(decode=True).decode(errors="replace")),
                )
            }
        if body.startswith(b"{"):
            return json.loads(body)
        return dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
