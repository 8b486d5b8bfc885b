"""An `if` takes a record that its list does not show for absent. So the agent may not leave that list narrowed."""

from collections import Counter
from collections.abc import Iterator
from urllib.parse import parse_qsl, urlsplit

from wellworn.agent.executor import TakenAction
from wellworn.agent.tools import Refusal
from wellworn.core.page.snapshot import Snapshot
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import Shows, conditions_of
from wellworn.core.workflow.model import Step, walk
from wellworn.core.workflow.step_kinds import IfPresent, kind_of_step
from wellworn.core.workflow.target import parse_target
from wellworn.core.workflow.template import Values
from wellworn.engine.running.attempt import Attempt
from wellworn.replayer.page.further_pages import any_like


def refuse_narrowed_list(
    attempt: Attempt, left: list[Step], typed: list[str], actions: list[TakenAction], shown: list[Snapshot]
) -> None:
    """`left` is the rest of the block. The agent has `typed` its own words and taken `actions` since the stop."""
    test = _next_test([*left, *_after_the_block(attempt)])
    if test is None:
        return
    if word := next(_words_of_its_own(attempt, typed), None):
        cause = f"{word!r} may hide records from it"
    elif _has_hidden_records(test, actions, shown, attempt.session.values):
        cause = "records that its list showed are hidden since one of your actions"
    else:
        return
    raise Refusal(
        f"Not finished: `{test}` chooses what is written, and {cause}. "
        "Open the list with no filter but the run's values."
    )


def _has_hidden_records(test: Step, actions: list[TakenAction], shown: list[Snapshot], values: Values) -> bool:
    """A filter need not be in the address. Only a search for a typed value may take records off the list."""
    last_opening = max((at for at, action in enumerate(actions) if action.verb == "open"), default=0)
    actions = actions[last_opening:]
    lists = [_listed(test, pages, values) for pages in (*(action.pages_before for action in actions), shown)]
    searches = {at + step for at, action in enumerate(actions) if action.verb == "fill" for step in (0, 1)}
    return any(lists[at] - (lists[at + 1] | lists[-1]) for at in range(len(actions)) if at not in searches)


def _listed(test: Step, pages: list[Snapshot], values: Values) -> Counter[str]:
    """The texts of the list's records. Empty if these are not the pages of that list."""
    signs = [one.target for check in test.before for one in conditions_of(check) if isinstance(one, Shows)]
    if not all(any(page.find(sign.split_frame()[0], values) for page in pages) for sign in signs):
        return Counter()
    records = any_like(parse_target(test.if_ or "")).split_frame()[0]
    return Counter(page.text(record) for page in pages for record in page.find(records, values))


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
