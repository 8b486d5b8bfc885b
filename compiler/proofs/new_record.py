"""A page with the right values may be that of an older record, or of one that is still a draft."""

import re
from collections.abc import Iterator

from wellworn.compiler.nodes import is_within
from wellworn.compiler.page_parts import is_notice
from wellworn.compiler.proofs.evidence import Evidence
from wellworn.compiler.steps.checks import showing
from wellworn.compiler.steps.complaints import SHORTEST_WORDING, own_wording
from wellworn.compiler.timeline import PageState
from wellworn.core.page.snapshot import Node, Snapshot
from wellworn.core.records.replies import names_a_state
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import ANY

_STATE = re.compile(r"(?:(\w+): )?([^\W\d_]+(?: [^\W\d_]+){0,2})")


def with_notice_of_a_new_record(proof: list[Check], evidence: Evidence) -> list[Check]:
    """Where no list is counted, only the site's own words tell a new record from an identical old one."""
    write, landing = evidence.write, evidence.line.outcome(evidence.write)
    if not _is_uncounted(proof) or landing is None or landing.document == write.document or write.opens_tab:
        return proof  # a script's notice goes away by itself
    for piece in _new_notices(evidence, landing):
        wording = own_wording(evidence.flow, piece)
        if len(wording) >= SHORTEST_WORDING:
            said = evidence.namer(landing).framed(Target("text", f"{ANY}{wording}{ANY}"))
            return [*proof, Check(shows=[str(said)])]
    return proof


def _is_uncounted(proof: list[Check]) -> bool:
    return any(check.created for check in proof) and not any(check.listed for check in proof)


def _new_notices(evidence: Evidence, landing: PageState) -> list[str]:
    """The notices that the page had from the start, and that neither the form nor a fresh load has."""
    drawn = next(view for view in evidence.after if view.document == landing.document).page
    lasting = _lasting_texts(evidence, landing)
    new = [(node, piece) for node, piece in landing.page.pieces if piece not in lasting and piece in drawn.by_text]
    return [piece for node, piece in new if is_notice(node) and not is_within(node, roles=("link", "button"))]


def _lasting_texts(evidence: Evidence, landing: PageState) -> set[str]:
    fresh = [view for view in evidence.line.second_look if view.url == landing.url]
    return {piece for view in (evidence.write.view, *fresh) for _, piece in view.page.pieces}


def state_on(evidence: Evidence, view: PageState) -> list[Target]:
    """The words under a caption such as Status, if no later look at the page shows others."""
    looks = (*evidence.line.views, *evidence.line.second_look)
    later = [one for one in looks if one.order > view.order and one.url == view.url]
    for node, piece, state in _captioned_states(view.page):
        is_steady = all(piece in one.page.by_text for one in later)
        if is_steady and not evidence.flow.may_derive(state) and not is_notice(node):
            return [evidence.namer(view).framed(showing(node, template.escape(piece)))]
    return []


def _captioned_states(page: Snapshot) -> Iterator[tuple[Node, str, str]]:
    """Each text that gives a state: its element, the whole text, and the state without a caption before it."""
    for node, piece in page.pieces:
        if not (found := _STATE.fullmatch(piece)):
            continue
        caption = found[1] or page.captions[node].rstrip(" :")
        if names_a_state(caption) and " " not in caption and _may_be_a_value(node):
            yield node, piece, found[2]


def _may_be_a_value(node: Node) -> bool:
    is_a_caption = node.get("role") in ("term", "heading", "rowheader") or node.get("tag") in ("th", "label")
    return not is_a_caption and not is_within(node, roles=("link", "button", "option", "columnheader"))
