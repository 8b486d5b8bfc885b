"""Which workflows may stay on their page. All that they take from an old page must be checked by the guard."""

from wellworn.core.workflow.check_kinds import AtAddress, conditions_of
from wellworn.core.workflow.coverage import unbound_parameters
from wellworn.core.workflow.model import Check, Step, Workflow
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.replayer.staying.sources import Task

_ENTERING = ("click", "hover", "fill", "select", "check", "uncheck", "press")
_MENUS = ("link", "menuitem", "tab", "treeitem")


def may_stay(workflow: Workflow) -> bool:
    """Whether it opens a page, enters values, and ends with one write that the site's records prove."""
    if workflow.other_logins or len(workflow.writes) != 1 or unbound_parameters(workflow):
        return False
    (first, *others), [write] = workflow.steps, WritePlan(workflow)
    is_one_request = len(write.step.sends) == 1 and not write.step.sends[0].loose
    is_guarded = is_one_request and write.is_last_step and bool(write.step.click or write.step.press)
    is_proved = bool(write.proof) and all(check.is_proof for check in (*write.proof, *workflow.final))
    on_the_way = [check for step in workflow.steps for check in (*step.before, *step.after)]
    return (
        bool(first.open and not first.may_write and is_guarded and is_proved)
        and not _may_replace_a_record(workflow)
        and all(map(_only_enters, others))
        and all(_is_about_the_row(check, workflow) for check in on_the_way)
    )


def only_leads_on(step: Step) -> bool:
    """Whether the step is a click in a menu, and the same in every row."""
    is_in_a_menu = bool(step.click) and step.target is not None and step.target.kind in _MENUS
    return is_in_a_menu and not (names_in(step) or step.irreversible or step.dialogs)


def _may_replace_a_record(workflow: Workflow) -> bool:
    """Such a write erases what it leaves out. An old page may lack a new field, which the proof's data may not show."""
    task = Task.of(workflow, set())
    return not (task.only_adds or task.sends.method in ("PATCH", "DELETE"))


def _only_enters(step: Step) -> bool:
    believes_the_page = step.as_ or step.optional or step.unless or step.untouched or step.fresh_form
    return step.action in _ENTERING and not (believes_the_page or step.opens_tab or step.may_write)


def _is_about_the_row(check: Check, workflow: Workflow) -> bool:
    """Any other check may be about a state, such as Draft, which an old page shows as it was."""
    if all(isinstance(condition, AtAddress) for condition in conditions_of(check)):
        return True
    targets = {str(step.target) for step in workflow.steps}
    is_own_value = check.value is None or check.value in targets or bool(names_in(check.equals))
    return is_own_value and not check.count and targets.issuperset(check.shows)
