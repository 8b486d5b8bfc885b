"""Looks for a write's result where the recording ended without showing it.

The way to the record is taken once more, with the recorded values. These are the pages that the person opened, as
they are now.
"""

from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError

from wellworn.compiler.steps.checks import keys_of
from wellworn.compiler.steps.reads import next_page
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import RecordedAction
from wellworn.core.page.snapshot import Snapshot
from wellworn.core.records.on_pages import record_of
from wellworn.core.run_errors import RunStopped
from wellworn.core.tried import LaterPage
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.template import is_distinctive
from wellworn.core.workflow.walk import names_in
from wellworn.engine.tryout.draft import Draft
from wellworn.engine.tryout.veil import Veil
from wellworn.engine.tryout.walk import Pass
from wellworn.replayer.page.further_pages import MOST_FURTHER_PAGES
from wellworn.replayer.page.tables import pages
from wellworn.replayer.page.tabs import FrameGone


def end_of_the_way(draft: Draft) -> Callable[[Step], bool]:
    """The way ends where the form is first filled in. Such a page would show a value that is not stored."""
    moves = draft.compiled.moves
    write = next(move for move in moves if move.writes)
    keys = keys_of(moves)

    def is_beyond(step: Step) -> bool:
        if (move := draft.move_of(step)) is None or move.signs_in or move not in draft.compiled.task:
            return False
        is_on_the_form = (move.document, move.url) == (write.document, write.url)
        is_a_search = move.verb == "fill" and bool(names_in(step.with_) & keys)
        enters = (move.sets_a_value and not is_a_search) or bool(set(move.picked_by) - keys)
        return bool(step.irreversible) or (is_on_the_form and enters)

    return is_beyond


async def later_pages(draft: Draft, made: Pass, veil: Veil) -> list[LaterPage]:
    """`made` has gone the way. A click that only opened a menu brings no page."""
    found: dict[str, LaterPage] = {}
    for seen in made.pages:
        move = draft.move_of(seen.step)
        if move and (move.calls or move.verb in ("open", "fill", "press") or seen.url != move.url):
            page = LaterPage(move=move.order, url=veil.masked(seen.url), xml=veil.masked_page(Snapshot(seen.xml)))
            found[page.url] = page
    if not any(_records_with_a_new_value(draft, Snapshot(page.xml)) for page in found.values()):
        for page in reversed(found.values()):
            if (further := await _further_in_its_list(draft, made, page, veil)) is not None:
                page.xml = further
                break
    return list(found.values())


async def _further_in_its_list(draft: Draft, made: Pass, first: LaterPage, veil: Veil) -> str | None:
    """The page of the list that has the new record. The person has not seen its other records."""
    view = next((view for view in reversed(draft.line.views) if view.url == first.url and not view.event.frame), None)
    pager = next_page(Namer(draft.line, draft.flow, view)) if view else None
    if pager is None:
        return None
    side = await made.session.prover.side.actions()
    with suppress(RunStopped, PlaywrightError, FrameGone):
        await side.finder.tabs.open(first.url)
        await side.finder.shows(pager, side.finder.patience)
        turned = pages(side.finder, pager, side.click)
        for _ in range(MOST_FURTHER_PAGES + 1):
            await anext(turned, None)
            page = await side.finder.snapshot()
            if records := _records_with_a_new_value(draft, page):
                veil.allow(records)
                return veil.page(page)
    return None


def _records_with_a_new_value(draft: Draft, page: Snapshot) -> list[str]:
    typed = [move.action.value for move in draft.compiled.moves if _is_typed_for_a_write(draft, move)]
    records = (record_of(node) for node, piece in page.pieces if any(text in piece for text in typed))
    return [page.text(record) for record in records if record is not None]


def _is_typed_for_a_write(draft: Draft, move: RecordedAction) -> bool:
    writes = (call for one in draft.compiled.moves for call in one.writes)
    is_telling = move.verb == "fill" and is_distinctive(move.action.value) and not move.is_choice
    return is_telling and any(call.carried(move.texts) for call in writes)
