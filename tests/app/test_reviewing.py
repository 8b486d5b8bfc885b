"""lint, show, diff and schema, against expected-output files; and files as people save them."""

import json
import subprocess
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from tests.conftest import COMMAND, EXAMPLES
from tests.support.outputs import EXPECTED, assert_expected, command
from tests.support.shelf import workflow
from wellworn.core.errors import BadInput
from wellworn.core.files import read_params
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.values import checked_values
from wellworn.library.versions.lifecycle import open_library

EVERYTHING = (EXPECTED / "everything.yaml").read_text(encoding="utf-8")
ERRORS = {
    "a misspelt action": ("- hover:", "- hovr:"),
    "a misspelt key": ("irreversible: pays", "irreversable: pays"),
    "a misspelt section": ("outputs:", "output:"),
    "a misspelt key of a check": ("{shows:", "{show:"),
    "a misspelt key of a proof": ("- created:", "- create:"),
    "a misspelt key of a backend": ("      one_more:", "      onemore:"),
    "a misspelt role": ('click: button "Pay"', 'click: buton "Pay"'),
    "a misspelt parameter": ("with: ${speed}", "with: ${sped}"),
    "a misspelt conversion": ("${day|date", "${day|dat"),
    "a misspelt type": ("type: file", "type: fiel"),
    "a misspelt output": ("[total, lines]", "[total, line]"),
    "a misspelt recheck": ('[textbox "Day",', '[textbox "Dya",'),
    "a misspelt proof": ("    sends: POST /orders/*/pay", "    sends: POST /orders/*/pay\n    proof: respons"),
    "a name without quotes": ('click: button "Pay"', "click: button Pay"),
    "typographic quotes": ('click: button "Pay"', "click: button “Pay”"),
    "a wide name": ('[textbox "Day", combobox "Speed"]', '[textbox "Day", 会計]'),
    "a value cut at its #": ('click: button "Pay"', 'click: button "Pay #3"'),
    "a value that is all comment": ("with: ${speed}", "with: #3"),
    "a colon in a value": ('click: button "Pay"', 'click: button "Total: 3"'),
    "a slot between braces": ("{speed: '${speed}'}", "{speed: ${speed}}"),
    "a tab": ("    how: double", "\thow: double"),
    "a no-break space": ("    how: double", "\xa0\xa0\xa0\xa0how: double"),
    "a lost indent": ("    how: double", "  how: double"),
    "a lost dash": ('  - uncheck: checkbox "Gift"', '    uncheck: checkbox "Gift"'),
    "a key given twice": ("    how: double", "    how: double\n    how: right"),
    "a step that is only words": ('- uncheck: checkbox "Gift"', '- uncheck checkbox "Gift"'),
    "a fill with nothing": ("    with: ${day|date %d.%m.%Y}\n", ""),
    "a write that is not marked": ("    irreversible: pays\n", ""),
    "a check that checks nothing": ("- url: /customers", "- load: /customers"),
    "a missing site": ("site: https://shop.example.com\n", ""),
    "a name with a space": ("name: order", "name: my order"),
    "a file type with a dot": ("  - open: /", '  - {download: link "Bill", file_type: .pdf}\n  - open: /'),
    "a broken pattern": (r"'^\d{4}'", "'(a'"),
    "a newer format": ("wellworn: 1", "wellworn: 4"),
    "a merge conflict": ("  - tab: 1", "<<<<<<< HEAD\n  - tab: 1"),
    "a second document": ("reads:", "---\nreads:"),
}
RISKY = """\
wellworn: 1
name: risky
task: Pay ${payee}
site: https://bank.example.com
parameters:
  payee: {type: string, example: Ann Lee}
  amount: {type: string, example: "12.50"}
  api_key: {type: string, example: k-93jd72}
secrets: [password]
steps:
  - open: /payees?q=Ann+Lee
  - fill: textbox "Password"
    with: hunter2-x
  - open: /pay?to=${payee}&token=abcd1234efgh&k=${api_key}
  - click: button "Next" (2 of 3)
  - click: button "Next" (1 of 3)  # lint: allow brittle
  - click: css "div > ul li:nth-child(3)"
  - click: css "#ember123"
  - press: Ctrl+s
  - click: button "Hold"
    irreversible: holds the money
    sends: POST /holds
    proof: response
  - click: button "Pay Ann Lee"
    irreversible: pays
"""


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, *edits, text=EVERYTHING):
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    Path(name).write_text(text, encoding="utf-8")
    return name


