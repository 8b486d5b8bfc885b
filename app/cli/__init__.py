"""The wellworn command. Each subcommand has its own module, and imports the engine only when it runs."""

import gc
import io
import os
import sys
from importlib import import_module
from keyword import iskeyword
from typing import Any

import click

# Grouped by purpose, as --help lists them.
COMMANDS = {
    "Teach a task": [
        "record",
        "compile",
        "try",
        "judge",
        "import",
        "demo",
    ],
    "Review it": [
        "review",
        "show",
        "lint",
        "diff",
        "export",
        "schema",
    ],
    "Run it": [
        "run",
        "do",
        "batch",
        "worker",
        "mcp",
        "login",
    ],
    "Keep a library": [
        "validate",
        "list",
        "history",
        "rollback",
        "retire",
        "tidy",
    ],
    "Look back": [
        "status",
        "runs",
        "stats",
        "notes",
        "experience",
        "report",
        "settle",
    ],
}
# These start no browser, and end within seconds.
_BRIEF = {"show", "lint", "diff", "export", "schema", "list", "history", "rollback", "retire"}
_BRIEF |= {"status", "runs", "stats", "notes", "report", "judge"}
EXAMPLES = """\b
Examples:
  wellworn record https://shop.example.com --out price.yaml
  wellworn show price.yaml
  wellworn run price.yaml --param name="Oak table" --param price=120
"""


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # On Windows click would expand $, % and * in a value, and another value would be written and proved.
        options["windows_expand_args"] = False
        return super().main(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in COMMANDS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = f"{cmd_name}_" if iskeyword(cmd_name) else cmd_name
        command: click.Command = import_module(f"wellworn.cli.commands.{module}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for job, names in COMMANDS.items():
            commands = [(name, self.get_command(ctx, name)) for name in names]
            with formatter.section(job):
                formatter.write_dl([(name, command.get_short_help_str(70)) for name, command in commands if command])

    def invoke(self, ctx: click.Context) -> object:
        from wellworn.core.errors import BadInput

        try:
            return super().invoke(ctx)
        except BadInput as error:
            click.echo(f"error: {error}", err=True)
            sys.exit(2)
        except KeyboardInterrupt:  # click would exit 1, which means that the run failed
            click.echo("Interrupted.", err=True)
            sys.exit(130)


@click.group(cls=_Commands, epilog=EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="wellworn")
@click.pass_context
def main(context: click.Context) -> None:
    """Record a browser task once; replay it with checks and no model."""
    if context.invoked_subcommand in _BRIEF:
        gc.disable()  # it would scan what the imports make again and again, and free nothing
        context.call_on_close(gc.enable)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a character that the locale lacks must not hide the run's result
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    os.environ.setdefault("NODE_NO_WARNINGS", "1")  # Playwright's driver shares our stderr
