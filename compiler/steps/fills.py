"""The step for typed text: its template, and the checks of the field before and after."""

import re

from wellworn.compiler.classify.effects import Effects
from wellworn.compiler.classify.login import TOTP
from wellworn.compiler.page_parts import CHOICE_ROLES, overlay_of
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import CALENDAR, RecordedAction, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.core.masking import MARK, mark
from wellworn.core.names import identifier
from wellworn.core.page.snapshot import Node
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check, Step
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import ANY, is_distinctive, slot, squeeze

SHORTEST_SEARCH = 2
MOST_ADDED_BY_A_FIELD = 60  # characters, as when it completes an address


def fill_step(namer: Namer, move: RecordedAction, target: Target) -> Step:
    flow = namer.flow
    step = Step(fill="text", with_=typed_template(namer.line, flow, move), as_=flow.old_texts.get(move))
    step = step.aimed_at(target)
    step.how = "calendar" if move.action.name == CALENDAR else None
    step.before = _if_edited_in_place(namer, move, step)
    step.after = _unless_as_typed(namer, move, step)
    return step


def suggestion_taken(line: Timeline, move: RecordedAction) -> str | None:
    following = line.following(move)
    if following is None or following.node is None or following.verb != "click":
        return None
    is_offered = following.node.get("role") in CHOICE_ROLES or _is_in_popup(line, move, following.node)
    return following.label if is_offered and move.action.value.lower() in following.label.lower() else None


def _is_in_popup(line: Timeline, typing: RecordedAction, node: Node) -> bool:
    overlay = overlay_of(node)
    is_new = overlay is not None and typing.view.twin(overlay) is None
    return is_new and Effects(line, typing).picks_a_suggestion(typing.action.value)


def typed_template(line: Timeline, flow: Flow, move: RecordedAction) -> str:
    value, keys = move.action.value, move.action.typed
    if _is_a_code(move):
        return slot(MARK.findall(value)[0], "totp")
    names = flow.names_for(move)
    by_value, by_keys = flow.whole(value, move.label, names, dates=True), flow.whole(keys, move.label, names)
    if by_value is None and (added := _beside_old_text(flow, move)):
        return added
    # A field may reformat the keys. But a few keys in a long text have replaced only a part of it.
    if by_keys and (by_value is None or "|digits" in by_value) and len(value) <= len(keys) + MOST_ADDED_BY_A_FIELD:
        return by_keys
    if by_value:
        return by_value.replace("|number}", "}")
    begun = _begun_for_a_suggestion(line, flow, move, names) or begun_for_a_search(line, flow, move, names)
    return begun or _with_its_values(line, flow, move, names)


def _with_its_values(line: Timeline, flow: Flow, move: RecordedAction, names: set[str]) -> str:
    """A short value may be in a longer text by chance. It counts only if it is there once, and has no other use."""
    text = move.action.value
    elsewhere = [words for one in line.moves if one is not move for words in (*one.texts, one.label, one.action.value)]
    kept = []
    for name, value, written in flow.spellings(names):
        is_its_only_use = (
            name in flow.parameters
            and flow.within(text, [name], short_too=True).count(written) == 1
            and not any(written in flow.within(words, [name], short_too=True) for words in elsewhere)
        )
        if is_distinctive(value) or name in flow.listed or is_its_only_use:
            kept.append(name)
    return flow.within(text, kept, short_too=True)


def _begun_for_a_suggestion(line: Timeline, flow: Flow, move: RecordedAction, names: set[str]) -> str | None:
    """The slot of a value of which only a part was typed, to get the suggestion."""
    if not (picked := suggestion_taken(line, move)):
        return None
    typed = move.action.value.lower()
    return next(
        (written for _, text, written in flow.spellings(names) if text in picked and typed in text.lower()), None
    )


def begun_for_a_search(line: Timeline, flow: Flow, move: RecordedAction, names: set[str]) -> str | None:
    """People search for a few letters of a name, and then pick the record. A run searches for the whole name."""
    typed = move.action.value.strip().casefold()
    if len(typed) < SHORTEST_SEARCH or _is_in(typed, flow.within(line.header.task)):
        return None
    if any(call.carried(move.texts) for one in line.moves for call in one.writes):
        return None
    picks = [one for one in line.moves_after(move.order, 3) if one.verb in ("click", "check")]
    shown = [one.label if one.record is None else one.view.page.text(one.record) for one in picks]
    for _, text, written in flow.spellings(names & {*flow.parameters}):
        if typed in text.casefold() and any(text in one for one in shown):
            return written
    return None


def _is_in(typed: str, sentence: str) -> bool:
    """A word that the task itself says, apart from its values, is a constant."""
    return typed in re.sub(r"\$\{[^}]*\}", " ", sentence).casefold().split()


def _is_a_code(move: RecordedAction) -> bool:
    return move.action.value == mark(TOTP) or (move.action.name == TOTP and bool(MARK.fullmatch(move.action.value)))


def _beside_old_text(flow: Flow, move: RecordedAction) -> str | None:
    """A template for text that was added to the field's old text. Each record has its own old text."""
    old, new = move.attribute("value").strip(), move.action.value
    if not (found := _at_either_end(old, new)):
        return None
    head, tail = new[: found.start()], new[found.end() :]
    added = flow.within(head + tail, short_too=True)
    is_glued = re.search(r"\w\Z", head) or re.match(r"\w", tail)
    if not template.names(added) and (is_glued or not is_distinctive(old)):
        return None
    if move not in flow.old_texts:
        flow.old_texts[move] = flow.fresh_name(f"old_{identifier(move.label)}")
        flow.values[flow.old_texts[move]] = ""  # it is used nowhere else
    name = flow.old_texts[move]
    flow.held_before[name] = found[0]
    return added + slot(name) if head else slot(name) + added


def _at_either_end(old: str, new: str) -> re.Match[str] | None:
    """Where a longer text begins or ends with the old one, however it is spaced."""
    if not old or squeeze(old) == squeeze(new):
        return None
    words = r"\s+".join(map(re.escape, old.split()))
    return re.match(rf"\s*{words}", new) or re.search(rf"{words}\s*\Z", new)


def _if_edited_in_place(namer: Namer, move: RecordedAction, step: Step) -> list[Check]:
    """A check of the old text, if the new one keeps much of it. Otherwise a run could overwrite another text."""
    old = squeeze(move.node.get("value", "")) if move.node is not None else ""
    kept = set(old.split()) & set(re.sub(r"\$\{[^}]*\}", " ", str(step.with_)).split())
    if step.as_ or old == squeeze(move.action.value) or len(kept) < max(3, len(set(old.split())) / 2):
        return []
    namer.line.warn(f"`{step.target}` was edited in the middle, so runs stop unless it holds the recorded old text.")
    return [Check(value=str(step.target), equals=namer.flow.within(old))]


def _unless_as_typed(namer: Namer, move: RecordedAction, step: Step) -> list[Check]:
    """A check for a field that reformats its text. Without one, a fill checks that the text is unchanged."""
    value, flow = move.action.value, namer.flow
    if _is_a_code(move) or template.matches(str(step.with_), flow.at(value), value):
        return []
    if suggestion_taken(namer.line, move) or begun_for_a_search(namer.line, flow, move, flow.names_for(move)):
        return []
    return [Check(value=str(step.target), equals=flow.whole(value, dates=True) or ANY)]
