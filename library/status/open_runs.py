"""The runs that need a person: uncertain, crashed or partial, and not settled or finished since."""

from collections.abc import Iterator, Mapping

from wellworn.core.overview import Concern, Kind, Move
from wellworn.core.result import EXPLORING
from wellworn.library.runs.history import Run, Runs
from wellworn.library.runs.open_batches import stopped_batches
from wellworn.library.status.commands import Commands


def concern_about(run: Run, kind: Kind, reason: str, moves: Mapping[str, str | None]) -> Concern:
    """`moves` gives each command under the words that explain it. A command that could not be built is left out."""
    return Concern(
        kind=kind,
        workflow=run.workflow,
        site=run.site,
        account=run.account,
        run=run.id,
        started=run.started,
        key=run.key,
        params=run.params,
        reason=reason,
        next=[Move(why=why, command=command) for why, command in moves.items() if command],
    )


def open_runs(runs: Runs, commands: Commands) -> Iterator[Concern]:
    for run in runs.open_ended():
        if run.invocation.is_trial or runs.is_running(run):
            continue
        if run.result is None:
            concern = _crashed(run, runs, commands)
        elif run.result.status == "uncertain":
            concern = concern_about(run, "uncertain", run.result.reason, _settling(run, commands))
        else:
            concern = _partial(run, run.result.reason, runs, commands)
        if concern:
            yield concern


def unfinished_batches(runs: Runs, commands: Commands, others: list[Concern]) -> Iterator[Concern]:
    """Not those whose command is given already, for the failure or the crash that stopped them."""
    given = {move.command for concern in others for move in concern.next}
    for name in sorted(stopped_batches(runs.home)):
        run = runs.last_of_batch(name)
        if run and not run.dismissed and (again := commands.again(run)) not in given:
            moves = {"Do the rows that are left": again, "If they are no longer wanted": commands.dismiss(run)}
            yield concern_about(run, "stopped", "Its batch stopped at this row, with other rows left.", moves)


def _settling(run: Run, commands: Commands) -> dict[str, str | None]:
    moves: dict[str, str | None] = {}
    if run.workflow != EXPLORING:
        moves["Read its proof again"] = commands.settle(run)
        if commands.origins.has_changed_since(run):
            moves["Or read the proof that the workflow has now"] = commands.settle(run, with_corrected_proof=True)
    return moves | {
        "If you find the write on the site yourself": commands.settle_by_word(run, is_done=True),
        "If you are sure that it was not made": commands.settle_by_word(run, is_done=False),
    }


def _crashed(run: Run, runs: Runs, commands: Commands) -> Concern | None:
    entries = runs.entries(run.id)
    if in_doubt := [entry.what for entry in entries if entry.state == "sent"]:
        reason = f"The process ended with a write in doubt: {', '.join(in_doubt)}."
        return concern_about(run, "uncertain", reason, _settling(run, commands))
    if any(entry.state == "proved" for entry in entries):
        reason = "The process ended after a proved write, and before it gave a result."
        return concern_about(run, "crashed", reason, {"Give it its result": commands.settle(run)})
    if any(later.key == run.key and not later.invocation.is_trial for later in runs.repeats_of(run)):
        return None
    moves = {"Run it again": _again(run, commands), "If it is no longer wanted": commands.dismiss(run)}
    return concern_about(run, "crashed", "The process ended before any write was made.", moves)


def _partial(run: Run, reason: str, runs: Runs, commands: Commands) -> Concern | None:
    if any(_takes_over(later, run) for later in runs.repeats_of(run)):
        return None
    moves = {
        "See what was done, and what is left": commands.report(run),
        "Correct what was wrong, and let it go on": _again(run, commands) if run.key else None,
        "If you have finished it by hand": commands.dismiss(run),
    }
    return concern_about(run, "partial", reason, moves)


def _takes_over(later: Run, partial: Run) -> bool:
    """Equal values alone do not make one request: a daily job has them every day."""
    if later.result and later.result.status in ("failed", "rehearsed"):
        return False
    if partial.key and later.key == partial.key:
        return True
    return bool(later.result and later.result.status == "succeeded" and later.result.items_done_before)


def _again(run: Run, commands: Commands) -> str | None:
    return None if run.workflow == EXPLORING else commands.again(run)
