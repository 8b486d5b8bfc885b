"""Infers what proves a write, from how the recorded pages differ before and after it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from wellworn.compiler.classify.calls import said_by
from wellworn.compiler.classify.records import is_notice, kind_of, record_of
from wellworn.compiler.proofs.routes import Route, Router
from wellworn.compiler.steps.checks import CheckFinder, new_text, showing
from wellworn.compiler.steps.reads import next_page
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PageState, RecordedAction, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import DESTROYING, words_in
from wellworn.core.page.healing import is_stable
from wellworn.core.page.snapshot import Node, column, own_pieces
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.target import Target


@dataclass(frozen=True)
class Sighting:
    """An element that shows the write's values."""

    view: PageState
    node: Node
    pieces: dict[str, Node]  # by pattern
    is_record: bool


class ProofFinder:
    def __init__(self, line: Timeline, flow: Flow, addresses: Addresses, write: RecordedAction) -> None:
        self.line, self.flow, self.addresses, self.write = line, flow, addresses, write
        self.router = Router(line, addresses, write)
        others = [move.order for move in line.moves if move.writes]
        self.start = max((order for order in others if order < write.order), default=-1)
        self.end = min((order for order in others if order > write.order), default=float("inf"))
        self.before = line.views_between(self.start, write.order) or ([write.view] if write.view else [])
        self.after = line.views_between(write.writes[0].order, self.end)
        self.own = [move for move in line.moves if self.start < move.order <= write.order]
        self.edits = [m for m in self.own if m.verb in ("fill", "select") and m.document == write.document]
        entered = [
            name for move in self.own if move.sets_a_value for name in template.names(str(move.step.with_ or ""))
        ]
        sent = [name for sends in write.step.sends for _, text in sends.wanted() for name in template.names(text)]
        chosen = [name for move in self.own if move.target for name in move.target.names()]
        self.keys = CheckFinder(line, flow, addresses).keys_until(write)
        names = [flow.name_of(template.slot(name)) for name in (*sent, *entered, *chosen)]
        self.names = [name for name in dict.fromkeys(names) if name not in flow.secrets]
        self.changes = [name for name in self.names if name not in self.keys]
        self.constants = [
            m.action.value for m in self.own if m.verb == "fill" and not template.names(str(m.step.with_))
        ]

    def infer(self) -> list[Check]:
        for attempt in (self._removed, self._listed, self._stands_in_form, self._state_changed):
            if checks := attempt():
                return checks
        return []

    def _removed(self) -> list[Check]:
        said = words_in(" ".join(move.label for move in self.own[-2:]))
        said = said.union(*(said_by(call.request) for call in self.write.writes))
        is_delete = bool(said & DESTROYING) or any(call.event.method == "DELETE" for call in self.write.writes)
        for move in reversed(self.own) if not self.changes else ():
            record = record_of(move.node) if move.node is not None and move.target and move.target.names() else None
            held = tuple(self._pieces(move.view, record, self.keys)) if move.view and record is not None else ()
            if not held or move.view is None or record is None:
                continue
            target = self._record_target(record, held)
            later = [view for view in self.after if _place(view) == _place(move.view)]
            is_gone = not self._count(later[-1], target) if later else is_delete
            if (
                is_gone
                and (is_delete or not any(self._sightings()))
                and (route := self.router.to(move.view, record, searches=True))
            ):
                namer = Namer(self.line, self.flow, move.view)
                headings = [n.get("name", "") for n in move.view.page.root.iter() if n.get("role") == "heading"]
                steady = [
                    h
                    for h in headings
                    if h and not template.names(self.flow.within(h)) and not any(map(str.isdigit, h))
                ]
                lasting = [h for h in steady if not later or h in later[-1].page.text(later[-1].page.root)]
                elsewhere = self.write.view.page.text(self.write.view.page.root) if self.write.view else ""
                lasting.sort(key=lambda heading: heading in elsewhere)  # the list's own title before the site's
                shows = [str(namer.framed(Target("heading", self.flow.literal(h)))) for h in lasting[:1]]
                return [
                    Check(**vars(route), shows=shows, none=str(namer.framed(target)), next=self._pager(namer, route))
                ]
        return []

    def _listed(self) -> list[Check]:
        for seen in sorted(self._sightings(), key=self._strength, reverse=True):
            if not self._shows_change(seen) and self._form_kept_the_values():
                break
            namer = Namer(self.line, self.flow, seen.view)
            pieces = self._telling(seen)
            route = self.router.to(seen.view, seen.node)
            if route is None:
                if self._is_landing(seen.view):
                    return [self._created(seen.view)]
                continue
            if seen.is_record and (edited := self._edited(seen, pieces)):
                return [
                    Check(
                        **vars(route), one=str(namer.framed(edited[0])), has=edited[1], next=self._pager(namer, route)
                    )
                ]
            first = next(iter(pieces))
            target = (
                self._record_target(seen.node, tuple(pieces))
                if seen.is_record
                else showing(seen.view.page, seen.node, first)
            )
            earlier = [
                self._count(view, target)
                for view in self.before
                if view.url == seen.view.url and _place(view) == _place(seen.view)
            ]
            now = self._count(seen.view, target)
            # An edited record is listed under its key before and after, but for a moment while the list loads.
            if now > (min if self._shows_change(seen) else max)(earlier, default=0):
                count = "one_more" if seen.is_record and now - 1 in (0, *earlier[-1:]) else "more"
                pager = self._pager(namer, route) if seen.is_record and not self._is_first(seen.node) else None
                return [Check.model_validate({**vars(route), count: str(namer.framed(target)), "next": pager})]
        return []

    def _stands_in_form(self) -> list[Check]:
        """A form that came filled in shows what is stored, so a fresh one must show the new values."""
        edits, view = self.edits, self.write.view
        came_filled = any(move.verb == "fill" and move.node is not None and move.node.get("value") for move in edits)
        if (
            view is None
            or not (came_filled or self._form_kept_the_values())
            or edits[0].node is None
            or not (route := self.router.to_form(view, edits[0]))
        ):
            return []
        standing = [check for check in self.write.step.before if check.value in {str(move.target) for move in edits}]
        return [check.model_copy(update=vars(route)) for check in standing[:3]]

    def _form_kept_the_values(self) -> bool:
        """Whether the recording came back to the form, and found in it what had been typed."""
        typed = {move.action.value for move in self.edits if move.verb == "fill" and move.action.value}
        return bool(typed) and any(
            view.document != self.write.document and typed <= {node.get("value") for node in view.page.root.iter()}
            for view in self.after
            if self.write.view and _place(view) == _place(self.write.view)
        )

    def _state_changed(self) -> list[Check]:
        """A write with no values of its own, such as closing or archiving, shows in words that were not there."""
        view = self.write.view
        later = [other for other in self.after if view and _place(other) == _place(view)]
        if (
            self.changes
            or self.constants
            or view is None
            or not later
            or not (route := self.router.to(later[-1], None))
        ):
            return []
        namer = Namer(self.line, self.flow, later[-1])
        scope = self.write.target.split_frame()[0].scope if self.write.target else None
        record = later[-1].page.find_one(scope, self.flow.values) if scope and scope.names() else None
        target = new_text(namer, view.page, within=record)
        if target and record is not None:
            target = namer.framed(target.inside(scope))
        return [Check(**vars(route), more=str(target))] if target else []

    def _sightings(self) -> Iterator[Sighting]:
        for view in self.after:
            was = self.write.view if self.write.view and self.write.document == view.document else None
            found: dict[Node, bool] = {}
            for node, piece in view.page.pieces:
                if self._pattern(piece, self.names) and not is_notice(node):
                    record = record_of(node)
                    found.setdefault(node if record is None else record, record is not None)
            for node, is_record in found.items():
                old = was.twin(node) if was else None
                if was is None or old is None or was.page.text(old) != view.page.text(node):
                    yield Sighting(view, node, self._pieces(view, node, self.names), is_record)

    def _pattern(self, piece: str, names: list[str]) -> str | None:
        if not self.names and piece in self.constants:
            return self.flow.literal(piece)
        is_near = any(text in piece or text[0].isdigit() for _, text, _ in self.flow.spellings(names))
        return self.flow.shown(piece, names) if is_near else None

    def _pieces(self, view: PageState, node: Node, names: list[str]) -> dict[str, Node]:
        pieces: dict[str, Node] = {}
        for inner in node.iter():
            for piece in own_pieces(inner):
                if written := self._pattern(piece, names):
                    pieces.setdefault(written, inner)
        return pieces

    def _telling(self, seen: Sighting) -> dict[str, Node]:
        """Without long texts, which pages shorten and format, and short values in a sentence, which may be chance."""
        prose = {
            name for name, move in self.flow.typed.items() if move.node is not None and move.node.get("tag") != "input"
        }

        def tells(written: str) -> bool:
            names = template.names(written)
            is_chance = len(template.parse(written)) > 1 and all(len(str(self.flow.values[n])) < 4 for n in names)
            return not (names and (set(names) <= prose or is_chance))

        kept = {written: node for written, node in seen.pieces.items() if tells(written)}
        shows_change = not self.changes or any(set(template.names(written)) - set(self.keys) for written in kept)
        return kept if kept and shows_change else seen.pieces

    def _strength(self, seen: Sighting) -> tuple[bool, bool, bool, int, bool, int]:
        route = self.router.to(seen.view, seen.node)
        is_searched = route is not None and route.is_searched
        is_fresh = seen.view.document != self.write.document
        is_listed = seen.is_record and route is not None
        return self._shows_change(seen), is_listed, is_searched, len(self._names_in(seen)), is_fresh, -seen.view.order

    def _names_in(self, seen: Sighting) -> set[str]:
        return {self.flow.name_of(template.slot(name)) for written in seen.pieces for name in template.names(written)}

    def _shows_change(self, seen: Sighting) -> bool:
        return not self.changes or bool(self._names_in(seen).intersection(self.changes))

    def _edited(self, seen: Sighting, pieces: dict[str, Node]) -> tuple[Target, dict[str, str]] | None:
        """The record was there before under its key, and now shows the new values."""
        keys = tuple(w for w in pieces if template.names(w) and set(template.names(w)) <= set(self.keys))
        has = {column(node): written for written, node in pieces.items() if written not in keys}
        target = self._record_target(seen.node, keys)
        was_there = any(self._count(view, target) for view in self.before if _place(view) == _place(seen.view))
        return (target, has) if keys and has and "" not in has and was_there else None

    def _created(self, view: PageState) -> Check:
        """The new record's page shows its values, and has what the task's later writes take away."""
        view = [other for other in self.after if other.document == view.document and other.url == view.url][-1]
        namer = Namer(self.line, self.flow, view)
        pieces = {w: n for seen in self._sightings() if seen.view is view for w, n in reversed(seen.pieces.items())}
        whole = {written: node for written, node in pieces.items() if len(template.parse(written)) == 1} or pieces
        shown = self._telling(Sighting(view, view.page.root, whole, False))
        shows = [namer.framed(showing(view.page, node, written)) for written, node in shown.items()]
        last = [other for other in self.line.views if other.url == view.url and _place(other) == _place(view)][-1]
        if last.order > self.end and (unspent := new_text(namer, last.page)):
            shows.append(unspent)
        return Check(created=self.addresses.to_recognise(view.url), shows=list(map(str, shows)))

    def _is_landing(self, view: PageState) -> bool:
        following = self.line.following(self.write)
        return following is None or view.order < following.order

    def _pager(self, namer: Namer, route: Route) -> str | None:
        pager = None if route.is_searched else next_page(namer)
        return str(pager) if pager else None

    def _is_first(self, record: Node) -> bool:
        """A list that puts the new record first need not be read to its end."""
        return not any(other.get("tag") == record.get("tag") for other in record.itersiblings(preceding=True))

    def _record_target(self, record: Node, held: tuple[str, ...]) -> Target:
        kind = Target("css", "tr") if record.get("tag") == "tr" and record.get("role") != "row" else kind_of(record)
        holder = record.getparent()
        scope = None
        if record.get("tag") != "tr" and holder is not None and is_stable(holder.get("id", "")):
            scope = Target("css", f"#{holder.get('id')}")
        if holder is not None and holder.get("role") == "list" and holder.get("name"):
            scope = Target("list", self.flow.literal(holder.get("name", "")))
        return replace(kind, holding=held, scope=scope)

    def _count(self, view: PageState, target: Target) -> int:
        return len(view.page.find(target, self.flow.at(str(self.write.writes[0].event.fields))))


def _place(view: PageState) -> tuple[str, bool]:
    return urlsplit(view.event.url).path, view.event.frame == 0
