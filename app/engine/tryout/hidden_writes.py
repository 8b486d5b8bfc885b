"""Finds the moves that look like reads and may have changed something: opening a record may claim, copy or mark it."""

import re
from urllib.parse import parse_qsl, urlsplit

from wellworn.compiler.classify.effects import is_same_place
from wellworn.compiler.steps.checks import is_chooser
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PageState, RecordedAction, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.core.page.snapshot import Node, classes, own_pieces
from wellworn.core.records.on_pages import record_of
from wellworn.core.workflow.template import slug

_MARK_OF_A_STATE = re.compile(r"(?i)unread|unseen|lock|claim|\bnew\b")


def moves_that_may_write(line: Timeline, flow: Flow, task: list[RecordedAction]) -> list[RecordedAction]:
    """Only moves before the first write are looked at, since a try-out goes no further.

    A download is one of them: a site may keep each export, or mark its records as exported.
    """
    end = next((at for at, move in enumerate(task) if move.writes), len(task))
    return [
        move
        for move in task[1:end]
        if move.downloads or _leads_to_a_new_id(line, move) or _changed_its_record(line, flow, move)
    ]


def _leads_to_a_new_id(line: Timeline, move: RecordedAction) -> bool:
    """Whether a link was redirected to a number that nothing before had shown, as a link that makes a copy is."""
    loads = [call for call in move.calls if call.is_page]
    if len(loads) < 2 or move.node is None or "href" not in move.node.attrib:
        return False
    landed = urlsplit(loads[-1].event.url)
    numbers = {
        part for part in [*landed.path.split("/"), *dict(parse_qsl(landed.query)).values()] if re.search(r"\d", part)
    }
    shown = {
        link.get("href", "") for view in line.views_between(-1, move.order) for link in view.page.with_role("link")
    }
    known = {part for url in {*shown, loads[0].event.url} for part in re.split(r"[/?&=#;]", url)}
    return bool(numbers - known)


def _changed_its_record(line: Timeline, flow: Flow, move: RecordedAction) -> bool:
    """Whether the picked record later differed in a way that the task's known writes do not explain."""
    view, node = move.view, move.node
    if node is None or not (move.calls and is_chooser(move)) or (old := record_of(node)) is None:
        return False
    keys = [piece for inner in Namer(line, flow, view).keys_in(old).values() for piece in own_pieces(inner)]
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
    marks = [
        {word for part in one.iter() for word in classes(part) if _MARK_OF_A_STATE.search(word)} for one in (old, new)
    ]
    if marks[0] != marks[1]:
        return True
    given = [text for move in line.moves if not _signs_in(line, move) for text in (*move.texts, move.label)]
    sent = [
        text for move in line.moves for call in move.writes for texts in call.event.fields.values() for text in texts
    ]
    explaining = {word for text in (*given, *sent) for word in slug(text).split("-")}
    changed = 0
    for before, after in zip(old, new, strict=True):
        was, now = view.page.text(before), later.page.text(after)
        is_a_time_or_count = bool(re.search(r"\d", was + now))
        words = set(slug(now).split("-")) - set(slug(was).split("-"))
        changed += bool(words - {""}) and not is_a_time_or_count and not words & explaining
    # A write that enters nothing, such as Close, shows itself in one part of the record.
    writes = [move for move in line.moves if move.writes]
    edits = [move for move in line.moves if move.sets_a_value and any(move.document == one.document for one in writes)]
    return changed > (0 if edits else len(writes))


def _signs_in(line: Timeline, move: RecordedAction) -> bool:
    """The account's name explains nothing: it is what a claimed record shows."""
    return any(call.role == "login" for later in line.moves if later.order >= move.order for call in later.calls)
