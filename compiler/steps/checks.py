"""Finds checks for the live page. A check is added only where it is true in the recording."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from wellworn.compiler.moves import moves_before, moves_until
from wellworn.compiler.nodes import number_of
from wellworn.compiler.page_parts import CHOICE_ROLES, is_notice, kind_of
from wellworn.compiler.steps.read_targets import to_read
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import BLANK, PageState, RecordedAction, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.boxes import shown_state
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import has_digit
from wellworn.core.page.snapshot import Node, Snapshot, own_pieces
from wellworn.core.records.on_pages import record_of
from wellworn.core.workflow import template
from wellworn.core.workflow.compare import spelled
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.target import FIELDS, KINDS, Target, parse_target

MOST_IDENTITIES = 4
LONGEST_NEW_TEXT = 40


@dataclass
class CheckFinder:
    line: Timeline
    flow: Flow
    addresses: Addresses

    def add_after(self, move: RecordedAction) -> None:
        outcome = self.line.outcome(move)
        if outcome and move.writes:
            move.step.after += self._sign_of_the_next_page(move, outcome)
        if outcome is None or not _needs_a_check_after(move):
            return
        options = self._signs_of_record(move, outcome)
        if not options:  # a check that names the record is never given up, since it may have failed on a wrong record
            options = [[check] for check in (*self._new_headings(move.view, outcome), *self._addresses(move, outcome))]
            options.append([])
        move.step.after += self._chosen(move, "after", f"What shows that `{move.step}` has worked?", options)

    def _sign_of_the_next_page(self, write: RecordedAction, outcome: PageState) -> list[Check]:
        """An application may leave its form a moment after the save, and would then undo the next step's click."""
        goes_on = any(move.writes for move in self.line.moves if move.order > write.order)
        if not goes_on or write.loads or outcome.url == write.url or outcome.document != write.document:
            return []
        text = new_text(Namer(self.line, self.flow, outcome), write.view.page, outside_records=True)
        return [Check(shows=[str(text)])] if text else []

    def _signs_of_record(self, move: RecordedAction, outcome: PageState) -> list[list[Check]]:
        """The ways to check that the move has led to the page of the record that it picked."""
        if outcome.url == move.url or not (move.verb == "open" or is_chooser(move)):
            return []
        identities = list(islice(self._identities(outcome, self.keys_until(move), move), MOST_IDENTITIES))
        address = list(self._addresses(move, outcome))[-1:] if identities else []
        # The list shows the record's name too, and an application may take its time to leave the list.
        return [[*address, one] if address and self._held_before(move, one) else [one] for one in identities]

    def _held_before(self, move: RecordedAction, check: Check) -> bool:
        targets = [parse_target(text).split_frame()[0] for text in check.shows]
        return not move.loads and any(move.view.page.find(target, self.flow.at()) for target in targets)

    def _addresses(self, move: RecordedAction, outcome: PageState) -> Iterator[Check]:
        for with_query in (True, False) if move.verb != "open" else ():
            before, after = (
                self.addresses.to_recognise(one.url, with_query=with_query) for one in (move.view, outcome)
            )
            is_frozen = self.flow.may_derive("".join(one for one in template.parse(after) if isinstance(one, str)))
            if before != after and not is_frozen:
                yield Check(url=after)

    def _chosen(self, move: RecordedAction, part: str, question: str, options: list[list[Check]]) -> list[Check]:
        return self.line.decisions.choose("check", move.order, question, options, part=part, spell=in_words) or []

    def add_before(self, move: RecordedAction) -> None:
        """Checks that each typed or chosen value is still in its field, and that the page shows the right record."""
        checks = [check for other in self._since_last_write(move) if (check := self._still_stands(other, move.view))]
        options = self._signs_of_right_record(move)
        checks[:0] = self._chosen(move, "before", f"What shows that `{move.step}` is on the right record?", options)
        latest = {check.value or str(check.shows): check for check in checks}
        move.step.before += [check for check in latest.values() if not self._speaks_of_item(check)]

    def _since_last_write(self, move: RecordedAction) -> list[RecordedAction]:
        earlier: list[RecordedAction] = []
        for other in reversed(self.line.moves[: self.line.moves.index(move)]):
            if other.writes:
                break
            earlier.insert(0, other)
        return earlier

    def _signs_of_right_record(self, move: RecordedAction) -> list[list[Check]]:
        if not (choosers := list(filter(is_chooser, moves_before(self.line, move.order)))):
            return []
        identities = self._identities(move.view, self.keys_until(move), move)
        # The list's page shows the record's name anyway. There, only a form that holds the name is evidence.
        has_moved = any(other.url != move.view.url for other in choosers)
        return [[check] for check in islice(identities, MOST_IDENTITIES) if check.value or has_moved]

    def final(self) -> list[Check]:
        """For a task that writes nothing: a check of what its last action added to the page."""
        last = next((move for move in reversed(self.line.moves) if move.verb != "mark"), None)
        outcome = self.line.outcome(last) if last else None
        if last is None or last.verb == "open" or outcome is None or last.step.after or last.downloads:
            return []
        target = new_text(Namer(self.line, self.flow, outcome), last.view.page, outside_records=True)
        return [Check(shows=[str(target)])] if target else []

    def keys_until(self, move: RecordedAction) -> list[str]:
        """The parameters that have chosen a record so far."""
        choosers = filter(is_chooser, moves_until(self.line, move.order))
        names = [name for m in choosers for name in (*m.picked_by, *template.names(m.step.open or ""))]
        return list(dict.fromkeys(self.flow.name_of(template.slot(name)) for name in names))

    def _speaks_of_item(self, check: Check) -> bool:
        return bool(
            set(self.flow.items.values()).intersection(template.names(f"{check.value}{check.equals}{check.shows}"))
        )

    def _still_stands(self, move: RecordedAction, view: PageState) -> Check | None:
        node = move.twin_in(view)
        if node is None or move.target is None or move.reads_as:
            return None
        if not Namer(self.line, self.flow, view).finds(move.target, node):
            return None
        shown = move.action.value if "typing" in node.attrib else view.page.value(node)
        wanted = self._entered_by(move, move.target, shown)
        if wanted is None or not self._can_be_checked(wanted, shown):
            return None
        return Check(value=str(move.target), equals=wanted)

    def _entered_by(self, move: RecordedAction, target: Target, shown: str) -> str | None:
        """The template for what the move left in its field."""
        if move in self.flow.boxes:
            return shown_state(self.flow.boxes[move])
        if move.verb == "check":
            return move.action.value
        if move.verb in ("fill", "select") and isinstance(move.step.with_, str):
            return move.step.after[0].equals if move.step.after else move.step.with_
        return None if target.names() else self.flow.whole(shown)  # a dropdown of the page's own

    def _can_be_checked(self, wanted: str, shown: str) -> bool:
        is_list = any(name in self.flow.items for name in template.names(wanted))
        if is_list or "|totp" in wanted:
            return False
        return template.matches(wanted, self.flow.values | self.flow.held_before, shown)

    def _identities(self, view: PageState, names: list[str], move: RecordedAction) -> Iterator[Check]:
        """The checks that the page is about the record which these values name, the clearest first."""
        if not names:
            return
        namer = Namer(self.line, self.flow, view)
        yield from self._fields_holding(namer, names, move)
        yield from self._texts_showing(namer, names)
        yield from self._new_headings(BLANK, view, names)

    def _fields_holding(self, namer: Namer, names: list[str], move: RecordedAction) -> Iterator[Check]:
        """Only the fields that the site has filled."""
        earlier = moves_before(self.line, move.order)
        filled = {one.action.node for one in earlier if one.verb == "fill" and one.document == namer.view.document}
        for node in namer.page.root.iter():
            is_field = node.get("role") in FIELDS - {"searchbox"} and number_of(node) not in filled
            if is_field and (written := self.flow.whole(node.get("value", ""), names=names)):
                yield Check(value=str(to_read(namer, node)), equals=written)

    def _texts_showing(self, namer: Namer, names: list[str]) -> Iterator[Check]:
        pieces = namer.page.pieces
        places = [(node, written) for node, piece in pieces if (written := self.flow.whole(piece, names=names))]
        places = [place for place in places if not is_notice(place[0]) and not is_quoted(place[0])]
        for node, written in sorted(places, key=lambda place: place[0].get("role") != "heading"):
            yield Check(shows=[str(namer.framed(showing(node, written)))])

    def _new_headings(self, before: PageState, view: PageState, names: list[str] | None = None) -> Iterator[Check]:
        for node in view.page.root.iter():
            if node.get("role") != "heading" or record_of(node) is not None:
                continue
            heading = node.get("name", "")
            typed = [
                name
                for name, move in self.flow.typed.items()
                if move.order < view.order and heading not in move.view.page.text(move.view.page.root)
            ]
            written = self.flow.shown(heading, typed if names is None else names)
            if written and heading not in before.page.text(before.page.root):
                yield Check(shows=[str(Namer(self.line, self.flow, view).framed(Target("heading", written)))])


