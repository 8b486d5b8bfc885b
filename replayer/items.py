"""The items of a loop with `once_per`: which are yet to be done, by what the ledger holds of earlier runs."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.step_kinds import ForEach
from wellworn.core.workflow.template import RunValues
from wellworn.replayer.writes.ledger import EarlierItems

Item = str | dict[str, str]


@dataclass(frozen=True)
class Round:
    item: Item
    key: str | None = None  # what the ledger knows the item by


def rounds_due(loop: ForEach, items: Sequence[Item], values: RunValues, earlier: EarlierItems) -> list[Round]:
    """Stops before any write where an item could be done twice, or be skipped for another of the same name."""
    names = []
    for item in items:
        values.set_item(loop.name, item)
        names.append(template.squeeze(template.render(loop.once_per or "", values)))
    for name, count in Counter(names).items():
        if count > 1:
            stop = RunStopped("no_match", f"{count} items are called {name!r}. Add a field that differs to once_per.")
            stop.matches = "several"
            raise stop
    due = []
    for item, name in zip(items, names, strict=True):
        key = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:32]
        run, state = earlier.get(key, ("", None))
        if state == "sent":
            raise RunStopped("unproved", f"Run {run} may have done {name!r}. Run `wellworn settle {run}` first.")
        if state is None:
            due.append(Round(item, key))
    return due