def test_lint_points_at_each_error():
    told = ""
    for case, edit in ERRORS.items():
        done = command("lint", saved("order.yaml", edit))
        assert done.exit_code == 2, case
        told += f"=== {case}\n" + done.output.removesuffix("1 file: 1 error, 0 warnings.\n")
    assert_expected("lint-errors", told)


def test_lint_warns_without_printing_a_secret():
    done = command("lint", saved("risky.yaml", text=RISKY))
    assert_expected("lint-warnings", done.output)
    assert not any(secret in done.output for secret in ("hunter2", "abcd1234", "93jd72"))
    assert (done.exit_code, command("lint", "--strict", "risky.yaml").exit_code) == (0, 1)


def test_lint_passes_clean_files_and_goes_on_after_a_bad_one():
    assert command("lint", "--strict", *EXAMPLES.glob("*.yaml")).exit_code == 0
    assert "No write is bound to items, day, note:" in command("lint", saved("order.yaml")).output
    done = command("lint", "nowhere.yaml", saved("risky.yaml", text=RISKY))
    assert (done.exit_code, "Cannot read" in done.output, "no-proof" in done.output) == (2, True, True)


def test_show():
    assert_expected("show", command("show", saved("order.yaml")).output)


def test_show_prints_a_files_text_as_text():
    told = command("show", saved("order.yaml", ("irreversible: pays", r'irreversible: "[red]pays\e[2J"'))).output
    assert "[red]pays" in told and "\x1b" not in told


def test_output_is_utf_8_whatever_the_locale(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    shown = subprocess.check_output([COMMAND, "show", saved("order.yaml", ("Ann Lee", "会🌱"))])
    assert "会🌱" in shown.decode()


def test_diff_says_first_what_got_weaker():
    old = saved("old.yaml")
    cases = {
        "comments, quotes and fingerprints": (0, [('  # not "Reorder"', ""), ("{name: day}", "{id: day}"), ("with: ${speed}", "with: '${speed}'")]),
        "a renamed button and a new step": (1, [('button "Pay"', 'button "Pay now"'), ("  - tab: 1", '  - tab: 1\n  - click: link "Home"')]),
        "another header": (1, [("Bearer ${token}", "Token ${token}")]),
        "a field and a proof given up": (3, [("      fields: {speed: '${speed}'}\n", ""), ("      one_more:", "      one:")]),
    }  # fmt: skip
    told = ""
    for case, (code, edits) in cases.items():
        done = command("diff", old, saved("new.yaml", *edits))
        assert done.exit_code == code, case
        told += f"=== {case}\n{done.output}\n"
    assert_expected("diff", told)


def test_diff_misses_nothing_that_the_sentences_pass_over():
    edits = [('button "Pay"', 'button "Pay now"'), ("Bearer ${token}", "Token ${token}")]
    told = command("diff", saved("old.yaml"), saved("new.yaml", *edits)).output
    assert "Pay now" in told and "Token" in told


def test_versions_in_the_library_are_reviewed_by_name():
    library = open_library()
    for edits in ([], [('button "Pay"', 'button "Pay now"')]):
        library.add(workflow_file.load(saved("order.yaml", *edits)), "person", "added")
    assert '+   12. Double-click the button "Pay now".' in command("diff", "order@1", "order@2").output
    assert command("show", "ordr").exit_code == 2


def test_the_schema_takes_what_wellworn_takes_and_describes_every_key():
    schema = json.loads(command("schema").output)
    jsonschema.Draft202012Validator.check_schema(schema)
    editor = jsonschema.Draft202012Validator(schema)

    def as_an_editor_reads(text):
        return json.loads(json.dumps(YAML(typ="safe").load(text), default=str))

    for text in [EVERYTHING, RISKY, *(path.read_text() for path in EXAMPLES.glob("*.yaml"))]:
        editor.validate(as_an_editor_reads(text))
    for case in ("a misspelt action", "a misspelt key", "a misspelt type", "a lost dash", "a missing site"):
        assert not editor.is_valid(as_an_editor_reads(EVERYTHING.replace(*ERRORS[case]))), case
    keys = [(name, key) for part in [schema, *schema["$defs"].values()] for name, key in part["properties"].items()]
    assert [name for name, key in keys if "description" not in key] == []


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"), [("", "utf-8"), *(("\ufeff", f"utf-{e}") for e in ("8", "16-le", "16-be"))]
)
def test_files_mean_the_same_however_they_are_saved(mark, encoding, ending):
    text = EVERYTHING.replace("    with: ${speed}", "    with: |\n      Zoë\n      会🌱")
    Path("w.yaml").write_bytes((mark + text.replace("\n", ending)).encode(encoding))
    Path("p.json").write_bytes(f'{mark}{{{ending}"name": "Zoë 🌱",{ending}"price": 19.50}}{ending}'.encode(encoding))
    assert workflow_file.load("w.yaml").workflow == workflow_file.loads(text).workflow
    assert read_params("p.json") == {"name": "Zoë 🌱", "price": "19.50"}


