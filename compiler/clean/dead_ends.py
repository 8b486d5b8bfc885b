"""Drops failed attempts: a form that was rejected and sent again, and an agent's wrong turns."""

from wellworn.compiler.calls import address_of, intents_of
from wellworn.compiler.timeline import PageState, RecordedAction, RecordedRequest, Timeline
from wellworn.core.masking import MARK
from wellworn.core.page.snapshot import Node
from wellworn.core.records.on_pages import record_of
from wellworn.core.workflow.template import squeeze

_COMPLAINTS = ("error", "invalid")


def drop_failed_tries(line: Timeline) -> None:
    """For a form that was submitted twice, keeps the successful submit and the values that it sent."""
    for move in [move for move in line.moves if move.verb in ("click", "press")]:
        later = line.moves[line.moves.index(move) + 1 :]
        again = next((other for other in later if other.writes), None)
        if again is None:
            continue
        between = later[: later.index(again)]
        if _is_retried(line, move, again, between):
            _drop_try(line, move, again, between)


def _drop_try(line: Timeline, refused: RecordedAction, again: RecordedAction, between: list[RecordedAction]) -> None:
    """Drops the refused submit, and the edits that were mended after it."""
    mended = {_field(move) for move in between if move.sets_a_value}
    dropped = [refused]
    for edit in _edits_before(line, refused):
        if _field(edit) in mended:
            dropped.append(edit)
        elif again.document != refused.document:  # the form came back as a new page: treat both as one
            _keep_as_entered(edit, refused, again)
            _move_to(edit, again, _field(edit))
    line.moves = [move for move in line.moves if move not in dropped]


def _edits_before(line: Timeline, submit: RecordedAction) -> list[RecordedAction]:
    on_form = [move for move in line.moves if move.document == submit.document and move.order < submit.order]
    return [move for move in on_form if move.sets_a_value or move.is_in_field]


def _keep_as_entered(edit: RecordedAction, refused: RecordedAction, again: RecordedAction) -> None:
    """A form that comes back may show a value in another format. A run sends it as it was entered."""
    name = _field(edit)[2]
    for first, second in zip(refused.writes, again.writes, strict=True):
        entered = {one: texts for one, texts in first.event.fields.items() if one == name}
        second.event = second.event.model_copy(update={"fields": second.event.fields | entered})


def _is_retried(line: Timeline, move: RecordedAction, again: RecordedAction, between: list[RecordedAction]) -> bool:
    if not move.writes:  # the page's own validation stopped it
        return move.is_on_same_element(again) and all(m.sets_a_value for m in between) and bool(between)
    if _addresses(move) != _addresses(again):
        return False
    if any(other.document != again.document for other in between):
        return False
    return _was_refused(line, move, again)


def _was_refused(line: Timeline, move: RecordedAction, again: RecordedAction) -> bool:
    if any(_rows_with(again.view, text) > _rows_with(move.view, text) for text in _carried(line, move)):
        return False  # the site lists what was sent, whatever it answered
    complains = _came_back(line, move, again)
    return all(_is_refusal(call, complains) for call in move.writes)


def _is_refusal(call: RecordedRequest, complains: bool) -> bool:
    if call.status == 200:
        return call.event.type == "document" and complains
    return 400 <= (call.status or 0) < 499  # a 499 is no refusal: the site may have stored the write first


def _came_back(line: Timeline, move: RecordedAction, again: RecordedAction) -> bool:
    """Whether the form came back unspent, with a complaint that showed neither before nor after the good submit."""
    returned, accepted = line.outcome(move) or again.view, line.outcome(again)
    new = _complaints(returned) - _complaints(move.view) - (_complaints(accepted) if accepted else set())
    carried = _carried(line, move)
    is_kept = any(node.get("value") in carried for node in returned.page.root.iter())
    marks_a_field = any(field for field, _ in new)
    return bool(new) and (is_kept or marks_a_field or not carried)


def _complaints(view: PageState) -> set[tuple[str, str]]:
    """The field and the text of each part that is marked as wrong. An empty part only waits for an error."""
    found = set()
    for node in view.page.root.iter():
        if _is_marked(node):
            fields = [one.get("field", "") for one in node.iter() if "value" in one.attrib]
            found.add((fields[0], "") if fields else ("", view.page.text(node)))
    return found - {("", "")}


def _rows_with(view: PageState, text: str) -> int:
    """How many records show the text as a whole. A part with a field or an error is the form itself."""
    records = {record_of(node) for node in view.page.by_text.get(squeeze(text), [])}
    parts = [list(record.iter()) for record in records if record is not None]
    return sum(not any(one.get("role") == "textbox" or _is_marked(one) for one in part) for part in parts)


def _is_marked(node: Node) -> bool:
    return any(word in node.get("class", "").lower() for word in _COMPLAINTS)


def _carried(line: Timeline, move: RecordedAction) -> list[str]:
    typed = [one.action.value for one in line.moves if one.verb == "fill" and one.order < move.order and one.texts]
    return [text for call in move.writes for text in call.carried(typed) if not MARK.search(text)]


def _addresses(move: RecordedAction) -> list[object]:
    return [(address_of(call.request), intents_of(call.request)) for call in move.writes]


def _field(move: RecordedAction) -> tuple[str | None, ...]:
    return () if move.node is None else _identity(move.node)


def _identity(node: Node) -> tuple[str | None, ...]:
    return node.get("role"), node.get("name"), node.get("field"), node.get("href")


def _move_to(move: RecordedAction, other: RecordedAction, identity: tuple[str | None, ...]) -> bool:
    """Moves the action to the page of `other`. False unless that page has exactly one such element."""
    twins = [node for node in other.view.page.root.iter() if _identity(node) == identity]
    if len(twins) == 1:
        move.view, move.action = other.view, move.action.model_copy(update={"node": int(twins[0].get("n", 0))})
    return len(twins) == 1


def drop_wrong_turns(line: Timeline) -> None:
    """Drops an agent's moves that only looked around before it opened an address, or a link that was there before.

    A person's recording is not changed: they know what their site remembers between pages.
    """
    last = max((at for at, move in enumerate(line.moves) if _has_effect(move)), default=0)
    end = last - 1 if line.header.agent else 0
    while end > 1:
        turn, start = line.moves[end], end
        while start > 1 and _only_looks(line.moves[start - 1]):
            start -= 1
        for at in range(start, end):
            if _could_follow(turn, line.moves[at]):
                del line.moves[at:end]
                end = at
                break
        end -= 1


def _could_follow(turn: RecordedAction, first: RecordedAction) -> bool:
    if turn.action.tab != first.action.tab:
        return False
    if turn.verb == "open":
        turn.view = first.view
        return True
    is_link = turn.verb == "click" and bool(turn.attribute("href"))
    return is_link and _move_to(turn, first, _field(turn))


def _has_effect(move: RecordedAction) -> bool:
    signs_in = move.signs_in
    return bool(move.writes or move.reads_as or move.downloads or move.opens_tab or move.dialogs or signs_in)


def _only_looks(move: RecordedAction) -> bool:
    """Whether the move only looks. A link that redirects may have done something, such as filling a basket."""
    loads = move.loads
    has_loaded = bool(loads) and not any(call.is_redirected for call in loads)
    return not _has_effect(move) and (move.sets_a_value or has_loaded)