def _needs_a_check_after(move: RecordedAction) -> bool:
    if move.verb not in ("click", "press", "open") or move.writes or move.downloads or move.step.until:
        return False
    return not any(call.role == "blocked" for call in move.calls)  # what followed that will not happen in a replay


def in_words(checks: list[Check]) -> str:
    """A decision's option, as `show --why` prints it and a verdict names it."""
    return " and ".join(spelled(check) for check in checks) or "no check"


def is_quoted(node: Node) -> bool:
    """Whether the value is part of a sentence, as in "Results for <em>dan</em>". Such a sentence shows no record."""
    parent = node.getparent()
    is_styled = node.get("tag") in ("em", "b", "strong", "i", "q")
    return is_styled and parent is not None and any(c.isalpha() for piece in own_pieces(parent) for c in piece)


def showing(node: Node, written: str) -> Target:
    """A target for this piece of an element's text."""
    if len(node) == 0 and node.get("role") != "heading":
        return Target("text", written)
    return replace(kind_of(node), holding=(written,))


def new_text(namer: Namer, *before: Snapshot, outside_records: bool = False, in_notices: bool = False) -> Target | None:
    """A target for stable words that are new on the page. A button's words are preferred, then the shortest."""
    found = [
        (node, text)
        for node, text in _new_words(namer.page, before)
        if in_notices or not is_notice(node)
        if not (outside_records and record_of(node) is not None)
    ]
    if not found:
        return None
    node, text = min(found, key=lambda pair: (pair[1] != pair[0].get("name"), len(pair[1])))
    role, written = node.get("role", ""), namer.flow.within(text)
    target = Target(role, written) if role in KINDS and text == node.get("name") else showing(node, written)
    return namer.framed(target)


