"""Finds how a write is guarded more loosely than in an earlier version: when it is made, and what it may send."""

from collections.abc import Iterator

from wellworn.core.workflow.field_rules import is_free
from wellworn.core.workflow.implication import address_within
from wellworn.core.workflow.model import Sends, Step, Workflow, walk
from wellworn.core.workflow.same_write import is_same_route
from wellworn.core.workflow.template import ANY
from wellworn.core.workflow.walk import names_in

Blocks = list[tuple[Step, str]]  # the loops and branches around a step, each with the key that holds it


def label_of(write: Step) -> str:
    return " and ".join(sends.request for sends in write.sends) or f"the unguarded `{write}`"


def _around(steps: list[Step], write: Step) -> Blocks:
    for step in steps:
        for key, block in step.blocks.items():
            if any(inner is write for inner in walk(block)):
                return [(step, key), *_around(block, write)]
    return []


def other_occasions(old: Workflow, was: Step, new: Workflow, write: Step) -> Iterator[str]:
    """The changes in when, and how often, the write is made."""
    before, now = _around(old.steps, was), _around(new.steps, write)
    yield from _loops(before, now, label_of(write))
    yield from _conditions(before, now, label_of(write))


def _loops(was: Blocks, now: Blocks, label: str) -> Iterator[str]:
    if any(step.each for step, _ in now) and not any(step.each for step, _ in was):
        yield f"{label} is now repeated."
    if not {step.once_per for step, _ in was if step.once_per} <= {step.once_per for step, _ in now}:
        yield f"{label} may be made again for items that earlier runs have done."


def _conditions(was: Blocks, now: Blocks, label: str) -> Iterator[str]:
    before, after = ({(side, *sorted(names_in(step.if_))) for step, side in one if step.if_} for one in (was, now))
    if before != after:
        yield f"{label} is made under another condition."
    elif _reach(now) < _reach(was):
        yield f"The `if` around {label} no longer looks through all pages."


def _reach(blocks: Blocks) -> tuple[bool, bool]:
    return not any(step.pages for step, _ in blocks), any(step.next for step, _ in blocks)


def looser_guard(old: Step, new: Step) -> Iterator[str]:
    ignored = [words for words in new.usual_complaints if words not in old.usual_complaints]
    if ignored and ANY not in old.usual_complaints:
        yield f"The site's complaint {ignored[0]!r} no longer counts against {label_of(new)}."
    if new.confirmed_by not in (None, old.confirmed_by):
        yield f"With {new.confirmed_by!r} on the page, no complaint counts against {label_of(new)}."
    if old.fresh_form and not (new.fresh_form or any(sends.as_stored for sends in new.sends)):
        yield f"{label_of(new)} may now undo a change that somebody made since its form was loaded."
    if old.sends:
        yield from _requests(old.sends, new.sends)
    for name in sorted(names_in(old.before) - names_in([new.before, new.sends])):
        yield f"{name} is no longer checked before {label_of(new)}."


def _requests(old: list[Sends], new: list[Sends]) -> Iterator[str]:
    left = list(old)
    for now in new:
        was = next((was for was in left if is_same_route(was, now)), None)
        if was is None:
            yield f"A write was added: {now.request}."
        else:
            left.remove(was)
            yield from _request(was, now)
    for was in left:
        yield f"The guard no longer holds {was.request}."


def _request(was: Sends, now: Sends) -> Iterator[str]:
    if not address_within(now.request, was.request):
        yield f"The guard's address was loosened: {was.request} is now {now.request}."
    for name, wanted in was.fields.items():
        if name not in now.fields:
            yield f"The guard no longer checks the field {name} of {now.request}."
        elif now.fields[name] != wanted:
            yield f"The guard's field {name} of {now.request} was {wanted!r}, and is now {now.fields[name]!r}."
    yield from _other_fields(was, now)


def _other_fields(was: Sends, now: Sends) -> Iterator[str]:
    if unchecked := [name for name in was.as_stored if name not in (*now.as_stored, *now.fields)]:
        yield f"The guard no longer compares {', '.join(unchecked)} of {now.request} with the stored record."
    if now.loose and not was.loose:
        yield f"The guard now compares {now.request} loosely."
    if was.others and not now.others:
        yield f"The guard now lets {now.request} carry any other field of its form."
    if freed := [name for name in now.free if not is_free(name, was.free)]:
        yield f"The guard now leaves {', '.join(freed)} of {now.request} free."
