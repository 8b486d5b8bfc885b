"""An agent's write is made before its proof is known. So the count before the write comes from the recorded pages."""

from dataclasses import dataclass

from wellworn.core.page.snapshot import Snapshot
from wellworn.core.trace import Page
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import Counted, conditions_of
from wellworn.core.workflow.model import HERE, Check
from wellworn.core.workflow.request import absolute, url_matches
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.further_pages import may_have_further_pages


@dataclass(frozen=True)
class Baseline:
    count: int
    is_whole: bool  # False if it is the count of a first page, and the list may go on


def recorded_baseline(check: Check, pages: list[Page], here: str, finder: Finder) -> Baseline | None:
    """Counts as the proof will count. None if the proof's page is not among these."""
    counted = next(one for one in conditions_of(check) if isinstance(one, Counted))
    if check.steps or counted.target.split_frame()[1]:
        return None
    values = finder.values
    if not (seen := _pages_of(check, pages, here, finder)):
        return None
    query, has = counted.target.query(values, in_parts=True), finder.patterns(counted.has, in_any_case=True)
    # The highest count, since a page may have been recorded before its list had loaded.
    count = max(sum(page.row_has(row, has) for row in page.matching(query)) for page in seen)
    pager = counted.next_page
    goes_on = pager and any(page.find(pager, values) or may_have_further_pages(page) for page in seen)
    return Baseline(count, is_whole=not goes_on)


def _pages_of(check: Check, pages: list[Page], here: str, finder: Finder) -> list[Snapshot]:
    """Those at the address that the check loads, with no further filter in their query."""
    site = finder.workflow.site
    address = template.escape(here) if check.load == HERE else absolute(check.load or "", site)
    return [
        Snapshot(page.xml)
        for page in pages
        if url_matches(address, site, finder.values, page.url) and page.url.count("=") == address.count("=")
    ]
