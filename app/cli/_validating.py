"""The work behind `wellworn validate`."""

from typing import Any

import click

from wellworn._engine import Engine
from wellworn._gate import validate
from wellworn._learning import load_workflow
from wellworn.core.formats.result import Result
from wellworn.core.formats.validation import Validation

from ._running import asking, bad_input_as_json, settings_from, with_engine
from ._shared import params_from
from ._telling import err, out, say, tell_result, tell_step


def validate_workflow(options: dict[str, Any]) -> int:
    async def work(engine: Engine) -> Validation:
        file = load_workflow(engine.library, options["workflow"], to_validate=True)
        # A reset says that the site is there to be tried on.
        may_write = asking(options["site"] or file.workflow.site, {"yes": options["yes"] or not options["live"]})
        return await validate(
            engine,
            file,
            params_from(options["params"], options["flags"]),
            settings=settings_from(options),
            on_stage=lambda stage: say(err, (stage, "bold")),
            on_step=tell_step,
            may_write=may_write,
            **{name: options[name] for name in ("reset", "live", "approve", "site", "account")},
        )

    with bad_input_as_json(options):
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
