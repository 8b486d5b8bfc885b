"""Two sites with plain forms that batches are measured on: each task as a script, bare requests and rows."""

import asyncio
import csv
import re
import socket
import sqlite3
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import httpx2
from playwright.async_api import Page

from ..first_tries.task import PASSWORD
from . import scripts


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@asynccontextmanager
async def served(script: str, *arguments: object) -> AsyncIterator[str]:
    """Starts a site of this folder as a process. Yields its origin."""
    port = free_port()
    command = [sys.executable, str(Path(__file__).with_name(script)), *map(str, (port, *arguments))]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                await asyncio.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


@dataclass
class LightForm:
    origin: str
    database: Path
    title: ClassVar[str] = "a light form with a one-time token"
    script: ClassVar[str] = "light_form.py"
    start: ClassVar[str] = "/compose"
    form: ClassVar[str] = "/compose"
    listing: ClassVar[str] = "/sent"
    names: ClassVar[str] = "SELECT subject FROM mails"
    is_single_page: ClassVar[bool] = False
    browser_rows: ClassVar[int] = 30
    direct_rows: ClassVar[int] = 1500
    direct_goals: ClassVar[tuple[float | None, float | None]] = 20, None  # against the loop, and the bare requests

    @classmethod
    @asynccontextmanager
    async def started(cls, place: Path) -> AsyncIterator[Self]:
        async with served(cls.script, place, PASSWORD) as origin:
            yield cls(origin, place)

    def values(self, name: str) -> dict[str, str]:
        return {"recipient": "bo@example.com", "subject": name, "message": "See you at noon"}

    def fields(self, name: str, form: str) -> dict[str, str]:
        return {"token": _hidden("token", form), "to": "bo@example.com", "subject": name, "body": "See you at noon"}

    async def log_in(self, page: Page) -> None:
        await page.goto(self.origin + self.start)

    async def task(self, page: Page, name: str, check: bool) -> None:
        await scripts.mail_task(page, name, check)

    async def demonstrate(self, page: Page, name: str) -> None:
        await self.task(page, name, check=False)
        await page.get_by_role("row", name=name).wait_for()

    async def do_row(self, page: Page, name: str, check: bool) -> None:
        await page.goto(self.origin + self.form)
        await self.task(page, name, check)

    def log_in_bare(self, client: httpx2.Client) -> None:
        pass

    def stored(self) -> list[str]:
        with closing(sqlite3.connect(self.database, timeout=30)) as db:
            return [name for (name,) in db.execute(self.names)]

    def write_rows(self, path: Path, names: list[str]) -> None:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([self.values(""), *(self.values(name).values() for name in names)])

    def send_bare(self, names: list[str]) -> None:
        with httpx2.Client(base_url=self.origin, trust_env=False) as client:
            self.log_in_bare(client)
            for name in names:
                if not self.send_bare_row(client, name):
                    raise SystemExit(f"The bare requests did not store {name}.")

    def send_bare_row(self, client: httpx2.Client, name: str) -> bool:
        """The form, a baseline, the write and a proof. The list is only searched for the row's text."""
        fields = self.fields(name, client.get(self.form).text)
        before = client.get(self.listing).text.count(f">{name}</")
        client.post(self.form, data=fields)
        return client.get(self.listing).text.count(f">{name}</") > before


class DjangoAdmin(LightForm):
    title = "the Django admin"
    script = "admin.py"
    start = "/admin/"
    form = "/admin/sessions/product/add/"
    listing = "/admin/sessions/product/"
    names = "SELECT name FROM sessions_product"
    browser_rows, direct_rows = 20, 300
    direct_goals = None, 0.8

    def values(self, name: str) -> dict[str, str]:
        return {"name": name, "category": "Garden", "price": "19.50"}

    def fields(self, name: str, form: str) -> dict[str, str]:
        token = _hidden("csrfmiddlewaretoken", form)
        return self.values(name) | {"csrfmiddlewaretoken": token, "category": "g", "featured": "on", "_save": "Save"}

    async def log_in(self, page: Page) -> None:
        await scripts.admin_login(page, self.origin + self.start, PASSWORD)

    async def task(self, page: Page, name: str, check: bool) -> None:
        await scripts.admin_task(page, name, check)

    def log_in_bare(self, client: httpx2.Client) -> None:
        token = _hidden("csrfmiddlewaretoken", client.get("/admin/login/").text)
        client.post("/admin/login/", data={"csrfmiddlewaretoken": token, "username": "admin", "password": PASSWORD})


def _hidden(name: str, page: str) -> str:
    return re.findall(f'name="{name}" value="([^"]+)"', page)[0]
