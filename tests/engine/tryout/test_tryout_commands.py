"""`try`, `show --why`, and the last line of `compile`."""

import signal
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.stocksite import SHOWN, Owned, Stock, set_owned_price, set_price
from wellworn.cli.work import teaching
from wellworn.core.trace import read_trace
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.template import matches, matches_exactly, render
from wellworn.engine.tryout.edits import with_edits
from wellworn.engine.tryout.other_values import made_up
from wellworn.engine.tryout.starting import Means

pytestmark = pytest.mark.usefixtures("no_timers")


def last_line(done):
    return done.stderr.splitlines()[-1]


@pytest.mark.browser
def test_try_mends_an_untried_workflow_and_why_says_what_settled_it(pages, stored_trace, cli, tmp_path):
    Owned(pages)
    stored_trace(pages.url, set_owned_price, SHOWN).rename(tmp_path / "1.trace")
    assert last_line(cli("compile", "1.trace")).startswith("Not ready: It has not been tried on the site. Try it:")
    done = cli("try", "1.yaml")
    assert (done.returncode, last_line(done).startswith("Ready. Run it: wellworn run 1.yaml")) == (0, True)
    assert '-  - click: button "Grace"\n+  - click: css "#owner"' in done.stdout
    assert 'css "#owner"' in (tmp_path / "1.yaml").read_text()
    assert last_line(cli("compile", "1.trace")).startswith("Ready")
    why = cli("show", "--why", "1.yaml").stdout
    assert '✗ button "Grace"' in why and '✓ css "#owner"' in why and "it passed its controls" in why
    assert len(pages.records) == 1


@pytest.mark.browser
def test_try_never_overwrites_an_edit(pages, stored_trace, cli, tmp_path):
    Owned(pages)
    stored_trace(pages.url, set_owned_price, SHOWN).rename(tmp_path / "1.trace")
    cli("compile", "1.trace")
    path = tmp_path / "1.yaml"
    path.write_text(
        edited := "# Ask the office first.\n" + path.read_text().replace("irreversible: save", "irreversible: reprices")
    )
    assert cli("try", path).returncode == 0
    proposed = (tmp_path / "1.tried.yaml").read_text()
    assert path.read_text() == edited
    assert all(text in proposed for text in ("# Ask the office first.", "irreversible: reprices", 'css "#owner"'))


@pytest.mark.browser
def test_a_workflow_without_a_trace_is_tried_with_its_examples(site, example, cli):
    assert cli("try", example("send-mail")).returncode == 0
    done = cli("try", example("send-mail", ("POST /compose", "POST /elsewhere")))
    assert (done.returncode, site.sent()) == (1, [])
    assert last_line(done).startswith('Not ready: at `click button "Send"`. The guard blocked POST /compose')


@pytest.mark.browser
def test_what_lint_finds_makes_a_workflow_not_ready(pages, stored_trace, cli):
    class Silent(Stock):
        def price(self, number):
            return "100"

    Silent(pages)
    done = cli("try", stored_trace(pages.url, set_price, SHOWN))
    assert done.returncode == 1
    assert last_line(done).startswith('Not ready: at `click button "Save"`') and "--show-result" in last_line(done)


@pytest.mark.browser
def test_a_skipped_try_out_loses_nothing(pages, stored_trace, cli):
    stock, has_begun, is_over = Stock(pages), threading.Event(), threading.Event()
    trace = stored_trace(pages.url, set_price, SHOWN)
    recorded = trace.read_bytes()
    pages["/"] = lambda query: has_begun.set() or (is_over.wait(60) and stock.listing(query))
    process = cli.start("try", trace)
    assert has_begun.wait(120)
    process.send_signal(signal.SIGINT)
    _, said = process.communicate(timeout=60)
    is_over.set()
    assert ("The try-out was skipped." in said, trace.read_bytes()) == (True, recorded)


def test_a_try_out_that_breaks_off_leaves_the_recording_and_its_workflow(pages, stored_trace, monkeypatch, capsys):
    async def breaking(*_):
        raise MemoryError

    Stock(pages)
    trace = stored_trace(pages.url, set_price, SHOWN)
    monkeypatch.setattr(teaching, "try_out", breaking)
    monkeypatch.setattr(teaching, "on_interrupt", lambda _: None)
    finishing = threading.Thread(target=teaching.finish_teaching, args=(trace, None, Means()))  # with a loop of its own
    finishing.start()
    finishing.join()
    assert "Not ready: It has not been tried" in capsys.readouterr().err
    assert read_trace(trace).events and workflow_file.load(trace.with_suffix(".yaml")).workflow.writes


def with_clicks(names):
    steps = ", ".join(f"{{click: 'button \"{name}\"'}}" for name in names)
    return workflow_file.loads(
        f"{{wellworn: 3, name: a, task: A, site: 'http://a.test', steps: [{{open: /}}, {steps}]}}"
    )


CLICKS = st.lists(st.sampled_from("ABCDEF"), min_size=1, max_size=6).map(lambda names: with_clicks(names).workflow)


@given(CLICKS, CLICKS)
def test_a_change_on_one_side_alone_is_kept_whole(original, changed):
    assert with_edits(original, changed, original) == changed
    assert with_edits(original, original, changed) == changed


def test_where_both_changed_a_step_the_persons_stays():
    original, edited, tried, joined = (with_clicks(names).workflow for names in ("ABC", "AXC", "DYC", "DXC"))
    assert with_edits(original, edited, tried) == joined


@given(st.dates(), st.emails())
def test_a_made_up_value_differs_and_keeps_its_form(day, address):
    other_day = made_up(day.isoformat())
    assert other_day != day.isoformat() and [len(part) for part in other_day.split("-")] == [4, 2, 2]
    assert (len(made_up(address)), made_up(address).count("@")) == (len(address), address.count("@"))


@given(st.integers(0, 99), st.integers(0, 3))
def test_decimal_hours_are_shown_as_a_duration(hours, quarters):
    shown = f"{hours}:{quarters * 15:02}"
    assert (
        render("${it|duration}", {"it": str(hours + quarters / 4)}) == render("${it|duration}", {"it": shown}) == shown
    )


def test_an_uploaded_files_name_must_be_sent_exactly():
    values = {"it": "/tmp/car park.png"}
    assert [matches_exactly("${it|filename}", values, name) for name in ("car park.png", "Car_park.png")] == [
        True,
        False,
    ]


def test_an_uploaded_files_name_may_be_shown_as_the_site_spells_it():
    shows = [matches("${it|filename}", {"it": "/tmp/car park.png"}, text) for text in ("Car_park.png", "carpark.png")]
    assert shows == [True, False]
