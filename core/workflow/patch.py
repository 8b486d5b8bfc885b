"""Changes a workflow's text and leaves the rest as it was typed: comments, quotes, indents and blank lines."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from textwrap import dedent, indent
from typing import Protocol

from wellworn.core.errors import BadInput
from wellworn.core.workflow import pinning
from wellworn.core.workflow.migration import as_written
from wellworn.core.workflow.model import TARGET_ACTIONS, Check, Login, Step, Workflow
from wellworn.core.workflow.shorthand import RECHECK, Place
from wellworn.core.workflow.target import parse_target
from wellworn.core.workflow.walk import parts
from wellworn.core.workflow.workflow_file import WorkflowFile, dumps, loads

_COMMENT = re.compile(r"(?:^|(?<=\s))#.*", re.MULTILINE)


class HealedTarget(Protocol):
    """A target as the file has it, and as it was found. A result's `Heal` fits this protocol."""

    was: str
    now: str


@dataclass(frozen=True, order=True)
class _Edit:
    start: int
    end: int
    text: str


def with_heals(text: str, heals: Iterable[HealedTarget]) -> str:
    """Replaces only the healed targets themselves."""
    file = loads(text)
    healed = {heal.was: heal.now for heal in heals}
    if pinning.split(file.text)[1]:  # its targets are no longer written as in the workflows that it uses
        file = loads(_written_out(file, file.workflow))
    return _edited(file.text, set(_heal_edits(file, healed)))  # an alias leads to one place twice


def revised(file: WorkflowFile, workflow: Workflow) -> str:
    """The text of `workflow`. Each step and section that is unchanged from `file` keeps its text.

    A changed step or section is rewritten under its old comments. The comments of a removed one are kept too.
    """
    text = dumps(workflow)
    fresh = loads(text)
    try:
        merged = _merged(*(replace(one, workflow=as_written(one.workflow)) for one in (file, fresh)))
        if loads(merged).workflow == fresh.workflow:
            return merged
    except BadInput:
        pass
    # The file uses anchors, or has several steps on a line. Its comments are still worth keeping.
    return _written_out(file, workflow)


def _written_out(file: WorkflowFile, workflow: Workflow) -> str:
    comments = _comments(file, 0, len(pinning.split(file.text)[0]))
    return "".join(f"{comment}\n" for comment in comments) + dumps(workflow)


def _heal_edits(file: WorkflowFile, healed: dict[str, str]) -> Iterator[_Edit]:
    yield from _target_edits(file, healed)
    yield from _recheck_edits(file, healed)
    yield from _fingerprint_edits(file, healed)


def _target_edits(file: WorkflowFile, healed: dict[str, str]) -> Iterator[_Edit]:
    for place, part in parts(file.workflow):
        if isinstance(part, Step) and part.action in TARGET_ACTIONS and str(part.target) in healed:
            yield from _aim(file, place, part, healed[str(part.target)])
        for key, old in _lone_targets(part):
            if old in healed:
                yield from _replace(file, (*place, key), healed[old])


def _recheck_edits(file: WorkflowFile, healed: dict[str, str]) -> Iterator[_Edit]:
    for place, span in file.spans.items():
        if RECHECK not in place[-2:]:
            continue
        for old, now in healed.items():
            if file.text[span.start : span.end] in _spellings(old):
                yield from _replace(file, place, now)


def _fingerprint_edits(file: WorkflowFile, healed: dict[str, str]) -> Iterator[_Edit]:
    for key in file.workflow.fingerprints:
        for old, now in healed.items():
            renamed = now + key.removeprefix(old)
            if (key == old or key.startswith(f"{old} at ")) and renamed not in file.workflow.fingerprints:
                span = file.keys["fingerprints", key]
                yield _Edit(span.start, span.end, _spelled(renamed, "{}"))


def _lone_targets(part: object) -> list[tuple[str, str | None]]:
    if isinstance(part, Step):
        scope = [] if part.action in TARGET_ACTIONS else [("in", part.in_)]
        return [("to", part.to), ("next", part.next), *scope]
    if isinstance(part, Check):
        return [("value", part.value), ("next", part.next)]
    return [("when", part.when)] if isinstance(part, Login) else []


def _aim(file: WorkflowFile, place: Place, step: Step, now: str) -> Iterator[_Edit]:
    target = parse_target(now)
    yield from _replace(file, (*place, step.action), str(target.alone()) if step.in_ else now)
    if step.in_ and target.scope and str(target.scope) != step.in_:
        yield from _replace(file, (*place, "in"), str(target.scope))
    elif step.in_ and not target.scope:
        start, end = file.keys[*place, "in"].start, file.spans[*place, "in"].end
        rest = re.compile(r"\s*,?\s*(?=[^#\s])|").match(file.text, end)  # up to the next key, but never a comment
        yield _Edit(start, rest.end() if rest and _is_followed(file, place, end) else end, "")


def _is_followed(file: WorkflowFile, place: Place, offset: int) -> bool:
    return any(key[:-1] == place and span.start >= offset for key, span in file.keys.items())


