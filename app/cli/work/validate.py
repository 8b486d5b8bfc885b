"""The work behind `wellworn validate`."""

from typing import Any

import click

from wellworn.cli.run_output import err, out, say, tell_result, tell_step
from wellworn.cli.settings import with_settings
from wellworn.cli.shared import params_from
from wellworn.cli.trace_output import has_terminal
from wellworn.cli.work.run import asking, bad_input_as_json, settings_from, with_engine
from wellworn.core.result import Result
from wellworn.core.validation import Validation
from wellworn.engine.keeping.gate import validate
from wellworn.engine.running.engine import Engine
from wellworn.engine.running.library_updates import load_workflow


def validate_workflow(options: dict[str, Any]) -> int:
    async def work(engine: Engine) -> Validation:
        file = load_workflow(engine.library, options["workflow"], to_validate=True)
        # With --reset the site is a test site, so only --live asks before a write.
        may_write = asking(options["site"] or file.workflow.site, {"yes": options["yes"] or not options["live"]})
        return await validate(
            engine,
            file,
            params_from(options["params"], options["flags"]),
            settings=settings_from(options),
            on_stage=lambda stage: say(err, (stage, "bold")),
            on_step=tell_step,
            may_write=may_write,
            approver="a person" if has_terminal() else "--approve, with no terminal",
            **{name: options[name] for name in ("reset", "live", "approve", "site", "account")},
        )

    with bad_input_as_json(options):
        options = with_settings(options, options["workflow"])
        verdict = with_engine(work, headed=options["headed"])
    if options["as_json"]:
        click.echo(verdict.model_dump_json())
    elif isinstance(verdict, Result):  # interrupted
        tell_result(verdict)
    else:
        _tell(verdict, options["live"])
    return verdict.exit_code or int(isinstance(verdict, Result))


def _tell(verdict: Validation, live: bool) -> None:
    version = f"{verdict.name}@{verdict.version}"
    if verdict.published:
        say(out, ("validated", "bold green"), f": {version} is in use, and kept as {verdict.path}")
    else:
        say(out, ("refused", "bold red"), f": {version} stays {verdict.state}. {verdict.reason}")
    for line in (*verdict.needs_approval, *verdict.evidence):
        say(out, f"  {line}")
    if live and verdict.result:
        say(out, "The request itself:")
        tell_result(verdict.result)
