"""The parts of a workflow file that need a browser. Other obstacles are found when its first rows run."""

from collections.abc import Iterator

from wellworn.core.workflow.model import Check, Step, Workflow, walk
from wellworn.core.workflow.walk import parts
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.replayer.direct.common_obstacles import NEEDS_A_DRAWN_PAGE, of_steps, of_the_whole

_DIRECT_ACTIONS = {
    "open",
    "click",
    "hover",
    "fill",
    "select",
    "check",
    "uncheck",
    "upload",
    "press",
    "read",
    "if",
    "let",
}
_WIDGET_PARTS = {"option", "menuitemcheckbox", "menuitemradio", "treeitem", "slider", "switch"}


def obstacles(workflow: Workflow) -> list[str]:
    """The reasons why the workflow needs a browser, each as a sentence."""
    checks = [part for _, part in parts([workflow.steps, workflow.final]) if isinstance(part, Check)]
    found = list(of_the_whole(workflow, [workflow.steps, [check for check in workflow.final if not check.backend]]))
    found += _of_the_proofs(workflow)
    found += of_steps(walk(workflow.steps), _of_a_step)
    found += of_steps((step for check in checks for step in check.steps), _of_a_proofs_step)
    found += filter(None, (_of_a_check(check, workflow) for check in checks))
    return list(dict.fromkeys(found))


def _of_the_proofs(workflow: Workflow) -> Iterator[str]:
    for write in WritePlan(workflow):
        if not write.proof and write.proves_final:
            yield "Its write has no proof on a fresh page or from a backend."
        elif not write.proof:
            yield f"It makes several writes, and a row could not go on in the browser until `{write.step}` is proved."


def _of_a_step(step: Step) -> str | None:
    kinds = [part.kind for part in step.target.chain()] if step.target else []
    if step.action not in _DIRECT_ACTIONS or step.how or step.opens_tab or step.reads_a_list:
        return NEEDS_A_DRAWN_PAGE
    if step.press and (step.press != "Enter" or not kinds):
        return NEEDS_A_DRAWN_PAGE
    if "frame" in kinds:
        return "is in a frame"
    if step.dialogs:
        return "opens a dialog, which needs a script"
    if step.optional:
        return "depends on whether a script shows its target"
    if step.click and kinds[0] in _WIDGET_PARTS:
        return "uses a widget, which needs a script"
    return _of_a_write(step) if step.irreversible else None


def _of_a_proofs_step(step: Step) -> str | None:
    """No row shows what a script does in the proof's tab."""
    if step.hover or (step.target and step.target.kind == "menuitem"):
        return NEEDS_A_DRAWN_PAGE
    return _of_a_step(step)


def _of_a_write(step: Step) -> str | None:
    if any(lookup.page_headers for lookup in step.ids.values()):
        return "looks up an id with headers that the page's script sets"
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
