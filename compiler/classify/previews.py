"""Finds what a form sends by itself before it is submitted: autosaves, previews and quick searches.

They carry the typed values, as a write does. What tells them apart is that submitting sends those values again.
"""

from wellworn.compiler.classify.requests import carries, commits
from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Timeline

AT_ONCE_S = 0.3  # a click's own request leaves sooner; a later one came from a timer
SAME_FORM = 0.6  # the share of their fields that two requests have in common


def relabel(line: Timeline) -> None:
    for index, move in enumerate(line.moves):
        for call in move.writes:
            if call.role != "write" or call.event.method != "POST" or call.event.type not in ("xhr", "fetch"):
                continue
            if submitted := _sent_again(line.moves, index, call):
                _supersede(move, call, *submitted)


def _sent_again(
    moves: list[RecordedAction], index: int, call: RecordedRequest
) -> tuple[RecordedAction, RecordedRequest] | None:
    move = moves[index]
    if not move.sets_a_value and (commits(move) or call.event.time - move.action.time < AT_ONCE_S):
        return None
    fills = [m for m in moves[: index + 1] if m.verb == "fill" and m.document == move.document and m.action.value]
    typed = {m.action.node: m.action.value for m in fills if carries(call, {m.action.value})}
    for later in moves[index + 1 :] if typed else ():
        if later.document != move.document:
            break
        if later.verb == "fill" and later.action.node in typed:
            typed[later.action.node] = later.action.value
        elif later.verb == "fill" and later.action.value in typed.values():
            break  # from here on, the value may come from another field
        for again in later.calls if typed and later.verb in ("click", "press") else ():
            is_submit = again.role == "write" or (later.verb == "press" and later.action.node in typed)
            is_alike = move.sets_a_value or _is_same_form(call, again)
            if is_submit and is_alike and all(carries(again, {text}) for text in typed.values()):
                return later, again
    return None


def _supersede(move: RecordedAction, call: RecordedRequest, submit: RecordedAction, again: RecordedRequest) -> None:
    call.role = "background" if again.role == "write" else "read"
    for following in move.writes:  # what its answer set off
        is_own_save = move.sets_a_value and carries(following, {move.action.value})
        if following.order > call.order and following.event.method == "POST" and not is_own_save:
            following.role = "background"
    posts_to_itself = all(m.view and c.event.url == m.view.event.url for m, c in ((move, call), (submit, again)))
    if posts_to_itself and call.event.url != again.event.url:
        # The autosave made the record, and moved the form to its address. Whether a replay waits long enough for that
        # is chance, so the guard is left to block it, and the form then stays where it was.
        call.role, again.event = "blocked", again.event.model_copy(update={"url": call.event.url})


def _is_same_form(one: RecordedRequest, other: RecordedRequest) -> bool:
    names, others = set(one.event.fields), set(other.event.fields)
    return len(names & others) >= SAME_FORM * len(names | others)
