"""Finds the moves that look like reads and may have changed something: opening a record may claim, copy or mark it."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, urlsplit

from wellworn.compiler.calls import is_kin, likeness, said_by
from wellworn.compiler.classify.effects import Effects, is_same_place
from wellworn.compiler.steps.checks import is_chooser
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PageState, RecordedAction, RecordedRequest, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import COMMITTING, DESTROYING
from wellworn.core.page.snapshot import Node, classes, own_pieces
from wellworn.core.records.on_pages import record_of, records_in
from wellworn.core.workflow.field_rules import carries
from wellworn.core.workflow.template import slug

_MARK_OF_A_STATE = re.compile(r"(?i)unread|unseen|lock|claim|\bnew\b")


def mark_hidden_writes(line: Timeline, flow: Flow, addresses: Addresses, task: list[RecordedAction]) -> None:
    """Marks the steps that a dry run must not do, and that a run must not do twice."""
    for move in _before_the_first_write(task):
        if move.changes_nothing:
            continue
        if _adds_a_record(line, move):
            move.step.may_write = "adds"
        elif _changed_its_record(line, flow, move) or _sends_a_guess(line, addresses, task, move):
            move.step.may_write = "changes"


def moves_that_may_write(line: Timeline, flow: Flow, task: list[RecordedAction]) -> list[RecordedAction]:
    """Where a try-out stops. Nobody asked for its passes, so any suspicion is enough.

    A download is one of them: a site may keep each export, or mark its records as exported.
    """
    return [
        move
        for move in _before_the_first_write(task)
        if move.downloads or _new_ids(line, move) or _changed_its_record(line, flow, move)
    ]


def is_shown_to_read(line: Timeline, addresses: Addresses, task: list[RecordedAction], call: RecordedRequest) -> bool:
    """Whether more than a guess speaks for a request that is labelled as a read."""
    # A form that adds a record and then lists only that one behaves like a search.
    if not call.is_sure and _sounds_like_a_write(call):
        return False
    if call.ground != "guess":
        return True
    # A fresh page sends this operation too, with nobody at the keyboard.
    for other in (*line.calls, *line.second_look_calls):
        is_by_itself = other.role == "read" and other.ground == "unprompted"
        if is_by_itself and (likeness(call.request, other.request) > 1 or is_kin(call.request, other.request)):
            return True
    return _only_brings_a_blank_form(line, addresses, task, call)


def _before_the_first_write(task: list[RecordedAction]) -> list[RecordedAction]:
    """A try-out and a dry run go no further, and nothing is tried again after it."""
    return task[1 : next((at for at, move in enumerate(task) if move.writes), len(task))]


def _sends_a_guess(line: Timeline, addresses: Addresses, task: list[RecordedAction], move: RecordedAction) -> bool:
    """A menu that is opened before any record has been picked has nothing to change."""
    doubtful = [call for call in move.calls if call.role == "read" and not call.is_sure]
    has_a_record = any(is_chooser(one) for one in task if one.order <= move.order)
    if not (has_a_record or Effects(line, move).is_on_button):
        doubtful = list(filter(_sounds_like_a_write, doubtful))
    return not all(is_shown_to_read(line, addresses, task, call) for call in doubtful)


def _sounds_like_a_write(call: RecordedRequest) -> bool:
    return bool(said_by(call.request) & (COMMITTING | DESTROYING))


def _only_brings_a_blank_form(
    line: Timeline, addresses: Addresses, task: list[RecordedAction], call: RecordedRequest
) -> bool:
    """Whether it names no record and holds no typed text, and the form that it brought goes to the same place."""
    earlier = [move for move in task if move.order < call.order]
    is_blank = not _may_name_a_record(addresses, earlier) and not _holds_typed_text(call, earlier)
    write = next((one for one in line.calls if one.role == "write" and one.order > call.order), None)
    return call.is_page and is_blank and write is not None and write.event.url == call.event.url


def _may_name_a_record(addresses: Addresses, moves: list[RecordedAction]) -> bool:
    """Whether one of the moves was on a record's page, or ticked a box."""
    was_on_a_record = any(addresses.is_of_one_record(move.view.url) for move in moves)
    return was_on_a_record or any(move.verb == "check" for move in moves)


def _holds_typed_text(call: RecordedRequest, moves: list[RecordedAction]) -> bool:
    return carries(call.event.fields, [text for move in moves if move.verb == "fill" for text in move.texts])


