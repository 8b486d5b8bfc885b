"""A step is unfinished by the compiler's placeholder, and not by a site's own words."""

import pytest

from wellworn.core.errors import BadInput
from wellworn.core.workflow.unfinished import is_unfinished, refuse_if_it_would_stop_half_way
from wellworn.core.workflow.workflow_file import loads

WRITE = """{click: button "Pay", irreversible: pays, sends: POST /pay, proof: response}"""
UNFINISHED = [
    """{click: text "FIXME Next"}""",
    """{click: button "Next" in text "FIXME"}""",
    """{click: button "Next", before: [{shows: text "FIXME"}]}""",
]
FINISHED = ["""{click: link "FIXME list"}""", """{click: button "Next" in row with "FIXME"}"""]


def workflow_of(*steps):
    return loads(f"wellworn: 3\nname: pay\ntask: Pay\nsite: https://bank.example\nsteps: [{', '.join(steps)}]").workflow


@pytest.mark.parametrize("step", UNFINISHED)
def test_a_run_is_refused_only_if_a_write_comes_before_the_unfinished_step(step):
    assert is_unfinished(workflow_of(step).steps[0])
    refuse_if_it_would_stop_half_way(workflow_of(step, WRITE))
    with pytest.raises(BadInput, match="after its first write"):
        refuse_if_it_would_stop_half_way(workflow_of(WRITE, step))


@pytest.mark.parametrize("step", FINISHED)
def test_a_sites_own_word_leaves_a_step_finished(step):
    assert not is_unfinished(workflow_of(step).steps[0])
