"""Finds the check of a write's proof that cannot be read before the write, as when its list has moved."""

from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.model import HERE, Backend, Check
from wellworn.core.workflow.walk import slot_names, templates
from wellworn.replayer.session import Session


def can_be_read_now(checks: list[Check], session: Session) -> bool:
    """Whether the run has their values, and they are not about the page of the write."""
    return slot_names(checks) <= session.values.keys() and all(check.load != HERE for check in checks)


def can_move(check: Check) -> bool:
    """Only a count can be taken on another list."""
    return isinstance(check.backend, Backend) or bool(check.load and check.count)


async def unread_check(checks: list[Check], stop: RunStopped, session: Session) -> Check | None:
    """The check that the run has stopped at, if any: it fails in the same words again."""
    if stop.cause != "changed" or not slot_names(checks) <= session.values.keys():
        return None
    for check in checks:
        try:
            await session.prover.baseline([check], session.finder.tabs.url)
            await refuse_missing_lists([check], session)
        except RunStopped as again:
            if again.message == stop.message:
                return check
    return None


async def refuse_missing_lists(checks: list[Check], session: Session) -> None:
    """Loads the lists that a replay reads only after its write. On a site that has changed, they may have moved."""
    for check in filter(_is_a_list_without_baseline, checks):
        if can_be_read_now([check], session):
            await session.prover.read(check, "", None)


def _is_a_list_without_baseline(check: Check) -> bool:
    """A page that a value names, or that steps lead to, may exist only after the write."""
    if not (check.one and check.load) or check.steps or template.names(check.load.partition("?")[0]):
        return False
    return not any(template.needs_an_id(text) for _, text in templates(check))
