"""Waits for the request that brings a page's list. Before its reply, the list would look empty."""

from wellworn.core.run_errors import RunStopped, SignedOut
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.request import url_matches
from wellworn.core.workflow.target import parse_target
from wellworn.replayer.page.aim import PageAnswer
from wellworn.replayer.page.finder import Finder

MOST_REQUESTS = 300


async def has_fetched(finder: Finder, check: Check) -> bool:
    return _lists_the_fetch(finder, await finder.ask("answered", {"since": 0, "timing": finder.timing(0)}), check)


async def wait_for_fetch(finder: Finder, check: Check) -> None:
    target, seen = parse_target(getattr(check, check.count or "value") or "text"), 0
    while True:
        timing = finder.timing(finder.patience if seen else 0)
        answer = await finder.ask_about(target, "answered", since=max(0, seen - 1), timing=timing)
        if _lists_the_fetch(finder, answer, check):
            return
        if await finder.is_signed_out():
            raise SignedOut
        if seen and (answer.get("problem") or seen > MOST_REQUESTS):
            raise RunStopped("changed", f"The page never fetched its list with {check.fetches}.")
        seen = max(seen, 1) + len(answer.get("requests", []))


def _lists_the_fetch(finder: Finder, answer: PageAnswer, check: Check) -> bool:
    """Whether the request under `fetches` is among those that the page reports as answered."""
    method, address = (check.fetches or "").split(" ", 1)
    urls = [url for verb, url in answer.get("requests", []) if verb == method]
    return any(url_matches(address, finder.workflow.site, finder.values, url) for url in urls)
