"""Real browsers, kept warm for the whole run, on an event loop of their own: pytest-playwright holds the main one."""

import asyncio
import itertools
import os
import shutil
import signal
import sys
import threading
from contextlib import AsyncExitStack, nullcontext
from dataclasses import replace
from pathlib import Path

import hypothesis
import pytest
from hypothesis.internal.conjecture import providers
from playwright.async_api import async_playwright

from tests.support import forked
from tests.support.folders import TESTS
from tests.support.notesite import NoteSite
from tests.support.pagesite import PageSite
from tests.support.short_waits import PATIENCE_S, brief_proofs, no_timers, nothing_comes_late  # noqa: F401
from wellworn.core.launch import installed_browser, launch
from wellworn.core.trace import read_trace, replace_trace
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.engine.running.engine import Engine
from wellworn.engine.teaching.compiling import compile_to_file, write_workflow
from wellworn.engine.teaching.recording import Recording, header_for
from wellworn.engine.tryout import starting
from wellworn.engine.tryout.draft import Drafter
from wellworn.engine.tryout.starting import Means
from wellworn.fixtures import DemoSite
from wellworn.fixtures.stand_in import StandIn
from wellworn.replayer.browser import GuardedBrowser
from wellworn.replayer.session import Settings

pytest_plugins = [
    f"tests.support.{name}"
    for name in ("browser_marker", "in_memory", "quick_starts", "short_periods", "stored_traces", "warm_driver")
]

EXAMPLES = Path(__file__).parent.parent / "workflows"
# What the example send-mail looks for on /sent.
MAIL_PROOF = """one_more: row with "${recipient}" at "To"
    has: {Subject: '${subject}'}
    next: any"""
COMMAND = str(Path(sys.executable).with_name("wellworn"))

# Full Chromium builds a window for each context, also headless.
HEADLESS_SHELL = shutil.which("chromium-headless-shell") and str(TESTS / "support" / "lean-headless-shell")
if HEADLESS_SHELL and os.environ.get("WELLWORN_BROWSER") == HEADLESS_SHELL:  # a worker inherits what is set below
    del os.environ["WELLWORN_BROWSER"]
FULL_BROWSER = installed_browser()
if HEADLESS_SHELL:
    os.environ.setdefault("WELLWORN_BROWSER", HEADLESS_SHELL)

# Every run draws the same examples, however busy the machine is. `--hypothesis-profile=thorough` draws new ones.
_UNTIMED = {"database": None, "deadline": None, "suppress_health_check": [hypothesis.HealthCheck.too_slow]}
hypothesis.settings.register_profile("seeded", derandomize=True, max_examples=100, **_UNTIMED)
hypothesis.settings.register_profile("thorough", derandomize=False, max_examples=2000, **_UNTIMED)
hypothesis.settings.load_profile("seeded")
# Hypothesis also draws the constants of all modules imported so far, which differ with the tests chosen and their order.
providers._get_local_constants = providers.Constants

