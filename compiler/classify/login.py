"""Finds the login: a secret is sent, its form disappears, and the task continues."""

import re
from dataclasses import dataclass, field

from wellworn.compiler.classify.effects import count_showing, has_like
from wellworn.compiler.timeline import RecordedAction, Ruling, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import COMMITTING, words_in
from wellworn.core.masking import MARK, mark
from wellworn.core.workflow.request import SAFE_METHODS, origin

TOTP = "totp"
MOST_FIELDS = 4  # an account, a password, and perhaps a company or a captcha
_SUSPECT = COMMITTING - {"submit", "confirm", "send"}


@dataclass
class Logins:
    """The logins found. Each is the moves from opening the form to its last submit. Their requests are labelled."""

    own: list[RecordedAction] = field(default_factory=list)
    others: dict[str, list[RecordedAction]] = field(default_factory=dict)  # by the further site that each is for

    @property
    def moves(self) -> list[RecordedAction]:
        return [*self.own, *(move for login in self.others.values() for move in login)]


def find_logins(line: Timeline, flow: Flow) -> Logins:
    logins, home = Logins(), origin(line.header.url)
    secrets = [move for move in line.moves if move.verb == "fill" and MARK.fullmatch(move.action.value)]
    for secret in secrets:
        at = line.moves.index(secret)
        if secret in logins.moves or (end := _submit_after(line.moves, at)) is None:
            continue
        site = _site_after(line, line.moves[end])
        has_left_home = any(_is_work_before_leaving(move, home) for move in line.moves[1:at])
        if secret is secrets[0] and (site == home or not has_left_home):
            logins.own = _login_around(line, flow, at, end, None)
        elif site not in (home, *logins.others) and (moves := _login_around(line, flow, at, end, site)):
            logins.others[site] = moves
    return logins


def _site_after(line: Timeline, submit: RecordedAction) -> str:
    view = line.outcome(submit) or submit.view
    return origin(view.url)


def _is_work_before_leaving(move: RecordedAction, home: str) -> bool:
    """Whether the task began before it left the first site. A first page may only redirect to the real site."""
    is_typed_elsewhere = move.verb == "open" and origin(move.action.value) != home
    return is_typed_elsewhere or move.verb == "mark" or bool(move.writes and _is_on(move, home))


def _is_on(move: RecordedAction, site: str) -> bool:
    return origin(move.url) == site


def _login_around(line: Timeline, flow: Flow, secret: int, end: int, other_site: str | None) -> list[RecordedAction]:
    moves, start, home = line.moves, secret, origin(line.header.url)
    while start > 1 and not (other_site and _is_on(moves[start - 1], home)):
        if not _leads_to(line, moves[start - 1], moves[start], moves[end]):
            break
        start -= 1
    comes_too_late = not other_site and any(move.writes for move in moves[:start])
    if comes_too_late or not _signs_in(line, flow, moves[start : end + 1]):
        return []
    if end + 1 < len(moves) and _is_one_time_code(code := moves[end + 1], flow):
        seed = flow.fresh_name(TOTP) if other_site else TOTP
        flow.secrets = flow.secrets - set(MARK.findall(code.action.value)) | {seed}
        flow.values[seed] = mark(seed)
        code.action = code.action.model_copy(update={"value": mark(seed), "typed": "", "name": TOTP})
        end = _submit_after(moves, end + 1) or end + 1
    _label(moves[start : end + 1])
    return moves[start : end + 1]


def _label(login: list[RecordedAction]) -> None:
    """Labels the login's requests. Those after the last secret just load the page, as with a saved session."""
    sent = [call for move in login for call in move.calls if call.event.method not in SAFE_METHODS]
    last = [call for call in login[-1].calls if call in sent]
    with_secret = [call for call in last if set(MARK.findall(str(call.event.fields))) - {"token"}]
    until = next(iter(with_secret or last), None)
    for call in sent:
        is_before = until is None or call.order <= until.order or call.is_page
        # A field may check its text a moment later, when the form has been sent already.
        if call in with_secret or (
            is_before and (call is until or call.is_page or not call.is_sure or call.role == "write")
        ):
            call.settle(Ruling("login", "it signs in"))


def _submit_after(moves: list[RecordedAction], at: int) -> int | None:
    """The index of the submit. A button that only reveals the password, or opens a list, is not the submit."""
    first = None
    for index in range(at + 1, len(moves)):
        move = moves[index]
        if move.document != moves[at].document:
            break
        if not move.sets_a_value:
            first = first or index
            if move.calls or not _still_shows(moves[at], moves[index + 1 : index + 2]):
                return index
    return first


def _still_shows(typed: RecordedAction, following: list[RecordedAction]) -> bool:
    return any(move.document == typed.document and has_like(move.view, typed) for move in following)


def _signs_in(line: Timeline, flow: Flow, moves: list[RecordedAction]) -> bool:
    """Whether the moves sign in. False for a form that creates an account, or has a password among other data."""
    submit = moves[-1]
    password = next(move for move in moves if MARK.fullmatch(move.action.value))
    nodes = list(password.view.page.root.iter())
    fills = [move for move in moves if move.verb == "fill"]
    if len(fills) > MOST_FIELDS or sum(bool(MARK.fullmatch(move.action.value)) for move in fills) > 1:
        return False
    if submit.verb == "click" and words_in(submit.label) & _SUSPECT:
        return False
    if sum(node.get("type") == "password" for node in nodes) > 1 and not _hands_a_key(submit):
        return False
    later = line.views_between(submit.order)
    accounts = [move for move in fills if flow.whole(move.action.value)]
    is_listed = any(
        count_showing(view, move.action.value) > count_showing(move.view, move.action.value)
        for move in accounts
        for view in later
    )
    goes_on = any(move.writes or move.downloads or move.verb == "mark" for move in line.moves_after(submit.order, 999))
    outcome = line.outcome(submit)
    if is_listed and outcome is not None and has_like(outcome, password):
        return False
    return not is_listed or (goes_on and _hands_a_key(submit))


def _hands_a_key(submit: RecordedAction) -> bool:
    """Whether the reply gave a cookie or a token. Assumed for a trace of format 1, which does not record that."""
    return any(call.hands_a_key for call in submit.calls) or submit.controls is None


def _leads_to(line: Timeline, move: RecordedAction, following: RecordedAction, submit: RecordedAction) -> bool:
    """Whether the move is part of the login: it fills the form, or opens it by a control that is gone afterwards."""
    if move.verb not in ("click", "press"):
        return move.sets_a_value and move.document == following.document
    if move.node is None:
        return False
    if move.verb == "press" or (following.sets_a_value and has_like(move.view, following)):
        return move.document == following.document or move.verb == "press"
    if any(call.role == "write" and call.status in (201, 204) for call in move.calls):
        return False
    signed_in = [one.view for one in line.moves_after(submit.order, 999) if one.verb != "open"] or line.views[-1:]
    return not any(view.order > submit.order and has_like(view, move) for view in signed_in)


def _is_one_time_code(move: RecordedAction, flow: Flow) -> bool:
    """Whether the move types a few digits that are not a parameter, in the only field after the password page."""
    if move.verb != "fill" or flow.whole(move.action.value):
        return False
    fields = [node for node in move.view.page.root.iter() if node.get("role") in ("textbox", "spinbutton")]
    is_alone = sum(node.get("type") != "password" and not node.get("value") for node in fields) <= 1
    return move.action.value == mark("code") or (is_alone and bool(re.fullmatch(r"\d{6,8}", move.action.value)))
