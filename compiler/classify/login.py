"""Finds the login: a secret is sent, its form disappears, and the task continues."""

import re
from dataclasses import dataclass, field

from wellworn.compiler.classify.effects import count_showing, has_gained, has_like
from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Ruling, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import COMMITTING, WAY_OUT, words_in
from wellworn.core.masking import MARK, mark
from wellworn.core.workflow.request import SAFE_METHODS, origin

TOTP = "totp"
SIGNS_IN, IS_A_STEP = "it signs in", "it is part of the task"
MOST_FIELDS = 4  # an account, a password, and perhaps a company or a captcha
MOST_LATER_MOVES = 999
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
    secrets = list(filter(_types_a_secret, line.moves))
    for secret in secrets:
        at = line.moves.index(secret)
        if secret in logins.moves or (end := _submit_after(line.moves, at)) is None:
            continue
        site = _site_after(line, line.moves[end])
        if secret is secrets[0] and _is_the_tasks_own(site, home, line.moves[1:at]):
            logins.own = _login_around(line, flow, at, end, None)
        elif site not in (home, *logins.others) and (moves := _login_around(line, flow, at, end, site)):
            logins.others[site] = moves
    return logins


def _types_a_secret(move: RecordedAction) -> bool:
    return move.verb == "fill" and bool(MARK.fullmatch(move.action.value))


def _site_after(line: Timeline, submit: RecordedAction) -> str:
    view = line.outcome(submit) or submit.view
    return origin(view.url)


def _is_the_tasks_own(site: str, home: str, earlier: list[RecordedAction]) -> bool:
    return site == home or not any(_is_work_before_leaving(move, home) for move in earlier)


def _is_work_before_leaving(move: RecordedAction, home: str) -> bool:
    """Whether the task began before it left the first site. A first page may only redirect to the real site."""
    is_typed_elsewhere = move.verb == "open" and origin(move.action.value) != home
    return is_typed_elsewhere or move.verb == "mark" or bool(move.writes and _is_on(move, home))


def _is_on(move: RecordedAction, site: str) -> bool:
    return origin(move.url) == site


def _login_around(line: Timeline, flow: Flow, secret: int, end: int, other_site: str | None) -> list[RecordedAction]:
    moves, start = line.moves, _start_of_login(line, secret, end, other_site)
    comes_too_late = not other_site and any(move.writes for move in moves[:start])
    if comes_too_late or not _signs_in(line, flow, moves[start : end + 1]):
        return []
    if not other_site and _is_refuted(line, moves[secret]):
        return []
    if end + 1 < len(moves) and _is_one_time_code(code := moves[end + 1], flow):
        _make_from_seed(code, flow.fresh_name(TOTP) if other_site else TOTP, flow)
        end = _submit_after(moves, end + 1) or end + 1
    _label(moves[start : end + 1])
    return moves[start : end + 1]


def _is_refuted(line: Timeline, password: RecordedAction) -> bool:
    """Whether the try-out found that the person was signed in already."""
    question = f"What is the form with {password.label or 'the password'!r} for?"
    return line.decisions.choose("login", password.order, question, (SIGNS_IN, IS_A_STEP)) == IS_A_STEP


def _start_of_login(line: Timeline, secret: int, end: int, other_site: str | None) -> int:
    moves, start, home = line.moves, secret, origin(line.header.url)
    while start > 1 and not (other_site and _is_on(moves[start - 1], home)):
        if not _leads_to(line, moves[start - 1], moves[start], moves[end]):
            break
        start -= 1
    return start


def _make_from_seed(code: RecordedAction, seed: str, flow: Flow) -> None:
    """Replaces the recorded one-time code by the secret that a run makes its own code from."""
    flow.secrets = flow.secrets - set(MARK.findall(code.action.value)) | {seed}
    flow.values[seed] = mark(seed)
    code.action = code.action.model_copy(update={"value": mark(seed), "typed": "", "name": TOTP})


def _label(login: list[RecordedAction]) -> None:
    """Labels the login's requests. Those after the last secret just load the page, as with a saved session."""
    last = _sent_by(login[-1])
    with_secret = list(filter(_carries_a_secret, last))
    submit = next(iter(with_secret or last), None)
    for move in login:
        for call in _sent_by(move):
            # A field may check its text a moment later, when the form has been sent already.
            if call in with_secret or _leads_up_to(call, submit):
                call.settle(Ruling("login", "it signs in"))
            elif submit and call.order < submit.order:
                call.is_settled = True  # it is harmless because the submit follows, and that is no write from now on


