"""The demo site's mail and contacts as a single-page application over JSON, with the same data and faults."""

import json
import re
import threading
from pathlib import Path
from typing import Self
from urllib.parse import parse_qsl, urlsplit

from wellworn.fixtures import DemoSite, faults
from wellworn.fixtures.server import Handler, SiteServer
from wellworn.fixtures.web import HttpRequest, HttpResponse, PendingChange, as_json

FOLDER = Path(__file__).parent


class JsonSite(DemoSite):
    def __enter__(self) -> Self:
        super().__enter__()
        server = self._cleanup.enter_context(SiteServer(0, self._state))
        server.RequestHandlerClass = _Api
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        self._cleanup.callback(server.shutdown)
        self.url = f"http://127.0.0.1:{server.server_address[1]}"
        return self


class _Api(Handler):
    def do_POST(self) -> None:
        self._send(self._page(self._read_body()))

    do_PUT = do_DELETE = do_POST

    def _page(self, body: str) -> HttpResponse:
        state, address, fields = self.server.state, urlsplit(self.path), json.loads(body or "{}")
        if not address.path.startswith("/api/"):
            return HttpResponse((FOLDER / "page.html").read_bytes())
        if address.path == "/api/login" and fields["password"] == DemoSite.password:
            return as_json({"token": state.new_session().id})
        if not (session := state.sessions.get(self.headers.get("Authorization", "").removeprefix("Bearer "))):
            return as_json({"error": "not logged in"}, 401)
        request = HttpRequest(self.command, address.path, dict(parse_qsl(address.query)), fields, state, session)
        request.record_id = int(re.sub(r"\D", "", address.path) or 0)
        return _read(request) if self.command == "GET" else _write(request)


def _read(request: HttpRequest) -> HttpResponse:
    table, field = ("sent", "subject") if request.path == "/api/sent" else ("contacts", "name")
    records = request.state.store.listed(table)
    if request.record_id:
        return as_json(next(one for one in records if one["id"] == request.record_id))
    return as_json({"items": [one for one in records if request.search in one[field]]})


def _write(request: HttpRequest) -> HttpResponse:
    store = request.state.store
    change = {
        "POST": lambda: store.add_mail("sent", DemoSite.user, request.form),
        "PUT": lambda: store.update_contact(request.record_id, request.form),
        "DELETE": lambda: store.delete_contact(request.record_id),
    }[request.method]
    if listener := request.state.on_write:
        listener("received")
    status = faults.commit(request, PendingChange(change, "", "")).status
    return as_json({"ok": True}) if status < 400 else as_json({"error": "not saved"}, status)