def _replace(file: WorkflowFile, place: Place, text: str) -> Iterator[_Edit]:
    """The edit that replaces a value. A single check that is not in a list has no index in the file."""
    alone = place[:-2] + place[-1:] if place[-2:-1] == (0,) else place
    if span := file.spans.get(place) or file.spans.get(alone):
        old = file.text[span.start : span.end]
        ending = "\n" if old.endswith("\n") else ""
        yield _Edit(span.start, span.end, _spelled(text, old) + ending)


def _spellings(text: str) -> list[str]:
    return [text, "'" + text.replace("'", "''") + "'", json.dumps(text, ensure_ascii=False)]


def _escaped(letter: str) -> str:
    return f"\\U{ord(letter):08x}" if letter > "\uffff" else json.dumps(letter)[1:-1]


def _spelled(text: str, like: str = "") -> str:
    """The text as a YAML scalar. It has no quotes if that is always safe, or if `like` had the same signs unquoted."""
    plain, single, double = _spellings(text)
    if not text.isprintable():
        # YAML would read the two halves that JSON makes of an emoji as two letters.
        return '"' + "".join(_escaped(letter) for letter in text) + '"'
    signs = set(re.findall(r"[][{},#:]", text)) - set(re.findall(r"[][{},]", like))
    if like.startswith('"'):
        return double
    return single if signs or like.startswith("'") else plain


def _edited(text: str, edits: set[_Edit]) -> str:
    for edit in sorted(edits, reverse=True):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


@dataclass(frozen=True)
class _Block:
    """A section or a step: whole lines, beginning with the comments and blank lines above it."""

    start: int
    body: int
    end: int


def _blocks(file: WorkflowFile, offsets: list[int], end: int) -> list[_Block]:
    """The blocks, given an offset in the first line of each. They follow each other."""
    bodies = [_line_start(file.text, offset) for offset in offsets]
    starts = [_above(file, body) for body in bodies]
    return [_Block(*bounds) for bounds in zip(starts, bodies, [*starts[1:], end], strict=True)]


def _above(file: WorkflowFile, offset: int) -> int:
    """The start of the comments and blank lines directly above the line at this offset."""
    while offset:
        start = _line_start(file.text, offset - 1)
        if not re.fullmatch(r"\s*(#.*)?\n", file.text[start:offset]):
            break
        offset = start
    return offset


def _line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def _sections(file: WorkflowFile) -> dict[str, _Block]:
    keys = {str(place[0]): span.start for place, span in file.keys.items() if len(place) == 1}
    return dict(zip(keys, _blocks(file, list(keys.values()), len(file.text)), strict=True))


def _merged(old: WorkflowFile, new: WorkflowFile) -> str:
    before, after = _sections(old), _sections(new)
    pieces = [old.text[: next(iter(before.values())).start]]
    for key in [*before, *(key for key in after if key not in before)]:
        if key not in before:
            pieces.append(new.text[after[key].start : after[key].end])
        elif getattr(old.workflow, key) == getattr(new.workflow, key):
            pieces.append(old.text[before[key].start : before[key].end].removesuffix("\n") + "\n")
        elif key == "steps":
            pieces += _merged_steps(old, new, before[key], after[key])
        else:
            pieces.append(_notes(old, before[key], ""))
            pieces.append(new.text[after[key].body : after[key].end] if key in after else "")
    return "".join(pieces)


def _merged_steps(old: WorkflowFile, new: WorkflowFile, was: _Block, now: _Block) -> Iterator[str]:
    before = _step_blocks(old, was)
    after = _step_blocks(new, now)
    margin = re.split(r"\S", old.text[before[0].body :], maxsplit=1)[0]
    yield old.text[was.start : before[0].start]
    old_steps, new_steps = ([step.model_dump_json() for step in file.workflow.steps] for file in (old, new))
    for change, start, end, first, last in SequenceMatcher(None, old_steps, new_steps, autojunk=False).get_opcodes():
        for block in before[start:end]:
            kept = old.text[block.start : block.end].removesuffix("\n") + "\n"
            yield kept if change == "equal" else _notes(old, block, margin)
        if change != "equal":
            yield from (indent(dedent(new.text[block.body : block.end]), margin) for block in after[first:last])


def _step_blocks(file: WorkflowFile, section: _Block) -> list[_Block]:
    offsets = [file.spans["steps", index].start for index in range(len(file.workflow.steps))]
    return _blocks(file, offsets, section.end)


def _notes(file: WorkflowFile, block: _Block, margin: str) -> str:
    inner = _comments(file, block.body, block.end)
    return file.text[block.start : block.body] + "".join(f"{margin}{comment}\n" for comment in inner)


def _comments(file: WorkflowFile, start: int, end: int) -> list[str]:
    """The comments between two offsets. A # inside a value is not a comment."""
    parents = {place[:-1] for place in file.spans if place}
    texts = [*file.keys.values(), *(span for place, span in file.spans.items() if place not in parents)]
    blanked = {_Edit(span.start, span.end, "x" * (span.end - span.start)) for span in texts}
    return _COMMENT.findall(_edited(file.text, blanked)[start:end])
