"""What a recording shows of one write: its values, and the pages before and after it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from math import inf

from wellworn.compiler.calls import address_of
from wellworn.compiler.classify.effects import Effects, is_same_place
from wellworn.compiler.proofs.routes import Route, Router
from wellworn.compiler.proofs.sightings import Pieces, Sighting, Sights
from wellworn.compiler.steps.checks import CheckFinder
from wellworn.compiler.steps.keys import record_target
from wellworn.compiler.steps.reads import next_page
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PageState, RecordedAction, RecordedRequest, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import words_in
from wellworn.core.page.healing import is_stable
from wellworn.core.page.snapshot import Node
from wellworn.core.workflow import template
from wellworn.core.workflow.booleans import TRUE
from wellworn.core.workflow.target import ANY_PAGER, Target
from wellworn.core.workflow.walk import names_in


class Evidence:
    """`own` are the moves since the write before this one. `names` are the values that they enter, choose or send.

    Of those values, `keys` pick the record, and `changes` are the rest.
    """

    def __init__(self, line: Timeline, flow: Flow, addresses: Addresses, write: RecordedAction) -> None:
        self.line, self.flow, self.addresses, self.write = line, flow, addresses, write
        self.router = Router(line, addresses, write)
        self.start = _previous_write(line, write)
        self.end = line.next_write(write.order)
        self.before = line.views_between(self.start, write.order) or [write.view]
        self.after = _views_after(line, write)
        self.own = [move for move in line.moves if self.start < move.order <= write.order]
        self.edits = self._edits_of_its_form()
        self.keys = CheckFinder(line, flow, addresses).keys_until(write)
        self.old_texts = {move.step.as_ for move in self.edits if move.step.as_}
        self.names = self._names_to_look_for()
        self.changes = [name for name in self.names if name not in self.keys]
        self.constants = [move.action.value for move in self.edits if _types_a_constant(move)]
        self.sights = Sights(flow, write, self.names, self.constants)
        self._seen: dict[PageState, list[Sighting]] = {}

    def _edits_of_its_form(self) -> list[RecordedAction]:
        edits = [move for move in self.own if move.verb in ("fill", "select") or move in self.flow.boxes]
        login = self.line.login_before(self.write.order)
        return [move for move in edits if move.document == self.write.document and move.order > login]

    def _names_to_look_for(self) -> list[str]:
        sent = [text for sends in self.write.step.sends for _, text in sends.wanted()]
        entered = [str(move.step.with_) for move in self.own if move.sets_a_value]
        used = [name for text in (*sent, *entered) for name in template.names(text)]
        for move in self.own:
            used += move.picked_by
        names = dict.fromkeys(map(self._value_name, used))
        left_out = {*self.flow.secrets, *self.flow.booleans, *self.old_texts}
        return [name for name in names if name not in left_out]

    def _value_name(self, name: str) -> str:
        return self.flow.name_of(template.slot(name))

    def namer(self, view: PageState) -> Namer:
        return Namer(self.line, self.flow, view)

    def sightings(self, after_last: list[PageState] | None = None) -> Iterator[Sighting]:
        """With `after_last`, only from the last of those pages on."""
        for view in self.after:
            if view not in self._seen:
                self._seen[view] = list(self.sights.on(view))
            if not after_last or view.order >= after_last[-1].order:
                yield from self._seen[view]

    def later_at(self, view: PageState) -> list[PageState]:
        return [
            one for one in self.after if is_same_place(one, view) and bool(one.event.frame) == bool(view.event.frame)
        ]

    def value_names(self, *written: str) -> set[str]:
        return {self._value_name(name) for text in written for name in template.names(text)}

    def shows_change(self, seen: Sighting) -> bool:
        return not self.changes or bool(self.value_names(*seen.pieces).intersection(self.changes))

    def form_kept_the_values(self) -> bool:
        """Whether the recording came back to the form, and found in it what had been typed."""
        typed = {move.action.value for move in self.edits if move.verb == "fill" and move.action.value}
        return bool(typed) and any(
            view.document != self.write.document and typed <= {node.get("value") for node in view.page.root.iter()}
            for view in self.later_at(self.write.view)
        )

    def is_sent_again(self) -> bool:
        """Whether the reply was the form again, as after a preview, and the next write sent the same values from it.

        The reply then shows the values whether or not they were stored.
        """
        first = self.write.writes[-1]
        if not (first.is_page and first.status == 200):
            return False
        again = self._next_write_from_the_reply()
        if again is None or address_of(again.request) != address_of(first.request):
            return False
        typed = [text for move in self.own for text in first.carried(move.texts)]
        return bool(typed) and again.carries_all(typed)

    def _next_write_from_the_reply(self) -> RecordedRequest | None:
        """The first request of the next write, if no other page was loaded before it."""
        following = [move for move in self.line.moves if self.write.order < move.order <= self.end]
        if not following or not following[-1].writes:
            return None
        has_left = any(call.is_page for move in following[:-1] for call in move.calls)
        return None if has_left else following[-1].writes[0]

    def only_asks_first(self) -> bool:
        """Whether the write brought up the button of the next one, as a question does. No fresh page shows that."""
        following = self.line.following(self.write)
        if following is None or not following.writes or following.verb != "click" or self.changes:
            return False
        same = {address_of(call.request) for call in following.writes}
        is_same_address = all(address_of(call.request) in same for call in self.write.writes)
        return is_same_address and Effects(self.line, self.write).leads_on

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

    def with_columns(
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

    def _box_columns(self, view: PageState, record: Node) -> dict[str, str]:
        has = {}
        for move in (move for move in self.own if move in self.flow.boxes):
            name = self.flow.boxes[move]
            for cell in record:
                header, text = cell.get("column", ""), view.page.text(cell)
                if _is_column_of_box(header, move.label, name) and re.fullmatch(r"[^\d{}$]{1,20}", text):
                    has[header] = template.slot(name, f"{'if' if self.flow.values[name] == TRUE else 'unless'} {text}")
        return has

    def count(self, view: PageState, target: Target) -> int:
        return len(view.page.find(target, self._values()))

    def _values(self, *texts: str) -> template.Values:
        return self.flow.at(str(self.write.writes[0].event.fields), *texts)


def _previous_write(line: Timeline, write: RecordedAction) -> int:
    earlier = [move for move in line.moves if move.writes and move.order < write.order]
    return max((move.order for move in earlier if not uploads_for(move, write)), default=-1)


def uploads_for(move: RecordedAction, write: RecordedAction) -> bool:
    """Whether the move sent a file from the write's own form. A site may keep it only until that form is saved."""
    return move.verb == "upload" != write.verb and (move.document, move.url) == (write.document, write.url)


