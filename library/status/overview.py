"""Gathers what needs a person, for the command, the Python API and MCP."""

from typing import get_args

from wellworn.core.errors import BadInput
from wellworn.core.overview import Kind, Overview
from wellworn.library.runs.history import Runs, days_ago
from wellworn.library.status.commands import Commands, Flags
from wellworn.library.status.open_runs import open_runs, unfinished_batches
from wellworn.library.status.origins import Origins
from wellworn.library.status.trends import trends
from wellworn.library.status.unstarted import drop_note, unstarted_jobs
from wellworn.library.versions.lifecycle import Library

RECENT_DAYS = 7


def overview(runs: Runs, ledger_flags: Flags | None = None) -> Overview:
    """Reads the history, and changes nothing. `ledger_flags` are added to each command that uses the ledger."""
    commands = Commands(Origins(runs, Library(runs.home, runs.db)), ledger_flags or {})
    concerns = [*open_runs(runs, commands), *trends(runs, commands), *unstarted_jobs(runs.home)]
    concerns += list(unfinished_batches(runs, commands, concerns))
    concerns.sort(key=lambda concern: (get_args(Kind).index(concern.kind), concern.started))
    return Overview(concerns=concerns, recent_days=RECENT_DAYS, recent_runs=runs.tally(days_ago(RECENT_DAYS)))


def dismiss_run(runs: Runs, run_id: str) -> None:
    """Takes a run out of the overview, with the failures before it. Its result and its key stay as they are."""
    if drop_note(runs.home, run_id):
        return
    run = runs.get(run_id)
    if runs.is_running(run):
        raise BadInput(f"Run {run.id} is still running. Try again when it has ended.")
    if any(entry.state == "sent" for entry in runs.entries(run.id)):
        raise BadInput(f"Run {run.id} has a write in doubt, so it cannot be dismissed. Use `wellworn settle {run.id}`.")
    runs.dismiss(run.id)


def note_login(runs: Runs, workflow: str, site: str, account: str) -> None:
    """A person has signed in, which answers the workflow's latest run if that failed for want of a login."""
    for run in runs.of_series(workflow, site, account, 1):
        if run.result and (run.result.status, run.result.cause) == ("failed", "login"):
            runs.dismiss(run.id)
