"""Turns the moves of each login into its block of the workflow."""

import re
from dataclasses import replace

from wellworn.compiler.nodes import is_within
from wellworn.compiler.page_parts import is_notice
from wellworn.compiler.steps.checks import showing
from wellworn.compiler.steps.tabs import with_tab_switches
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PageState, RecordedAction, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.words import WAY_OUT, has_digit
from wellworn.core.page.snapshot import Node
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Login, OtherLogin
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.target import Target, parse_target
from wellworn.core.workflow.walk import names_in

LONGEST_SIGN = 60


def own_login(moves: list[RecordedAction], start: str | None, namer: Namer, task: list[RecordedAction]) -> Login | None:
    if not moves:
        return None
    first_page = next((move.view for move in task[1:] if not move.view.event.frame), None)
    inside = _sign_of_the_account(moves, replace(namer, view=first_page)) if start and first_page else None
    return Login(at=start, when=_own_sign_of(moves, task), inside=inside, steps=with_tab_switches(moves))


def _sign_of_the_account(login: list[RecordedAction], namer: Namer) -> str | None:
    """A site may show its pages to guests too. Then only the account's name, or the way out, tells them apart."""
    names = [move.action.value for move in login if move.verb == "fill" and move.action.value]
    for node, piece in namer.page.pieces:
        is_named = any(re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", piece) for name in names)
        if is_named and _may_be_a_sign(node, piece, login[0]):
            return str(showing(node, namer.flow.within(piece, names_in([move.step for move in login]))))
    return _way_out(namer)


def _may_be_a_sign(node: Node, piece: str, first: RecordedAction) -> bool:
    """Whether the text lasts, and a guest would not see it."""
    is_for_all = piece in first.view.page.by_text or is_within(node, roles=["row", "article"])
    return not is_for_all and not is_notice(node) and not has_digit(piece) and len(piece) < LONGEST_SIGN


def _way_out(namer: Namer) -> str | None:
    for link in namer.page.with_role("link"):
        if WAY_OUT.search(link.get("href", "")) and (name := link.get("name")):
            return str(Target("link", namer.flow.literal(name)))
    return None


def other_login(line: Timeline, addresses: Addresses, site: str, moves: list[RecordedAction]) -> OtherLogin:
    leading = line.moves[line.moves.index(moves[0]) - 1]
    leading.step.after.clear()  # they describe the login page, which a signed-in run does not see
    asked = [call.event.url for call in leading.loads]
    start = addresses.to_open(asked[0]) if asked and origin(asked[0]) == site else site
    is_general = not template.names(start) and not (asked and addresses.is_of_one_record(asked[0]))
    return OtherLogin(at=start if is_general else site, when=_sign_of(moves), steps=[move.step for move in moves])


def _own_sign_of(login: list[RecordedAction], task: list[RecordedAction]) -> str:
    """A form that adds a user has the login's fields too. Then another control of the login's page tells them apart."""
    page, usual = login[0].view.page, _sign_of(login)
    used = [str(move.target) for move in reversed(login) if move.target and move.twin_in(login[0].view) is not None]
    names = [node.get("name", "") for node in page.with_role("button")]
    buttons = [str(Target("button", template.escape(name))) for name in names if name and names.count(name) == 1]
    views = {move.view for move in task}
    signs = (sign for sign in (usual, *used, *buttons) if not any(_shows(view, sign) for view in views))
    return next(signs, usual)


def _shows(view: PageState, sign: str) -> bool:
    target = parse_target(sign).split_frame()[0]
    return not target.names() and bool(view.page.find(target, {}))


def _sign_of(moves: list[RecordedAction]) -> str:
    """What shows that nobody is signed in: the password field, if the first page has it."""
    first = moves[0]
    for move in moves if first.verb == "fill" else []:
        if move.attribute("type") == "password" and move.twin_in(first.view) is not None:
            return str(move.target)
    return str(first.target)
