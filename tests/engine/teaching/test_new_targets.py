"""A target that a person picks for one step."""

from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.target import parse_target
from wellworn.engine.teaching.showing_again import with_target

WIZARD = """wellworn: 3
name: wizard
task: Go through the wizard
site: http://localhost
steps:
  - open: /
  - click: button "Next"  # to the address
  - click: button "Next"
  - click: button "Done"
"""


def test_only_its_step_changes_where_another_has_the_same_target():
    text = with_target(workflow_file.loads(WIZARD), 2, parse_target('link "Review" in navigation'))
    targets = [str(step.target) for step in workflow_file.loads(text).workflow.steps[1:]]
    assert targets == ['button "Next"', 'link "Review" in navigation', 'button "Done"']
    assert "# to the address" in text
