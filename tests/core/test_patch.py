"""A repair changes what it must, and leaves a person's comments and layout."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.outputs import EXPECTED
from tests.support.strategies import steps, templates, workflows
from wellworn.core.result import Heal
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.patch import revised, with_heals
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.workflow_file import dumps, loads

TEXT = (EXPECTED / "everything.yaml").read_text(encoding="utf-8")
COMMENTS = ["# Every part", "# The shop opens", '# not "Reorder"', "# stays"]
HEAD = "wellworn: 1\nname: t\ntask: T\nsite: http://a\nsteps:\n"


@pytest.mark.parametrize(
    ("was", "now", "old", "new"),
    [
        ('textbox "Day"', 'textbox "Date"', '"Day"', '"Date"'),
        (
            'link "Order" in row with "${customer}"',
            'link "Buy" in row with "${customer}"',
            'link "Order"',
            'link "Buy"',
        ),
        ('list "Extras"', 'list "More"', '"Extras"', '"More"'),
    ],
)
def test_a_heal_changes_only_the_target(was, now, old, new):
    assert with_heals(TEXT, [Heal(was=was, now=now)]) == TEXT.replace(old, new)


@pytest.mark.parametrize("name", ["No. #3", "a: b", "x, y", "it's {so}", "[会]"])
def test_a_healed_name_stays_text(name):
    now = f'textbox "{name}"'
    workflow = loads(with_heals(TEXT, [Heal(was='textbox "Day"', now=now)])).workflow
    assert (workflow.steps[5].fill, workflow.steps[10].before[0].value) == (now, now)
    assert now in workflow.fingerprints


@pytest.mark.parametrize(
    "step",
    [
        '- click: link "A"\n  in: dialog  # ours\n  optional: true\n',
        '- in: dialog  # ours\n  click: link "A"\n  optional: true\n',
        '- optional: true\n  click: link "A"\n  in: dialog  # ours\n',
        '- {click: link "A", in: dialog, optional: true}  # ours\n',
        '- {optional: true, click: link "A", in: dialog}  # ours\n',
    ],
)
def test_a_heal_may_drop_a_scope(step):
    text = with_heals(HEAD + step, [Heal(was='link "A" in dialog', now='link "B"')])
    assert (loads(text).workflow.steps, "# ours" in text) == ([Step(click='link "B"', optional=True)], True)


def test_a_revision_keeps_every_comment_and_every_untouched_line():
    file = loads(TEXT)
    assert revised(file, file.workflow) == TEXT
    for at in range(1, len(file.workflow.steps)):
        steps = [*file.workflow.steps[:at], Step(click='button "Go on"'), *file.workflow.steps[at:]]
        text = revised(file, file.workflow.model_copy(update={"steps": steps}))
        assert text.replace('  - click: button "Go on"\n', "") == TEXT


def test_a_replaced_step_leaves_its_comments():
    file = loads(TEXT)
    steps = [*file.workflow.steps[:2], Step(click='link "Buy"'), *file.workflow.steps[3:]]
    wanted = file.workflow.model_copy(update={"steps": steps, "fingerprints": {}})
    text = revised(file, wanted)
    assert loads(text).workflow.model_dump() == wanted.model_dump()
    assert all(comment in text for comment in COMMENTS)
    assert "    dialogs: [{says: 'Order for ${total}?'}]\n" in text


def test_a_file_that_leans_on_anchors_keeps_its_comments():
    file = loads(HEAD + '- click: &next link "Next"  # ours\n- click: *next\n')
    wanted = file.workflow.model_copy(update={"steps": [Step(open="/"), file.workflow.steps[1]]})
    text = revised(file, wanted)
    assert (loads(text).workflow.steps, "# ours" in text) == (wanted.steps, True)


@given(
    st.sampled_from(['- click: link "A"', "- click: 'link \"A\"'", r'- click: "link \"A\""', '- {click: link "A"}']),
    templates,
)
def test_any_name_can_be_healed_into_any_style(step, name):
    check_heal(step, name)


def test_a_name_with_an_emoji_and_an_unprintable_letter_can_be_healed_in():
    check_heal('- click: link "A"', "Plant\u00ad🌱")


def check_heal(step, name):
    start = HEAD.replace("steps:", "parameters: {x: {type: string}}\nsteps:")
    end = '  # ours\n- click: link "B"\n'
    now = str(Target("button", name))
    text = with_heals(start + step + end, [Heal(was='link "A"', now=now)])
    assert loads(text).workflow.steps == [Step(click=now), Step(click='link "B"')]
    assert text.startswith(start) and text.endswith(end)


@settings(max_examples=settings().max_examples // 2)
@given(workflows, st.lists(steps, max_size=2), st.data())
def test_any_revision_says_what_is_wanted_and_keeps_the_comments(workflow, new_steps, data):
    file = loads("# Ours\n" + dumps(workflow).replace("\n  - ", "\n  # A step\n  - "))
    start = data.draw(st.integers(1, len(workflow.steps)))
    end = data.draw(st.integers(start, len(workflow.steps)))
    wanted = workflow.model_copy(update={"steps": [*workflow.steps[:start], *new_steps, *workflow.steps[end:]]})
    text = revised(file, wanted)
    assert loads(text).workflow.model_dump() == wanted.model_dump()
    assert text.startswith("# Ours\n") and text.count("# A step\n") == len(workflow.steps)
