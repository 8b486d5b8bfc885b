"""Infers what proves a write, from how the recorded pages differ before and after it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from wellworn.compiler.calls import said_by
from wellworn.compiler.classify.effects import is_same_place
from wellworn.compiler.proofs.routes import Route, Router
from wellworn.compiler.proofs.sightings import Pieces, Sighting, Sights, words_beside
from wellworn.compiler.records import record_of
from wellworn.compiler.steps.checks import CheckFinder, new_text, showing
from wellworn.compiler.steps.keys import record_target
from wellworn.compiler.steps.reads import ANY_PAGER, next_page
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PageState, RecordedAction, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.boxes import shown_state
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import DESTROYING, words_in
from wellworn.core.page.healing import is_stable
from wellworn.core.page.snapshot import Node
from wellworn.core.workflow import template
from wellworn.core.workflow.booleans import TRUE
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.walk import names_in

_STATE_HEADERS = {"status", "state", "result", "outcome"}


class ProofFinder:
    def __init__(self, line: Timeline, flow: Flow, addresses: Addresses, write: RecordedAction) -> None:
        self.line, self.flow, self.addresses, self.write = line, flow, addresses, write
        self.router = Router(line, addresses, write)
        others = [move.order for move in line.moves if move.writes]
        self.start = max((order for order in others if order < write.order), default=-1)
        self.end = min((order for order in others if order > write.order), default=float("inf"))
        self.before = line.views_between(self.start, write.order) or ([write.view] if write.view else [])
        self.after = line.views_between(write.writes[0].order, self.end)
        self.after += line.second_look if self.end == float("inf") else []
        self.own = [move for move in line.moves if self.start < move.order <= write.order]
        edits = [move for move in self.own if move.verb in ("fill", "select") or move in flow.boxes]
        self.edits = [move for move in edits if move.document == write.document]
        entered = [name for move in self.own if move.sets_a_value for name in template.names(str(move.step.with_))]
        sent = [name for sends in write.step.sends for _, text in sends.wanted() for name in template.names(text)]
        chosen = [name for move in self.own if move.target for name in move.target.names()]
        self.keys = CheckFinder(line, flow, addresses).keys_until(write)
        self.old_texts = {move.step.as_ for move in self.edits if move.step.as_}
        names = [flow.name_of(template.slot(name)) for name in (*sent, *entered, *chosen)]
        self.names = [
            name for name in dict.fromkeys(names) if name not in {*flow.secrets, *flow.booleans, *self.old_texts}
        ]
        self.changes = [name for name in self.names if name not in self.keys]
        self.constants = [m.action.value for m in self.own if m.verb == "fill" and not names_in(m.step.with_)]
        self.sights = Sights(flow, write, self.names, self.constants)
        self._seen: dict[PageState, list[Sighting]] = {}

    def infer(self) -> list[Check]:
        # Only the form shows that the old text was kept.
        first = [self._stands_in_form] if self.old_texts else []
        for attempt in (*first, self._switched, self._removed, self._listed, self._stands_in_form, self._state_changed):
            if checks := attempt():
                return checks + self._boxes_in_form(checks)
        return []

    def _boxes_in_form(self, checks: list[Check]) -> list[Check]:
        """A list often shows a boolean as a picture, or not at all. The record's form has its box."""
        unproved = self.flow.booleans.keys() - names_in(checks)
        return [check for check in self._stands_in_form() if names_in(check.equals) & unproved] if unproved else []

    def _box_columns(self, view: PageState, record: Node) -> dict[str, str]:
        has = {}
        for move in (move for move in self.own if move in self.flow.boxes):
            name = self.flow.boxes[move]
            labels = (words_in(name), words_in(move.label))
            for cell in record:
                header, text = cell.get("column", ""), view.page.text(cell)
                is_its_own = header and (header == move.label or (words_in(header) and words_in(header) in labels))
                if is_its_own and re.fullmatch(r"[^\d{}$]{1,20}", text):
                    has[header] = template.slot(name, f"{'if' if self.flow.values[name] == TRUE else 'unless'} {text}")
        return has

    def _switched(self) -> list[Check]:
        write, target = self.write, self.write.target
        if write.step.action not in ("check", "uncheck") or write.view is None or target is None or self.changes:
            return []
        state = "checked" if write.step.check else "unchecked"
        state = shown_state(self.flow.boxes[write]) if write in self.flow.boxes else state
        for view in reversed(self._later_at(write.view)):
            node = view.page.find_one(target.split_frame()[0], self.flow.values)
            is_so = node is not None and template.matches(state, self.flow.values, node.get("value", ""))
            if is_so and (route := self.router.to(view, None)):
                return [Check(**vars(route), value=str(target), equals=state)]
        return []

    def _removed(self) -> list[Check]:
        said = words_in(" ".join(move.label for move in self.own[-2:]))
        said = said.union(*(said_by(call.request) for call in self.write.writes))
        is_delete = bool(said & DESTROYING) or any(call.event.method == "DELETE" for call in self.write.writes)
        for view, record, target in self._chosen_records() if not self.changes else []:
            later = self._later_at(view)
            is_gone = not self._count(later[-1], target) if later else is_delete
            if not is_gone or (not is_delete and any(seen.is_record for seen in self._sightings(after_last=later))):
                continue
            if route := self.router.to(view, record, searches=True):
                namer = Namer(self.line, self.flow, view)
                shows = [str(namer.framed(Target("heading", title))) for title in self._titles(view, later)[:1]]
                return [
                    Check(**vars(route), shows=shows, none=str(namer.framed(target)), next=self._pager(namer, route))
                ]
        return []

    def _chosen_records(self) -> Iterator[tuple[PageState, Node, Target]]:
        """The latest first."""
        for move in reversed(self.own):
            if move.view is None or move.node is None or move.target is None or not move.target.names():
                continue
            record = record_of(move.node)
            keys = {} if record is None else Namer(self.line, self.flow, move.view).keys_in(record, self.keys)
            if record is not None and keys:
                yield move.view, record, self.record_target(move.view, record, keys)

    def _titles(self, view: PageState, later: list[PageState]) -> list[str]:
        """They show that an empty list is the right page. The list's own title comes before the site's."""
        headings = [node.get("name", "") for node in view.page.with_role("heading") if record_of(node) is None]
        steady = [
            one for one in headings if one and not names_in(self.flow.within(one)) and not any(map(str.isdigit, one))
        ]
        lasting = [one for one in steady if not later or one in later[-1].page.text(later[-1].page.root)]
        elsewhere = self.write.view.page.text(self.write.view.page.root) if self.write.view else ""
        return [self.flow.literal(one) for one in sorted(lasting, key=lambda heading: heading in elsewhere)]

    def _listed(self) -> list[Check]:
        for seen in sorted(self._sightings(), key=self._strength, reverse=True):
            if not self._shows_change(seen) and self._form_kept_the_values():
                break
            route = self.router.to(seen.view, seen.node)
            if route is None and self._is_lasting_landing(seen.view):
                return [self._created(seen.view)]
            check = route and (self._in_record(seen, route) if seen.is_record else self._in_text(seen, route))
            if check and not self._needs_the_write_first(check):
                return [self._beside_created(check, seen)]
        return []

    def _needs_the_write_first(self, check: Check) -> bool:
        """A count is also taken before the write, when a way through the new record does not exist yet."""
        clicked = self._names(*(str(step.target) for step in check.steps if step.target))
        return check.count in ("one_more", "more") and not clicked.isdisjoint(self.changes)

    def _beside_created(self, check: Check, seen: Sighting) -> Check:
        """The new record's own page shows more than a list does. The list then only leads there."""
        if seen.view not in self.line.second_look or not check.one_more:
            return check
        views = (one.view for one in self._sightings() if self._shows_change(one))
        landing = next((one for one in views if not self.router.to(one, None) and self._is_lasting_landing(one)), None)
        if landing is None:
            return check
        created = self._created(landing)
        links = {node.get("href", "") for node in seen.node.iter()}
        if landing.url.partition("#")[0] in links:
            created.listed = check
        return created

    def _in_record(self, seen: Sighting, route: Route) -> Check | None:
        view, record, namer = seen.view, seen.node, Namer(self.line, self.flow, seen.view)
        earlier = [one for one in self.before if is_same_place(one, view)]
        keys = namer.keys_in(record, self.keys)
        by_key = self.record_target(view, record, keys)
        was_there = (
            bool(keys) and self._count(view, by_key) == 1 and any(self._count(one, by_key) == 1 for one in earlier)
        )
        if was_there and self.changes and self._shows_change(seen):
            target, has = self._with_columns(view, record, seen.pieces, keys)
            return Check(**vars(route), one=str(namer.framed(target)), has=has, next=self._pager(namer, route))
        whole = self.record_target(view, record, seen.pieces)
        counts = [self._count(one, whole) for one in earlier if one.url == view.url]
        now = self._count(view, whole)
        # An edited record is listed under its key before and after, but for a moment while the list loads.
        if now <= (min if self.changes and self._shows_change(seen) else max)(counts, default=0):
            return None
        target, has = self._with_columns(view, record, self.sights.pieces(record, self._states(seen)), {})
        count = "one_more" if now - 1 in (0, *counts[-1:]) else "more"
        pager = None if self._is_on_top(record) else self._pager(namer, route)
        return Check.model_validate({**vars(route), count: str(namer.framed(target)), "has": has, "next": pager})

    def _in_text(self, seen: Sighting, route: Route) -> Check | None:
        """With the other values that the same page shows outside any record."""
        namer = Namer(self.line, self.flow, seen.view)
        target = showing(seen.view.page, seen.node, next(iter(seen.pieces)))
        counts = [
            self._count(one, target)
            for one in self.before
            if one.url in (seen.view.url, seen.view.url.partition("#")[0]) and is_same_place(one, seen.view)
        ]
        is_edited = self.changes and self._shows_change(seen)
        if self._count(seen.view, target) <= (min if is_edited else max)(counts, default=0):
            return None
        others = {
            w: n
            for w, n in self._texts_on(seen.view).items()
            if self._names(w) - self._names(str(target)) & {*self.changes}
        }
        shows = [str(namer.framed(showing(seen.view.page, node, written))) for written, node in others.items()]
        return Check(**vars(route), shows=shows, more=str(namer.framed(target)))

    def _with_columns(
        self, view: PageState, record: Node, pieces: Pieces, keys: Pieces
    ) -> tuple[Target, dict[str, str]]:
        """The record by its key or its first value, and the rest by column, where it has columns."""
        pieces = _without_repeats(pieces, keys)
        target, plainest = self.record_target(view, record, pieces), next(iter(pieces), "")
        first = [one for one in pieces if names_in(one) and names_in(one) <= names_in(list(keys))] or [plainest]
        has: dict[str, str] = {}
        for written, place in target.places:
            if place.kind == "column" and written not in first:
                has.setdefault(place.text, written)
        return replace(
            target, holding=tuple(one for one in pieces if one not in has.values())
        ), has | self._box_columns(view, record)

    def _states(self, seen: Sighting) -> frozenset[str]:
        """What a new record says beside its values. Text that the site looked up for those values may differ."""
        record = seen.node
        if any(
            self._names(str(move.target)) or (move.verb != "fill" and names_in(move.step.with_)) for move in self.own
        ):
            cells = [cell for cell in record if words_in(cell.get("column", "")) & _STATE_HEADERS]
            return frozenset(word for cell in cells for word in words_beside(cell))
        is_plain = all(len(part) == 0 or "column" in part.attrib for part in record)
        others = [*record.itersiblings(preceding=True), *record.itersiblings()][:50]
        usual = {word for other in others for word in words_beside(other)}
        stated = {
            word for cell in record if words_in(cell.get("column", "")) & _STATE_HEADERS for word in words_beside(cell)
        }
        words = words_beside(record) if is_plain else set()
        return frozenset(
            word for word in words if (word in usual | stated or not others) and not self.flow.may_derive(word)
        )

    def _stands_in_form(self) -> list[Check]:
        """A form that came filled in shows what is stored, so a fresh one must show the new values."""
        edits, view = self.edits, self.write.view
        came_filled = any(
            move.node is not None and move.node.get("value") and (move.verb == "fill" or self.keys) for move in edits
        )
        if view is None or not (came_filled or self._form_kept_the_values()) or edits[0].node is None:
            return []
        entered = {
            str(move.target)
            for move in edits
            if not self._names(str(move.step.with_)) & {*self.keys} or not self.changes
        }
        first = next((move for move in edits if str(move.target) in entered), edits[0])
        if not (route := self.router.to_form(view, first)):
            return []
        telling = [check for check in self.write.step.before if check.value in entered and check.equals != template.ANY]
        return [check.model_copy(update=vars(route)) for check in telling]

    def _form_kept_the_values(self) -> bool:
        """Whether the recording came back to the form, and found in it what had been typed."""
        typed = {move.action.value for move in self.edits if move.verb == "fill" and move.action.value}
        return bool(typed) and any(
            view.document != self.write.document and typed <= {node.get("value") for node in view.page.root.iter()}
            for view in (self._later_at(self.write.view) if self.write.view else [])
        )

    def _state_changed(self) -> list[Check]:
        """A write with no values of its own, such as closing or archiving, shows in words that were not there."""
        view = self.write.view
        if self.changes or self.constants or view is None or any(move in self.flow.boxes for move in self.own):
            return []
        for listed, record, target in self._chosen_records():
            for later in reversed(self._later_at(listed)):
                if check := self._record_changed(record, target, later):
                    return [check]
        scope = self.write.target.split_frame()[0].scope if self.write.target else None
        for later in self._later_at(view)[-1:] if not (scope and scope.names()) else []:
            route, text = self.router.to(later, None), new_text(Namer(self.line, self.flow, later), view.page)
            if route and text:
                return [Check(**vars(route), more=str(text))]
        return []

    def _record_changed(self, old: Node, target: Target, later: PageState) -> Check | None:
        record = later.page.find_one(target, self.flow.values)
        if record is None or not (route := self.router.to(later, record, searches=True)):
            return None
        namer = Namer(self.line, self.flow, later)
        pager = self._pager(namer, route)
        if states := frozenset(words_beside(record) - words_beside(old)):
            keys = namer.keys_in(record, self.keys)
            changed, has = self._with_columns(later, record, self.sights.pieces(record, states), keys)
            return Check(**vars(route), more=str(namer.framed(changed)), has=has, next=pager)
        was, now = _controls_in(old, self.flow), _controls_in(record, self.flow)
        for control in (one for one in now if one not in was):
            return Check(**vars(route), more=str(namer.framed(control.inside(target))), next=pager)
        for control in (one for one in was if one not in now):
            return Check(
                **vars(route), shows=[str(namer.framed(target))], none=str(namer.framed(control.inside(target)))
            )
        return None

    def _sightings(self, after_last: list[PageState] | None = None) -> Iterator[Sighting]:
        """With `after_last`, only from the last of those pages on."""
        for view in self.after:
            if view not in self._seen:
                self._seen[view] = list(self.sights.on(view))
            if not after_last or view.order >= after_last[-1].order:
                yield from self._seen[view]

    def _later_at(self, view: PageState) -> list[PageState]:
        return [
            one for one in self.after if is_same_place(one, view) and bool(one.event.frame) == bool(view.event.frame)
        ]

    def _strength(self, seen: Sighting) -> tuple[bool, bool, bool, bool, int, bool, int]:
        route = self.router.to(seen.view, seen.node)
        is_searched = route is not None and route.is_searched
        # The way there may need a value that only a later write has.
        is_own_way = route is None or self._names(route.load, *map(str, route.steps)) <= {*self.names, *self.keys}
        is_fresh = seen.view.document != self.write.document
        is_listed = seen.is_record and route is not None
        return (
            self._shows_change(seen),
            is_listed,
            is_own_way,
            is_searched,
            len(self._names(*seen.pieces)),
            is_fresh,
            -seen.view.order,
        )

    def _names(self, *written: str) -> set[str]:
        return {self.flow.name_of(template.slot(name)) for text in written for name in template.names(text)}

    def _shows_change(self, seen: Sighting) -> bool:
        return not self.changes or bool(self._names(*seen.pieces).intersection(self.changes))

    def _texts_on(self, view: PageState) -> Pieces:
        """One place for each value: where it stands alone, if it does anywhere."""
        pieces = {w: n for seen in self._sightings() if seen.view is view for w, n in reversed(seen.pieces.items())}
        kept: Pieces = {}
        for written in sorted(pieces, key=lambda written: len(template.parse(written))):
            is_telling = len(template.parse(written)) == 1 or not kept or self._has_own_format(written)
            if is_telling and (self._names(written) - self._names(*kept) or not self.names):
                kept[written] = pieces[written]
        return kept

    def _has_own_format(self, written: str) -> bool:
        return template.ANY not in written or any(slot.conversion for slot in template.slots(written))

    def _created(self, view: PageState) -> Check:
        """The new record's page shows its values, and has what the task's later writes take away."""
        view = self._as_loaded(view)
        namer = Namer(self.line, self.flow, view)
        shows = [namer.framed(showing(view.page, node, written)) for written, node in self._texts_on(view).items()]
        last = [other for other in self.line.views if other.url == view.url and is_same_place(other, view)][-1]
        if last.order > self.end and (unspent := new_text(namer, last.page)):
            shows.append(unspent)
        return Check(created=self.addresses.to_recognise(view.url), shows=list(map(str, shows)))

    def _as_loaded(self, view: PageState) -> PageState:
        """A page that only changed its address may show more than it does once it is loaded anew."""
        same = [other for other in self.after if other.url == view.url and other.event.frame == view.event.frame]
        fresh = [other for other in same if other.document != self.write.document]
        if view.document == self.write.document and fresh:
            return fresh[-1]
        return [other for other in same if other.document == view.document][-1]

    def _is_lasting_landing(self, view: PageState) -> bool:
        following = self.line.following(self.write)
        is_landing = view not in self.line.second_look and (following is None or view.order < following.order)
        return is_landing and bool(self._texts_on(self._as_loaded(view)))

    def _pager(self, namer: Namer, route: Route) -> str | None:
        if route.is_searched:
            return None
        return str(next_page(namer) or namer.framed(ANY_PAGER))

    def _is_on_top(self, record: Node) -> bool:
        """A list that puts the new record before older ones need not be read to its end."""
        before, after = record.itersiblings(preceding=True), record.itersiblings()
        is_first = not any(other.get("tag") == record.get("tag") and _has_data(other) for other in before)
        return is_first and any(other.get("tag") == record.get("tag") for other in after)

    def record_target(self, view: PageState, record: Node, held: Pieces) -> Target:
        holder, scope = record.getparent(), None
        if record.get("tag") != "tr" and holder is not None and is_stable(holder.get("id", "")):
            scope = Target("css", f"#{holder.get('id')}")
        if holder is not None and holder.get("role") == "list" and holder.get("name"):
            scope = Target("list", self.flow.literal(holder.get("name", "")))
        target = record_target(view.page, record, held, self._values(view.page.text(record)))
        items = set(self.flow.items.values())  # another list has its items in other positions
        places = [(text, at) for text, at in target.places if at.kind != "position" or not items & names_in(text)]
        return replace(target, scope=scope, places=tuple(places))

    def _count(self, view: PageState, target: Target) -> int:
        return len(view.page.find(target, self._values()))

    def _values(self, *texts: str) -> template.Values:
        return self.flow.at(str(self.write.writes[0].event.fields), *texts)


def _without_repeats(pieces: Pieces, keys: Pieces) -> Pieces:
    """A value that stands alone somewhere in the record is not looked for among other words too."""
    alone = names_in([written for written in pieces if len(template.parse(written)) == 1])

    def repeats(written: str) -> bool:
        return len(template.parse(written)) > 1 and bool(names_in(written)) and names_in(written) <= alone

    return {written: node for written, node in pieces.items() if written in keys or not repeats(written)}


def _controls_in(record: Node, flow: Flow) -> list[Target]:
    named = [node for node in record.iter() if node.get("role") in ("button", "link") and node.get("name")]
    steady = [node for node in named if not any(map(str.isdigit, node.get("name", "")))]
    return [Target(node.get("role", ""), flow.within(node.get("name", ""))) for node in steady]


def _has_data(row: Node) -> bool:
    return not any(cell.get("role") == "columnheader" for cell in row)
