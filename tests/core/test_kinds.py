"""Every key of an action or a check has a class, and show, diff and export handle each. mypy sees to the classes."""

from typing import get_args

import pytest

from wellworn.core.errors import BadInput
from wellworn.core.workflow.check_kinds import CheckPlace, Condition, conditions_of, place_of_check
from wellworn.core.workflow.compare import weakenings
from wellworn.core.workflow.model import ACTIONS
from wellworn.core.workflow.step_kinds import StepKind, kind_of_step
from wellworn.core.workflow.workflow_file import loads
from wellworn.export.script import export
from wellworn.review.describing import compare, describe

# What the file says, what show says of it, and what export makes of it. None stands for a refusal.
STEPS = [
    ("open: /next", "Open /next.", 'page.goto(SITE + "/next")'),
    ("click: button, how: double", "Double-click the button.", ".dblclick()"),
    ("hover: button", "Rest the mouse on the button.", ".hover()"),
    ("fill: textbox, with: a", 'Type "a" into the field.', '.fill("a")'),
    ("select: listbox, with: [a, b]", 'Choose "a", "b" in the list.', '.select_option(label=["a", "b"])'),
    ("check: checkbox", "Tick the checkbox.", ".check()"),
    ("uncheck: checkbox", "Clear the checkbox.", ".uncheck()"),
    ("upload: file, with: a", 'Upload "a" through the file field.', "    upload(page."),
    ("download: link", "Click the link and save the file.", "    download(page."),
    ("drag: row, to: table", "Drag the row onto the table.", '.drag_to(page.get_by_role("table"))'),
    ("read: cell, as: x", "Read the cell as x.", "x = value_of("),
    ("read: row, columns: [A], as: x", "Read A of every row as x.", "x = read_table("),
    ("press: Enter", "Press Enter.", 'page.keyboard.press("Enter")'),
    ("tab: 2", "Switch to tab 2.", "page = page.context.pages[1]"),
    ("each: names, as: x, steps: [{hover: row}]", "For each x in names:", "for x in names:"),
    ("call: notify", "Call your function notify.", None),
    ("if: row, before: {shows: table}, else: [{hover: row}]", "If the row is there:", None),
    ("if: '${names}', then: [{hover: row}]", "If <names> is true, or has a value:", None),
    ("check: checkbox, with: '${names}'", "Tick the checkbox if <names> is true, or else clear it.", None),
    ("read: article, fields: {a: heading}, as: x", "Read a (the heading) of every article as x.", None),
    ("until: link, by: button", "Click the button until the link is there, for up to 600 s.", None),
    ("let: a, as: x", "Take “a” as x.", 'x = "a"'),
]
CHECKS = [
    ("url: /done", "the address is /done", 'expect_address(page, SITE + "/done")'),
    ("value: textbox, equals: a", 'the field holds "a"', "expect_value(page."),
    ("load: /list, one_more: row", "on a fresh load of /list, there is one more row", "before_1 = stored_1()"),
    ("load: here, shows: row", "on a fresh load of the same page, the row shows", "load(side, here)"),
    ("created: /a/*, one: row", "on a fresh load of the new record's page", "load(side, page.url)"),
    ("backend: {get: /api, none: {a: b}}", 'GET /api, there is no record with a = "b"', "return records(page"),
    ("backend: count_rows", "your function count_rows confirms it", None),
]
START = """\
wellworn: 2
name: kinds
task: Try each kind
site: https://shop.example.com
parameters: {names: {type: list}}
steps:
  - {click: link, irreversible: saves}
"""
PLAIN = loads(START).workflow


def with_step(step):
    return loads(f"{START}  - {{{step}}}\n").workflow


def with_check(check):
    return loads(f"{START}final: [{{{check}}}]\n").workflow


def assert_handled(workflow, sentence, code):
    assert any(sentence in line.text for line in describe(workflow))
    assert any(change.sign == "+" and sentence in change.line.text for change in compare(PLAIN, workflow))
    assert weakenings(workflow, workflow) == []
    if code is None:
        with pytest.raises(BadInput, match=r"calls your function|an exported script cannot do"):
            export(workflow)
    else:
        assert code in export(workflow)


def test_every_action_has_a_class_and_every_class_an_action():
    steps = [with_step(step).steps[-1] for step, _, _ in STEPS]
    assert {step.action for step in steps} == set(ACTIONS)
    assert {type(kind_of_step(step)) for step in steps} == set(get_args(StepKind))


def test_every_class_of_a_check_can_be_written():
    checks = [with_check(check).final[0] for check, _, _ in CHECKS]
    assert {type(place_of_check(check)) for check in checks} == set(get_args(CheckPlace))
    assert {type(condition) for check in checks for condition in conditions_of(check)} == set(get_args(Condition))


@pytest.mark.parametrize(("step", "sentence", "code"), STEPS)
def test_show_diff_and_export_handle_a_step(step, sentence, code):
    assert_handled(with_step(step), sentence, code)


@pytest.mark.parametrize(("check", "sentence", "code"), CHECKS)
def test_show_diff_and_export_handle_a_check(check, sentence, code):
    assert_handled(with_check(check), sentence, code)
    assert weakenings(with_check(check), PLAIN)
