"""The options that the rows of one batch were offered. They tell a later row's misspelt choice before it writes.

Nothing is kept between batches, since somebody may add the missing option at any time.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from wellworn.core.workflow.template import Value

LEAST_ROWS = 2


@dataclass
class _Offers:
    labels: list[str] = field(default_factory=list)
    differ: bool = False
    rows: int = 0
    values: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # up to two of each name


class OfferedOptions:
    def __init__(self) -> None:
        self._by_step: defaultdict[int, _Offers] = defaultdict(_Offers)

    def note(self, step: int, labels: list[str], given_before: Mapping[str, Value]) -> None:
        """`given_before` are the values that the row had used when it came to this list."""
        offers = self._by_step[step]
        offers.differ |= bool(offers.rows) and labels != offers.labels
        offers.labels, offers.rows = labels, offers.rows + 1
        for name, value in given_before.items():
            if len(offers.values[name]) < 2:
                offers.values[name].add(repr(value))

    def certain(self, step: int, given_before: Mapping[str, Value]) -> list[str] | None:
        """The options that this row would get. None if they may depend on a value, as teams on a department."""
        offers = self._by_step[step]
        if offers.differ or offers.rows < LEAST_ROWS:
            return None
        seen = ((offers.values[name], repr(value)) for name, value in given_before.items())
        return offers.labels if all(len(others) > 1 or own in others for others, own in seen) else None
