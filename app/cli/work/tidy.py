"""The work behind `wellworn tidy`."""

import json
from typing import Any

import click

from wellworn.cli.run_output import out, say
from wellworn.cli.settings import with_settings
from wellworn.cli.work.run import with_engine
from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.engine.keeping.tidying import Tidier, site_of_reset
from wellworn.engine.running.engine import Engine
from wellworn.library.versions.tidy_log import Proposal, TidyLog
from wellworn.library.versions.tidy_planner import Planner
from wellworn.replayer.session import Settings

SHOWN_RUNS = 5


def tidy(options: dict[str, Any]) -> int:
    options = with_settings(options)
    if options["undo"] and (options["apply"] or options["reject"] or options["names"]):
        raise BadInput("--undo undoes all of the last --apply. Use it without NAME, --apply and --reject.")

    async def work(engine: Engine) -> dict[str, Any]:
        async with engine.runs.lock("tidy"):
            return {"undone": TidyLog(engine.library).undo()} if options["undo"] else await _tidy(engine, options)

    report = with_engine(work)
    if isinstance(report, Result):  # interrupted at the gate
        return 130
    if options["as_json"]:
        click.echo(json.dumps(report, ensure_ascii=False))
    else:
        _tell(report, options["apply"])
    return int(any(row["applied"] is False for row in report.get("proposals", [])))


async def _tidy(engine: Engine, options: dict[str, Any]) -> dict[str, Any]:
    names, reset = list(options["names"]), options["reset"]
    planner = Planner(engine.library, engine.runs, options["unused_days"], options["keep_days"], reset is not None)
    plan = {proposal.id: proposal for proposal in planner.plan(names)}
    site = site_of_reset(engine.library, names, options["site"]) if reset is not None else None
    for unknown in set(options["reject"]) - plan.keys():
        raise BadInput(f"The plan has no proposal {unknown}. `wellworn tidy` prints each one's id in brackets.")
    rejected = [plan.pop(one) for one in set(options["reject"])]
    TidyLog(engine.library).mark([key for proposal in rejected for key in proposal.keys], "rejected")
    tidier = Tidier(engine, reset, site, Settings(patience=options["timeout"], browser=options["browser"]))
    rows = []
    for proposal in plan.values():
        applied, outcome = await tidier.apply(proposal) if options["apply"] else (None, "")
        rows.append(_row(proposal) | {"applied": applied, "outcome": outcome})
    return {"proposals": rows, "rejected": [proposal.summary for proposal in rejected], "waiting": planner.waiting}


def _row(proposal: Proposal) -> dict[str, Any]:
    return {
        key: getattr(proposal, key) for key in ("id", "kind", "workflow", "summary", "diff", "runs_for", "runs_against")
    }


def _tell(report: dict[str, Any], was_applied: bool) -> None:
    if "undone" in report:
        for line in report["undone"]:
            say(out, line)
        return
    for summary in report["rejected"]:
        say(out, f"Rejected: {summary}")
    for row in report["proposals"]:
        _tell_proposal(row, was_applied)
    for line in report["waiting"]:
        say(out, (f"Not yet: {line}", "dim"))
    _tell_next_move(report["proposals"], was_applied)


def _tell_proposal(row: dict[str, Any], was_applied: bool) -> None:
    say(out, (f"[{row['id']}] ", "dim"), (row["summary"], "bold"))
    if row["diff"]:
        for line in row["diff"].splitlines():
            say(out, (f"  {line}", {"+": "green", "-": "red"}.get(line[:1], "")))
        say(out, f"  runs for: {_listed(row['runs_for'])}")
        say(out, f"  runs against: {_listed(row['runs_against'])}")
    if was_applied:
        say(out, (f"  {row['outcome']}", "green" if row["applied"] else "red"))


def _listed(runs: list[str]) -> str:
    shown = ", ".join(runs[:SHOWN_RUNS]) or "none"
    return f"{shown} and {len(runs) - SHOWN_RUNS} more" if len(runs) > SHOWN_RUNS else shown


def _tell_next_move(rows: list[dict[str, Any]], was_applied: bool) -> None:
    if not rows:
        say(out, "Nothing to tidy.")
    elif any(row["applied"] for row in rows):
        say(out, "`wellworn tidy --undo` undoes these changes.")
    elif not was_applied:
        say(out, "Nothing was changed. --apply makes these changes, and --reject ID rejects a proposal.")