def _new_words(page: Snapshot, before: Iterable[Snapshot]) -> list[tuple[Node, str]]:
    """The short texts without a number that none of the earlier pages had."""
    old = {text for one in before for text in _texts_and_names(one)}
    named = [(node, node.get("name", "")) for node in page.root.iter() if node.get("role") in ("button", "heading")]
    return [
        (node, text)
        for node, text in [*named, *page.pieces]
        if text not in old and 1 < len(text) < LONGEST_NEW_TEXT and not has_digit(text)
    ]


def _texts_and_names(page: Snapshot) -> set[str]:
    return {piece for _, piece in page.pieces} | {node.get("name", "") for node in page.root.iter()}


def is_chooser(move: RecordedAction) -> bool:
    """Whether the move picks a record by a parameter, as opposed to entering a value."""
    if move.verb == "open":
        return bool(template.names(move.step.open or ""))
    is_choice = move.role in CHOICE_ROLES and move.attribute("tag") != "tr"
    is_choice &= not (move.role == "treeitem" and move.calls)  # an item that loads something opens a folder
    if move.is_choice:
        return False
    is_in_row = move.target is not None and move.target.scope is not None and bool(move.target.scope.names())
    return bool(move.picked_by) and (is_in_row or not is_choice) and not move.reads_as


def keys_of(moves: Iterable[RecordedAction]) -> set[str]:
    """The values by which these moves pick a record."""
    choosers = filter(is_chooser, moves)
    return {name for move in choosers for name in (*move.picked_by, *template.names(move.step.open or ""))}
