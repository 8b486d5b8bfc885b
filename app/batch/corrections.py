"""Rows whose runs stopped half-way. Such a row goes on, even if it was corrected. It never starts again."""

from collections.abc import Collection, Iterator

from wellworn.batch.item import Item
from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.core.workflow.template import Value
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.write_plan import WritePlan
from wellworn.engine.running.editions import Edition
from wellworn.engine.running.keys import with_remark
from wellworn.engine.running.resuming.refusals import CannotGoOn, ValueWasSent
from wellworn.engine.running.resuming.resumption import Resumption
from wellworn.library.runs.history import Run, Runs


def go_on(item: Item, run: Run, runs: Runs, *, is_corrected: bool) -> None:
    """Lets the row finish this partial run, or says why it cannot."""
    assert run.result
    item.key, item.result, item.is_due = run.key, run.result, False
    try:
        Resumption.of(run, item.job, runs)
    except CannotGoOn as why:
        if is_corrected or isinstance(why, ValueWasSent):
            item.refuse(str(why))
        else:
            item.result = with_remark(run.result, str(why))
    else:
        item.goes_on = item.has_failed_before = True
        item.is_due = item.job.settings.policy != "dry run"


def take_up_edited(item: Item, run: Run, runs: Runs) -> None:
    """For a row that is known to be this run's, and has other values now."""
    status = run.result.status if run.result else "uncertain"
    if status == "partial":
        go_on(item, run, runs, is_corrected=True)
    elif status == "succeeded":
        item.refuse(
            f"Run {run.id} of this batch sent it already, with other values. It was not sent again. "
            "Restore the row, or give it a new id if it is a new request."
        )
    else:
        item.refuse(f"Its run is in doubt, and had other values. First run `wellworn settle {run.id}`.")


def go_on_with_corrected(items: list[Item], gone: list[Run], runs: Runs) -> list[Run]:
    """Gives a partial run to the only new row that has the values of all its writes. Returns the other runs."""
    left = []
    for run in gone:
        half_done = _HalfDone.of(run, runs, items[0].job.workflow) if is_partial(run) else None
        heirs = [item for item in items if item.result is None and half_done.is_kept_by(item)] if half_done else []
        if len(heirs) == 1:
            go_on(heirs[0], run, runs, is_corrected=True)
        else:
            left.append(run)
    return left


def is_partial(run: Run) -> bool:
    return run.result is not None and run.result.status == "partial"


def hold_corrected(items: list[Item], gone: list[Run], runs: Runs, constants: Collection[str]) -> list[Run]:
    """Stops the rows that may be corrections of these runs' rows. Returns the runs that no row resembles."""
    left = []
    for run in gone:
        half_done = _HalfDone.of(run, runs, items[0].job.workflow)
        held = half_done.possible_corrections(items, constants) if half_done else []
        for item in held:
            item.refuse(_why_held(run, item, runs))
        if not held:
            left.append(run)
    return left


def corrected_from(items: list[Item], others: list[Run], runs: Runs) -> Iterator[tuple[Item, Run]]:
    """The rows that correct a row of another batch. That batch's list is unknown, so both signs must agree."""
    for run in others:
        if half_done := _HalfDone.of(run, runs, items[0].job.workflow):
            for item in items:
                if half_done.is_one_edit_from(item, ()) and half_done.is_repeated_by(item):
                    yield item, run


class _HalfDone:
    """A run that wrote or may have, and did not succeed. Its values are under the names that they have now."""

    def __init__(self, values: dict[str, Value], writes: list[set[str]]) -> None:
        self._values = values
        self._writes = [names for names in writes if names] or [set()]  # a write with no value tells no rows apart

    @classmethod
    def of(cls, run: Run, runs: Runs, workflow: Workflow) -> "_HalfDone | None":
        if run.result and run.result.status == "succeeded":
            return None
        # The ledger itself keeps the items of a `once_per` loop from being done again.
        made = {entry.write for entry in runs.entries(run.id) if entry.state != "refused" and not entry.loop_item}
        if not made or not (edition := Edition.of(run, runs, workflow)).is_same_task:
            return None
        names = edition.likely_names
        writes = [_deciding_now(one, edition) for one in made]
        return cls({new: run.params[old] for old, new in names.items()}, writes)

    def possible_corrections(self, items: list[Item], constants: Collection[str]) -> list[Item]:
        near = [item for item in items if self.is_one_edit_from(item, constants)]
        # Values that several rows share do not tell which row was meant.
        found = [item for item in items if self.is_repeated_by(item)] + (near if len(near) == 1 else [])
        return [item for item in found if item.result is None]

    def is_repeated_by(self, item: Item) -> bool:
        return any(self._same_writes(item))

    def is_kept_by(self, item: Item) -> bool:
        return all(self._same_writes(item))

    def _same_writes(self, item: Item) -> Iterator[bool]:
        own = item.job.masker.data(item.job.params)
        return (all(_overlap(self._values[name], own[name]) for name in names) for names in self._writes)

    def is_one_edit_from(self, item: Item, constants: Collection[str]) -> bool:
        """Whether one value differs, and something that the row gives is still the same."""
        own, parameters = item.job.masker.data(item.job.params), item.job.workflow.parameters
        given = (name for name in self._values if name not in constants and own[name] != parameters[name].default)
        edits = sum(own[name] != value for name, value in self._values.items())
        return edits == 1 and any(_overlap(self._values[name], own[name]) for name in given)


def _deciding_now(write_id: str | int | None, edition: Edition) -> set[str]:
    """The parameters that decided an earlier write, under the names that they have now."""
    write, names = WritePlan(edition.old).named(write_id), edition.likely_names
    return {names[name] for name in _deciding(write.step, edition.old) if name in names} if write else set()


def _deciding(write: Step, workflow: Workflow) -> set[str]:
    """The parameters that decide what this write does: those used since the write before it, or else all so far."""
    steps = list(walk(workflow.steps))
    at = next(at for at, step in enumerate(steps) if step is write)
    since = max((place + 1 for place, step in enumerate(steps[:at]) if step.irreversible), default=0)
    # One form may hold the values of several writes.
    for_later = names_in([step.sends for step in steps[at + 1 :]]) - _used_by(write)
    recent, ever = (
        ({name for step in steps[start : at + 1] for name in _used_by(step)} - for_later) & workflow.parameters.keys()
        for start in (since, 0)
    )
    return recent or ever


def _used_by(step: Step) -> set[str]:
    action = step.model_copy(update={"steps": [], "then": [], "else_": [], "after": [], "proof": None})
    return names_in(action) | ({step.each} if step.each else set())


def _overlap(old: Value, new: Value) -> bool:
    """A loop writes for each item of a list, so one shared item is enough."""
    return old == new or (isinstance(old, list) and isinstance(new, list) and any(item in new for item in old))


def _why_held(run: Run, item: Item, runs: Runs) -> str:
    if is_partial(run):
        try:
            Resumption.of(run, item.job, runs)
        except ValueWasSent as why:
            return f"{why} If this row is a new request, send it alone, with a new --key."
        except CannotGoOn:
            move = "Finish that row by hand, and restore its old values in the list."
        else:
            move = "Several rows could be its correction: run the batch once without the others."
        what = "stopped half-way"
    else:
        what, move = "is in doubt", f"First run `wellworn settle {run.id}`."
    return (
        f"Run {run.id} of this batch {what}. Its row has been edited or removed, and this row may repeat its writes, "
        f"so it was not sent. {move} If this row is a new request, send it alone, with a new --key."
    )
