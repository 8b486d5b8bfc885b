"""The parts of a workflow file that need a browser. Other obstacles are found when its first rows run."""

from collections.abc import Iterator

from wellworn.core.workflow.model import SAFE_METHODS, Check, Step, Workflow, most_writes
from wellworn.core.workflow.request import SOCKET
from wellworn.core.workflow.walk import names_in, parts
from wellworn.core.workflow.write_plan import WritePlan

_DIRECT_ACTIONS = {"open", "click", "fill", "select", "check", "uncheck", "press", "read", "if", "let"}
_WIDGET_PARTS = {"option", "menuitem", "menuitemcheckbox", "menuitemradio", "treeitem", "slider", "switch"}


def obstacles(workflow: Workflow) -> list[str]:
    """The reasons why the workflow needs a browser, each as a sentence."""
    found = list(_of_the_whole(workflow))
    for _, part in parts([workflow.steps, workflow.final]):
        if isinstance(part, Step) and (fault := _of_a_step(part) or _of_a_write(part)):
            found.append(f"`{part}` {fault}.")
        elif isinstance(part, Check) and (fault := _of_a_check(part, workflow)):
            found.append(fault)
    return list(dict.fromkeys(found))


def _of_the_whole(workflow: Workflow) -> Iterator[str]:
    if workflow.other_logins:
        yield "It works on several sites."
    if most_writes(workflow.steps) > 1:
        yield "It makes several writes, and after the first a row could not go back to the browser."
    if any(not write.proof for write in WritePlan(workflow)):
        yield "Its write has no proof on a fresh page or from a backend."
    if names_in([workflow.steps, [check for check in workflow.final if not check.backend]]) & {*workflow.secrets}:
        yield "It uses a secret outside its login."


def _of_a_step(step: Step) -> str | None:
    kinds = [part.kind for part in step.target.chain()] if step.target else []
    if step.action not in _DIRECT_ACTIONS or step.how or step.opens_tab or step.reads_a_list:
        return "needs a drawn page"
    if step.press and (step.press != "Enter" or not kinds):
        return "needs a drawn page"
    if "frame" in kinds:
        return "is in a frame"
    if step.may_write:
        return "may write, and after it a row could not go back to the browser"
    if step.dialogs:
        return "opens a dialog, which needs a script"
    if step.optional:
        return "depends on whether a script shows its target"
    if step.click and kinds[0] in _WIDGET_PARTS:
        return "uses a widget, which needs a script"
    return None


def _of_a_write(step: Step) -> str | None:
    if not step.irreversible:
        return None
    if not step.sends:
        return "makes a write that the guard cannot see"
    if any(lookup.page_headers for lookup in step.ids.values()):
        return "looks up an id with headers that the page's script sets"
    if len(step.sends) > 1:
        return "sends several requests"
    if step.sends[0].method in (*SAFE_METHODS, SOCKET):
        return f"writes by {step.sends[0].request}, which is not a form"
    if not (step.click or step.press):
        return "is saved by a script as soon as the field changes"
    return None


def _of_a_check(check: Check, workflow: Workflow) -> str | None:
    if check.fetches:
        return f"Its proof's list is drawn by a script, from {check.fetches}."
    if isinstance(check.backend, str):
        return f"Its proof is the function {check.backend}."
    if check.backend and check.backend.page_headers:
        return "Its proof needs headers that the page's script sets."
    if check.none and not (check.is_proof and workflow.writes):
        return f"It checks that there is no {check.none}, which would always pass if a script draws that element."
    return None
