"""`wellworn mcp`, through the SDK's own client over stdio. What the site stored is the judge."""

import asyncio
import json
import os
import re
import subprocess
import sys
import threading
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp import Client, MCPError, StdioServerParameters, types

from tests.conftest import COMMAND
from tests.support import forked
from tests.support.agents import MAIL, VALUES, mails
from tests.support.folders import ROOT
from tests.support.shelf import publish, workflow
from wellworn.core.workflow.workflow_file import load, loads
from wellworn.engine.teaching.exploring.experience import example_of, talk_path
from wellworn.library.versions.lifecycle import open_library
from wellworn.mcp.workflow_tools import tool_name

PAGE = (ROOT / "docs" / "agent.md").read_text()
ALLOWED = "--allow", "send-*"


class Caller:
    """Knows of a page only what the tools have returned."""

    def __init__(self, client):
        self.client, self.heard = client, ""

    async def call(self, tool, /, **given):
        result = await self.client.call_tool(tool, given)
        self.heard += f"\n{result.content[0].text}"
        print(tool, given, result.content[0].text, sep="\n")
        return result

    def ref(self, thing):
        return re.findall(rf"{thing} \[(e\d+)\]", self.heard)[-1]

    async def does(self, tool, on=None, /, **given):
        if on:
            given["ref"] = self.ref(on)
        result = await self.call(tool, **given)
        assert not result.is_error
        return result

    async def is_refused(self, why, tool, /, **given):
        result = await self.call(tool, **given)
        assert result.is_error and why in result.content[0].text

    async def tools(self):
        return {tool.name: tool for tool in (await self.client.list_tools()).tools}

    async def writes_a_mail(self):
        await self.does("start_recording", task=MAIL)
        await self.does("fill", 'textbox "Username"', text="demo")
        await self.does("fill", 'password "Password"', text="${password}")
        for thing in ('button "Log in"', 'link "Sent"', 'link "Compose"'):
            await self.does("click", thing)
        for field, text in {"To": "ana@example.com", "Subject": "Lunch", "Message": "See you at noon"}.items():
            await self.does("fill", f'textbox "{field}"', text=text)
        return re.findall(r'button "Send" \[(e\d+)\]', self.heard)[-1]


@pytest.fixture
def connect(tmp_path, tmp_path_factory):
    """The client wants to start the server itself. So it starts two `cat`s, which lead to a forked server."""

    def start(flags, pipes):
        with (
            (pipes / "in").open("rb") as stdin,
            (pipes / "out").open("wb") as stdout,
            (tmp_path / "errors").open("ab") as stderr,
        ):
            return forked.Process(["mcp", *flags], tmp_path, stdin=stdin, stdout=stdout, stderr=stderr)

    @asynccontextmanager
    async def connect(*flags, **options):
        pipes = tmp_path_factory.mktemp("pipes")
        os.mkfifo(pipes / "in")
        os.mkfifo(pipes / "out")
        starting = asyncio.create_task(asyncio.to_thread(start, flags, pipes))
        cats = StdioServerParameters(command="sh", args=["-c", "cat <out & cat >in; wait"], cwd=pipes)
        try:
            async with Client(cats, **options) as client:
                yield Caller(client)
            await asyncio.to_thread((await starting).wait, 200)
        finally:
            (await starting).kill()
        assert (tmp_path / "errors").read_text() == ""

    return connect


@pytest.fixture
def shelve(example):
    """Puts an example in use, without the gate."""
    return lambda name: publish(open_library(), load(example(name)))


