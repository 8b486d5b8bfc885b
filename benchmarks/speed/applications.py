"""Three real single-page applications that batches are measured on, each with one task."""

import asyncio
import json
import os
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, ClassVar, Self

import httpx2
from playwright.async_api import Page, expect

from ..first_tries.site import CACHE, LAUNCHERS
from .row_sites import PASSWORD, LightForm, free_port

OWN_LAUNCHERS = Path(__file__).with_name("apps")


class Application(LightForm):
    """`database` is the folder that the launcher was given. A row's task begins wherever the last one ended."""

    launcher: ClassVar[Path]
    is_single_page = True
    browser_rows, direct_rows = 9, 1000
    direct_goals = 10, None

    @classmethod
    @asynccontextmanager
    async def started(cls, place: Path) -> AsyncIterator[Self]:
        port = free_port()
        await asyncio.to_thread(cls.launch, "start", port, port, place)
        try:
            yield cls(f"http://127.0.0.1:{port}", place)
        finally:
            cls.launch("stop", place)

    @classmethod
    def launch(cls, *words: object) -> str:
        command = ["bash", str(cls.launcher), *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"CACHE": str(CACHE)})
        if done.returncode:
            raise SystemExit(f"{cls.launcher.name} {words[0]} failed:\n{done.stderr[-3000:]}")
        return done.stdout

    def table(self, name: str) -> list[dict[str, Any]]:
        return json.loads(self.launch("truth", self.database))[name]

    async def demonstrate(self, page: Page, name: str) -> None:
        await self.task(page, name, check=True)

    async def do_row(self, page: Page, name: str, check: bool) -> None:
        await self.task(page, name, check)


class PocketBase(Application):
    title = "PocketBase, an edit"
    launcher = OWN_LAUNCHERS / "pocketbase.sh"
    start = "/_/"
    records = "/api/collections/invoices/records"

    def values(self, name: str) -> dict[str, str]:
        return {"title": f"Invoice {name.rpartition(' ')[2]}", "reference": name}

    def stored(self) -> list[str]:
        return [
            one["reference"] for one in self.table("invoices") if self.values(one["reference"]).items() <= one.items()
        ]

    async def log_in(self, page: Page) -> None:
        await page.goto(self.origin + self.start)
        await page.get_by_label("Email").fill("alice@example.test")
        await page.get_by_label("Password").fill(PASSWORD)
        await page.get_by_role("button", name="Login").click()
        await page.get_by_role("link", name="invoices").click()
        await page.get_by_text("Invoice 01999").wait_for()

    async def task(self, page: Page, name: str, check: bool) -> None:
        title, panel = self.values(name)["title"], page.locator(".overlay-panel").last
        await page.locator("main .searchbar .cm-content").click()
        await page.keyboard.press("ControlOrMeta+a")
        await page.keyboard.type(title)
        await page.keyboard.press("Enter")
        await page.get_by_role("row").filter(has_text=title).get_by_text(title).click()
        await expect(panel.get_by_label("title")).to_have_value(title)
        await panel.get_by_label("reference").fill(name)
        await page.get_by_role("button", name="Save changes").click()
        await page.get_by_role("button", name="Save changes").wait_for(state="hidden")
        if check:
            await page.reload()
            await expect(page.get_by_role("row").filter(has_text=name)).to_have_count(1)

    def log_in_bare(self, client: httpx2.Client) -> None:
        login = {"identity": "alice@example.test", "password": PASSWORD}
        reply = client.post("/api/collections/_superusers/auth-with-password", json=login)
        client.headers["Authorization"] = reply.json()["token"]

    def send_bare_row(self, client: httpx2.Client, name: str) -> bool:
        search = {"filter": f'title~"{self.values(name)["title"]}"'}
        [invoice] = client.get(self.records, params=search).json()["items"]
        client.patch(f"{self.records}/{invoice['id']}", json={"reference": name})
        return client.get(self.records, params=search).json()["items"][0]["reference"] == name


