"""What the site said to each write, so that a run can tell a complaint that the recording never had."""

import re

from wellworn.compiler.nodes import is_within
from wellworn.compiler.page_parts import is_notice
from wellworn.compiler.timeline import PageState, RecordedAction, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import words_in
from wellworn.core.page.complaints import is_complaint
from wellworn.core.page.snapshot import Node, lineage

SHORTEST_WORDING = 6
LONGEST_CONFIRMATION = 120
_NOT_SPEECH = {"link", "button", "option", "heading", "row", "term", "definition"}


def note_replies(line: Timeline, flow: Flow, task: list[RecordedAction]) -> None:
    for move in (move for move in task if move.writes):
        errors = (text for view in (move.view, *line.views_of(move)) for text in _error_messages(view))
        move.step.usual_complaints = list(dict.fromkeys(filter(None, (own_wording(flow, text) for text in errors))))
        move.step.confirmed_by = _confirmation(line, flow, move)


def own_wording(flow: Flow, notice: str) -> str:
    """The longest part without a value, a number or a quotation."""
    written = flow.within(notice, short_too=True)
    parts = re.split(r"""\$\{[^}]*\}|\S*\d\S*|["'“„«‘].*?["'”“»’]""", written)
    return max((part.strip(" .!:,") for part in parts), key=len)


def _error_messages(view: PageState) -> list[str]:
    if view.words.isdisjoint(("error", "errors", "errorlist", "errornote", "invalid", "danger", "alarm")):
        return []
    marked = filter(is_complaint, view.page.root.iter())
    return [view.page.text(node) for node in marked if not is_within(node, tags=["tr"])]


def _confirmation(line: Timeline, flow: Flow, write: RecordedAction) -> str | None:
    """Words that the write brought, and that a fresh load of the same page lacks."""
    if (landing := line.outcome(write)) is None:
        return None
    fresh = [view for view in line.second_look if view.url == landing.url]
    lasting = [view.page.text(view.page.root) for view in (write.view, *fresh)]
    said = []
    for node, piece in _replies(write, landing, was_loaded_again=bool(fresh)):
        wording = own_wording(flow, piece).strip(' "“”')
        if _is_a_sentence(wording) and not any(wording in text for text in lasting):
            said.append((is_notice(node), len(wording), wording))
    return max(said)[-1] if said else None


def _replies(write: RecordedAction, landing: PageState, *, was_loaded_again: bool) -> list[tuple[Node, str]]:
    """The new texts that may be the site's answer to the write."""
    # Only on a page that was loaded anew is plain text a reply. A script also redraws its form.
    may_be_plain = (was_loaded_again or landing.url == write.url) and landing.document != write.document
    return [
        (node, piece)
        for node, piece in landing.page.pieces
        if piece not in write.view.page.by_text and len(piece) < LONGEST_CONFIRMATION
        if (may_be_plain or is_notice(node)) and _is_speech(node)
    ]


def _is_a_sentence(wording: str) -> bool:
    """Some scripts put no space between words."""
    return len(wording) >= SHORTEST_WORDING and (" " in wording or not wording.isascii())


def _is_speech(node: Node) -> bool:
    return not any(outer.get("role") in _NOT_SPEECH or _may_be_an_error(outer) for outer in lineage(node))


def _may_be_an_error(node: Node) -> bool:
    """A page may show a notice of a broken connection for a moment while it starts."""
    return is_complaint(node) or "error" in words_in(node.get("class", ""))
