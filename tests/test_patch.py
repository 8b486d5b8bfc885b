"""A repair changes what it must, and leaves a person's comments and layout."""

import pytest
from outputs import EXPECTED

from wellworn.core.result import Heal
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.patch import revised, with_heals
from wellworn.core.workflow.workflow_file import loads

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
