"""Asks the site, as a guest, whether a form with a password is its login. Such a form may also create an account."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from wellworn.compiler.classify.login import SIGNS_IN
from wellworn.compiler.timeline import Timeline
from wellworn.core.run_errors import RunStopped
from wellworn.core.tried import Sighting
from wellworn.core.workflow.target import Target, parse_target
from wellworn.core.workflow.template import Values
from wellworn.engine.tryout.draft import Draft
from wellworn.engine.tryout.known_reads import KnownReads
from wellworn.engine.tryout.other_values import recorded_values
from wellworn.engine.tryout.stage import Stage

_PASSWORD_FIELD = Target("css", "input[type=password]")


async def refute_login(draft: Draft, stage: Stage, folder: Path) -> list[Sighting]:
    """The person was signed in from the start if a guest is sent to a login that the recording never showed."""
    decision = next((one for one in draft.decisions("login") if one.chosen == SIGNS_IN and not one.verdicts), None)
    if decision is None or _began_as_a_guest(draft.line):
        return []
    session, _ = await stage.new_session(draft.workflow, recorded_values(draft.workflow, folder), KnownReads(draft))
    with suppress(RunStopped):  # the first pass meets the same trouble, and tells of it
        await session.finder.tabs.open(draft.line.header.url)
        await session.finder.rest()
        is_elsewhere = _place(session.finder.tabs.url) not in {_place(view.url) for view in draft.line.views}
        if is_elsewhere and await session.finder.shows(_PASSWORD_FIELD):
            return [decision.verdict(SIGNS_IN, holds=False, evidence="a guest is sent to another form with a password")]
    return []


def _began_as_a_guest(line: Timeline) -> bool:
    """Whether the first address led to a form with a password. Another guest may be led to another language's."""
    first = line.moves[1].view
    return _place(first.url) != _place(line.header.url) and 'type="password"' in first.event.xml


async def is_surely_a_login(draft: Draft, stage: Stage, values: Values, known: KnownReads) -> bool:
    """It is a login if it gave a key, or if guests get it in place of the task's pages."""
    login, line = draft.workflow.login, draft.line
    if login is None or not known.logins or any(call.hands_a_key for call in known.logins):
        return True
    sign = parse_target(login.when)
    inside = [view for view in line.second_look or line.views[-1:] if not view.page.find(sign.split_frame()[0], {})]
    session, _ = await stage.new_session(draft.workflow, values, known)
    for view in inside:
        await session.finder.tabs.open(view.url)
        if await session.finder.shows(sign, 1) or (await session.finder.rest())["status"] in (401, 403):
            return True
    return False


def _place(url: str) -> tuple[str, ...]:
    """A login's address may hold a number for the visit, in its path too."""
    parts = urlsplit(url)
    route = f"{parts.path}/{parts.fragment.partition('?')[0]}"
    return parts.netloc, *(part for part in route.split("/") if not any(map(str.isdigit, part)))
