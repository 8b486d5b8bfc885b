"""Values and files as people type and save them give what the clean ones give, or a message that names the cause."""

import json
from datetime import date

import pytest

from wellworn.batch.cell_formats import Locale
from wellworn.batch.earlier_results import runs_that_may_have_written
from wellworn.batch.rows import RowChecker, read_table
from wellworn.core.errors import BadInput
from wellworn.core.files import read_params
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.engine.preparing.secrets import read_secrets
from wellworn.engine.preparing.settings_file import read_settings
from wellworn.recorder.devtools.script import read_devtools

WORKFLOW = """
wellworn: 3
name: order
task: Order a café
site: http://127.0.0.1:1
parameters:
  kind: {type: string, enum: [Café au lait, mW, MW], default: mW}
  kinds: {type: list, enum: [Red, Blue], default: []}
  count: {type: string, example: "2", default: "1"}
  due: {type: string, example: 31.03.2025, default: 31.03.2025}
  unclear: {type: string, example: 01/02/2025, default: 01/02/2025}
  day: {type: string, default: "2025-01-01"}
  note: {type: string, example: Hello, default: ""}
steps:
  - open: /?d=${day|date %m/%d/%Y to %d.%m.%Y}
"""
FILE = workflow_file.loads(WORKFLOW)


def rows_of(path, text):
    path.write_text(text, encoding="utf-8")
    table = read_table(path, FILE.workflow.parameters)
    items = RowChecker(FILE.workflow, table, Locale(path.parent), lambda row: prepare(FILE, row)).items()
    return [(item.job.params["kind"], item.job.params["count"]) for item in items]


@pytest.mark.parametrize(
    ("name", "given", "used"),
    [
        ("kind", " CAFE\u0301\xa0au  lait ", "Café au lait"),
        ("kind", "MW", "MW"),
        ("kinds", ["ｒｅｄ", "BLUE"], ["Red", "Blue"]),
        ("count", 12.0, "12"),
        ("count", "2.0", "2.0"),
        ("note", 2.0, "2.0"),
        ("due", "01.02.2025", "01.02.2025"),
        ("due", "2025-02-01", "01.02.2025"),
        ("due", date(2025, 2, 1), "01.02.2025"),
        ("due", "1 Feb 2025", "01.02.2025"),
        ("due", "3/14/2025", "14.03.2025"),
        ("due", "soon", "soon"),
        ("unclear", "03/04/2025", "03/04/2025"),
        ("day", "2025-02-01", "2025-02-01"),
        ("day", "1 Feb 2025", "02/01/2025"),
        ("note", "2025-02-01", "2025-02-01"),
    ],
)
def test_a_choice_a_whole_number_or_a_date_is_spelled_as_the_workflow_has_it(name, given, used):
    assert prepare(FILE, {name: given}).params[name] == used


@pytest.mark.parametrize(
    ("name", "given", "cause"),
    [
        ("kind", "mw", "Give one of: Café au lait, mW, MW"),
        ("due", "01/02/2025", "may be 2 January or 1 February"),
        ("unclear", "2025-03-04", "whether the day or the month comes first"),
    ],
)
def test_one_that_may_mean_two_things_is_refused(name, given, cause):
    with pytest.raises(BadInput, match=cause):
        prepare(FILE, {name: given})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rows.csv", "kind,count\nCAFÉ AU LAIT,12\nMW,1.50\n"),
        ("rows.jsonl", '{"kind": "café au lait ", "count": 12}\n{"kind": "MW", "count": 1.50}\n'),
        ("rows.json", '[\n {"kind": "Café au lait",\n  "count": 12},\n {"kind": "MW", "count": 1.50}\n]\n'),
    ],
)
def test_rows_that_a_program_has_written(name, text, tmp_path):
    assert rows_of(tmp_path / name, text) == [("Café au lait", "12"), ("MW", "1.50")]


def test_a_column_in_which_every_decimal_ends_in_point_zero_is_refused_and_any_other_kept(tmp_path):
    assert rows_of(tmp_path / "rows.csv", "kind,count\nMW,2.0\nMW,2.1\n") == [("MW", "2.0"), ("MW", "2.1")]
    with pytest.raises(BadInput, match=r"2 of 3 rows(?s:.*)row 2, column count: It holds 2.0, while the example is 2"):
        rows_of(tmp_path / "rows.csv", "kind,count\nMW,2.0\nmW,3\nMW,8000.0\n")


def test_a_broken_list_of_rows_names_its_line(tmp_path):
    with pytest.raises(BadInput, match=r"not valid JSON.*line 3"):
        rows_of(tmp_path / "rows.json", '[\n{"kind": "MW"},\n{"kind" "MW"}\n]')


@pytest.mark.parametrize(
    "text",
    [
        "name,status,run\nAnn,failed,a1\nBo,succeeded,b2\n",
        "Sent in May\n\nNAME;STATUS;RUN\nAnn;Failed;a1\nBo;Succeeded;b2\n",
        'name, status , run\nAnn, failed, a1\n"Bo, Jr", "uncertain", b2 \n',
        '// May\n{"Status": "partial", "run": "b2"}\n',
    ],
)
def test_results_that_were_saved_again_still_name_their_runs(text, tmp_path):
    (path := tmp_path / "results").write_text(text, encoding="utf-8")
    assert list(runs_that_may_have_written(path, "status", "run", is_json="{" in text)) == ["b2"]


def test_results_that_are_no_longer_json_lines_are_refused(tmp_path):
    (path := tmp_path / "results.jsonl").write_text(json.dumps([{"status": "succeeded", "run": "b2"}], indent=2))
    with pytest.raises(BadInput, match=r"Line 3 .* is not one JSON object"):
        list(runs_that_may_have_written(path, "status", "run", is_json=True))


RECORDING = {"title": "Order\xa0a café\n", "steps": [{"type": "navigate", "url": "http://127.0.0.1:1/"}]}
FILES = {
    "order.yaml": (WORKFLOW, lambda path: workflow_file.load(path).workflow.task),
    "params.json": ('{"note": "Order a café"}', lambda path: read_params(path)["note"]),
    "wellworn.toml": ('account = "Order a café"', lambda path: read_settings(path.parent, None)["account"]),
    "recording.json": (json.dumps(RECORDING, ensure_ascii=False), lambda path: read_devtools(path).task),
}


@pytest.mark.parametrize("name", FILES)
def test_each_file_may_be_any_unicode_and_nothing_else(name, tmp_path):
    (text, read), path = FILES[name], tmp_path / name
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32"):
        path.write_text(text, encoding=encoding)
        assert read(path) == "Order a café"
    path.write_text(text, encoding="cp1252")
    with pytest.raises(BadInput, match=r"not Unicode text \(see line \d\). Save it as UTF-8"):
        read(path)


def test_settings_with_a_no_break_space_name_it(tmp_path):
    (tmp_path / "wellworn.toml").write_text("retries =\xa01", encoding="utf-8")
    with pytest.raises(BadInput, match="no-break spaces"):
        read_settings(tmp_path, None)


def test_a_secret_from_a_file_that_windows_saved_loses_only_its_line_end(monkeypatch):
    monkeypatch.setenv("WELLWORN_SECRET_PASSWORD", " open sesame \r")
    assert read_secrets(["password"], "http://127.0.0.1:1") == {"password": " open sesame "}
