"""One proof for recordings whose own proofs differ only in what else the record showed."""

import re
from dataclasses import replace
from itertools import takewhile

from wellworn.core.workflow.model import Check
from wellworn.core.workflow.target import Target, parse_target
from wellworn.core.workflow.template import ANY
from wellworn.core.workflow.walk import names_in


def widened(proofs: list[list[Check]]) -> list[Check]:
    """One proof for all. Empty unless it still names every value that they all name, and can still fail."""
    if len({len(checks) for checks in proofs}) > 1:
        return []
    found = [_widened(list(same)) for same in zip(*proofs, strict=True)]
    return [check for check in found if check] if all(found) else []


def _widened(checks: list[Check]) -> Check | None:
    count = checks[0].count
    if all(check == checks[0] for check in checks):
        return checks[0]
    if count in (None, "none") or any(check.count != count for check in checks):
        return None
    targets = [parse_target(getattr(check, count)) for check in checks]
    if not _differ_only_in_texts(checks, targets, count):
        return None
    target = replace(targets[0], holding=_common(targets))
    wide = checks[0].model_copy(update={count: str(target), "has": _common_columns(checks)})
    return wide if _still_proves(wide, checks, count) else None


def _differ_only_in_texts(checks: list[Check], targets: list[Target], count: str) -> bool:
    if len({repr(check.model_copy(update={count: None, "has": {}})) for check in checks}) > 1:
        return False
    return len({replace(target, holding=()) for target in targets}) == 1


def _common_columns(checks: list[Check]) -> dict[str, str]:
    return {key: text for key, text in checks[0].has.items() if all(check.has.get(key) == text for check in checks)}


def _still_proves(wide: Check, checks: list[Check], count: str) -> bool:
    def names_of(check: Check) -> set[str]:
        return names_in([getattr(check, count), list(check.has.values())])

    names, shared = names_of(wide), set.intersection(*map(names_of, checks))
    # `one` proves a change only by what it shows beside the record's name.
    can_fail = count != "one" or bool(wide.has) or len(names) > 1
    return bool(names) and shared <= names and can_fail


def _common(targets: list[Target]) -> tuple[str, ...]:
    if len({len(target.holding) for target in targets}) > 1:
        return tuple(text for text in targets[0].holding if all(text in target.holding for target in targets))
    merged = (_pattern(list(texts)) for texts in zip(*(target.holding for target in targets), strict=True))
    return tuple(text for text in merged if text != ANY)


def _pattern(texts: list[str]) -> str:
    """A pattern of the words that all the texts begin and end with, and a wildcard between."""
    if len(set(texts)) == 1:
        return texts[0]
    words = [text.split(" ") for text in texts]
    head = _beginning(words)
    tail = _beginning([own[len(head) :][::-1] for own in words])[::-1]
    # A value keeps the space at its edge, or "Ann" would match "Anna".
    return re.sub(r"(?<=[\w}])$", " ", " ".join(head)) + ANY + re.sub(r"^(?=[\w$])", " ", " ".join(tail))


def _beginning(lists: list[list[str]]) -> list[str]:
    return [same[0] for same in takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))]
