"""`wellworn record` as a person uses it: in a real window, with the X server's own mouse and keyboard."""

import os
import shlex
import shutil
import signal
import subprocess
from contextlib import suppress

import pytest
from playwright.async_api import TimeoutError as PlaywrightTimeout

from tests.conftest import COMMAND, FULL_BROWSER
from tests.support.barview import bar_says, is_under_the_mouse, middle_of, press
from tests.support.ports import free_port
from wellworn.core.workflow import workflow_file
from wellworn.engine.teaching.compiling import compile_to_file

HAS_FOCUS = "(field) => document.hasFocus() && document.activeElement === field && field.matches(':hover')"
ORIGIN = (
    "[screenX + (outerWidth - innerWidth) / 2, screenY + outerHeight - innerHeight - (outerWidth - innerWidth) / 2]"
)


@pytest.fixture
def display(monkeypatch):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1200x800x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield
        server.terminate()


@pytest.fixture
def peephole(monkeypatch, tmp_path, driver):
    """Makes the command's own browser listen on a port, through which the test finds out where things are."""
    port, wrapper = free_port(), tmp_path / "browser"
    program = shlex.quote(FULL_BROWSER or driver.chromium.executable_path)
    flags = f"--remote-debugging-port={port} --window-position=0,0 --window-size=1180,780"
    wrapper.write_text(f'#!/bin/sh\nexec {program} {flags} "$@"\n')
    wrapper.chmod(0o700)
    return wrapper, f"http://127.0.0.1:{port}"


class Person:
    def __init__(self, page):
        self.page = page

    async def point_at(self, x, y, *then):
        left, top = await self.page.evaluate(ORIGIN)
        subprocess.run(["xdotool", "mousemove", str(int(left + x)), str(int(top + y)), *then], check=True)

    async def wait_until_drawn(self):
        """Chromium drops input, or aims it at the last frame, until a new page has been drawn."""
        await self.page.wait_for_load_state()
        await self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    async def click(self, element):
        await element.wait_for()
        await self.wait_until_drawn()
        box = await element.bounding_box()
        await self.point_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, "click", "1")

    async def type(self, label, text):
        field = self.page.get_by_label(label, exact=True)
        for _ in range(20):  # a window that has just opened may lose a click
            await self.click(field)
            with suppress(PlaywrightTimeout):
                await self.page.wait_for_function(HAS_FOCUS, arg=await field.element_handle(), timeout=2000)
                break
        subprocess.run(["xdotool", "type", "--delay", "15", text], check=True)
        await self.page.wait_for_function(
            "([field, text]) => field.value === text", arg=[await field.element_handle(), text]
        )

    async def press(self, button, then=""):
        """The bar moves to keep clear of the page's controls, until the mouse is on it."""
        for _ in range(50):
            await self.point_at(*await middle_of(self.page, button))
            await self.wait_until_drawn()
            if await is_under_the_mouse(self.page, button):
                break
        subprocess.run(["xdotool", "click", "1"], check=True)
        if then:
            await bar_says(self.page, then)