def test_a_client_teaches_a_task_and_gets_it_as_a_tool(site, connect, wait_for, engine, home):
    settings = json.loads(re.findall(r"(?s)```json\n(.*?)```", PAGE)[0].replace("http://127.0.0.1:8025", site.url))
    has_changed = asyncio.Event()

    async def on_message(message):
        if isinstance(message, types.ToolListChangedNotification):
            has_changed.set()

    async def session():
        async with connect(*settings["mcpServers"]["mail"]["args"][1:], mode="legacy", message_handler=on_message) as agent:  # fmt: skip
            await agent.does("click", ref=await agent.writes_a_mail())
            await agent.does("click", 'link "Sent"')
            assert (await agent.does("screenshot")).content[1].mime_type == "image/jpeg"
            await agent.is_refused("Call finish", "compile")
            taught = {"recipient": "ana@example.com", "subject": "Lunch", "message": "See you at noon"}
            review = await agent.does("finish", summary="Sent.", parameters=taught)
            assert "No proof looks at message" in review.content[0].text
            [under_way] = engine.runs.latest(5)
            assert [entry.state for entry in engine.runs.entries(under_way.id)] == ["sent"]
            await agent.does("compile", name="send-mail")
            assert engine.runs.get(under_way.id).result.status == "succeeded"
            assert [example_of(trace)["outcome"] for trace in (home / "traces").glob("*.trace")] == ["verified"]
            assert mails(site) == [tuple(taught.values())]
            assert "run_send-mail" not in await agent.tools()
            await agent.is_refused("There is no tool", "run_send-mail", **VALUES, key="k")

            file = engine.library.file(engine.library.current("send-mail"))
            publish(engine.library, file)
            site.reset()
            await has_changed.wait()
            assert "run_send-mail" in await agent.tools()
            assert (await agent.does("run_send-mail", **VALUES, key="k")).structured_content["proof"] == "fresh page"
            assert site.password not in agent.heard

    wait_for(session())
    assert mails(site) == [tuple(VALUES.values())]


@pytest.mark.browser
def test_a_client_gets_only_what_the_flags_grant(site, pages, connect, wait_for, shelve):
    shelve("send-mail")
    publish(open_library(), workflow("elsewhere", "Look", site=pages.url))

    async def session():
        async with connect("--url", site.url, "--secret", "password", "--allow", "another") as agent:
            await agent.is_refused("--allow send-mail", "run_send-mail", **VALUES, key="k")
            await agent.is_refused("There is no tool", "run_elsewhere")
            await agent.is_refused("start_recording first", "click", ref="e1")
            await agent.is_refused("limited this server", "start_recording", task="Look", url=pages.url)
            await agent.is_refused("cannot name a secret", "start_recording", task="Mail ${password} to Bo")
            send = await agent.writes_a_mail()
            await agent.is_refused("under way", "start_recording", task="Look")
            await agent.is_refused("`wellworn mcp` with --allow-writes", "click", ref=send)
            await agent.does("give_up", reason="It is not allowed.")
            await agent.is_refused("fails its verdict", "compile")

    wait_for(session())
    assert (site.sent(), pages.requests, len(open_library().select())) == ([], [], 2)


@pytest.mark.browser
def test_workflows_are_typed_and_marked(site, pages, connect, wait_for, shelve, tmp_path):
    pages["/"] = '<form method="post" action="/records" enctype="multipart/form-data"><label>File <input type="file" name="file"></label><button>Save</button></form><ul id="stored"></ul>'  # fmt: skip
    attach = {
        "wellworn": 1,
        "name": "send-file",
        "task": "Attach a file",
        "site": pages.url,
        "parameters": {"key": {"type": "file"}},
        "steps": [
            {"open": "/"},
            {"upload": 'file "File"', "with": "${key}"},
            {"click": 'button "Save"', "irreversible": "save", "sends": "POST /records", "proof": "response"},
        ],
    }
    (tmp_path / "given").mkdir()
    (tmp_path / "given" / "a.txt").write_text("given")
    (tmp_path / "other.txt").write_text("not given")
    (tmp_path / "given" / "link.txt").symlink_to(tmp_path / "other.txt")
    shelve("send-mail")
    publish(open_library(), loads(json.dumps(attach)))

    async def session():
        async with connect(*ALLOWED, "--uploads", "given") as agent:
            async with agent.client.listen(tools_list_changed=True) as changes:
                shelve("list-contacts")
                await anext(aiter(changes))
            tools = await agent.tools()
            sends, reads = tools["run_send-mail"], tools["run_list-contacts"]
            assert [(t.annotations.read_only_hint, t.annotations.destructive_hint) for t in (sends, reads)] == [(False, True), (True, False)]  # fmt: skip
            assert (sends.input_schema["required"], reads.input_schema["properties"]) == ([*VALUES, "key"], {})
            await agent.is_refused("'key' is a required", "run_send-mail", **VALUES)
            await agent.is_refused("'password' was unexpected", "run_send-mail", **VALUES, key="k", password="x")
            listed = (await agent.does("run_list-contacts")).structured_content["outputs"]["contacts"]
            assert sorted(row["Name"] for row in listed) == sorted(row["name"] for row in site.contacts())
            for path in ("../other.txt", str(tmp_path / "other.txt"), "link.txt"):
                await agent.is_refused("Only files in", "run_send-file", key=path, request_key="k")
            await agent.does("run_send-file", key="a.txt", request_key="k")

    wait_for(session())
    assert (site.sent(), pages.records) == ([], [{"file": "a.txt", "text": "given"}])


