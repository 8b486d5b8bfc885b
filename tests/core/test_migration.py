"""A file of an earlier format means what it meant, and stays a file of that format."""

import pytest

from wellworn.core.errors import BadInput
from wellworn.core.result import Heal
from wellworn.core.workflow.compare import weakenings
from wellworn.core.workflow.model import VERSION, Sends, Step
from wellworn.core.workflow.patch import revised, with_heals
from wellworn.core.workflow.workflow_file import dumps, load, loads
from wellworn.review.linting import lint

BODY = """
name: pay
task: Pay
site: https://bank.example

steps:
  - open: /
  - click: button "Pay"  # ours
    irreversible: pays
    sends: POST /pay
    proof: response

reads:
  - POST /search
  - POST /payees/*/delete
"""
ADDED = {1: (["*"], ["${*}"]), 2: ([], ["${*}"]), 3: ([], [])}
each_format = pytest.mark.parametrize("number", ADDED)


def text_of(number, body=BODY):
    return f"wellworn: {number}{body}"


def added_to(write):
    return write.sends[0].free, write.usual_complaints


@each_format
def test_loading_adds_todays_keys_and_leaves_the_text(number):
    file = loads(text_of(number))
    (write,) = file.workflow.writes
    assert (added_to(write), file.text, file.line_of(write)) == (ADDED[number], text_of(number), 8)


@each_format
def test_it_is_written_in_its_own_format(number):
    file = loads(text_of(number))
    assert dumps(file.workflow) == file.text.replace("  # ours", "")
    assert added_to(file.workflow.writes[0]) == ADDED[number]
    healed = with_heals(file.text, [Heal(was='button "Pay"', now='button "Send"')])
    assert healed == file.text.replace('"Pay"', '"Send"')


@each_format
def test_a_repair_adds_only_its_own_lines(number):
    file = loads(text_of(number))
    write = Step(click='button "Sign"', irreversible="signs", sends=[Sends(request="POST /sign", free=["token"])])
    text = revised(file, file.workflow.model_copy(update={"steps": [*file.workflow.steps, write]}))
    assert text.startswith(file.text.partition("\nreads")[0]) and "usual_complaints" not in text
    assert loads(text).workflow.writes[1].sends[0].free == (["*"] if number == 1 else ["token"])


@pytest.mark.parametrize("number", [1, 2])
def test_a_file_that_moves_on_to_todays_format_spells_out_the_added_keys(number):
    file = loads(text_of(number, BODY.replace("  - open: /\n", "  - {open: /}  # as typed\n")))
    text = revised(file, file.workflow.model_copy(update={"wellworn": VERSION}))
    assert text.startswith(f"wellworn: {VERSION}\n") and "  - {open: /}  # as typed\n" in text
    assert added_to(loads(text).workflow.writes[0]) == ADDED[number]


@each_format
@pytest.mark.parametrize("used", ADDED)
def test_each_write_keeps_its_own_meaning_except_that_format_3_heeds_all_errors(number, used, tmp_path):
    (tmp_path / "used.yaml").write_text(text_of(used))
    (tmp_path / "own.yaml").write_text(text_of(number, BODY.replace("- open: /", "- use: used.yaml")))
    workflow = load(tmp_path / "own.yaml").workflow
    free, usual = ADDED[used]
    assert [added_to(write) for write in workflow.writes] == [(free, [] if number == 3 else usual), ADDED[number]]
    assert workflow.wellworn == (number if number == used else VERSION)
    assert loads(dumps(workflow)).workflow.model_dump() == workflow.model_dump()


def test_format_3_heeds_errors_at_any_depth_but_for_those_that_a_file_lists(tmp_path):
    listing = BODY.replace("proof: response", "proof: response\n    usual_complaints: ['${*}']")
    (tmp_path / "0.yaml").write_text(text_of(3, listing))
    for name, number in enumerate([1, 2, 3], 1):
        (tmp_path / f"{name}.yaml").write_text(text_of(number, BODY.replace("- open: /", f"- use: {name - 1}.yaml")))
    file = load(tmp_path / "3.yaml")
    for workflow in (file.workflow, loads(file.text).workflow):
        assert [write.usual_complaints for write in workflow.writes] == [["${*}"], [], [], []]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("sends: POST /pay", "sends: {request: POST /pay, free: [token]}"),
        ("sends: POST /pay", "sends: GET /pay"),
        ("sends: POST /pay", "sends: WS /pay"),
        ("task: Pay", "task: Pay\nbrowser: {locale: de-DE}"),
        ("task: Pay", "task: Pay\nother_logins: [{at: 'https://other.example', when: textbox}]"),
    ],
)
def test_format_1_refuses_what_came_later(old, new):
    loads(text_of(2).replace(old, new))
    with pytest.raises(BadInput, match=r"(?s)needs? format 2.*workflow:1:11"):
        loads(text_of(1).replace(old, new))


def test_only_format_1_loads_with_a_key_that_has_no_effect():
    body = BODY.replace("- open: /", "- {open: /, to: list}")
    assert "no-effect" in [warning.rule for warning in lint(loads(text_of(1, body)))]
    with pytest.raises(BadInput, match="no effect"):
        loads(text_of(2, body))


@each_format
def test_lint_doubts_the_reads_of_format_1(number):
    file = loads(text_of(number))
    lines = [file.position(warning.place)[0] for warning in lint(file) if warning.rule == "likely-write"]
    assert lines == ([15] if number == 1 else [])


def test_going_back_to_format_1_is_a_weakening_and_leaving_it_is_none():
    first = loads(text_of(1)).workflow
    free = loads(text_of(VERSION).replace("sends: POST /pay", "sends: {request: POST /pay, free: ['*']}")).workflow
    assert weakenings(first, first) == weakenings(first, free) == []
    assert weakenings(first, loads(text_of(VERSION)).workflow) == []
    assert [sentence.split()[-1] for sentence in weakenings(free, first)[1:]] == ["loosely.", "anywhere."]
