"""The workflows that have begun to fail or to heal, and the logins that have expired."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile

from wellworn.core.overview import Concern
from wellworn.core.result import EXPLORING, Result
from wellworn.library.runs.history import Run, Runs
from wellworn.library.status.commands import Commands
from wellworn.library.status.open_runs import concern_about

MOST_RUNS = 200  # that are read of one workflow, on the way back to its last success
IN_A_ROW = 3  # failures that the values may explain, before the workflow is suspected
_NOT_OF_THE_VALUES = ("changed", "unreachable", "login")


@dataclass(frozen=True)
class Ended:
    run: Run
    result: Result


def trends(runs: Runs, commands: Commands) -> Iterator[Concern]:
    for workflow, site, account in runs.series():
        if workflow != EXPLORING and (concern := _trend(runs.of_series(workflow, site, account, MOST_RUNS), commands)):
            yield concern


def _trend(latest: Iterator[Run], commands: Commands) -> Concern | None:
    failures, success = _since_last_success(latest)
    newest = next(iter(failures), success)
    if newest is None or commands.origins.is_retired(newest.run):
        return None
    if newest.result.cause == "login" and not newest.result.retryable:
        return _expired_login(newest, commands)
    if telling := _telling_failure(failures, commands.origins.runs):
        count = "Its last run failed." if len(failures) == 1 else f"Its last {len(failures)} runs failed."
        return _failing(telling, count, commands)
    if success is None:
        return None
    if stop := _what_stopped_the_batch(success.run, latest, commands.origins.runs):
        return _failing(stop, "A row stopped its batch.", commands)
    return _healing(success, commands) or _out_of_use(success.run, commands)


def _since_last_success(latest: Iterator[Run]) -> tuple[list[Ended], Ended | None]:
    """The failures, the latest first, and the success before them. Other results are concerns of their own."""
    failures: list[Ended] = []
    has_reached_a_write = False
    for run in latest:
        result = run.result
        if result is None:
            continue
        if run.dismissed and result.status != "partial":
            break
        if result.status == "succeeded":
            return failures, Ended(run, result)
        has_reached_a_write |= result.status != "failed"
        is_mended = has_reached_a_write and not result.writes  # a later run or dry run got past where it stopped
        if result.status == "failed" and not (run.invocation.is_trial or is_mended):
            failures.append(Ended(run, result))
    return failures, None


def _telling_failure(failures: list[Ended], runs: Runs) -> Ended | None:
    """The failure that speaks against the workflow or its site, if any does."""
    if failures and failures[0].result.cause in _NOT_OF_THE_VALUES:
        return failures[0]
    # A batch tries its wrong rows again each time that it is resumed, and nothing else.
    fresh = [one for one in failures if not (one.run.invocation.command == "batch" and runs.is_a_repeat(one.run))]
    return fresh[0] if len(fresh) >= IN_A_ROW else None


def _what_stopped_the_batch(success: Run, earlier: Iterator[Run], runs: Runs) -> Ended | None:
    """While one worker waits for a target that is gone, others begin rows that still succeed."""
    if success.invocation.command != "batch":
        return None
    for run in takewhile(lambda run: run.invocation == success.invocation and not run.dismissed, earlier):
        result = run.result
        if result and result.status == "failed" and result.cause in ("changed", "login"):
            ended = datetime.fromisoformat(run.started) + timedelta(seconds=result.seconds)
            was_tried_again = any(later.key == run.key for later in runs.repeats_of(run))
            return None if was_tried_again or ended < datetime.fromisoformat(success.started) else Ended(run, result)
    return None


def _expired_login(failure: Ended, commands: Commands) -> Concern:
    run = failure.run
    has_steps = bool(commands.origins.as_it_ran(run).login_steps)
    moves = {
        "Correct its secret, or sign in by hand" if has_steps else "Sign in": commands.login(run),
        "Then run it again": commands.again(run),
    }
    return concern_about(run, "login", failure.result.reason, moves)


def _failing(failure: Ended, lead: str, commands: Commands) -> Concern:
    run = failure.run
    is_edited = commands.origins.has_changed_since(run)
    again = "It has been edited since. Run it again" if is_edited else "Once the cause is mended, run it again"
    moves = {
        "See where it stopped": commands.report(run),
        again: commands.again(run),
        "If it is no longer wanted": commands.dismiss(run),
    }
    return concern_about(run, "failing", f"{lead} {failure.result.reason}", moves)


def _healing(success: Ended, commands: Commands) -> Concern | None:
    run, result = success.run, success.result
    if not (result.healed or result.handed_over) or commands.origins.has_changed_since(run):
        return None
    heals = "; ".join(f"{heal.was} is now {heal.now}" for heal in result.healed)
    reason = (
        f"The agent had to take over. {result.handed_over}" if result.handed_over else f"The page changed: {heals}."
    )
    moves: dict[str, str | None] = {"See what changed": commands.report(run)}
    if result.candidate:
        moves = {
            "Review the repaired workflow": commands.compare(run, result.candidate),
            _how_to_adopt(run, commands): commands.adopt(run, result.candidate),
        }
    return concern_about(run, "healing", reason, moves)


def _out_of_use(run: Run, commands: Commands) -> Concern | None:
    """A version that a run took out of use still runs by name, but `do` and MCP no longer offer it."""
    version = commands.origins.library.trusted(run.workflow)
    if version is None or version.state not in ("invalid", "suspended") or not commands.origins.is_from_library(run):
        return None
    reason = f"{version} is {version.state}, so `do` does not use it."
    return concern_about(run, "failing", reason, {_how_to_adopt(run, commands): commands.validate(run)})


def _how_to_adopt(run: Run, commands: Commands) -> str:
    if commands.origins.is_from_library(run) and commands.origins.as_it_ran(run).writes:
        return "To put it in use, add --reset COMMAND, or --live and a request's values, to"
    return "Put it in use"
