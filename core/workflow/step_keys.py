"""Which keys have an effect with which action. Any other key is an error, since it would be silently ignored."""

from collections.abc import Iterator

from wellworn.core.workflow.model import ACTIONS, TARGET_ACTIONS, Step, Workflow
from wellworn.core.workflow.shorthand import Place
from wellworn.core.workflow.walk import parts

_ON_A_PAGE = ("open", *TARGET_ACTIONS, "press")
_BUT_BLOCKS = tuple(action for action in ACTIONS if action not in ("each", "if"))
_ACTIONS_OF = {
    "in": (*TARGET_ACTIONS, "press"),
    "with": ("fill", "select", "upload", "check"),
    "to": ("drag",),
    "how": ("click", "download", "fill"),
    "as": ("fill", "read", "each", "call", "let"),
    "columns": ("read",),
    "next": ("read", "if"),
    "total": ("read",),
    "empty": ("read",),
    "optional": (*TARGET_ACTIONS, "press"),
    "opens_tab": _ON_A_PAGE,
    "dialogs": _ON_A_PAGE,
    "before": (*_BUT_BLOCKS, "if"),
    "after": _BUT_BLOCKS,
}


def idle_keys(workflow: Workflow) -> Iterator[tuple[Place, str]]:
    """The place of each key that has no effect, and the error message for it."""
    for place, step in parts(workflow):
        if isinstance(step, Step):
            for key in step.model_dump(exclude_defaults=True):
                if why := _why_idle(step, key):
                    yield (*place, key), f"{key} has no effect here: {why}. Remove it."


def _why_idle(step: Step, key: str) -> str | None:
    if step.action not in _ACTIONS_OF.get(key, ACTIONS):
        return f"it does not go with {step.action}"
    if key in ("next", "total", "empty") and step.read and not step.reads_a_list:
        return "it goes with a read that has columns or fields"
    if key == "how" and step.fill and step.how != "calendar":
        return "fill takes only how: calendar"
    if key == "optional" and step.until:
        return "until waits for a target that is absent"
    if key == "optional" and step.target is None:
        return "the step has no target that could be absent"
    return None
