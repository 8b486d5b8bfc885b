"""What a person said through the recorder's bar: undo, pause, "a parameter" and "this shows that it worked"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from wellworn.compiler.proofs.inference import ProofFinder
from wellworn.compiler.proofs.sightings import Sighting
from wellworn.compiler.records import is_notice, record_of
from wellworn.compiler.steps.checks import showing
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PageState, RecordedAction, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.core import trace
from wellworn.core.masking import MARK
from wellworn.core.page.snapshot import Node, lineage, own_pieces
from wellworn.core.workflow import template
from wellworn.core.workflow.booleans import FALSE, TRUE
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.target import Target


def as_meant(recorded: trace.Trace) -> trace.Trace:
    """Without what was undone, and with the marked parameters in the header."""
    events = _without_undone(recorded.events)
    marks = [e for e in events if isinstance(e, trace.Action) and (e.verb, e.value) == ("mark", "parameter")]
    params = dict(recorded.header.params or {})
    for claim in (event for event in events if isinstance(event, trace.Claim)):
        params = {name: value for name, value in claim.params.items() if value not in params.values()} | params
    # A later mark of the same text gives it another name.
    latest = {
        (mark.page.partition(".")[0], mark.node, mark.values[1]): mark.values for mark in marks if len(mark.values) == 2
    }
    for name, text in latest.values():
        is_new = text not in params.values() or text in (TRUE, FALSE)
        if re.fullmatch(template.NAME, name) and not MARK.search(text) and is_new:
            params[name] = text
    header = recorded.header.model_copy(update={"params": params or recorded.header.params})
    marked = set(map(id, marks))
    return replace(recorded, header=header, events=[event for event in events if id(event) not in marked])


def _without_undone(events: list[trace.Event]) -> list[trace.Event]:
    spans = [(e.since, e.time) for e in events if isinstance(e, trace.Signal) and e.kind == "undo"]
    if not spans:
        return events

    def stands(event: trace.Event) -> bool:
        is_structure = isinstance(event, trace.Frame | trace.Response)
        return is_structure or not any(since <= event.time <= until for since, until in spans)

    needed = {e.page for e in events if isinstance(e, trace.Action | trace.Frame) and stands(e)}
    return [e for e in events if stands(e) or (isinstance(e, trace.Page) and e.id in needed)]


def split_proofs(line: Timeline, recorded: trace.Trace) -> list[RecordedAction]:
    """Takes the marks of proof out of the moves, and warns of what a pause left out."""
    if any(isinstance(event, trace.Signal) and event.kind == "paused" for event in recorded.events):
        line.warn("Steps were taken while the recording was paused. Check that the task does not need them.")
    marks = [move for move in line.moves if (move.verb, move.action.value) == ("mark", "proof")]
    for mark in marks:
        at = line.moves.index(mark)
        line.moves[at - 1].absorb(line.moves.pop(at))
    return [mark for mark in marks if mark.node is not None]


def with_marked(inferred: list[Check], marks: list[RecordedAction], prover: ProofFinder) -> list[Check]:
    """A mark adds to a write's proof and never replaces it, so pointing at too little cannot weaken it."""
    checks = list(inferred)
    for mark in (mark for mark in marks if prover.write.order < mark.order < prover.end):
        found = _Marked(prover, mark).infer()
        known = [(_subject(check), check.has) for check in checks]
        checks += [check for check in found if (_subject(check), check.has) not in known]
        if not found:
            prover.line.warn(
                f"The text marked as proof, {mark.label[:60]!r}, was not used: it is a passing message, or shows "
                "without the write too. Mark the stored record, on a page that can be loaded again."
            )
    return checks


def shown_at_the_end(line: Timeline, flow: Flow, marks: list[RecordedAction]) -> list[Check]:
    """For a task that writes nothing, a mark after the last step is a check of the live page."""
    return [
        Check(shows=[str(Namer(line, flow, mark.view).framed(target))])
        for mark in marks
        if mark.view and mark.node is not None and mark.order > line.moves[-1].order
        if (target := _wording(flow, mark.view, mark.node))
    ]


class _Marked(ProofFinder):
    """A prover that looks only where the person pointed."""

    def __init__(self, prover: ProofFinder, mark: RecordedAction) -> None:
        super().__init__(prover.line, prover.flow, prover.addresses, prover.write)
        assert mark.view and mark.node is not None
        self.view, self.node = mark.view, mark.node
        self.after = [mark.view]

    def infer(self) -> list[Check]:
        return [] if is_notice(self.node) else self._listed() or self._words()

    def _sightings(self, after_last: list[PageState] | None = None) -> Iterator[Sighting]:
        for seen in super()._sightings(after_last):
            if seen.node in lineage(self.node) or self.node in lineage(seen.node):
                yield seen

    def _words(self) -> list[Check]:
        """Steady words prove a write only by being there more often than before it."""
        target = _wording(self.flow, self.view, self.node)
        route = self.router.to(self.view, self.node)
        if target is None or route is None:
            return []
        if (record := record_of(self.node)) is not None and (keys := self.sights.pieces(record)):
            target = target.inside(self.record_target(self.view, record, keys))
        earlier = [self._count(view, target) for view in self.before if view.url == self.view.url]
        if self._count(self.view, target) <= max(earlier, default=0):
            return []
        return [Check(**vars(route), more=str(Namer(self.line, self.flow, self.view).framed(target)))]


def _wording(flow: Flow, view: PageState, node: Node) -> Target | None:
    """The element's first words, with a slot for each value and a wildcard for each other number."""
    for inner in node.iter():
        for piece in own_pieces(inner):
            written = "".join(
                re.sub(r"\d[\d.,]*", template.NUMBER, template.escape(part))
                if isinstance(part, str)
                else template.slot(part.name, part.conversion)
                for part in template.parse(flow.within(piece))
            )
            return showing(view.page, inner, written)
    return None


def _subject(check: Check) -> object:
    return getattr(check, check.count) if check.count else check
