"""Looks for records beyond a list's first page. The recording seldom shows one, and runs will need them."""

from contextlib import suppress

from playwright.async_api import Error as PlaywrightError

from wellworn.compiler.classify.effects import is_same_list
from wellworn.compiler.steps.reads import next_page
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.values.addresses import Addresses
from wellworn.core.run_errors import RunStopped
from wellworn.engine.tryout.draft import Draft
from wellworn.engine.tryout.lookalikes import Lookalike, Spot, on_page
from wellworn.engine.tryout.walk import Pass
from wellworn.replayer.page.tables import pages
from wellworn.replayer.page.tabs import FrameGone

FEWEST_ON_A_FULL_PAGE = 3


async def beyond_the_first_page(draft: Draft, made: Pass, spots: list[Spot], near: list[Lookalike]) -> list[Lookalike]:
    """The records on the second page of the list that showed `near`. Empty if it has none, or cannot be turned."""
    view = near[0].view if len(near) >= FEWEST_ON_A_FULL_PAGE else None
    if view is None or view.event.frame or Addresses(draft.line, draft.flow).is_of_one_record(view.url):
        return []
    if (pager := next_page(Namer(draft.line, draft.flow, view))) is None:
        return []
    side = await made.session.prover.side.actions()
    seen, held = [one.values for one in near], made.screen.has_held
    with suppress(RunStopped, PlaywrightError, FrameGone):
        await side.finder.tabs.open(view.url)
        await side.finder.shows(pager, side.finder.patience)
        turned = pages(side.finder, pager, side.click)
        for _ in ("first", "second"):
            await anext(turned, None)
        found = on_page(spots, draft.flow, await side.finder.snapshot(), is_same_list=is_same_list(view, spots[0].view))
        return [Lookalike(values, None) for values in found if values not in seen and made.screen.has_held == held]
    return []
