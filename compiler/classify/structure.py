"""Sets apart what is not the task itself: the login, and banners that come and go."""

import re
from dataclasses import replace

from wellworn.compiler.classify.records import kind_of, overlay_of
from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import COMMITTING, CONSENT, DISMISS, SIGN_IN, words_in
from wellworn.core.masking import MARK, mark
from wellworn.core.page.healing import is_stable
from wellworn.core.page.snapshot import Node, own_pieces
from wellworn.core.workflow.request import SAFE_METHODS
from wellworn.core.workflow.target import FIELDS, Target

TOTP = "totp"


def find_login(line: Timeline, flow: Flow) -> list[RecordedAction]:
    """The moves from reaching the form to sending its last page. Their requests are labelled login."""
    moves = line.moves
    secret = next((at for at, move in enumerate(moves) if move.verb == "fill" and MARK.fullmatch(move.action.value)), 0)
    end = _submit_after(moves, secret) if secret else None
    if end is None or not _is_sign_in_form(moves[secret], moves[end]):
        return []
    start = secret
    while start > 1 and _leads_to_password(moves[start - 1], moves[start]):
        start -= 1
    if any(move.writes for move in moves[:start]):
        return []
    code = moves[end + 1] if end + 1 < len(moves) else None
    if code and code.verb == "fill" and _is_one_time_code(code):
        flow.secrets -= set(MARK.findall(code.action.value))
        flow.secrets.add(TOTP)
        flow.values[TOTP] = mark(TOTP)
        code.action = code.action.model_copy(update={"value": mark(TOTP), "typed": ""})
        end = _submit_after(moves, end + 1) or end + 1
    for move in moves[start : end + 1]:
        for call in move.calls:
            if call.role == "write" or (call.event.method not in SAFE_METHODS and MARK.search(str(call.event.fields))):
                call.role = "login"
    return moves[start : end + 1]


def _submit_after(moves: list[RecordedAction], at: int) -> int | None:
    for index in range(at + 1, len(moves)):
        if moves[index].document != moves[at].document:
            break
        if not moves[index].sets_a_value:
            return index
    return None


def _is_sign_in_form(password: RecordedAction, submit: RecordedAction) -> bool:
    nodes = list(password.view.page.root.iter()) if password.view else []
    is_other_form = words_in(submit.label) & (COMMITTING - {"submit", "confirm", "send"})
    return sum(node.get("type") == "password" for node in nodes) <= 1 and not (submit.verb == "click" and is_other_form)


def _leads_to_password(move: RecordedAction, following: RecordedAction) -> bool:
    if move.sets_a_value:
        return move.document == following.document
    return (move.verb == "click" and bool(SIGN_IN.search(move.label))) or move.action.value == "Enter"


def _is_one_time_code(move: RecordedAction) -> bool:
    is_code = re.fullmatch(r"\d{6,8}|⟦code⟧", move.action.value)
    return bool(is_code and re.search(r"(?i)code|token|otp|2fa|factor|verif", move.label + move.action.value))


def split_interruptions(line: Timeline, flow: Flow) -> list[RecordedAction]:
    """Takes out the clicks that sent away an overlay which the task did not call up."""
    found = []
    for index, move in enumerate(line.moves[:-1]):
        node, view = move.node, move.view
        if move.verb != "click" or node is None or view is None or node.get("role") not in ("button", "link"):
            continue
        overlay = overlay_of(node)
        if overlay is None or not DISMISS.match(move.label) or flow.whole(move.label):
            continue
        is_consent = bool(CONSENT.search(view.page.text(overlay)))
        outcome = line.outcome(move)
        is_gone = outcome is not None and (outcome.document != move.document or outcome.twin(overlay) is None)
        if is_consent or (is_gone and not move.writes and not _was_called_up(line.moves[index - 1], move, overlay)):
            for call in move.writes:
                call.role = "background"
            move.target = Target(
                node.get("role", ""), flow.literal(move.label), scope=_overlay_target(move, overlay, flow)
            )
            found.append(move)
    for move in found:
        at = line.moves.index(move)
        line.moves[at - 1].absorb(line.moves.pop(at))
    return found


def _was_called_up(previous: RecordedAction, move: RecordedAction, overlay: Node) -> bool:
    if previous.document != move.document or previous.view is None or previous.node is None:
        return bool(previous.writes)
    earlier = previous.view.twin(overlay)
    if earlier is not None:
        return earlier in previous.node.iterancestors()  # the task was at work in it
    return previous.node.get("role") not in FIELDS or previous.verb == "press"


def _overlay_target(move: RecordedAction, overlay: Node, flow: Flow) -> Target:
    """Narrow enough that it never matches a dialog of the task's own."""
    if overlay.get("role") and overlay.get("name"):
        return replace(kind_of(overlay), name=flow.literal(overlay.get("name", "")))
    if is_stable(overlay.get("id", "")):
        return Target("css", f"#{overlay.get('id')}")
    pieces = [piece for node in overlay.iter() for piece in own_pieces(node) if piece != move.label]
    return replace(kind_of(overlay), holding=tuple(map(flow.literal, pieces[:1])))