# A shell starts a background job with Ctrl-C ignored, and the processes that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _without_playwrights_loop(request):
    """Once a test has used `page`, Playwright's loop counts as running in this thread, and `asyncio.run` refuses."""
    running = asyncio._get_running_loop()
    if running is None or "playwright" in request.fixturenames:
        yield
        return
    asyncio._set_running_loop(None)
    yield
    asyncio._set_running_loop(running)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args, _quick_starts):
    return {**browser_type_launch_args, "executable_path": installed_browser()}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has its own home, and none of the developer's keys or secrets."""
    for name in [name for name in os.environ if name.startswith(("WELLWORN_SECRET_", "WELLWORN_QUEUE", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("WELLWORN_ENV", raising=False)
    monkeypatch.setenv("WELLWORN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def _impatient_try_outs(monkeypatch):
    monkeypatch.setattr(starting, "LEAST_PATIENCE_S", PATIENCE_S)


@pytest.fixture(scope="session")
def wait_for():
    """Runs a coroutine to its end on the browsers' loop."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield lambda work: asyncio.run_coroutine_threadsafe(work, loop).result(300)
    loop.call_soon_threadsafe(loop.stop)


@pytest.fixture(scope="session")
def driver(wait_for):
    exits = AsyncExitStack()
    yield wait_for(exits.enter_async_context(async_playwright()))
    wait_for(exits.aclose())


@pytest.fixture(scope="session")
def plain_browser(wait_for, driver):
    return wait_for(launch(driver))


@pytest.fixture(scope="session")
def guarded_browser(wait_for, driver):
    return wait_for(GuardedBrowser.around(wait_for(launch(driver))))


@pytest.fixture(scope="module")
def full_browser(wait_for, driver):
    """Chromium with its windows, as most users have it."""
    browser = wait_for(launch(driver, executable_path=FULL_BROWSER))
    yield wait_for(GuardedBrowser.around(browser))
    wait_for(browser.close())


@pytest.fixture
def engine(wait_for, guarded_browser, home):
    async def start():
        return Engine(home=home, browser=guarded_browser)

    engine = wait_for(start())
    yield engine
    wait_for(guarded_browser.cool())
    wait_for(engine.__aexit__())


@pytest.fixture
def site(monkeypatch, home):
    """The demo site, with its password where a run looks for it."""
    with DemoSite() as site:
        monkeypatch.setenv("WELLWORN_SECRET_PASSWORD", site.password)
        yield site


@pytest.fixture
def model(monkeypatch, home):
    """The stand-in, where the agent looks for its model. No conversation that it was sent may be malformed."""
    with StandIn() as model:
        for name, value in model.environment.items():
            monkeypatch.setenv(name, value)
        yield model
    assert model.rejections == []


@pytest.fixture
def pages():
    with PageSite() as pages:
        yield pages


@pytest.fixture
def note_site(pages, tmp_path):
    return NoteSite(pages, tmp_path)


@pytest.fixture
def example(site, tmp_path):
    """Copies an example workflow, pointed at this test's site and edited by `(old, new)` pairs. Returns its path."""

    def copy(name, *edits):
        text = (EXAMPLES / f"{name}.yaml").read_text().replace("http://127.0.0.1:8025", site.url)
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / f"{name}.yaml").write_text(text)
        return tmp_path / f"{name}.yaml"

    return copy


@pytest.fixture
def record(wait_for, plain_browser, tmp_path):
    """Records `async perform(page)`. Returns the trace's path."""
    numbers = itertools.count(1)

    async def record(url, perform, params, task, secrets):
        trace = tmp_path / f"{next(numbers)}.trace"
        context = await plain_browser.new_context()
        context.set_default_timeout(15_000)
        async with context, Recording(context, trace, header_for(url, task, params, secrets), secrets) as recording:
            await perform(recording.page)
        return trace

    return lambda url, perform, params=None, task="", secrets=None: wait_for(
        record(url, perform, params, task, secrets or {})
    )


@pytest.fixture
def with_bar(wait_for, plain_browser, tmp_path):
    """Records `async perform(page, recording)` with the bar. Returns the trace's path."""

    async def record(url, perform):
        async with await plain_browser.new_context() as context:
            context.set_default_timeout(15_000)
            header = header_for(url, "", None, [])
            async with Recording(context, tmp_path / "bar.trace", header, {}, with_bar=True) as recording:
                await perform(recording.page, recording)
        return tmp_path / "bar.trace"

    return lambda url, perform: wait_for(record(url, perform))


@pytest.fixture
def teach(record):
    """Records and compiles. Returns the workflow's file; the compiler's warnings are left in `teach.warnings`."""
    return _compiling(record)


@pytest.fixture
def try_out(wait_for, guarded_browser):
    """Tries a trace out, and compiles it with what the try-out saw."""

    def try_out(trace, secrets=None, outputs=None):
        recorded, means = read_trace(trace), Means(secrets or {}, tell=print, browser=guarded_browser)
        replace_trace(trace, replace(recorded, tried=wait_for(starting.try_out(Drafter(recorded), means))))
        written = write_workflow(trace, trace.with_suffix(".yaml"), outputs=outputs)
        print(written.file.text, written.readiness, sep="\n")
        return written

    return try_out


@pytest.fixture
def compile_stored(stored_trace):
    """As `teach`, from the trace in tests/traces."""
    return _compiling(stored_trace)


def _compiling(get_trace):
    def compile_(url, perform, params=None, task="", secrets=None, outputs=None):
        file, compile_.warnings = compile_to_file(get_trace(url, perform, params, task, secrets), outputs=outputs)
        print(file.text, *compile_.warnings, sep="\n")
        return file

    return compile_


@pytest.fixture
def replay(wait_for, engine, tmp_path):
    """Runs a workflow, given as a path or a file, in the warm browser. Returns the result.

    With `brief`, a proof that does not hold is read only twice.
    """

    def replay(file, params=None, *, key=None, retries=0, secrets=None, repairs=False, brief=False, **settings):
        file = workflow_file.load(file) if isinstance(file, Path) else file
        settings = Settings(**{"patience": PATIENCE_S, "downloads": tmp_path / "downloads", **settings})
        job = prepare(file, params or {}, secrets=secrets, settings=settings, key=key)
        with brief_proofs() if brief else nullcontext():
            result = wait_for(engine.run(replace(job, retries=retries, approved_only=not repairs)))
        print(result.status, result.seconds, result.reason)
        return result

    return replay


@pytest.fixture
def cli(tmp_path, home):
    """Runs the command in the test's folder. `cli.start` does not wait for it."""
    started = []

    def cli(*arguments):
        done = forked.run([*map(str, arguments)], tmp_path, timeout=300)
        print(done.stdout, done.stderr)
        assert "Traceback" not in done.stderr
        return done

    def start(*arguments):
        started.append(forked.Process(arguments, tmp_path))
        return started[-1]

    cli.start = start
    yield cli
    for process in started:
        process.kill()
        process.wait()