def test_record_in_a_window_with_the_bar_and_replay(
    display, peephole, site, cli, wait_for, driver, replay, tmp_path, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setenv("WELLWORN_BROWSER", str(peephole[0]))
        process = cli.start("record", site.url, "--out", "mail.yaml")
    assert process.stderr.readline().startswith("Recording")

    async def perform():
        browser = await driver.chromium.connect_over_cdp(peephole[1])
        [page] = [page for context in browser.contexts for page in context.pages if page.url.startswith(site.url)]
        person = Person(page)
        await person.type("Username", "demo")
        await person.type("Password", site.password)
        subprocess.run(["xdotool", "key", "Return"], check=True)
        await person.click(page.get_by_role("link", name="Contacts"))
        await page.wait_for_url("**/contacts")
        await bar_says(page, 'click link "Contacts"')  # this text moves the buttons
        await person.press("undo", 'Left out: click link "Contacts"')
        await person.click(page.get_by_role("link", name="Compose"))
        for label, text in (("To", "ana@example.com"), ("Subject", "Lunch")):
            await person.type(label, text)
            await person.press("parameter", "Click the field")
            await person.click(page.get_by_label(label, exact=True))
            await bar_says(page, f"parameter {label.lower()}")
        await person.type("Message", "See you at noon")
        await person.click(page.get_by_role("button", name="Send"))
        await page.get_by_role("cell", name="ana@example.com").wait_for()
        await person.press("proof", "Click what shows")
        await person.click(page.get_by_role("link", name="Lunch", exact=True))
        await bar_says(page, "proof is")
        # The second look's tabs open while the site's is still there.
        async with browser.contexts[0].expect_page(lambda _: page.is_closed(), timeout=120_000) as opened:
            await person.press("finish")
        person = Person(review := await opened.value)
        await review.get_by_text("Ready", exact=True).wait_for(timeout=120_000)
        await person.click(review.get_by_role("button", name="Save"))
        await person.click(review.locator("#saved").get_by_role("button", name="Close"))

    wait_for(perform())
    told = process.communicate(timeout=60)[1]
    print(told)
    assert process.returncode == 0
    assert '  fill textbox "Subject"\n' in told
    assert "run mail.yaml --param to=ana@example.com --param subject=Lunch --param message='See you at noon'\n" in told
    assert told.splitlines()[-1].startswith("Ready.")
    assert site.password not in told
    file = workflow_file.load(tmp_path / "mail.yaml")
    assert "Contacts" not in file.text.partition("fingerprints:")[0]
    result = replay(file, {"to": "bo@example.com", "subject": "Q3", "message": "Later"})
    assert (result.status, result.proof) == ("succeeded", "fresh page")
    assert [(mail["to"], mail["subject"], mail["body"]) for mail in site.sent()] == [
        ("ana@example.com", "Lunch", "See you at noon"),
        ("bo@example.com", "Q3", "Later"),
    ]


def test_an_attached_recording_has_no_bar_and_ends_well_with_nothing_to_compile(pages, cli, wait_for, driver, tmp_path):
    pages["/"], port = "<h1>Empty</h1>", free_port()
    options = {"executable_path": FULL_BROWSER, "args": [f"--remote-debugging-port={port}"]}
    context = wait_for(driver.chromium.launch_persistent_context(tmp_path / "profile", **options))
    try:
        process = cli.start("record", pages.url, "--cdp", f"http://127.0.0.1:{port}", "--out", "empty.trace")
        assert process.stderr.readline().startswith("Recording")
        assert wait_for(context.pages[-1].evaluate("[document.body.innerText, '__wellwornBar' in window]")) == [
            "Empty",
            False,
        ]
        os.kill(process.pid, signal.SIGINT)
        told = process.communicate(timeout=60)[1]
    finally:
        wait_for(context.close())
    assert (process.returncode, (tmp_path / "empty.trace").exists()) == (0, True)
    assert "Not ready: no workflow was written. The trace holds no action." in told


NOTES = """<h1>Notes</h1><label>Title <input id="title"></label> <label>Place <input id="place"></label>
<button onclick="store({title: $('#title').value, place: $('#place').value})">%s</button><ul id="stored"></ul>"""


@pytest.fixture
def notes(pages, stored_trace, tmp_path):
    """A workflow with a comment of the user's own."""
    pages["/"] = NOTES % "Save"

    async def perform(page):
        await page.get_by_label("Title").fill("Buy milk")
        await page.get_by_role("button").click()
        await page.get_by_role("listitem").wait_for()

    file, _ = compile_to_file(stored_trace(pages.url, perform, {"title": "Buy milk"}), tmp_path / "note.yaml")
    (tmp_path / "note.yaml").write_text(file.text.replace("  - fill:", "  # as Ann wants it\n  - fill:"))


@pytest.fixture
def mend(display, peephole, notes, pages, cli, wait_for, driver, monkeypatch, tmp_path):
    def mend(perform, *flags):
        with monkeypatch.context() as patch:
            patch.setenv("WELLWORN_BROWSER", str(peephole[0]))
            process = cli.start("record", "--from", "note.yaml", "--step", "3", *flags)
        while not (line := process.stderr.readline()).startswith("Your turn"):
            assert line
            print(line)

        async def take_over():
            browser = await driver.chromium.connect_over_cdp(peephole[1])
            [page] = [page for one in browser.contexts for page in one.pages if page.url.startswith(pages.url)]
            await perform(page)

        wait_for(take_over())
        print(process.communicate(timeout=60)[1])
        assert process.returncode == 0
        file = workflow_file.load(tmp_path / "note.mended.yaml")
        assert "# as Ann wants it" in file.text
        return file

    return mend


def test_a_step_gets_another_target_and_nothing_is_written(mend, pages, replay):
    pages["/"] = NOTES % "Keep"

    async def perform(page):
        await press(page, "target", "Click the element")
        await page.get_by_role("button", name="Keep").click(no_wait_after=True)

    file = mend(perform)
    assert (str(file.workflow.steps[2]), len(pages.records)) == ('click button "Keep"', 1)
    result = replay(file, {"title": "Pay rent"})
    assert (result.status, result.healed, pages.records[-1]["title"]) == ("succeeded", [], "Pay rent")


def test_a_person_goes_on_from_a_step(mend, pages, replay, cli):
    async def perform(page):
        await page.get_by_label("Place").fill("Kitchen")
        await page.get_by_role("button", name="Save").click()
        await page.get_by_role("listitem").filter(has_text="Kitchen").wait_for()
        await press(page, "finish")

    file = mend(perform, "--param", "title=Wipe table")
    assert [step.action for step in file.workflow.steps] == ["open", "fill", "fill", "click"]
    assert replay(file, {"title": "Pay rent"}).status == "succeeded"
    assert pages.records[1:] == [{"title": title, "place": "Kitchen"} for title in ("Wipe table", "Pay rent")]
    assert "Step 3 writes" in cli("record", "--from", "note.yaml", "--step", "4").stderr


@pytest.mark.browser
def test_run_waits_before_each_step(display, notes, pages, tmp_path, monkeypatch):
    monkeypatch.setenv("WELLWORN_BROWSER", FULL_BROWSER or "")

    def run(keys):
        command = [COMMAND, "run", "note.yaml", "--param", "title=Pay rent", "--step"]
        return subprocess.run(command, cwd=tmp_path, input=keys, capture_output=True, text=True, timeout=120)

    stopped = run("\n\nq\n")
    assert (stopped.returncode, len(pages.records)) == (1, 1)
    assert 'Next: fill textbox "Title" with Pay rent' in stopped.stderr
    assert (run("c\n").returncode, len(pages.records)) == (0, 2)
