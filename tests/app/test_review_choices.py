"""A review's choices without a browser: `compile --param`, the terminal's questions, and what Save may overwrite."""

import gzip

import pytest
from click.testing import CliRunner

from tests.support.detailed_item import fill_in, serve
from wellworn.cli import main, trace_output
from wellworn.cli.work import recording, review_terminal
from wellworn.cli.work.review_files import EarlierFiles
from wellworn.compiler import compile_trace
from wellworn.core.errors import BadInput
from wellworn.core.trace import read_trace
from wellworn.core.workflow import workflow_file
from wellworn.engine.teaching.compiling import write_workflow
from wellworn.engine.teaching.reviewing import Review
from wellworn.engine.teaching.standing import Standing


@pytest.fixture
def taught(pages, stored_trace, tmp_path, monkeypatch):
    """Returns the path of a workflow, with its trace beside it."""

    def taught(params=None):
        serve(pages)
        trace = stored_trace(pages.url, fill_in, params).rename(tmp_path / "price.trace")
        write_workflow(trace, tmp_path / "price.yaml", name="price")
        return tmp_path / "price.yaml"

    monkeypatch.chdir(tmp_path)
    return taught


def wellworn(*arguments, keys=""):
    done = CliRunner().invoke(main, arguments, input=keys, catch_exceptions=False)
    print(done.output)
    return done


def examples(path):
    return workflow_file.load(path).workflow.examples


def set_value(review, label, role, name):
    review.set_value(next(one.key for one in review.standing.values if one.label == label), role, name)


def test_compile_names_some_values_and_leaves_the_others(taught):
    path = taught()
    flags = ["--param", "tool=Bellows", "--param", "cost=275", "--constant", "note", "--param", "who=Grace Hopper"]
    assert wellworn("compile", "price.trace", *flags).exit_code == 0
    assert examples(path) == {"tool": "Bellows", "who": "Grace Hopper", "due": "04/04/2027", "cost": "275"}
    assert "with: Ask ${who} first" in path.read_text()
    assert write_workflow(path.with_suffix(".trace"), path.with_stem("again")).file.text == path.read_text()
    files = [path.read_bytes(), path.with_suffix(".trace").read_bytes()]
    for flag, value, words in (
        ("--param", "size=Large", "No step of the recording has 'Large'"),
        ("--param", "Due=275", "Another value is called Due"),
        ("--constant", "size", "There is no parameter size"),
    ):
        done = wellworn("compile", "price.trace", flag, value)
        assert (done.exit_code, words in done.output) == (2, True)
    assert files == [path.read_bytes(), path.with_suffix(".trace").read_bytes()]


def test_a_box_keeps_its_parameter_under_any_name_and_a_secret_is_renamed(taught):
    files = EarlierFiles.named(taught(), None)
    review = files.open()
    for label, role, name in (("New", "parameter", "b"), ("On sale", "parameter", "a"), ("PIN", "row_secret", "pin")):
        set_value(review, label, role, name)
    with pytest.raises(BadInput, match="cannot be set in this way"):
        set_value(review, "PIN", "constant", "")
    workflow = files.save(review).file.workflow
    steps = {'check checkbox "On sale" with ${a}', 'check checkbox "New" with ${b}', 'fill textbox "PIN" with ${pin}'}
    assert (steps - set(map(str, workflow.steps)), workflow.row_secrets) == (set(), ["pin"])
    assert compile_trace(read_trace(files.trace), name="price").workflow == workflow


def test_a_secret_leaves_the_choices_that_named_it(taught):
    files = EarlierFiles.named(path := taught(), None)
    review = files.open()
    set_value(review, "Note", "parameter", "remark")
    files.save(review)
    review = files.open()
    set_value(review, "Note", "secret", "remark")
    files.save(review)
    assert "Hopper" not in path.read_text() + gzip.decompress(files.trace.read_bytes()).decode()
    assert workflow_file.load(path).workflow.secrets == ["password", "remark"]