def test_numbers_lose_their_exponent_and_nothing_else():
    given = read_params(saved("p.json", text='{"a": 1.950E+01, "b": 1e-05, "c": "1e3", "d": 12345678901234567890.10}'))
    assert given == {"a": "19.50", "b": "0.00001", "c": "1e3", "d": "12345678901234567890.10"}
    assert checked_values(workflow("w", "Pay", {"sum": "1"}).workflow, {"sum": 1e-05}) == {"sum": "0.00001"}


def test_a_legacy_encoding_is_refused_rather_than_guessed():
    Path("w.yaml").write_bytes(EVERYTHING.replace("Ann Lee", "Zoë").encode("cp1252"))
    with pytest.raises(BadInput, match=r"see line 7\). Save it as UTF-8"):
        workflow_file.load("w.yaml")


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("# " + "x" * 2_000_000, "limit is 2 MB"),
        ("a: " + "[" * 5000, "deeper than 40"),
        ("- " * 5000 + "x", "deeper than 40"),
        ("a: &a [*a]", "deeper than 40"),
        ("a:\n" + "- x\n" * 60_000, "over 50,000 values"),
        (LAUGHS, "over 50,000 values"),
    ],
    ids=["size", "brackets", "dashes", "a loop", "values", "aliases"],
)
def test_a_file_past_the_limits_is_refused(text, limit):
    done = command("lint", saved("big.yaml", text=text))
    assert (done.exit_code, limit in done.output) == (2, True)


@pytest.mark.parametrize(
    "text",
    ["[" * 100_000, '{"a": "' + "x" * 10_000_000 + '"}', '{"a": NaN}', '{"a": 1e999999999}', " "],
    ids=["nesting", "size", "a missing value", "an endless number", "nothing"],
)
def test_a_parameter_file_that_cannot_be_used_is_refused(text):
    with pytest.raises(BadInput):
        read_params(saved("p.json", text=text))


def test_a_switch_about_a_password_is_no_secret():
    text = """{wellworn: 3, name: user, task: Add, site: "http://localhost", steps: [{open: /}, {click: button "Add",
    irreversible: add, sends: {request: POST /users, fields: {usable_password: "%s"}}}]}"""
    told = [command("lint", saved("user.yaml", text=text % value)).output for value in ("true", "otter")]
    assert ["looks like a secret" in one for one in told] == [False, True]
