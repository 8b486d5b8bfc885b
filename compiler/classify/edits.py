"""What a form sends by itself while it is filled in: suggestions, previews, postbacks and drafts.

Like a write, they carry the entered values. The difference is that a later submit sends those values again.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from wellworn.compiler.classify.effects import Effects, is_same_place
from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Ruling, Timeline
from wellworn.core.workflow.field_rules import carries
from wellworn.core.workflow.request import SAFE_METHODS

AT_ONCE_S = 0.3  # if the page gives no cause: a request within this time is the click's, a later one a timer's
_SENT_AGAIN = "it follows an edit, and a later submit sends the same values"
Submit = tuple[RecordedAction, RecordedRequest]


@dataclass(frozen=True)
class Edits:
    line: Timeline

    def ruling(
        self, move: RecordedAction, call: RecordedRequest, fresh: list[RecordedAction], is_where_it_reads: bool
    ) -> Ruling | None:
        """Rules on a request that follows an edit. `fresh` are the moves that set a value since the last write."""
        if not fresh or not _may_follow_an_edit(move, call):
            return None
        carried = _carried_by(call, fresh)
        edits = self._edits_behind(move, call, carried, fresh[-1])
        if not edits:
            return None
        picked = list(filter(self._is_picked_from, edits))
        submits = self._submits_of([edit for edit in edits if edit not in picked], move, call)
        if submits is None:
            return None
        if not submits or fresh[-1] in picked:
            return Ruling("read", "it brings suggestions", ground="behaviour")
        if _may_be_a_draft(call, carried, is_where_it_reads):
            return _as_draft(move, call, submits[0])
        return Ruling("read", _SENT_AGAIN)

    def _edits_behind(
        self, move: RecordedAction, call: RecordedRequest, carried: list[RecordedAction], latest: RecordedAction
    ) -> list[RecordedAction]:
        """The edits that may have caused the request: those whose text it carries, and perhaps the latest."""
        if not carried:
            return [latest] if call.cause == "edit" or move.sets_a_value or move.is_in_field else []
        if all(map(self._leads_to_a_record, carried)):
            return []  # a search. That record's form may well send its name too.
        return [*carried, latest] if move.sets_a_value else carried

    def _submits_of(
        self, edits: list[RecordedAction], move: RecordedAction, call: RecordedRequest
    ) -> list[Submit] | None:
        """The later submit of each edit. None if one of them has no submit."""
        submits = [self._sent_again(edit, move, call) for edit in edits]
        return list(filter(None, submits)) if all(submits) else None

    def _leads_to_a_record(self, edit: RecordedAction) -> bool:
        following = Effects(self.line, edit).next_step
        if edit.verb != "fill" or following is None or following.record is None or not following.attribute("href"):
            return False
        outcome = self.line.outcome(following)
        is_found = edit.action.value.casefold() in following.view.page.text(following.record).casefold()
        return is_found and outcome is not None and not is_same_place(outcome, edit.view)

    def _is_picked_from(self, edit: RecordedAction) -> bool:
        return edit.verb == "fill" and Effects(self.line, edit).picks_a_suggestion(edit.action.value)

    def _sent_again(self, edit: RecordedAction, move: RecordedAction, call: RecordedRequest) -> Submit | None:
        control = edit.attribute("field")
        for later, texts in self._while_it_stands(edit, move):
            for again in later.calls:
                if again.order <= call.order or not _is_submit(later, again, is_same_move=later is move):
                    continue
                if carries(again.event.fields, texts) or (edit.verb != "fill" and control in again.event.fields):
                    return later, again
        return None

    def _while_it_stands(
        self, edit: RecordedAction, first: RecordedAction
    ) -> Iterator[tuple[RecordedAction, list[str]]]:
        """The moves from `first` on that could submit the edit, each with what the edit's field then holds."""
        texts = edit.texts
        for later in self.line.moves[self.line.moves.index(first) :]:
            if later.verb == "open":
                return
            if later is not edit and later.verb == "fill":
                if later.is_on_same_element(edit):
                    texts = later.texts
                elif later.texts == texts:
                    return  # from here on, the value may come from another field
            yield later, texts


def _carried_by(call: RecordedRequest, edits: list[RecordedAction]) -> list[RecordedAction]:
    return [edit for edit in edits if carries(call.event.fields, edit.texts)]


def _may_be_a_draft(call: RecordedRequest, carried: list[RecordedAction], is_where_it_reads: bool) -> bool:
    """Whether a script sends typed text to an address that the page does not read from."""
    return not call.is_page and not is_where_it_reads and any(edit.verb == "fill" for edit in carried)


def _as_draft(move: RecordedAction, call: RecordedRequest, submit: Submit) -> Ruling:
    click, again = submit
    if again.event.method in SAFE_METHODS:
        return Ruling("read", _SENT_AGAIN)
    if _posts_to_itself(move, call) and _posts_to_itself(click, again) and call.event.url != again.event.url:
        # The autosave created the record, and changed the form's address. A replay may or may not wait long
        # enough for that. So the guard blocks the autosave, and the form keeps its address.
        again.event = again.event.model_copy(update={"url": call.event.url})
        return Ruling("blocked", _SENT_AGAIN)
    return Ruling("background", _SENT_AGAIN)


def _may_follow_an_edit(move: RecordedAction, call: RecordedRequest) -> bool:
    if call.cause in ("edit", "timer"):
        return True
    if move.sets_a_value or move.is_in_field or "Tab" in move.action.value:
        return call.cause != "press" or move.is_in_field
    return not call.cause and not call.is_page and call.event.time - move.action.time >= AT_ONCE_S


def _is_submit(move: RecordedAction, call: RecordedRequest, *, is_same_move: bool) -> bool:
    if move.verb not in ("click", "press") or move.is_in_field or call.cause in ("edit", "timer"):
        return False
    if call.event.method in SAFE_METHODS and not call.is_page:
        return False
    return not is_same_move or call.cause == "press" or call.is_page


def _posts_to_itself(move: RecordedAction, call: RecordedRequest) -> bool:
    return call.event.url == move.view.event.url
