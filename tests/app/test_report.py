"""The report of a run, opened in a real browser."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.support.outputs import command
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.replayer.session import Settings

MAIL = {"recipient": "bo@example.com", "subject": "Hi", "message": "Hello"}
MARKUP = "<img src=x onerror=\"document.title='ran'\"></pre>{{ 7*7 }}${subject}"
SECRET = "zq9-xw7-kv5"
PIXEL = """async (image, [x, y]) => {
  await image.decode();
  const pen = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
  pen.drawImage(image, 0, 0);
  return [...pen.getImageData(x, y, 1, 1).data].slice(0, 3);
}"""


@pytest.fixture
def report(page, tmp_path):
    """Opens the latest run's report, which may ask for nothing else."""

    def report(*run):
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        assert command("report", *run, "--out", tmp_path / "report.html").exit_code == 0
        page.goto((tmp_path / "report.html").as_uri())
        assert asked == [page.url]
        return page

    return report


def test_a_success_shows_its_steps_checks_write_and_proof(site, example, engine, wait_for, report):
    job = prepare(workflow_file.load(example("send-mail")), MAIL | {"subject": MARKUP}, settings=Settings())
    result = wait_for(engine.run(replace(job, screenshots=True)))
    page = report()
    assert page.title() == "succeeded: send-mail · wellworn"
    expect(page.locator("h1")).to_contain_text(MARKUP)
    expect(page.locator("#writes .proved ~ code")).to_have_text("POST /compose")
    expect(page.locator("#writes .held")).to_contain_text(
        f'one more row with "bo@example.com" at "To" that shows Subject = {MARKUP}'
    )
    assert page.locator("#steps .write .held").count() == 3
    assert page.locator("#steps figure").count() == page.locator("img").count() == len(result.steps) == 8
    assert page.locator("#steps .target").count() == 7
    starts = [bar.bounding_box()["x"] for bar in page.locator(".track span").all()]
    assert starts == sorted(set(starts))
    picture = page.locator("#steps .write figure")
    small = picture.bounding_box()["width"]
    picture.click()
    assert picture.bounding_box()["width"] > 4 * small
    assert site.password not in page.content()


def test_a_failure_shows_the_check_that_failed_and_what_was_not_reached(site, example, replay, report):
    site.switch(fault="clear_always")
    result = replay(example("send-mail", ("\nfinal:", '  - click: link "Inbox"\n\nfinal:')), MAIL, patience=0.5)
    site.switch(fault=None)
    assert replay(example("list-contacts")).status == "succeeded"
    assert report().locator("img").count() == 0
    page = report(result.run)
    expect(page.locator("#reason")).to_contain_text("No write was sent.")
    expect(page.locator("#reason pre")).to_contain_text("recheck:")
    expect(page.locator(".checks .failed")).to_contain_text('the field "Subject" holds Hi')
    expect(page.locator(".unreached")).to_contain_text('click the link "Inbox"')
    assert page.locator("img").count() == page.locator("#reason .target").count() == 1


def test_the_picture_outlines_the_target_and_hides_secrets(pages, replay, report, tmp_path):
    pages[
        "/"
    ] = """<style>body > * { position: absolute; left: 100px; width: 200px; height: 50px; margin: 0; background: #fff; border: 0; box-sizing: border-box }</style>
    <input aria-label="Key" style="top: 100px" oninput="$('p').textContent = 'Key ' + this.value; history.pushState(0, '', '?k=' + this.value)">
    <p style="top: 200px"></p><button style="top: 300px; background: #0f0" disabled>Go</button>"""
    steps = """[{open: /}, {fill: textbox "Key", with: '${key}'}, {click: button "Go"}, {press: Tab}]"""
    file = workflow_file.loads(f"wellworn: 1\nname: t\ntask: T\nsite: {pages.url}\nsecrets: [key]\nsteps: {steps}")
    assert replay(file, secrets={"key": SECRET}, patience=0.3).status == "failed"
    page = report()
    image = page.locator("#reason img")
    assert SECRET not in page.content() and "?k=⟦key⟧" in page.content()
    assert all(max(image.evaluate(PIXEL, [280, y])) < 70 for y in (125, 225))
    whole, outline = image.bounding_box(), page.locator(".target").bounding_box()
    scale = image.evaluate("(image) => image.naturalWidth") / whole["width"]
    place = [outline["x"] - whole["x"], outline["y"] - whole["y"], outline["width"], outline["height"]]
    assert [length * scale for length in place] == pytest.approx([100, 300, 200, 50], abs=3)
    assert page.locator("#steps .words").all_inner_texts()[-2:] == ['click button "Go"', "press Tab"]


def test_there_is_no_report_without_a_run():
    assert "There are no runs yet" in command("report").output
    assert command("report", "nothing").exit_code == 2
