"""Turns the moves of each login into its block of the workflow."""

from wellworn.compiler.steps.tabs import with_tab_switches
from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Login, OtherLogin
from wellworn.core.workflow.request import origin


def own_login(moves: list[RecordedAction], start: str | None) -> Login | None:
    return Login(at=start, when=_sign_of(moves), steps=with_tab_switches(moves)) if moves else None


def other_login(line: Timeline, addresses: Addresses, site: str, moves: list[RecordedAction]) -> OtherLogin:
    leading = line.moves[line.moves.index(moves[0]) - 1]
    leading.step.after.clear()  # they describe the login page, which a signed-in run does not see
    asked = [call.event.url for call in leading.loads]
    start = addresses.to_open(asked[0]) if asked and origin(asked[0]) == site else site
    is_general = not template.names(start) and not (asked and addresses.is_of_one_record(asked[0]))
    return OtherLogin(at=start if is_general else site, when=_sign_of(moves), steps=[move.step for move in moves])


def _sign_of(moves: list[RecordedAction]) -> str:
    """What shows that nobody is signed in: the password field, if the first page has it."""
    first = moves[0]
    for move in moves if first.verb == "fill" else []:
        if move.attribute("type") == "password" and move.twin_in(first.view) is not None:
            return str(move.target)
    return str(first.target)