def _adds_a_record(line: Timeline, move: RecordedAction) -> bool:
    """Whether the site then treats the new id as a record's. The id of a form's session stays in its address."""
    if not (ids := _new_ids(line, move)):
        return False
    later = [*line.views_between(move.order), *line.second_look]
    if lists := [view for view in later if view.url == move.url]:
        links = (link.get("href", "") for link in lists[-1].page.with_role("link"))
        if ids & _parts_of(links) or len(records_in(lists[-1].page)) > len(records_in(move.view.page)):
            return True
    outcome = line.outcome(move)
    shown = outcome.page.text(outcome.page.root) if outcome else ""
    return any(re.search(rf"(?<!\w){re.escape(one)}(?!\w)", shown) for one in ids)


def _new_ids(line: Timeline, move: RecordedAction) -> set[str]:
    """The numbers that a link was redirected to and that nothing before had shown, as after a link that copies."""
    loads = [call for call in move.calls if call.is_page]
    if len(loads) < 2 or move.node is None or "href" not in move.node.attrib:
        return set()
    landed = urlsplit(loads[-1].event.url)
    numbers = {
        part for part in [*landed.path.split("/"), *dict(parse_qsl(landed.query)).values()] if re.search(r"\d", part)
    }
    shown = {
        link.get("href", "") for view in line.views_between(-1, move.order) for link in view.page.with_role("link")
    }
    return numbers - _parts_of({*shown, loads[0].event.url})


def _parts_of(urls: Iterable[str]) -> set[str]:
    return {part for url in urls for part in re.split(r"[/?&=#;]", url)}


def _changed_its_record(line: Timeline, flow: Flow, move: RecordedAction) -> bool:
    """Whether the picked record later differed in a way that the task's known writes do not explain."""
    view, node = move.view, move.node
    if node is None or not (move.calls and is_chooser(move)) or (old := record_of(node)) is None:
        return False
    keys = [piece for inner in Namer(line, flow, view).records.keys_in(old).values() for piece in own_pieces(inner)]
    for later in reversed([*line.views_between(move.order), *line.second_look]):
        if is_same_place(later, view) and (new := _same_record(later, old, keys)) is not None:
            return _is_unexplained(line, view, old, later, new)
    return False


def _same_record(view: PageState, old: Node, keys: list[str]) -> Node | None:
    records = (record_of(node) for key in keys[:1] for node in view.page.by_text.get(key, []))
    return next(
        (one for one in records if one is not None and (one.get("tag"), len(one)) == (old.get("tag"), len(old))), None
    )


def _is_unexplained(line: Timeline, view: PageState, old: Node, later: PageState, new: Node) -> bool:
    if _marks_of_state(old) != _marks_of_state(new):
        return True
    explaining = _words_given_or_sent(line)
    parts = [(view.page.text(before), later.page.text(after)) for before, after in zip(old, new, strict=True)]
    changed = sum(_has_foreign_words(was, now, explaining) for was, now in parts)
    return changed > _parts_that_writes_explain(line)


def _marks_of_state(record: Node) -> set[str]:
    return {word for part in record.iter() for word in classes(part) if _MARK_OF_A_STATE.search(word)}


def _words_given_or_sent(line: Timeline) -> set[str]:
    given = [text for move in line.moves if not _signs_in(line, move) for text in (*move.texts, move.label)]
    sent = [
        text for move in line.moves for call in move.writes for texts in call.event.fields.values() for text in texts
    ]
    return {word for text in (*given, *sent) for word in slug(text).split("-")}


def _has_foreign_words(was: str, now: str, explaining: set[str]) -> bool:
    """Whether a part of a record has new words, none of which came from the task."""
    is_a_time_or_count = bool(re.search(r"\d", was + now))
    words = set(slug(now).split("-")) - set(slug(was).split("-"))
    return bool(words - {""}) and not is_a_time_or_count and not words & explaining


def _parts_that_writes_explain(line: Timeline) -> int:
    """A write that enters nothing, such as Close, shows itself in one part of the record."""
    writes = [move for move in line.moves if move.writes]
    forms = {move.document for move in writes}
    has_edits = any(move.sets_a_value and move.document in forms for move in line.moves)
    return 0 if has_edits else len(writes)


def _signs_in(line: Timeline, move: RecordedAction) -> bool:
    """The account's name explains nothing: it is what a claimed record shows."""
    return any(call.role == "login" for later in line.moves if later.order >= move.order for call in later.calls)
