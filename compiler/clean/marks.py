"""What a person said through the recorder's bar: undo, pause, "a parameter" and "this shows that it worked"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeGuard

from wellworn.compiler.chosen import chosen_params, with_chosen_reads
from wellworn.compiler.clean.ordering import in_browser_order
from wellworn.compiler.page_parts import is_notice
from wellworn.compiler.proofs.evidence import Evidence
from wellworn.compiler.proofs.shown_values import values_shown
from wellworn.compiler.proofs.sightings import Sighting
from wellworn.compiler.steps.checks import showing
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PageState, RecordedAction, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.core import trace
from wellworn.core.masking import MARK
from wellworn.core.page.snapshot import Node, lineage, own_pieces
from wellworn.core.records.on_pages import record_of
from wellworn.core.workflow import template
from wellworn.core.workflow.booleans import FALSE, TRUE
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.target import Target

Params = dict[str, str | list[str]]


def as_meant(recorded: trace.Trace) -> trace.Trace:
    """The trace in order and without the undone events, with the marked and the chosen parameters in its header."""
    events = _without_undone(in_browser_order(with_chosen_reads(recorded).events))
    marks = [event for event in events if _marks_a_parameter(event)]
    params = _with_claimed(dict(recorded.header.params or {}), events)
    for name, text in _latest_names(marks):
        if _may_be_added(name, text, params):
            params[name] = text
    header = recorded.header.model_copy(update={"params": chosen_params(params, recorded.choices)})
    return replace(recorded, header=header, events=[event for event in events if not _marks_a_parameter(event)])


def names_all_parameters(recorded: trace.Trace) -> bool:
    """Flags and an agent give the whole list. A mark on the bar speaks of one value, and leaves the others open."""
    return recorded.header.params is not None or bool(_with_claimed({}, recorded.events))


def _marks_a_parameter(event: trace.Event) -> TypeGuard[trace.Action]:
    return isinstance(event, trace.Action) and (event.verb, event.value) == ("mark", "parameter")


def _with_claimed(params: Params, events: list[trace.Event]) -> Params:
    """Adds the values that an agent named when it finished, unless they have a name already."""
    for event in events:
        if isinstance(event, trace.Claim):
            params = {name: value for name, value in event.params.items() if value not in params.values()} | params
    return params


def _latest_names(marks: list[trace.Action]) -> list[list[str]]:
    """The name and the text of each mark. A later mark of the same text gives it another name."""
    latest = {}
    for mark in marks:
        if len(mark.values) == 2:
            latest[mark.page.partition(".")[0], mark.node, mark.values[1]] = mark.values
    return list(latest.values())


def _may_be_added(name: str, text: str, params: Params) -> bool:
    is_new = text not in params.values() or text in (TRUE, FALSE)
    return is_new and bool(re.fullmatch(template.NAME, name)) and not MARK.search(text)


def _without_undone(events: list[trace.Event]) -> list[trace.Event]:
    spans = _undone_spans(events)
    if not spans:
        return events

    def stands(event: trace.Event) -> bool:
        is_structure = isinstance(event, trace.Frame | trace.Response)
        return is_structure or not any(since <= event.time <= until for since, until in spans)

    needed = {e.page for e in events if isinstance(e, trace.Action | trace.Frame) and stands(e)}
    return [e for e in events if stands(e) or (isinstance(e, trace.Page) and e.id in needed)]


def _undone_spans(events: list[trace.Event]) -> list[tuple[float, float]]:
    return [(event.since, event.time) for event in events if isinstance(event, trace.Signal) and event.kind == "undo"]


def split_proofs(line: Timeline, recorded: trace.Trace) -> list[RecordedAction]:
    """Removes the proof marks from the moves and returns them. Warns if a pause left out steps."""
    if any(isinstance(event, trace.Signal) and event.kind == "paused" for event in recorded.events):
        line.warn("Steps were taken while the recording was paused. Check that the task does not need them.")
    marks = [move for move in line.moves if (move.verb, move.action.value) == ("mark", "proof")]
    for mark in marks:
        line.fold_into_previous(mark)
    return [mark for mark in marks if mark.node is not None]


def with_marked(inferred: list[Check], marks: list[RecordedAction], evidence: Evidence) -> list[Check]:
    """Adds the marked proofs to the inferred ones. A mark never replaces a proof, so it cannot weaken one."""
    checks = list(inferred)
    for mark in (mark for mark in marks if evidence.write.order < mark.order < evidence.end):
        found = _proof_at(_MarkedEvidence(evidence, mark))
        known = [(_subject(check), check.has) for check in checks]
        checks += [check for check in found if (_subject(check), check.has) not in known]
        if not found:
            evidence.line.warn(
                f"The text marked as proof, {mark.label[:60]!r}, was not used: it is a temporary notice, or shows "
                "without the write too. Mark the stored record, on a page that can be loaded again."
            )
    return checks


def shown_at_the_end(line: Timeline, flow: Flow, marks: list[RecordedAction]) -> list[Check]:
    """For a task that writes nothing, a mark after the last step is a check of the live page."""
    return [
        Check(shows=[str(Namer(line, flow, mark.view).framed(target))])
        for mark in marks
        if mark.node is not None and mark.order > line.moves[-1].order
        if (target := _wording(flow, mark.node))
    ]


class _MarkedEvidence(Evidence):
    """Only what the person pointed at."""

    def __init__(self, whole: Evidence, mark: RecordedAction) -> None:
        super().__init__(whole.line, whole.flow, whole.addresses, whole.write)
        assert mark.node is not None
        self.view, self.node = mark.view, mark.node
        self.after = [mark.view]

    def sightings(self, after_last: list[PageState] | None = None) -> Iterator[Sighting]:
        for seen in super().sightings(after_last):
            if seen.node in lineage(self.node) or self.node in lineage(seen.node):
                yield seen


def _proof_at(marked: _MarkedEvidence) -> list[Check]:
    if is_notice(marked.node):
        return []
    return next(values_shown(marked), None) or _words_shown(marked)


def _words_shown(marked: _MarkedEvidence) -> list[Check]:
    """Fixed words prove a write only if the page has them more often than before the write."""
    target = _wording(marked.flow, marked.node)
    route = marked.router.to(marked.view)
    if target is None or route is None:
        return []
    if (record := record_of(marked.node)) is not None and (keys := marked.sights.pieces(record)):
        target = target.inside(marked.record_target(marked.view, record, keys))
    earlier = [marked.count(view, target) for view in marked.before if view.url == marked.view.url]
    if marked.count(marked.view, target) <= max(earlier, default=0):
        return []
    return [Check(**vars(route), more=str(Namer(marked.line, marked.flow, marked.view).framed(target)))]


def _wording(flow: Flow, node: Node) -> Target | None:
    """The element's first words, with a slot for each value and a wildcard for each other number."""
    for inner in node.iter():
        for piece in own_pieces(inner):
            written = "".join(
                re.sub(r"\d[\d.,]*", template.NUMBER, template.escape(part))
                if isinstance(part, str)
                else template.slot(part.name, part.conversion)
                for part in template.parse(flow.within(piece))
            )
            return showing(inner, written)
    return None


def _subject(check: Check) -> object:
    return getattr(check, check.count) if check.count else check
