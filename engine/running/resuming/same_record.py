"""What must hold so that the rest of a run is about the same record as its proved writes.

An address alone does not show that. A site may keep the record in its session, and other rows have run since.
"""

from collections.abc import Callable
from functools import partial

from wellworn.core.bookmark import Bookmark, Sighting
from wellworn.core.result import Entry
from wellworn.core.workflow.model import Step, Workflow
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.write_plan import proof_of
from wellworn.engine.running.editions import Edition
from wellworn.engine.running.resuming.refusals import left_to_a_person
from wellworn.library.runs.history import Run, Runs
from wellworn.replayer.resuming.landing import Landing
from wellworn.replayer.resuming.position import Position


def landing_for(run: Run, entry: Entry, position: Position, runs: Runs, edition: Edition) -> Landing | None:
    """The page to go on from, or None if no page is needed. Raises CannotGoOn if nothing tells the record."""
    steps, is_named = _up_to_the_next_write(position), _is_named(position, edition.new)
    if not (opened := _first_address(steps)):
        return _page_behind(run, entry, position, is_named, partial(_is_telling, run, runs, edition))
    if is_named or not steps[-1].irreversible or _is_only_another_round(opened, position, edition.new):
        return None
    raise left_to_a_person(run, f"nothing up to `{steps[-1]}` names the record of the write before it")


def always_tells_the_record(position: Position, workflow: Workflow) -> bool:
    """Whether the workflow alone shows that a run can go on from here, whatever other rows have done."""
    is_on_a_new_record = any(check.created for check in proof_of(workflow, position.write))
    return _is_named(position, workflow) or (is_on_a_new_record and not _first_address(_up_to_the_next_write(position)))


def _is_named(position: Position, workflow: Workflow) -> bool:
    finding = _names_that_find_a_record(_up_to_the_next_write(position))
    return bool(position.names_used() & finding - {*workflow.secrets})


def _page_behind(
    run: Run, entry: Entry, position: Position, is_named: bool, is_telling: Callable[[str], bool]
) -> Landing:
    used = position.names_used()
    bookmark = entry.bookmark or Bookmark()
    if (url := bookmark.url or entry.created) is None:
        raise left_to_a_person(run, "the page behind its last write is not known")
    shown = {name: seen for name, seen in bookmark.shown.items() if name.partition(".")[0] in used}
    checks = [] if bookmark.url else position.write.after
    if is_named or _is_the_records_own(url, entry):
        return Landing(url, _firm(shown), checks)
    if not any(map(is_telling, shown)):
        raise left_to_a_person(run, f"nothing on {url} tells its record from another")
    return Landing(url, shown, checks)


def _up_to_the_next_write(position: Position) -> list[Step]:
    steps = []
    for step in position.steps_left():
        steps.append(step)
        if step.irreversible:
            break
    return steps


def _first_address(steps: list[Step]) -> str | None:
    """The address that the steps open before they use any page."""
    return next((step.open for step in steps if step.let is None and not step.each), None)


def _names_that_find_a_record(steps: list[Step]) -> set[str]:
    """The values by which the steps find a record, or to which the guard or a check holds the write."""
    finding = [[step.open, step.if_, str(step.target), step.before, step.sends] for step in steps]
    return names_in(finding) - {step.as_ for step in steps}  # a new item or reading is not the earlier one


def _is_only_another_round(opened: str, position: Position, workflow: Workflow) -> bool:
    """Whether the rounds stand alone: each opens its own item, or no value has set the scene for them."""
    before_the_loop = position.levels[0].steps[: position.levels[0].at]
    return len(workflow.writes) == 1 and bool(names_in(opened) or not names_in(before_the_loop))


def _is_the_records_own(url: str, entry: Entry) -> bool:
    """The proof has found the new record at `created`."""
    return bool(entry.created) and f"{url}/".startswith(f"{(entry.created or '').rstrip('/')}/")


def _firm(shown: dict[str, Sighting]) -> dict[str, Sighting]:
    """Plain text may have been a message about the write, or a list that has moved on."""
    return {name: seen for name, seen in shown.items() if seen.place != "text"}


def _is_telling(run: Run, runs: Runs, edition: Edition, name: str) -> bool:
    """A value that a later row had too, such as a department, also shows on that row's page."""
    then = next((old for old, new in edition.likely_names.items() if new == name), None)
    return then is None or not runs.has_later_with(run, then)
