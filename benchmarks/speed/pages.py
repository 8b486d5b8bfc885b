"""Steps on slow and on huge pages, and the cost of recording and compiling."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.async_api import Page

from wellworn.compiler import compile_trace
from wellworn.core.trace import read_trace
from wellworn.core.workflow import workflow_file
from wellworn.engine.teaching.recording import Recording, header_for

from .bench import Bench, Contestant, Row

HERE = Path(__file__).parent
DELAYS_MS = 2350
HEAD = '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">'


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving_folder(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def _workflow(site: str, rest: str) -> workflow_file.WorkflowFile:
    return workflow_file.loads(f"wellworn: 1\nname: bench\ntask: Measure\nsite: {site}\n{rest}")


def long_table(elements: int) -> str:
    row = "<tr><td>Item {0}<td><a href='/{0}'>Open {0}</a><td>Shelf {0}<td><button>Pick {0}</button>"
    return f"<table>{''.join(map(row.format, range(elements // 7)))}</table>"


async def slow_form(bench: Bench) -> list[Row]:
    parts = "".join(
        f'- {{fill: textbox "Part {p}", with: Some text}}\n- click: button "Leave {p}"\n' for p in "ABCDEFGH"
    )
    steps = f'- open: /form.html\n- click: button "Start"\n{parts}- {{read: \'text after "Took:"\', as: took}}'
    with serving_folder(HERE) as url:
        file = _workflow(url, f"outputs: [took]\nsteps:\n{steps}")

        async def ours(_: int) -> float:
            return float(str((await bench.replay(file, {})).outputs["took"])) / 1000

        async def plain(_: int) -> float:
            async with await bench.browser.new_page() as page:
                await page.goto(f"{url}/form.html")
                await page.get_by_role("button", name="Start").click()
                for part in "ABCDEFGH":
                    await page.get_by_label(f"Part {part}").fill("Some text")
                    await page.get_by_role("button", name=f"Leave {part}").click()
                return float(await page.locator("b").inner_text()) / 1000

        replayed, scripted = await bench.in_turn(ours, plain)
    return [
        Row("Eight-part form, by the page's clock", replayed, scripted, 0.7),
        Row("Its delays alone", [DELAYS_MS], scripted, None),
    ]


async def huge_page(bench: Bench) -> list[Row]:
    """The second click is measured: the first also waits for the page to load."""
    with serving_folder(bench.folder) as url:

        def ours(size: int) -> Contestant:
            (bench.folder / f"{size}.html").write_text(HEAD + long_table(size))
            file = _workflow(url, f'steps:\n- open: /{size}.html\n- click: button "Pick 1"\n- click: button "Pick 3"')

            async def run(_: int) -> float:
                return (await bench.replay(file, {})).steps[-1].seconds

            return run

        async def plain(_: int) -> float:
            async with await bench.browser.new_page() as page:
                await page.goto(f"{url}/50000.html")
                await page.get_by_role("button", name="Pick 1", exact=True).click()
                started = time.perf_counter()
                await page.get_by_role("button", name="Pick 3", exact=True).click()
                return time.perf_counter() - started

        small, large, scripted = await bench.in_turn(ours(5000), ours(50000), plain)
    return [
        Row("One click among 50,000 elements, against `get_by_role`", large, scripted, 1.0),
        Row("The same, against one among 5,000", large, small, 10),
    ]


def stepwise_form(fields: int) -> str:
    """Each button reveals the next field."""
    return f"""<main></main><script>let n = 0;
    const word = () => [...String(n)].map((digit) => "abcdefghij"[digit]).join("");
    const next = () => document.querySelector("main").innerHTML = ++n > {fields} ? "<h1>Done</h1>"
      : `<label>Field ${{word()}} <input></label><button onclick="next()">Leave ${{word()}}</button>`;
    next()</script>"""


async def _fill_in(page: Page, fields: int, pause_ms: int) -> None:
    for number in range(fields):
        await page.locator("main input").click()
        await page.keyboard.type(f"word{number}", delay=pause_ms / 4)
        await page.locator("main button").click(delay=pause_ms / 4)
        await page.wait_for_timeout(pause_ms)  # a person's pace


async def recording(bench: Bench) -> list[Row]:
    (bench.folder / "busy.html").write_text(HEAD + stepwise_form(10) + long_table(5000))
    trace = bench.folder / "busy.trace"
    with serving_folder(bench.folder) as url:
        context = await bench.browser.new_context()
        await context.add_init_script(path=HERE / "input_delay.js")
        async with context, Recording(context, trace, header_for(f"{url}/busy.html", "", None, []), {}) as session:
            await session.page.wait_for_timeout(500)
            await _fill_in(session.page, 10, pause_ms=400)
            delays = await session.page.evaluate("delays")
    return [
        Row("Recording: added to an input event, among 5,000 elements", delays, [], 16),
        Row("The slowest of those events", [max(delays)], [], 16),
        Row("The trace of those 20 steps", [trace.stat().st_size / 1e6], [], 2, "MB"),
    ]


async def large_replies(bench: Bench) -> list[Row]:
    """Each button fetches another 5 MB of JSON. The page's clock runs from the click until the reply is parsed."""
    for number in range(10):
        records = [{"id": at, "name": f"Item {number}-{at}", "shelf": f"Shelf {at % 97}"} for at in range(84_000)]
        (bench.folder / f"{number}.json").write_text(json.dumps({"items": records}))
    fetching = """<script>window.waits = [];
    addEventListener("click", async ({target, timeStamp}) => {
      if (target.localName !== "button") return;
      await (await fetch(`/${n - 2}.json`)).json();
      waits.push(performance.now() - timeStamp);
    })</script>"""
    (bench.folder / "large.html").write_text(HEAD + stepwise_form(10) + fetching)
    trace = bench.folder / "large.trace"
    with serving_folder(bench.folder) as url:
        async with await bench.browser.new_page() as page:
            await page.goto(f"{url}/large.html")
            await _fill_in(page, 10, pause_ms=800)
            plain = await page.evaluate("waits")
        context = await bench.browser.new_context()
        async with context, Recording(context, trace, header_for(f"{url}/large.html", "", None, []), {}) as session:
            await _fill_in(session.page, 10, pause_ms=800)
            recorded, finished = await session.page.evaluate("waits"), time.perf_counter()
        seconds = time.perf_counter() - finished
    return [
        Row("Recording: a 5 MB reply, against no recorder", recorded, plain, 1.5),
        Row("Saving a trace with ten of those", [seconds * 1000], [], 5000),
        Row("That trace", [trace.stat().st_size / 1e6], [], 2, "MB"),
    ]


async def compiling(bench: Bench) -> list[Row]:
    async def contestant(url: str, steps: int) -> Contestant:
        (bench.folder / "long.html").write_text(HEAD + stepwise_form(steps // 2) + long_table(500))
        values = {f"value_{number}": f"word{number}" for number in range(5)}
        trace = await bench.record(f"{url}/long.html?{steps:x}", lambda page: _fill_in(page, steps // 2, 0), values)

        async def run(_: int) -> None:
            workflow = compile_trace(read_trace(trace)).workflow
            if len(workflow.steps) != steps + 1 or not workflow_file.dumps(workflow):
                raise SystemExit(f"{steps} actions compiled to {len(workflow.steps)} steps.")

        return run

    with serving_folder(bench.folder) as url:
        short, long = await bench.in_turn(await contestant(url, 50), await contestant(url, 500))
    return [Row("Compiling 50 steps", short, [], 1000), Row("Compiling 500, against 50", long, short, 12)]
