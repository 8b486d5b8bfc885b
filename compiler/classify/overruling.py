"""Turns a request back into a write, where the evidence that it is harmless was weak."""

from wellworn.compiler.calls import address_of, said_by, telling_fields
from wellworn.compiler.classify.effects import Effects
from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Ruling, Timeline
from wellworn.compiler.words import COMMITTING, DESTROYING, words_in

BRINGS_WHAT_IS_NEXT = "it brings what the page shows next"
_CHANGING = COMMITTING | DESTROYING
_MILD = {"apply", "cancel", "close", "submit", "add", "create", "order"}  # also said of filters and empty forms


def take_a_change_for_a_write(effects: Effects) -> None:
    """A move that changes its record, or whose button says so, should have a write."""
    move = effects.move
    if move.writes or not (effects.changes_its_record or _says_it_writes(move)):
        return
    reads = _doubtful_reads(move)
    if any(call.why == BRINGS_WHAT_IS_NEXT for call in reads) and not any(map(_names_a_change, reads)):
        return  # such as a Delete button that only brings up its question
    _overrule_the_likeliest(reads, "its action looks like a change")


def take_last_for_the_write(line: Timeline) -> None:
    """A task that reads nothing and downloads nothing must change something."""
    for move in reversed(line.moves):
        if move.signs_in:
            return
        if doubtful := _doubtful_reads(move) or [call for call in move.calls if not call.is_sure]:
            _overrule_the_likeliest(doubtful, "nothing else in the task changes or reads anything")
            return


def keep_apart_from_writes(line: Timeline) -> None:
    """What the guard could not tell from a write cannot be let through."""
    writes = [call for call in line.calls if call.role == "write"]
    for call in line.calls:
        if call.is_page and call.role == "read" and not _can_be_told_from(writes, call, line):
            call.rule(Ruling("write", "it cannot be told from a write"))


def _can_be_told_from(writes: list[RecordedRequest], call: RecordedRequest, line: Timeline) -> bool:
    rivals = [write for write in writes if address_of(write.request) == address_of(call.request)]
    return call.request.is_query or all(
        telling_fields(call.request, write.request) or line.button_of(write) - call.event.fields.keys()
        for write in rivals
    )


def _says_it_writes(move: RecordedAction) -> bool:
    return move.verb == "click" and bool(words_in(move.label) & _CHANGING - _MILD)


def _doubtful_reads(move: RecordedAction) -> list[RecordedRequest]:
    return [call for call in move.calls if not call.is_sure and call.role == "read"]


def _names_a_change(call: RecordedRequest) -> bool:
    return bool(said_by(call.request) & _CHANGING)


def _overrule_the_likeliest(calls: list[RecordedRequest], why: str) -> None:
    for call in list(filter(_names_a_change, calls)) or calls[:1]:
        call.rule(Ruling("write", why))