def _sent_by(move: RecordedAction) -> list[RecordedRequest]:
    return [call for call in move.calls if call.event.method not in SAFE_METHODS]


def _carries_a_secret(call: RecordedRequest) -> bool:
    return bool(set(MARK.findall(str(call.event.fields))) - {"token"})


def _leads_up_to(call: RecordedRequest, submit: RecordedRequest | None) -> bool:
    """Whether the request is the submit, a posted form, or an earlier one that is not surely harmless."""
    if call is submit or call.is_page:
        return True
    is_before = submit is None or call.order <= submit.order
    return is_before and (not call.is_sure or call.role == "write")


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
    fills = [move for move in moves if move.verb == "fill"]
    if not _looks_like_a_login(fills, password, submit):
        return False
    if _is_about_another_account(line, fills, submit):
        return False
    if not _lists_the_account(line, flow, fills, submit):
        return True
    outcome = line.outcome(submit)
    if outcome is not None and has_like(outcome, password):
        return False
    return _task_goes_on(line, submit) and _hands_a_key(submit)


def _looks_like_a_login(fills: list[RecordedAction], password: RecordedAction, submit: RecordedAction) -> bool:
    if len(fills) > MOST_FIELDS or sum(map(_types_a_secret, fills)) > 1:
        return False
    if submit.verb == "click" and words_in(submit.label) & _SUSPECT:
        return False
    password_fields = sum(node.get("type") == "password" for node in password.view.page.root.iter())
    return password_fields <= 1 or _hands_a_key(submit)


def _is_about_another_account(line: Timeline, fills: list[RecordedAction], submit: RecordedAction) -> bool:
    """Whether a name was typed by someone who could sign out, or then joined a list that they had seen."""
    names = [move.action.value for move in fills if not _types_a_secret(move) and move.action.value.strip()]
    if names and any(WAY_OUT.search(link.get("href", "")) for link in submit.view.page.with_role("link")):
        return True
    earlier, later = line.views_between(-1, submit.order), [*line.views_between(submit.order), *line.second_look]
    last_of = [{view.url: view for view in views} for views in (earlier, later)]
    pairs = [(before, last_of[1][url]) for url, before in last_of[0].items() if url in last_of[1]]
    return any(has_gained(before, after, name) for before, after in pairs for name in names)


def _lists_the_account(line: Timeline, flow: Flow, fills: list[RecordedAction], submit: RecordedAction) -> bool:
    """Whether a later page has one more record with a parameter that was typed, as after creating an account."""
    later = line.views_between(submit.order)
    accounts = [move for move in fills if flow.whole(move.action.value)]
    return any(
        count_showing(view, move.action.value) > count_showing(move.view, move.action.value)
        for move in accounts
        for view in later
    )


def _task_goes_on(line: Timeline, submit: RecordedAction) -> bool:
    later = line.moves_after(submit.order, MOST_LATER_MOVES)
    return any(move.writes or move.downloads or move.verb == "mark" for move in later)


def _hands_a_key(submit: RecordedAction) -> bool:
    """Whether the reply gave a cookie or a token. Assumed where the trace does not record such details."""
    return any(call.hands_a_key for call in submit.calls) or submit.controls is None


def _leads_to(line: Timeline, move: RecordedAction, following: RecordedAction, submit: RecordedAction) -> bool:
    """Whether the move is part of the login: it fills the form, or opens it by a control that is gone afterwards."""
    if move.verb not in ("click", "press"):
        return move.sets_a_value and move.document == following.document
    if move.node is None:
        return False
    if move.verb == "press":
        return True
    if following.sets_a_value and has_like(move.view, following):
        return move.document == following.document
    if any(call.status in (201, 204) for call in move.writes):
        return False
    return not _is_there_once_signed_in(line, move, submit)


def _is_there_once_signed_in(line: Timeline, move: RecordedAction, submit: RecordedAction) -> bool:
    later = line.moves_after(submit.order, MOST_LATER_MOVES)
    signed_in = [one.view for one in later if one.verb != "open"] or line.views[-1:]
    return any(view.order > submit.order and has_like(view, move) for view in signed_in)


def _is_one_time_code(move: RecordedAction, flow: Flow) -> bool:
    """Whether the move types a few digits that are not a parameter, in the only field after the password page."""
    if move.verb != "fill" or flow.whole(move.action.value):
        return False
    fields = [node for node in move.view.page.root.iter() if node.get("role") in ("textbox", "spinbutton")]
    is_alone = sum(node.get("type") != "password" and not node.get("value") for node in fields) <= 1
    return move.action.value == mark("code") or (is_alone and bool(re.fullmatch(r"\d{6,8}", move.action.value)))
