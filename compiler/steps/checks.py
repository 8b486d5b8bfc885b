"""Finds checks for the live page. A check is added only where it is true in the recording."""

from dataclasses import dataclass, replace

from wellworn.compiler.records import CHOICE_ROLES, is_notice, kind_of, record_of
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PageState, RecordedAction, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.boxes import shown_state
from wellworn.compiler.values.flow import Flow
from wellworn.core.page.snapshot import Node, Snapshot, own_pieces
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.target import FIELDS, KINDS, Target


@dataclass
class CheckFinder:
    line: Timeline
    flow: Flow
    addresses: Addresses

    def add_after(self, move: RecordedAction) -> None:
        outcome = self.line.outcome(move)
        if move.verb not in ("click", "press", "open") or move.writes or move.downloads or outcome is None:
            return
        if any(call.role == "blocked" for call in move.calls):
            return  # what followed will not happen in a replay
        has_moved = move.view is None or outcome.url != move.view.url
        names = self.keys_until(move) if has_moved else []
        identity = self._identity(outcome, names, move) if names and (move.view is None or is_chooser(move)) else None
        address = self.addresses.to_recognise(outcome.url)
        if identity := identity or self._new_heading(move.view, outcome):
            move.step.after.append(identity)
        elif move.view and has_moved and address != self.addresses.to_recognise(move.view.url):
            move.step.after.append(Check(url=address))

    def add_before(self, move: RecordedAction) -> None:
        """Checks that each typed or chosen value is still in its field, and that the page shows the right record."""
        if move.view is None:
            return
        earlier: list[RecordedAction] = []
        for other in reversed(self.line.moves[: self.line.moves.index(move)]):
            if other.writes:
                break
            earlier.insert(0, other)
        checks = [check for other in earlier if (check := self._still_stands(other, move.view))]
        choosers = [other for other in self.line.moves if other.order < move.order and is_chooser(other)]
        identity = self._identity(move.view, self.keys_until(move), move) if choosers else None
        # The list's page shows the record's name anyway. There, only a form that holds the name is evidence.
        has_moved = any(other.view is None or other.view.url != move.view.url for other in choosers)
        if identity and (identity.value or has_moved):
            checks.insert(0, identity)
        latest = {check.value or str(check.shows): check for check in checks}
        move.step.before += [check for check in latest.values() if not self._speaks_of_item(check)]

    def final(self) -> list[Check]:
        """For a task that writes nothing: a check of what its last action added to the page."""
        last = next((move for move in reversed(self.line.moves) if move.verb != "mark"), None)
        outcome = self.line.outcome(last) if last else None
        if last is None or last.view is None or outcome is None or last.step.after or last.downloads:
            return []
        target = new_text(Namer(self.line, self.flow, outcome), last.view.page, outside_records=True)
        return [Check(shows=[str(target)])] if target else []

    def keys_until(self, move: RecordedAction) -> list[str]:
        """The parameters that have chosen a record so far."""
        choosers = [other for other in self.line.moves if other.order <= move.order and is_chooser(other)]
        names = [
            name for m in choosers for name in (m.target.names() if m.target else template.names(m.step.open or ""))
        ]
        return list(dict.fromkeys(self.flow.name_of(template.slot(name)) for name in names))

    def _speaks_of_item(self, check: Check) -> bool:
        return bool(
            set(self.flow.items.values()).intersection(template.names(f"{check.value}{check.equals}{check.shows}"))
        )

    def _still_stands(self, move: RecordedAction, view: PageState) -> Check | None:
        node = view.twin(move.node) if move.node is not None and move.document == view.document else None
        if (
            node is None
            or move.target is None
            or move.reads_as
            or not Namer(self.line, self.flow, view).finds(move.target, node)
        ):
            return None
        shown = move.action.value if "typing" in node.attrib else view.page.value(node)
        if move in self.flow.boxes:
            wanted: str | None = shown_state(self.flow.boxes[move])
        elif move.verb == "check":
            wanted = move.action.value
        elif move.verb in ("fill", "select") and isinstance(move.step.with_, str):
            wanted = move.step.after[0].equals if move.step.after else move.step.with_
        else:
            wanted = None if move.target.names() else self.flow.whole(shown)  # a dropdown of the page's own
        is_list = wanted is not None and any(name in self.flow.items for name in template.names(wanted))
        if (
            wanted is None
            or is_list
            or "|totp" in wanted
            or not template.matches(wanted, self.flow.values | self.flow.held_before, shown)
        ):
            return None
        return Check(value=str(move.target), equals=wanted)

    def _identity(self, view: PageState, names: list[str], move: RecordedAction) -> Check | None:
        namer, page = Namer(self.line, self.flow, view), view.page
        filled = {
            other.action.node
            for other in self.line.moves
            if other.verb == "fill" and other.document == view.document and other.order < move.order
        }
        for node in page.root.iter():
            is_field = node.get("role") in FIELDS - {"searchbox"} and int(node.get("n", 0)) not in filled
            if is_field and (written := self.flow.whole(node.get("value", ""), names=names)):
                return Check(value=str(namer.to_read(node)), equals=written)
        places = [(node, written) for node, piece in page.pieces if (written := self.flow.whole(piece, names=names))]
        places = [place for place in places if not is_notice(place[0]) and not is_quoted(place[0])]
        if not places:
            return self._new_heading(None, view, names)
        node, written = min(places, key=lambda place: place[0].get("role") != "heading")
        return Check(shows=[str(namer.framed(showing(node, written)))])

    def _new_heading(self, before: PageState | None, view: PageState, names: list[str] | None = None) -> Check | None:
        for node in view.page.root.iter():
            if node.get("role") != "heading" or record_of(node) is not None:
                continue
            heading = node.get("name", "")
            typed = [
                name
                for name, move in self.flow.typed.items()
                if move.view and move.order < view.order and heading not in move.view.page.text(move.view.page.root)
            ]
            written = self.flow.shown(heading, typed if names is None else names)
            if written and (before is None or heading not in before.page.text(before.page.root)):
                return Check(shows=[str(Namer(self.line, self.flow, view).framed(Target("heading", written)))])
        return None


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


def new_text(namer: Namer, before: Snapshot, *, outside_records: bool = False) -> Target | None:
    """A target for stable words that are new on the page. A button's words are preferred, then the shortest."""
    page = namer.page
    old = {piece for _, piece in before.pieces} | {node.get("name") for node in before.root.iter()}
    found = [(node, node.get("name", "")) for node in page.root.iter() if node.get("role") in ("button", "heading")]
    found = [
        (node, text)
        for node, text in [*found, *page.pieces]
        if text not in old and 1 < len(text) < 40 and not any(letter.isdigit() for letter in text)
        if not is_notice(node)
        if not (outside_records and record_of(node) is not None)
    ]
    if not found:
        return None
    node, text = min(found, key=lambda pair: (pair[1] != pair[0].get("name"), len(pair[1])))
    role, written = node.get("role", ""), namer.flow.within(text)
    target = Target(role, written) if role in KINDS and text == node.get("name") else showing(node, written)
    return namer.framed(target)


def is_chooser(move: RecordedAction) -> bool:
    """Whether the move picks a record by a parameter, as opposed to entering a value."""
    if move.verb == "open":
        return bool(template.names(move.step.open or ""))
    is_choice = move.node is not None and move.node.get("role") in CHOICE_ROLES and move.node.get("tag") != "tr"
    if move.is_choice:
        return False
    is_in_row = move.target is not None and move.target.scope is not None and bool(move.target.scope.names())
    return move.target is not None and bool(move.target.names()) and (is_in_row or not is_choice) and not move.reads_as
