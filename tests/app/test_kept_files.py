"""A file that a person may have edited is not overwritten by the way, and a huge one is refused."""

import gzip
import signal

import pytest

from tests.recorder.test_window import FULL_BROWSER, NOTES
from tests.support.folders import TESTS
from tests.support.ports import free_port
from wellworn.cli.trace_output import put_in_place, trace_path
from wellworn.core import trace
from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.workflow_files import trace_beside

RELEASED = TESTS / "released" / "2" / "send-mail.trace"


def test_an_edited_healed_file_is_kept_and_an_equal_one_is_not_written_twice(note_site, replay):
    path = note_site.workflow()
    edited = path.with_suffix(".healed.yaml")
    edited.write_text("# mine")
    note_site.button = "Submit"
    offered = {replay(path, {"title": "Pay rent"}).candidate for _ in range(2)}
    assert (offered, edited.read_text()) == ({str(path.with_suffix(".healed-2.yaml"))}, "# mine")


@pytest.mark.parametrize("out", ["note.yaml", "note.trace"])
def test_ctrl_c_finishes_a_recording_in_an_attached_browser(out, pages, cli, wait_for, driver, tmp_path):
    pages["/"], port = NOTES % "Save", free_port()
    (tmp_path / out).write_text("# mine")
    options = {"executable_path": FULL_BROWSER, "args": [f"--remote-debugging-port={port}"]}
    context = wait_for(driver.chromium.launch_persistent_context(tmp_path / "profile", **options))
    try:
        process = cli.start("record", pages.url, "--cdp", f"http://127.0.0.1:{port}", "--out", out, "--no-rehearse")
        assert process.stderr.readline().startswith("Recording")
        wait_for(context.pages[-1].get_by_label("Title").fill("Buy milk"))
        wait_for(context.pages[-1].get_by_role("button").click())
        wait_for(context.pages[-1].get_by_role("listitem").wait_for())
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
    finally:
        wait_for(context.close())
    assert workflow_file.load(tmp_path / "note.yaml").workflow.writes and trace_beside(tmp_path / "note.yaml")
    assert {path.name for path in tmp_path.glob("note*")} == {"note.trace", "note.yaml"}


@pytest.mark.parametrize(("out", "workflow"), [("note.yaml", "note.interrupted.yaml"), ("note.trace", None)])
def test_any_other_ctrl_c_keeps_the_file_that_out_names(out, workflow, tmp_path, monkeypatch):
    monkeypatch.setattr("wellworn.cli.trace_output.was_interrupted", lambda: True)
    (out := tmp_path / out).write_text("old")
    (new := trace_path(out)).write_text("new")
    trace, named = put_in_place(new, out)
    assert (trace.name, named and named.name) == ("note.interrupted.trace", workflow)
    assert (out.read_text(), trace.read_text()) == ("old", "new")


def test_an_earlier_trace_is_replaced_only_by_a_finished_one(tmp_path):
    (out := tmp_path / "note.trace").write_text("old")
    (new := trace_path(out)).write_text("new")
    assert out.read_text() == "old"
    assert (put_in_place(new, out), out.read_text(), new.exists()) == ((out, None), "new", False)


def test_a_huge_trace_is_refused(cli, tmp_path):
    with gzip.open(tmp_path / "huge.trace", "wb", compresslevel=1) as file:
        file.write(gzip.decompress(RELEASED.read_bytes()))
        for _ in range(300):
            file.write(b"\n" * 1_000_000)
    done = cli("compile", "huge.trace")
    assert (done.returncode, "unpacks to over 200 MB" in done.stderr) == (2, True)


def test_a_trace_that_the_memory_cannot_hold_is_refused(monkeypatch):
    def full(_):
        raise MemoryError

    monkeypatch.setattr(trace, "_lines", full)
    with pytest.raises(BadInput, match="does not fit in this machine's memory"):
        trace.read_trace(RELEASED)


def test_lines_may_span_the_pieces_that_are_read(monkeypatch):
    whole = trace.read_trace(RELEASED)
    monkeypatch.setattr(trace, "_CHUNK", 7)
    assert (trace.read_trace(RELEASED), whole.cut_off) == (whole, False)