class ReactAdmin(Application):
    title = "react-admin, a new order"
    launcher = OWN_LAUNCHERS / "react_admin.sh"
    start = "/"
    clients = ("Cedar Works", "Amber Foods", "Fjord Trading", "Birch Works", "Dune Foods")
    states: ClassVar = {"On its way": "shipped", "Arrived": "delivered", "Waiting": "pending"}

    def values(self, name: str) -> dict[str, str]:
        number = sum(name.encode())
        client, status = self.clients[number % 5], list(self.states)[number % 3]
        return {"article": name, "client": client, "status": status, "amount": str(700 + number % 200)}

    def stored(self) -> list[str]:
        ids = {one["name"]: one["id"] for one in self.table("clients")}
        orders = self.table("orders")
        return [one["article"] for one in orders if self._order(one["article"], ids).items() <= one.items()]

    def _order(self, name: str, ids: dict[str, int]) -> dict[str, Any]:
        given = self.values(name)
        status, amount = self.states[given["status"]], int(given["amount"])
        return {"article": name, "client_id": ids[given["client"]], "status": status, "amount": amount}

    async def log_in(self, page: Page) -> None:
        await page.goto(self.origin + self.start)
        await page.locator("[name=username]").fill("alice")
        await page.locator("[name=password]").fill(PASSWORD)
        await page.get_by_role("button", name="Sign in").click()
        await page.get_by_text("Oak chair").wait_for()

    async def task(self, page: Page, name: str, check: bool) -> None:
        given = self.values(name)
        await page.get_by_role("link", name="Create").click()
        await page.get_by_role("textbox", name="Article").fill(name)
        await page.get_by_role("combobox", name="Client").fill(given["client"])
        await page.get_by_role("option", name=given["client"]).click()
        await page.get_by_role("combobox", name="Status").click()
        await page.get_by_role("option", name=given["status"]).click()
        await page.get_by_role("spinbutton", name="Amount").fill(given["amount"])
        await page.get_by_role("button", name="Save").click()
        await page.get_by_placeholder("Search").wait_for()
        if check:
            await page.get_by_placeholder("Search").fill(name)
            await page.get_by_text("1-1 of 1").wait_for()
            await expect(page.get_by_role("row").filter(has_text=name)).to_have_count(1)

    def log_in_bare(self, client: httpx2.Client) -> None:
        client.headers["Authorization"] = f"Bearer {client.post('/login', json={'password': PASSWORD}).json()['token']}"

    def send_bare_row(self, client: httpx2.Client, name: str) -> bool:
        found = client.get("/api/clients", params={"q": self.values(name)["client"]}).json()
        before = client.get("/api/orders", params={"q": name}).json()
        client.post("/api/orders", json=self._order(name, {one["name"]: one["id"] for one in found}))
        return len(client.get("/api/orders", params={"q": name}).json()) == len(before) + 1


class FastAdmin(Application):
    title = "FastAdmin, a new pupil"
    launcher = LAUNCHERS / "fastadmin.sh"
    start = "/admin/"

    def values(self, name: str) -> dict[str, str]:
        return {"pupil": name, "email": f"family{sum(name.encode())}@example.test"}

    def stored(self) -> list[str]:
        return [one["name"] for one in self.table("pupils") if one["email"] == self.values(one["name"])["email"]]

    async def log_in(self, page: Page) -> None:
        await page.goto(self.origin + self.start)
        await page.get_by_label("Name").fill("alice")
        await page.get_by_label("Password").fill(PASSWORD)
        await page.get_by_role("button", name="Sign In").click()
        await page.get_by_role("menuitem", name="Pupil").click()
        await page.get_by_role("button", name="edit").first.wait_for()

    async def task(self, page: Page, name: str, check: bool) -> None:
        await page.get_by_role("button", name="Add").click()
        await page.get_by_role("heading", name="Add Pupil").wait_for()
        await page.get_by_label("Name").fill(name)
        await page.get_by_label("Email").fill(self.values(name)["email"])
        await page.get_by_role("button", name="save Add").click()
        await page.get_by_role("heading", name="Pupils").wait_for()
        if check:
            await page.get_by_role("searchbox").fill(name)
            await page.keyboard.press("Enter")
            await expect(page.get_by_role("row").filter(has_text=name)).to_have_count(1)

    def log_in_bare(self, client: httpx2.Client) -> None:
        client.post("/admin/api/sign-in", json={"username": "alice", "password": PASSWORD})

    def send_bare_row(self, client: httpx2.Client, name: str) -> bool:
        def count() -> int:
            return client.get("/admin/api/list/Pupil", params={"search": name}).json()["total"]

        before = count()
        client.post("/admin/api/add/Pupil", json={"name": name, "email": self.values(name)["email"]})
        return count() == before + 1
