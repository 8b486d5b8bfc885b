"""What a run that nobody watches leaves behind: one line, and files with the date."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from tests.support.outputs import command
from wellworn.cli.notifying import notify
from wellworn.core.dated_names import download_path
from wellworn.core.result import Result

DATE = r"\d{4}-\d\d-\d\d"


def test_the_summary_is_one_short_line_and_stays_text_in_the_hook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reason = 'No "$(touch x)"\r\nBcc: eve\x00\u2028' + "long " * 100
    result = Result(status="failed", cause="refused", reason=reason, workflow="pay", run="ab12")
    assert result.summary.startswith('pay failed (refused), run ab12: No "$(touch x)" Bcc: eve long long')
    assert len(result.summary) == 300 and json.loads(result.model_dump_json())["summary"] == result.summary
    keep = "import sys; open('told', 'w', encoding='utf-8').write(sys.argv[1])"
    notify(f'{shlex.join([sys.executable, "-c", keep])} "$WELLWORN_SUMMARY"', result)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"told": result.summary}


@pytest.mark.parametrize(
    ("place", "pattern"),
    [
        ("in/{date}", rf"in/{DATE}/sales\.csv"),
        ("in/{name}-{date}", rf"in/sales-{DATE}\.csv"),
        ("{date}_{time}_{name}.csv", rf"{DATE}_\d{{6}}_sales\.csv"),
        ("{3F25-04E0}", r"\{3F25-04E0\}/sales\.csv"),
    ],
)
def test_where_a_download_goes(place, pattern):
    assert re.fullmatch(pattern, download_path(Path(place), Path("sales.csv")).as_posix())


@pytest.mark.parametrize("flag", ["--csv", "--downloads"])
def test_a_mistaken_date_slot_is_told_before_the_run(flag):
    done = command("run", "absent.yaml", flag, "report-{date:%Y}.csv")
    assert done.exit_code == 2 and "Write {date} for 2025-03-31" in done.output


@pytest.mark.browser
def test_a_scheduled_export_leaves_one_line_and_dated_files(example, cli, tmp_path):
    done = cli("run", example("list-contacts"), "--csv", "out/contacts-{date}.csv", "--brief")
    assert re.fullmatch(r"list-contacts succeeded \(proof: page\), run \w+\n", done.stdout + done.stderr)
    assert cli("run", example("export-contacts"), "--downloads", "out/all-{name}-{date}").returncode == 0
    files = sorted((tmp_path / "out").iterdir())
    assert [re.sub(DATE, "DATE", path.name) for path in files] == ["all-contacts-DATE.csv", "contacts-DATE.csv"]
    assert all("@" in path.read_text() for path in files)


@pytest.mark.browser
def test_a_good_dry_run_and_a_faked_write_show_no_cross(note_site, cli, tmp_path):
    dry = cli("run", note_site.workflow(), "--param=title=Pay rent", "--dry-run")
    cli("report", "--out", "report.html")
    gate = cli("validate", "add-note.yaml", "--param=title=Pay rent", "--live")
    for done in (dry, gate):
        assert done.returncode == 0 and '‖ click button "Save" held back' in done.stderr
    assert "✗" not in dry.stderr + gate.stderr + (tmp_path / "report.html").read_text()