@pytest.mark.browser
def test_no_retry_writes_twice(site, connect, wait_for, shelve):
    shelve("send-mail")
    has_come, may_go = threading.Event(), threading.Event()
    site.on_write = lambda stage: has_come.set() or may_go.wait(200)

    async def session():
        async with connect(*ALLOWED, "--timeout", 2) as agent:
            first = asyncio.create_task(agent.call("run_send-mail", **VALUES, key="first"))
            await asyncio.to_thread(has_come.wait, 200)
            first.cancel()
            with pytest.raises(MCPError):
                await agent.client.call_tool("run_send-mail", VALUES | {"key": "first"}, read_timeout_seconds=0.2)
            await agent.is_refused('got no answer. Call again with its key, "first"', "run_send-mail", **VALUES, key="new")  # fmt: skip
            may_go.set()
            again = await agent.does("run_send-mail", **VALUES, key="first")
            assert ("nothing was sent now" in again.structured_content["advice"], len(site.sent())) == (True, 1)
            await agent.is_refused("Use a new key", "run_send-mail", **VALUES | {"subject": "Q4"}, key="first")

            site.switch(fault="fake")
            late = VALUES | {"subject": "Late"}
            await agent.is_refused('"status": "uncertain"', "run_send-mail", **late, key="late")
            site.switch(fault=None)
            assert "run_send-mail" not in await agent.tools()
            await agent.is_refused("may have written", "run_send-mail", **late, key="new")
            await agent.is_refused("is suspended", "run_send-mail", **VALUES, key="new")
            site.add_sent(*late.values())
            await agent.does("run_send-mail", **late, key="late")

    wait_for(session())
    assert [subject for _, subject, _ in mails(site)] == [VALUES["subject"], "Late"]


@pytest.mark.browser
def test_the_client_in_the_docs(site, shelve, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(COMMAND).parent), prepend=os.pathsep)
    shelve("send-mail")
    code = re.findall(r"(?s)```python\n(.*?)```", PAGE)[0]
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert (done.stdout, done.stderr, mails(site)) == ("succeeded\n", "", [("bo@example.com", "Q3", "They are in.")])


def test_a_secret_needs_its_site(cli):
    done = cli("mcp", "--secret", "password")
    assert (done.returncode, done.stdout, "needs --url" in done.stderr) == (2, "", True)


def test_every_workflow_gets_a_name_of_its_own_that_models_accept():
    names = [tool_name(name) for name in ("a.b", "a_b", "größe", "grüße", "x" * 100, "x" * 99)]
    assert len(set(names)) == 6 and all(re.fullmatch(r"[A-Za-z0-9_-]{1,44}", name) for name in names)


@pytest.mark.browser
def test_a_conversation_that_cannot_be_kept_does_not_fail_the_call(pages, connect, wait_for, home, tmp_path):
    pages["/"] = "<h1>Orders</h1>"

    async def session():
        async with connect("--url", pages.url) as agent:
            await agent.does("start_recording", task="Read the title")
            [trace] = (home / "traces").glob("*.trace")
            talk_path(trace).mkdir()
            await agent.call("give_up", reason="It is not there.")
            assert "Cannot write" not in agent.heard
            assert "The conversation was not kept" in (tmp_path / "errors").read_text()
            (tmp_path / "errors").write_text("")  # `connect` allows no output there

    wait_for(session())
