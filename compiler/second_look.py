"""Chooses the pages that may be loaded again when a recording ends. None of them may be a write by GET."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from wellworn.compiler import events
from wellworn.compiler.calls import address_of
from wellworn.compiler.clean import marks
from wellworn.compiler.pipeline import Compiled, compile_trace
from wellworn.compiler.steps.checks import is_chooser
from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Timeline
from wellworn.core.errors import BadInput
from wellworn.core.masking import MARK, TOKEN
from wellworn.core.trace import Trace
from wellworn.core.workflow.coverage import has_values_but_no_write
from wellworn.core.workflow.field_rules import carries
from wellworn.core.workflow.request import SAFE_METHODS, Outgoing
from wellworn.core.workflow.write_plan import WritePlan

MOST_PAGES = 3
LARGEST_PAGE = 2_000_000  # of its snapshot. A larger page would not load in the time allowed.


@dataclass(frozen=True)
class Plan:
    urls: list[str]
    may_write: Callable[[Outgoing], bool]  # such a request is blocked


def plan_second_look(trace: Trace) -> Plan:
    """The pages to load again: the last one, and earlier ones too if nothing shows the result yet."""
    line = events.timeline_of(marks.as_meant(trace))
    may_write = _test_for_writes(line)
    if not _is_worth_looking(line):
        return Plan([], may_write)
    safe = _safe_addresses(line)
    visited = [view.url for view in reversed(line.views) if view.url in safe and not MARK.search(view.url)]
    last, *earlier = list(dict.fromkeys(visited)) or [""]
    compiled = _compiled(trace)
    landings, worthwhile = _worth_a_look(compiled, line, earlier) if compiled else ([], [])
    urls = dict.fromkeys(url for url in (last, *landings, *worthwhile) if url in visited)
    if compiled and has_values_but_no_write(compiled.workflow):
        urls |= dict.fromkeys(_list_of_first_record(compiled))
    return Plan(list(urls)[:MOST_PAGES], may_write)


def _test_for_writes(line: Timeline) -> Callable[[Outgoing], bool]:
    """A request may write if it is built like one that carried entered text, and carries such text too."""
    entered = [text for move in line.moves for text in move.texts]
    carriers = [call for call in line.calls if carries(call.event.fields, entered) and call.event.type != "document"]
    suspects = {(address_of(call.request), frozenset(call.event.fields)) for call in carriers}

    def may_write(request: Outgoing) -> bool:
        is_like = (address_of(request), frozenset(request.fields)) in suspects
        return is_like and carries(request.fields, entered) and not any(text in request.url for text in entered)

    return may_write


def _is_worth_looking(line: Timeline) -> bool:
    is_huge = any(len(view.event.xml) > LARGEST_PAGE for view in line.views[-1:])
    return not is_huge and not line.moves[-1].downloads and any(move.calls for move in line.moves[1:])


def _compiled(trace: Trace) -> Compiled | None:
    try:
        return compile_trace(trace)
    except BadInput:
        return None


def _list_of_first_record(compiled: Compiled) -> list[str]:
    """A task that seems to do nothing may have changed its record by a link, and the record's list then shows that.

    The list is safe to load, since nothing had been picked that its address could change.
    """
    picks = (move for move in compiled.moves if move.record is not None and is_chooser(move))
    return [move.view.url for move in islice(picks, 1) if not MARK.search(move.view.url)]


def _worth_a_look(compiled: Compiled, line: Timeline, earlier: list[str]) -> tuple[list[str], list[str]]:
    """The pages that writes of several requests led to, and the earlier pages to load again.

    A fresh load shows which of those requests the page sends by itself. If a write has no proof, any earlier page may
    give one. A proof by the new record's address needs a list too, in case the reply is lost.
    """
    outcomes = (line.outcome(move) for move in compiled.moves if len(move.writes) > 1)
    landings, plan = [view.url for view in outcomes if view], WritePlan(compiled.workflow)
    if plan.unproved():
        return landings, earlier
    needs_a_list = any(check.created for write in plan for check in write.proof)
    return landings, _without_forms(line, earlier) if needs_a_list else []


def _without_forms(line: Timeline, urls: list[str]) -> list[str]:
    """Opening a form may start a draft."""
    forms = {move.document for move in line.moves if move.sets_a_value}
    of_forms = {view.url for view in line.views if view.document in forms} - {line.header.url}
    return [url for url in urls if url not in of_forms]


def _safe_addresses(line: Timeline) -> set[str]:
    """All the addresses that were shown, except those that a click loaded by a GET that could be the write."""
    shown = {view.url for view in line.views}
    unsafe: set[str] = set()
    for index, move in enumerate(line.moves[1:], 1):
        if move.loads and not _comes_before_the_write(line, move.loads[0], line.moves[index + 1 :]):
            unsafe.add(move.loads[0].event.url)
    return shown - (unsafe - {line.header.url}) - _login_pages(line)


def _comes_before_the_write(line: Timeline, load: RecordedRequest, later: list[RecordedAction]) -> bool:
    """Whether something was sent from the loaded page, or the page led on to a form that was submitted."""
    from_there = (call for move in later if move.url == load.event.url for call in move.calls)
    if any(call.event.method not in SAFE_METHODS for call in from_there):
        return True
    return load.status == 200 and any(_submits_values(line, move) for move in later)


def _login_pages(line: Timeline) -> set[str]:
    """A login's page shows no record, and may sign the person out."""
    last_seen = {view.url: view for view in line.views}
    urls = {move.url for move in line.moves if MARK.fullmatch(move.action.value) and move.url in last_seen}
    return {url for url in urls if 'type="password"' in last_seen[url].event.xml and url != line.views[-1].url}


def _submits_values(line: Timeline, move: RecordedAction) -> bool:
    """Whether the move sends a form with entered values. A form with a secret is a login, and does not count."""
    entered = [text for earlier in line.moves if earlier.order <= move.order for text in earlier.texts]
    forms = [call.event.fields for call in move.calls if call.event.method not in SAFE_METHODS and call.is_page]
    return any(carries(form, entered) and not MARK.search(str(form).replace(TOKEN, "")) for form in forms)
