"""What a form sends by itself while it is filled in: suggestions, previews, postbacks and drafts.

Like a write, they carry the entered values. The difference is that a later submit sends those values again.
"""

from dataclasses import dataclass

from wellworn.compiler.classify.effects import Effects, is_same_place
from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Ruling, Timeline
from wellworn.core.workflow.field_rules import carries
from wellworn.core.workflow.request import SAFE_METHODS

AT_ONCE_S = 0.3  # if the page gives no cause: a request within this time is the click's, a later one a timer's


@dataclass(frozen=True)
class Edits:
    line: Timeline

    def ruling(
        self, move: RecordedAction, call: RecordedRequest, fresh: list[RecordedAction], is_where_it_reads: bool
    ) -> Ruling | None:
        """Rules on a request that follows an edit. `fresh` are the moves that set a value since the last write."""
        if not fresh or not _may_follow_an_edit(move, call):
            return None
        carried = [edit for edit in fresh if carries(call.event.fields, edit.texts)]
        if not carried and not (call.cause == "edit" or move.sets_a_value or move.is_in_field):
            return None
        if carried and all(map(self._leads_to_a_record, carried)):
            return None  # a search. That record's form may well send its name too.
        edits = carried if carried and not move.sets_a_value else [*carried, fresh[-1]]
        picked = [edit for edit in edits if self._is_picked_from(edit)]
        submits = [self._sent_again(edit, move, call) for edit in edits if edit not in picked]
        if not all(submits):
            return None
        if not submits or fresh[-1] in picked:
            return Ruling("read", "it brings suggestions", ground="behaviour")
        why = "it follows an edit, and a later submit sends the same values"
        if call.is_page or is_where_it_reads or not any(edit.verb == "fill" for edit in carried):
            return Ruling("read", why)
        submit, again = next(filter(None, submits))
        if again.event.method in SAFE_METHODS:
            return Ruling("read", why)
        if _posts_to_itself(move, call) and _posts_to_itself(submit, again) and call.event.url != again.event.url:
            # The autosave created the record, and changed the form's address. A replay may or may not wait long
            # enough for that. So the guard blocks the autosave, and the form keeps its address.
            again.event = again.event.model_copy(update={"url": call.event.url})
            return Ruling("blocked", why)
        return Ruling("background", why)

    def _leads_to_a_record(self, edit: RecordedAction) -> bool:
        following = Effects(self.line, edit).next_step
        if edit.verb != "fill" or following is None or following.record is None or not following.attribute("href"):
            return False
        outcome = self.line.outcome(following)
        is_found = edit.action.value.casefold() in following.view.page.text(following.record).casefold()
        return is_found and outcome is not None and not is_same_place(outcome, edit.view)

    def _is_picked_from(self, edit: RecordedAction) -> bool:
        return edit.verb == "fill" and Effects(self.line, edit).picks_a_suggestion(edit.action.value)

    def _sent_again(
        self, edit: RecordedAction, move: RecordedAction, call: RecordedRequest
    ) -> tuple[RecordedAction, RecordedRequest] | None:
        texts = edit.texts
        control = edit.attribute("field")
        for later in self.line.moves[self.line.moves.index(move) :]:
            if later.verb == "open":
                break
            if later is not edit and later.verb == "fill":
                if later.is_on_same_element(edit):
                    texts = later.texts
                elif later.texts == texts:
                    break  # from here on, the value may come from another field
            for again in later.calls:
                if again.order <= call.order or not _is_submit(later, again, is_same_move=later is move):
                    continue
                if carries(again.event.fields, texts) or (edit.verb != "fill" and control in again.event.fields):
                    return later, again
        return None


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
