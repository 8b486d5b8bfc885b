"""Whether a list's page has loaded. One that has not shows nothing about its records."""

from collections.abc import Collection
from dataclasses import replace

from wellworn.core.run_errors import RunStopped, SignedOut
from wellworn.core.workflow.target import RECORD_ROLES, Target
from wellworn.replayer.page.aim import PageAnswer
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.problems import status_stop

SOCKET_DRAWING_S = 5


async def loaded_whole(finder: Finder, listed: Target | None = None, *, may_be_missing: bool = False) -> PageAnswer:
    """Waits for the tab, and for the frame of `listed`. Returns the state of the innermost.

    With `may_be_missing`, the caller deals with a page that was answered with a status from 400 to 499.
    """
    states = [await finder.rest(thorough=True)]
    if await finder.is_signed_out():
        raise SignedOut
    if listed and states[0].get("hasSocket") and await _is_drawn_late(finder, listed):
        states = [await finder.rest(thorough=True)]
    if listed and listed.split_frame()[1]:
        states.append(await finder.rest_around(listed))
    _refuse_unless_loaded(states, finder.tabs.url, may_be_missing=may_be_missing)
    return states[0] | {"missed": [request for state in states for request in state["missed"]]}


def _refuse_unless_loaded(states: list[PageAnswer], address: str, *, may_be_missing: bool) -> None:
    if any(state.get("problem") or state["failures"] or state["status"] >= 500 for state in states):
        raise RunStopped("unreachable", f"{address} did not load completely, so its list may be incomplete.")
    status, url = states[0]["status"], states[0]["url"]
    if not url.startswith("http"):
        raise RunStopped("unreachable", "A page of the list did not load, so the list is incomplete.")
    if status >= 400 and not may_be_missing:
        raise status_stop(status, url) or RunStopped("changed", f"{url} answered {status}, so it is not the list.")


async def _is_drawn_late(finder: Finder, listed: Target) -> bool:
    """Nothing says when a socket has brought the last part of a page. So a list with no record gets more time."""
    any_record = replace(listed, holding=(), places=())
    is_a_record = bool(listed.holding) or listed.kind in RECORD_ROLES
    if not is_a_record or await finder.shows(any_record):
        return False
    return await finder.shows(any_record, min(SOCKET_DRAWING_S, finder.patience))


def refuse_if_data_is_missing(state: PageAnswer, harmless: Collection[str] = ()) -> None:
    """For a list that shows no record: a request that failed may have been the one that brings them."""
    for request in (one for one in state["missed"] if one not in harmless):
        raise RunStopped(
            "unreachable",
            f"{request} failed, so the list may only seem empty. If the list does not need it, add it to `background`.",
        )