def _views_after(line: Timeline, write: RecordedAction) -> list[PageState]:
    views = line.views_until_next_write(write.writes[0].order)
    # What the site does by itself, minutes later, is no part of the write.
    if waits := [move.order for move in line.moves if move.step.until and move.order > write.order]:
        return [view for view in views if view.order < min(waits)]
    is_the_last = line.next_write(write.order) == inf
    return [*views, *line.later_pages] if is_the_last else views


def _types_a_constant(move: RecordedAction) -> bool:
    return move.verb == "fill" and not names_in(move.step.with_)


def _is_column_of_box(header: str, label: str, name: str) -> bool:
    if not header:
        return False
    words = words_in(header)
    return header == label or (bool(words) and words in (words_in(name), words_in(label)))


def pagers_for(namer: Namer, route: Route) -> list[str | None]:
    """What may lead to the list's next page, the likeliest first. A button named Next may also be a wizard's."""
    if route.is_searched:
        return [None]
    if namer.view.repeats is not None:  # it may be the list's last page
        first = (view for view in reversed(namer.line.views) if view.url == namer.view.url and not view.event.frame)
        namer = replace(namer, view=next(first, namer.view))
    return [str(one) for one in (next_page(namer), ANY_PAGER) if one]


def _without_repeats(pieces: Pieces, keys: Pieces) -> Pieces:
    """A value that is a whole text somewhere in the record is not looked for among other words too."""
    alone = names_in([written for written in pieces if len(template.parse(written)) == 1])

    def repeats(written: str) -> bool:
        return len(template.parse(written)) > 1 and bool(names_in(written)) and names_in(written) <= alone

    return {written: node for written, node in pieces.items() if written in keys or not repeats(written)}
