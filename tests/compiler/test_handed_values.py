"""What the site hands out is followed and never frozen: addresses, session ids, a file's pieces, and its own time."""

import base64
import gzip
import hashlib
import json
import random
import secrets

import pytest

from tests.support.ordersite import as_json
from wellworn.core.workflow.workflow_file import loads
from wellworn.fixtures.demonstrations import type_into

UPLOADING = """<label>Document <input type="file"></label><button onclick="send($('input').files[0])">File it</button>
<ul id="stored"></ul><script>async function send(file) { %s; await list(); }</script>"""
WAYS = {
    "a signed address": """const {url} = await (await fetch("/sign", {method: "POST", body: JSON.stringify({type: file.type})})).json();
        await fetch(url, {method: "PUT", body: file}); await store({name: file.name}, "/done")""",
    "pieces": """for (let at = 0; at < file.size; at += 1000) await fetch(`/piece?at=${at}`, {method: "PUT", body: file.slice(at, at + 1000)});
        await store({name: file.name, pieces: Math.ceil(file.size / 1000)}, "/done")""",
    "base64": """const content = btoa(String.fromCharCode(...new Uint8Array(await file.arrayBuffer())));
        await store({name: file.name, content}, "/done")""",
}


def made_file(path, size):
    path.write_bytes(random.Random(size).randbytes(size // 2).hex().encode())
    return path


@pytest.mark.parametrize("way", WAYS)
def test_a_file_of_another_type_and_size_is_stored_whole(way, pages, record, try_out, replay, tmp_path):
    received, digests = [], []

    def receive(_):
        received.append(pages.asked.body)
        return 200, {f"Access-Control-Allow-{what}": "*" for what in ("Origin", "Methods", "Headers")}, ""

    def sign(_):
        path = f"/bucket/{secrets.token_hex(8)}"
        pages[path] = receive
        return as_json(
            {"url": f"{pages.other_site}{path}?mode={random.choice(['a', 'b'])}&sig={secrets.token_hex(16)}"}
        )

    def done(fields):
        digests.append(hashlib.sha256(b"".join(received) + base64.b64decode(fields.get("content", ""))).digest())
        received.clear()
        pages.store({"name": fields["name"]})
        return ""

    pages["/"], pages["/sign"], pages["/piece"], pages["/done"] = UPLOADING % WAYS[way], sign, receive, done
    shown, new = made_file(tmp_path / "plan.pdf", 1500), made_file(tmp_path / "roof.jpg", 4200)

    async def perform(page):
        await page.get_by_label("Document").set_input_files(shown)
        await page.get_by_role("button", name="File it").click()
        await page.get_by_role("listitem").wait_for()

    trace = record(pages.url, perform, {"document": str(shown)})
    file = try_out(trace).file
    assert replay(file, {"document": new}).status == "succeeded"
    assert digests[1:] == [hashlib.sha256(new.read_bytes()).digest()]
    kept = (
        gzip.decompress(trace.read_bytes())
        + replay(file, {"document": shown}, policy="dry run").model_dump_json().encode()
    )
    assert shown.read_bytes()[:30] not in kept
    assert base64.b64encode(shown.read_bytes()[:30]) not in kept


def test_an_address_that_the_site_did_not_hand_out_is_blocked(pages, replay):
    pages["/"] = f"""<button onclick="fetch('{pages.other_site}/bucket', {{method: 'POST'}})">Send</button>"""
    text = f"""{{wellworn: 3, name: send, task: Send, site: '{pages.url}',
    steps: [{{click: button, irreversible: sends, sends: POST handed, proof: response}}]}}"""
    assert replay(loads(text)).status == "failed"
    assert "/bucket" not in [path for _, path, _ in pages.requests]


def test_messages_that_a_polling_transport_posts_are_guarded_by_their_values(pages, teach, replay):
    pages[
        "/"
    ] = """<label>Note <input></label><button onclick="emit('42' + JSON.stringify(['save', {note: $('input').value}]))">Save</button>
    <ul id="stored"></ul><script>
    let address = "/socket.io/?EIO=4&transport=polling";
    const emit = (body) => fetch(`${address}&t=${Math.random().toString(36).slice(2, 9)}`, {method: "POST", body}).then(list);
    fetch(address).then((reply) => reply.text()).then((text) => { address += "&sid=" + JSON.parse(text.slice(1)).sid; emit("40"); });
    </script>"""
    connected = set()

    def transport(query):
        if "sid" not in query:
            return 200, {"Content-Type": "text/plain"}, "0" + json.dumps({"sid": secrets.token_urlsafe(15)})
        if pages.asked.body == b"40":
            connected.add(query["sid"])
        elif query["sid"] in connected:
            pages.store(json.loads(pages.asked.body[2:])[1])
        return 200, {"Content-Type": "text/plain"}, "ok"

    async def perform(page):
        await type_into(page.get_by_label("Note"), "First note")
        await page.get_by_role("button").click()
        await page.get_by_role("listitem").wait_for()

    pages["/socket.io/"] = transport
    file = teach(pages.url, perform, {"note": "First note"})
    assert file.workflow.writes[0].sends[0].fields == {"body": "save", "note": "${note}"}
    assert replay(file, {"note": 'A "second" note'}).status == "succeeded"
    assert pages.records[1:] == [{"note": 'A "second" note'}]


class Report:
    """It is ready after `looks` loads of its page."""

    def __init__(self, pages, looks):
        self.pages, self.looks = pages, looks
        pages["/"] = '<h1>Reports</h1><a href="/report">Monthly report</a>'
        pages["/report"] = self.show

    def show(self, _):
        self.looks -= 1
        state = "<p>Working</p>" if self.looks > 0 else "<dl><dt>Total<dd>4,180</dl>"
        return f'<h1>Monthly report</h1><a href="/report">Refresh</a>{state}'


async def be_seen(page):
    """A person reads a page for long enough that the recorder takes its snapshot."""
    await page.evaluate("__wellwornRecorder.finish()")


@pytest.mark.parametrize("by_link", [True, False])
def test_refreshing_until_something_changes_becomes_one_step_that_waits(by_link, pages, teach, replay):
    async def perform(page):
        async with page.expect_navigation():
            await page.get_by_role("link").click()
        for _ in range(2):
            await be_seen(page)
            async with page.expect_navigation():
                await (page.get_by_role("link").click() if by_link else page.reload())
        await be_seen(page)

    report = Report(pages, looks=3)
    file = teach(pages.url, perform, outputs={"total": "4,180"})
    assert [step.action for step in file.workflow.steps[-2:]] == ["until", "read"]
    for report.looks in (1, 6):
        assert replay(file, patience=0.2).outputs == {"total": "4,180"}
    report.looks = 1000
    result = replay(loads(file.text.replace("  - read:", "    within: 1\n  - read:")))
    assert (result.status, "raise `within`" in result.reason) == ("failed", True)
