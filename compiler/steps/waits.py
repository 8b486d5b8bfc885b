"""Turns "refresh until something changes" into one step that waits."""

import math
import re

from wellworn.compiler.moves import moves_before
from wellworn.compiler.steps.checks import new_text
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PageState, RecordedAction, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.core.records.on_pages import records_in
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.step_kinds import USUAL_WAIT_S
from wellworn.core.workflow.target import Target

SLOWER = 10  # how many times as long as in the recording a run waits


def fold_reloads(line: Timeline) -> None:
    """Keeps the first of each series of reloads that ended with a change, and that another action followed."""
    at = 1
    while at < len(line.moves):
        end = at
        while end < len(line.moves) and _is_reload(line, line.moves[end], line.moves[at]):
            end += 1
        first, following = line.moves[at], line.moves[end : end + 1]
        if end > at and following and _has_waited(line, line.moves[at:end], following[0].view):
            first.waited_s = following[0].action.time - line.moves[at - 1].action.time
            for again in line.moves[at + 1 : end]:
                first.absorb(again)
            del line.moves[at + 1 : end]
        at += 1


def _shown_before(line: Timeline, move: RecordedAction) -> PageState | None:
    earlier = [view for view in line.views_between(-1, move.order) if not view.event.frame]
    return move.view if move.verb == "click" else next(reversed(earlier), None)


def _is_reload(line: Timeline, move: RecordedAction, first: RecordedAction) -> bool:
    is_alike = move.verb in ("click", "open") and (move.verb, move.label) == (first.verb, first.label)
    if not is_alike or not _only_asks(move):
        return False
    before, after = _shown_before(line, move), line.outcome(move)
    return before is not None and not before.event.frame and (after or before).url == before.url


def _only_asks(move: RecordedAction) -> bool:
    return bool(move.calls) and not (move.writes or move.signs_in or move.downloads or move.opens_tab)


def _has_waited(line: Timeline, reloads: list[RecordedAction], now: PageState) -> bool:
    """A link that loads its own page again is a refresh. A button may also turn a page, unless it once did nothing."""
    before, last = _shown_before(line, reloads[0]), _shown_before(line, reloads[-1])
    if before is None or last is None or now.url != before.url or _words(now) == _words(last):
        return False
    if len(reloads) > 1:
        return _words(last) == _words(before)
    follows_a_write = any(move.writes for move in moves_before(line, reloads[0].order))
    return follows_a_write and _loads_again(reloads[0], before) and _has_only_new_words(before, now)


def _loads_again(move: RecordedAction, view: PageState) -> bool:
    is_a_load = any(call.event.url == view.url.partition("#")[0] for call in move.loads)
    return is_a_load and move.loads[0].event.method == "GET"


def _has_only_new_words(before: PageState, now: PageState) -> bool:
    """Whether the page says something new, and has as many records as before."""
    return bool(_words(now) - _words(before)) and len(records_in(now.page)) == len(records_in(before.page))


def _words(view: PageState) -> set[str]:
    """Without numbers, since a page may count the seconds or the records that are done."""
    return {re.sub(r"\d+", "", piece) for _, piece in view.page.pieces} - {""}


def build_waits(line: Timeline, flow: Flow) -> None:
    for move in line.moves:
        following = line.following(move)
        if move.waited_s is None or following is None:
            continue
        if target := _awaited(line, flow, move, following):
            seconds = 60 * math.ceil(SLOWER * move.waited_s / 60)
            by = str(move.target) if move.target else None
            move.step = Step(until="text", by=by, within=min(seconds, 86_400) if seconds > USUAL_WAIT_S else None)
            move.step = move.step.aimed_at(target)


def _awaited(line: Timeline, flow: Flow, move: RecordedAction, following: RecordedAction) -> Target | None:
    """What the next step acts on, if that was not there yet. Otherwise the words that are new."""
    before = _shown_before(line, move)
    if before is None:
        return None
    target = following.target
    if target and not following.reads_as and not before.page.find(target.split_frame()[0], flow.at()):
        return target
    return new_text(Namer(line, flow, following.view), before.page)
