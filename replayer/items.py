"""Finds the items of a `once_per` loop that are not done yet, from the ledger of earlier runs."""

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
    key: str | None = None  # the item's key in the ledger


def rounds_due(loop: ForEach, items: Sequence[Item], values: RunValues, earlier: EarlierItems) -> list[Round]:
    """The rounds still to do. Stops the run if an item could be done twice, or two items have the same name."""
    names = []
    for item in items:
        values.set_item(loop.name, item)
        names.append(template.squeeze(template.render(loop.once_per or "", values)))
    for name, count in Counter(names).items():
        if count > 1:
            stop = RunStopped("no_match", f"{count} items are called {name!r}. Make once_per differ for each item.")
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
