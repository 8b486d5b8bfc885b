"""A check's conditions, as questions for the page's script."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import assert_never

from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import Counted, HasValue, Shows
from wellworn.core.workflow.model import Check
from wellworn.core.workflow.target import Target, any_case
from wellworn.core.workflow.template import Values
from wellworn.replayer.page.aim import PageAnswer

_NOTHING_SHOWN = "[-–—]*"  # what a table puts in a cell that has no value


@dataclass(frozen=True)
class PageTest:
    check: Check
    target: Target
    question: PageAnswer


def page_test(
    check: Check, condition: Shows | HasValue | Counted, healed: Mapping[Target, Target], values: Values
) -> PageTest | None:
    match condition:
        case Shows():
            test = "shows"
        case HasValue():
            test = "value"
        case Counted(count):
            if count in ("one_more", "more"):  # these compare two pages, which is a proof's work
                return None
            test = count
        case _:
            assert_never(condition)
    target = healed.get(condition.target, condition.target)
    question = {
        "test": test,
        "query": target.split_frame()[0].query(values),
        "equals": None if check.equals is None else template.pattern(check.equals, values),
        "has": cell_patterns(check.has, values),
    }
    return PageTest(check, target, question)


def cell_patterns(templates: dict[str, str], values: Values, *, in_any_case: bool = False) -> dict[str, str]:
    patterns = {key: template.pattern(text, values) or _NOTHING_SHOWN for key, text in templates.items()}
    return {key: any_case(pattern) for key, pattern in patterns.items()} if in_any_case else patterns
