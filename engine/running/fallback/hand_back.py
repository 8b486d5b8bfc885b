"""The rules for handing back. The agent may not skip or repeat what the result depends on, or sway an `if`."""

from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from wellworn.agent.tools import Refusal
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Step, walk
from wellworn.core.workflow.step_kinds import IfPresent, kind_of_step
from wellworn.core.workflow.walk import slot_names
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.fallback.progress import Progress, is_binding


def check_hand_back(attempt: Attempt, progress: Progress, start: int, entered: list[str], typed: list[str]) -> None:
    """Raises Refusal unless the workflow may go on at this index of the block.

    `entered` is all that the agent has typed, chosen, opened or clicked since the stop, and `typed` its own words.
    """
    workflow, steps, position = attempt.session.workflow, progress.steps, progress.position
    if undone := [at for at in range(position, start) if is_binding(steps[at])]:
        raise Refusal(f"Not finished: step {undone[0] + 1}, `{steps[undone[0]]}`, has not been done.")
    if progress.has_written(start, attempt.session) or any(step.call for step in walk(steps[start:position])):
        raise Refusal("That would repeat a write or a function. Name a later step.")
    if start == len(steps) and not (workflow.writes or workflow.final):
        raise Refusal(f"The workflow has no final check, so it must do its last step itself: step {start}.")
    _refuse_unused_values(attempt, steps[position:start], steps[start:], entered)
    following = [*steps[start:], *_after_the_block(attempt)]
    if (test := _next_test(following)) and (word := next(_words_of_its_own(attempt, typed), None)):
        raise Refusal(
            f"Not finished: `{test}` chooses what is written, and {word!r} may hide records from it. "
            "Show the list with no filter but the run's values."
        )


def _refuse_unused_values(attempt: Attempt, skipped: list[Step], left: list[Step], entered: list[str]) -> None:
    values, workflow = attempt.session.values, attempt.session.workflow
    items = {block.loop.name for block in attempt.replay.blocks if block.loop}
    told = template.squeeze(" ".join(text + " " + unquote_plus(text) for text in entered))
    for name in sorted(slot_names(skipped) - slot_names(left)):
        if name in values and name.partition(".")[0] in {*workflow.parameters, *items}:
            value = values[name]
            if not all(template.squeeze(str(one)) in told for one in ([value] if isinstance(value, str) else value)):
                raise Refusal(f"Not finished: the steps that you skip use {name}, and you have not used it.")


def _after_the_block(attempt: Attempt) -> Iterator[Step]:
    """The steps that may follow the innermost block."""
    blocks = attempt.replay.blocks
    for inner, outer in zip(blocks[:0:-1], blocks[-2::-1], strict=True):
        if inner.loop and inner.loop.rounds_left:
            yield from inner.steps
        yield from outer.steps[outer.at + 1 :]


def _next_test(steps: list[Step]) -> Step | None:
    """The first `if` that looks at the page, unless the workflow opens a page of its own before it."""
    for step in steps:
        if step.open:
            return None
        if isinstance(kind_of_step(step), IfPresent):
            return step
        if test := next(filter(None, map(_next_test, step.blocks.values())), None):
            return test
    return None


def _words_of_its_own(attempt: Attempt, typed: list[str]) -> Iterator[str]:
    """What the page's address or the agent's typing holds beyond the run's values and the workflow's own texts."""
    session = attempt.session
    known = {template.squeeze(value) for value in session.values.values() if isinstance(value, str)}
    for step in walk([*session.workflow.login_steps, *session.workflow.steps]):
        known |= {*_filters_in(step.open or ""), step.with_ if isinstance(step.with_, str) else ""}
    words = [*_filters_in(session.finder.tabs.url), *(text for text in typed if session.workflow.site not in text)]
    return (word for word in words if template.squeeze(word) not in known)


def _filters_in(url: str) -> list[str]:
    parts = urlsplit(url)
    return [value for query in (parts.query, parts.fragment.partition("?")[2]) for _, value in parse_qsl(query)]
