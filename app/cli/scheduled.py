"""The commands that a scheduler starts. Nobody sees their bad input, so `wellworn status` must tell of it."""

import os
import sys
from contextlib import suppress
from typing import Any

import click

from wellworn.core.errors import BadInput

BAD_INPUT, INTERRUPTED = 2, 130
LONGEST_REASON = 400


class ScheduledCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = list(args)  # click uses them up
        try:
            return super().parse_args(ctx, args)
        except (click.UsageError, BadInput) as error:
            if "--dry-run" not in words:
                workflow = words[0] if words and not words[0].startswith("-") else ""
                _note(ctx, workflow, _without_values(error) if isinstance(error, click.UsageError) else str(error))
            raise

    def invoke(self, ctx: click.Context) -> Any:
        if ctx.params["dry_run"]:  # it neither leaves a task undone, nor does one
            return super().invoke(ctx)
        try:
            return super().invoke(ctx)
        except BadInput as error:
            _note(ctx, ctx.params["workflow"], str(error))
            raise
        except SystemExit as end:
            if end.code == BAD_INPUT:
                _note(ctx, ctx.params["workflow"], "Its output says why.")
            elif end.code != INTERRUPTED:
                _drop_note(ctx)
            raise


def _without_values(error: click.UsageError) -> str:
    """A stray word on the line may be a password."""
    if isinstance(error, click.NoSuchOption | click.BadOptionUsage | click.MissingParameter):
        return error.format_message()
    if isinstance(error, click.BadParameter) and error.param:
        return f"The value of {error.param.opts[0]} is not valid."
    return "It has a word too many. A value with spaces needs quotes."


def _note(context: click.Context, workflow: str, why: str) -> None:
    if sys.stdin.isatty() or sys.stderr.isatty():
        return
    from wellworn.core.masking import Masker
    from wellworn.library.home import open_home
    from wellworn.library.runs.invocation import current_folder
    from wellworn.library.status.unstarted import Start

    prefix = "WELLWORN_SECRET_"
    secrets = {name.removeprefix(prefix).lower(): text for name, text in os.environ.items() if name.startswith(prefix)}
    why = Masker(secrets).text(why).partition("--> ")[0].strip()  # without the excerpt of a file
    with suppress(BadInput, OSError):  # the home folder may be the fault, and the error must still be told
        Start(current_folder(), context.command.name or "", workflow).note(open_home(), why[:LONGEST_REASON])


def _drop_note(context: click.Context) -> None:
    from wellworn.library.home import home_path
    from wellworn.library.runs.invocation import current_folder
    from wellworn.library.status.unstarted import Start, drop_note

    with suppress(OSError):  # the exit code must still tell what happened on the site
        drop_note(home_path(), Start(current_folder(), context.command.name or "", context.params["workflow"]).id)
