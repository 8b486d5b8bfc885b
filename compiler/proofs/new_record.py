"""A page with the right values may be that of an older record, or of one that is still a draft."""

import re

from wellworn.compiler.page_parts import is_notice
from wellworn.compiler.proofs.evidence import Evidence
from wellworn.compiler.steps.checks import showing
from wellworn.compiler.steps.complaints import SHORTEST_WORDING, own_wording
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PageState
from wellworn.core.page.snapshot import lineage
from wellworn.core.records.replies import names_a_state
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import ANY

_STATE = re.compile(r"(?:(\w+): )?([^\W\d_]+(?: [^\W\d_]+){0,2})")


def with_notice_of_a_new_record(proof: list[Check], evidence: Evidence) -> list[Check]:
    """Where no list is counted, only the site's own words tell a new record from an identical old one."""
    write, landing = evidence.write, evidence.line.outcome(evidence.write)
    is_uncounted = any(check.created for check in proof) and not any(check.listed for check in proof)
    if not is_uncounted or landing is None or landing.document == write.document or write.opens_tab:
        return proof  # a script's notice goes away by itself
    page = landing.page
    drawn = next(view for view in evidence.after if view.document == landing.document).page
    fresh = [view for view in evidence.line.second_look if view.url == landing.url]
    lasting = {piece for view in (write.view, *fresh) for _, piece in view.page.pieces}
    for node, piece in page.pieces:
        wording = own_wording(evidence.flow, piece)
        is_control = any(outer.get("role") in ("link", "button") for outer in lineage(node))
        is_new = is_notice(node) and piece not in lasting and piece in drawn.by_text and not is_control
        if is_new and len(wording) >= SHORTEST_WORDING:
            said = Namer(evidence.line, evidence.flow, landing).framed(Target("text", f"{ANY}{wording}{ANY}"))
            return [*proof, Check(shows=[str(said)])]
    return proof


def state_on(evidence: Evidence, view: PageState) -> list[Target]:
    """The words under a caption such as Status, if no later look at the page shows others."""
    page = view.page
    later = [one for one in (*evidence.line.views, *evidence.line.second_look) if one.order > view.order]
    for node, piece in page.pieces:
        found = _STATE.fullmatch(piece)
        caption = found[1] or page.captions[node].rstrip(" :") if found else ""
        is_control = any(outer.get("role") in ("link", "button", "option", "columnheader") for outer in lineage(node))
        is_its_value = node.get("role") not in ("term", "heading", "rowheader") and node.get("tag") not in (
            "th",
            "label",
        )
        if not (found and names_a_state(caption) and " " not in caption and is_its_value) or is_control:
            continue
        is_steady = all(piece in one.page.by_text for one in later if one.url == view.url)
        if is_steady and not evidence.flow.may_derive(found[2]) and not is_notice(node):
            return [Namer(evidence.line, evidence.flow, view).framed(showing(node, template.escape(piece)))]
    return []
