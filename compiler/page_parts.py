"""What a page's parts are, apart from its records: choices, notices and overlays."""

from wellworn.compiler.words import NOTICE, words_in
from wellworn.core.page.healing import is_stable
from wellworn.core.page.snapshot import Node, lineage
from wellworn.core.records.on_pages import stable_classes
from wellworn.core.workflow.target import KINDS, Target

CHOICE_ROLES = {"option", "treeitem", "radio", "checkbox", "menuitemradio", "menuitemcheckbox"}
_LIVE_ROLES = {"alert", "status", "alertdialog", "tooltip"}


def name_by_markup(node: Node) -> str:
    """For an element that has no label."""
    own = [node.get("placeholder", ""), node.get("title", ""), node.get("field", ""), node.get("id", "")]
    steady = [text for text in (*own[:2], *filter(is_stable, own[2:]), *stable_classes(node)) if len(text) > 2]
    by_role = {"searchbox": "search", "spinbutton": "number", "combobox": "choice", "heading": "title"}
    return next(iter(steady), by_role.get(node.get("role", ""), "text"))


def kind_of(node: Node) -> Target:
    """The element's kind, without anything that distinguishes it from similar elements."""
    if node.get("role") in KINDS:
        return Target(node.get("role", ""))
    return Target("css", next((f".{word}" for word in stable_classes(node)), node.get("tag", "")))


def is_notice(node: Node) -> bool:
    """Whether the element is a message about what just happened. That does not show what is stored."""
    for depth, outer in enumerate(lineage(node)):
        if outer.get("tag") == "tr":
            return False
        is_live = outer.get("role") in _LIVE_ROLES or (outer.get("live", "off") != "off" and depth < 3)
        if is_live or (depth < 4 and NOTICE & words_in(f"{outer.get('class', '')} {outer.get('id', '')}")):
            return True
    return False


def overlay_of(node: Node) -> Node | None:
    above = list(node.iterancestors())
    dialogs = (outer for outer in above if outer.get("role") in ("dialog", "alertdialog"))
    return next(dialogs, next((outer for outer in above if "floats" in outer.attrib), None))
