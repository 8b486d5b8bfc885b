"""The Python API, and the MCP server through the SDK's own client."""

import asyncio
import os
import re
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Any

from mcp import Client, StdioServerParameters

import wellworn
from wellworn.fixtures.demonstrations import DEMONSTRATIONS

from .inputs import SIZES, Inputs, mail
from .pages import serving, widgets
from .running import ROWS
from .timing import COMMAND, Clock, require


async def api(clock: Clock, inputs: Inputs) -> None:
    site, _ = inputs.site, inputs.home
    site.reset()
    with clock.timing("python run"):
        wellworn.run("send-mail", mail("Alone")).raise_for_status()
    with clock.timing("python Client.run (the first)"):
        client = wellworn.Client()
        client.run("send-mail", mail("First")).raise_for_status()
    with clock.timing("python Client.run"):
        client.run("send-mail", mail("Second"), key="second").raise_for_status()
    with clock.timing(f"python Client.run_many ({ROWS} rows)"):
        client.run_many("send-mail", [mail(f"Many {number}") for number in range(ROWS)], key="many")
    with clock.timing("python Client.do"):
        client.do("Send bo@example.com a mail with the subject Third that says Hello").raise_for_status()
    require(len(site.sent()) == ROWS + 4, site.sent())
    with clock.timing("python Client.validate"):
        require(client.validate(inputs.example("list-contacts")).published, "It did not pass the gate.")
    run = inputs.uncertain_run(inputs.example("send-mail"))
    with clock.timing("python Client.status"):
        require(client.status().concerns, "The uncertain run is missing.")
    with clock.timing("python Client.settle"):
        client.settle(run, done=True).raise_for_status()
    with clock.timing("python Client.close"):
        client.close()


@dataclass
class Caller:
    client: Client
    clock: Clock
    heard: str = ""

    async def call(self, tool: str, on: str = "", /, *, remark: str = "", **given: Any) -> None:
        with self.clock.timing(f"mcp {tool} {remark}".strip()):
            await self.prepare(tool, on, **given)

    async def prepare(self, tool: str, on: str = "", /, *, is_error: bool = False, **given: Any) -> None:
        """A call that is not timed. `on` is an element, as the last page that had it worded it."""
        if on:
            given["ref"] = re.findall(rf"{on} \[(e\d+)\]", self.heard)[-1]
        result = await self.client.call_tool(tool, given)
        said = result.content[0].text
        require(result.is_error == is_error, said)
        self.heard += f"\n{said}"


async def mcp(clock: Clock, inputs: Inputs) -> None:
    run = inputs.uncertain_run(inputs.example("send-mail"))
    inputs.site.reset()
    granted = ["--allow-writes", "--allow-settling", f"--uploads={inputs.folder}"]
    async with AsyncExitStack() as exits:
        caller = await _connected(clock, exits, *granted, f"--url={inputs.site.url}", "--secret=password")
        for remark in ("(the first)", "(again)"):
            with clock.timing(f"mcp: the list of tools {remark}"):
                tools = (await caller.client.list_tools(cache_mode="bypass")).tools
        require(len(tools) > inputs.size.workflows, "Workflows are missing.")
        with clock.timing("mcp: idle for 2 s"):
            await asyncio.sleep(2)
        await _use_the_library(caller, run)
        if inputs.size == SIZES["small"]:
            await _teach(caller)
            await clock.command("experience")
    async with AsyncExitStack() as exits:
        url = exits.enter_context(serving(widgets(10 * inputs.size.steps)))
        await _browse(await _connected(clock, exits, *granted), url)


async def _connected(clock: Clock, exits: AsyncExitStack, *flags: str) -> Caller:
    server = StdioServerParameters(command=COMMAND, args=["mcp", *flags], env=dict(os.environ))
    with clock.timing("wellworn mcp (until it answers)"):
        return Caller(await exits.enter_async_context(Client(server)), clock)


async def _use_the_library(caller: Caller, uncertain_run: str) -> None:
    await caller.call("run_send-mail", remark="(the first)", key="mcp-1", **mail("First"))
    await caller.call("run_send-mail", key="mcp-2", **mail("Second"))
    await caller.call("status")
    await caller.call("settle", run=uncertain_run, done=True)
    await caller.call("show", remark="(the list)")
    await caller.call("show", workflow="send-mail")
    await caller.call("edit", workflow="send-mail", changes=[{"old": "example: Lunch", "new": "example: Dinner"}])
    await caller.call("try", workflow="send-mail")


async def _teach(caller: Caller) -> None:
    task = DEMONSTRATIONS["send-mail"]
    await caller.call("start_recording", remark="(the demo site)", task=task.task)
    for field, text in {'textbox "Username"': "demo", 'password "Password"': "${password}"}.items():
        await caller.prepare("fill", field, text=text)
    for thing in ('button "Log in"', 'link "Sent"', 'link "Compose"'):
        await caller.prepare("click", thing)
    for field, text in zip(("To", "Subject", "Message"), task.values.values(), strict=True):
        await caller.prepare("fill", f'textbox "{field}"', text=text)
    await caller.call("click", 'button "Send"', remark="(a write)")
    await caller.prepare("click", 'link "Sent"')
    await caller.call("finish", summary="Sent.", parameters=task.values)
    await caller.call("compile", name="taught")


async def _browse(caller: Caller, url: str) -> None:
    await caller.call("start_recording", task="Look around", url=url)
    await caller.call("fill", 'textbox "Note"', text="Oak")
    await caller.call("append", 'textbox "Note"', text=" table")
    await caller.call("press", 'textbox "Note"', key="Escape")
    await caller.call("select", 'combobox "Colour"', options=["Blue"])
    await caller.call("upload", '"Paper"', file="send-mail.yaml")
    for tool in ("hover", "click", "read"):
        await caller.call(tool, 'button "Menu"')
    await caller.call("scroll", direction="down")
    await caller.call("wait", seconds=0)
    await caller.call("tab", number=1)
    await caller.call("open", url="/?again")
    for tool in ("back", "look", "screenshot"):
        await caller.call(tool)
    await caller.call("point", remark="(refused, since no run is paused)", is_error=True, is_empty=True)
    await caller.call("give_up", reason="It was only a look.")