@pytest.mark.parametrize("when", ["before", "during"])
def test_an_edit_is_never_overwritten(taught, when):
    path = taught()
    edited = "# Ask the office.\n" + path.read_text().replace("irreversible: save", "irreversible: reprices")
    trace, files = path.with_suffix(".trace").read_bytes(), EarlierFiles.named(path, None)
    if when == "before":
        path.write_text(edited)
    review = files.open()
    path.write_text(edited)
    set_value(review, "Item", "parameter", "tool")
    saved = files.save(review)
    assert (path.read_text(), path.with_suffix(".trace").read_bytes()) == (edited, trace)
    assert (saved.path, "tool" in examples(saved.path)) == (str(path.with_suffix(".reviewed.yaml")), True)
    assert ("# Ask the office." in saved.file.text and "reprices" in saved.file.text) == (when == "before")


def test_a_choice_that_an_edit_overrules_is_refused(taught):
    path = taught()
    path.write_text(path.read_text().replace('link "Bellows"', 'link "Anvil"'))
    review = EarlierFiles.named(path, None).open()
    with pytest.raises(BadInput, match="own edits decide"):
        set_value(review, "Item", "parameter", "tool")


def test_the_terminal_asks_what_the_page_asks_and_the_trace_keeps_the_answers(taught, monkeypatch):
    path, tried = taught({"due": "2027-04-04", "price": "275"}), []
    assert "needs a window or a terminal" in wellworn("review", "price.yaml", "--terminal").output
    for module in (recording, trace_output):
        monkeypatch.setattr(module, "has_terminal", lambda: True)
    monkeypatch.setattr(review_terminal, "try_at_terminal", lambda *_: tried.append(True) or [])  # as if skipped
    answers = {
        "Item": ["parameter", "1", "tool"],
        "Note": ["parameter", "2nd", "parameter", ""],  # the first name is refused
        "Due, PIN and the boxes": [""] * 6,
        "Price": ["constant"],
        "Which comes first?": ["2"],
        "Try it out now?": [""],
        "Now": ["save", "y"],
    }
    keys = "".join(f"{key}\n" for keys in answers.values() for key in keys)
    assert wellworn("review", "price.yaml", "--terminal", keys=keys).exit_code == 0
    assert (examples(path), tried) == (
        {"tool": "Bellows", "note": "Ask Grace Hopper first", "due": "2027-04-04"},
        [True],
    )
    assert path.with_suffix(".csv").read_text("utf-8-sig") == "tool,note,due\n"
    assert "${due|date %m/%d/%Y}" in write_workflow(path.with_suffix(".trace")).file.text


def test_an_answer_to_compile_is_not_asked_for_again(taught):
    trace = taught({"due": "2027-04-04"}).with_suffix(".trace")
    answered = write_workflow(trace, ask=lambda question, answers: answers.index("The day")).file.text
    assert "${due|date %d/%m/%Y}" in answered
    assert write_workflow(trace, ask=lambda *_: pytest.fail("It asked again.")).file.text == answered


def test_a_filters_link_becomes_a_parameter_and_the_count_is_the_filtered_one(pages, stored_trace):
    def report(query):
        rows = "".join(f"<tr><td>{query.get('team', 'Any')} {n}</td><td>{n}</td></tr>" for n in range(3))
        filters = '<nav><a href="?team=Sales">Sales</a> <a href="?team=Support">Support</a></nav>'
        table = f"<table><thead><tr><th>Name</th><th>Desk</th></tr></thead>{rows}</table>"
        return f'{filters}<p><a href="/">40 total</a></p><p>0 of 3 selected</p>{table}<p>3 people</p>'

    async def perform(page):
        async with page.expect_navigation():
            await page.get_by_role("link", name="Sales").click()

    pages["/"] = report
    review = Review(Standing(read_trace(stored_trace(pages.url, perform))), {})
    review.choose(next(review.standing.questions()).options[0].choice)
    set_value(review, "Team", "parameter", "team")
    *way, read = review.standing.file.workflow.steps
    assert ("${team}" in str(way[-1]), "people" in read.total, read.columns) == (True, True, ["Name", "Desk"])
    assert review.standing.previews[0].rows[0] == ["Sales 0", "0"]
