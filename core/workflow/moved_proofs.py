"""Compares a repair with its original. A redesign may move a list, and a proof that follows it is no weaker."""

from wellworn.core.workflow import template
from wellworn.core.workflow.compare import breaches
from wellworn.core.workflow.model import Backend, Check, Workflow
from wellworn.core.workflow.moved_writes import as_if_at_old_addresses
from wellworn.core.workflow.origins import origins_of
from wellworn.core.workflow.target import parse_target


def breaches_of_repair(old: Workflow, new: Workflow) -> list[str]:
    return breaches(old, as_if_unmoved(old, as_if_at_old_addresses(old, new)))


def as_if_unmoved(old: Workflow, new: Workflow) -> Workflow:
    """`new`, with the old proof wherever its own counts the same records in another place of the same site."""
    unmoved = new.model_copy(deep=True)
    if set(origins_of(new)) <= set(origins_of(old)):
        for before, now in zip(_proofs(old), _proofs(unmoved), strict=False):
            for at, (was, check) in enumerate(zip(before, now, strict=False)):
                if _has_only_moved(was, check):
                    now[at] = was
    return unmoved


def _proofs(workflow: Workflow) -> list[list[Check]]:
    return [workflow.final, *(step.proof if isinstance(step.proof, list) else [] for step in workflow.writes)]


def _has_only_moved(was: Check, now: Check) -> bool:
    old, new = _counted(was), _counted(now)
    if old is None or new is None or old[0] != new[0]:
        return False
    if not set(was.shows) <= set(now.shows) or (was.value, was.equals, was.url) != (now.value, now.equals, now.url):
        return False
    if old[0] == "none":  # asking for more, or on fewer pages, makes a record easier to miss
        return old[1] == new[1] and bool(now.next or not was.next)
    return old[1] <= new[1]


def _counted(check: Check) -> tuple[str, set[str]] | None:
    """How a proof counts, and the values and fixed texts of the records that it counts."""
    if isinstance(backend := check.backend, Backend):
        count, texts = backend.count, [*backend.fields.values(), *backend.has.values()]
    elif check.is_proof and check.count:
        parts = parse_target(getattr(check, check.count)).chain()
        named = [text for part in parts for text in part.alone().templates()]
        count, texts = check.count, [*named, *check.has.values()]
    else:
        return None
    asked = {one for text in texts for one in map(template.slot, template.names(text))}
    fixed = {text for text in texts if not template.names(text)}
    return (count, asked | fixed) if count and asked else None
