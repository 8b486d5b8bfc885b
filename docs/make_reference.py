"""Writes reference.md from the code: `make docs`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from wellworn.api.options import Choices
from wellworn.cli import COMMANDS, main
from wellworn.core.result import Result
from wellworn.core.workflow.model import ACTIONS
from wellworn.core.workflow.schema import workflow_schema
from wellworn.engine.preparing.settings_file import KEYS
from wellworn.engine.running.engine import Engine
from wellworn.mcp.permissions import Permissions
from wellworn.mcp.server import fixed_tools, tool_groups

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """\
# Reference

`make docs` generates this page from the code. `wellworn COMMAND --help` explains each flag of a command, and
`wellworn schema` gives the type of each key in a workflow."""
OPTIONS = """\
## Options

These are flags of `run`, and most other commands that open a site take them too. In Python, write `ca_cert` for
`--ca-cert`. A star marks those that [`wellworn.toml`](settings.md#the-settings-file) can set."""
CODE_OR_MARKUP = re.compile(r"`[^`]*`|(\$\{[^}]*\}|\S*[<*]\S*?(?=[.,]?(?:\s|$)))")

# The schema's name for each part of a workflow, and where that part stands in the file.
PARTS = {
    "Parameter": "Under `parameters`",
    "Login": "Under `login` and `other_logins`",
    "Check": "A check",
    "Sends": "Under `sends`, `reads` and `background`",
    "Backend": "Under `backend`",
    "Lookup": "Under `ids`, beside the request's keys from `backend`",
    "Dialog": "Under `dialogs`",
}


def command_named(name: str) -> click.Command:
    command = main.get_command(click.Context(main), name)
    assert command
    return command


def flags_of(command: click.Command) -> dict[str, click.Option]:
    options = [param for param in command.params if isinstance(param, click.Option)]
    return {flag: option for option in options for flag in (*option.opts, *option.secondary_opts)}


def flag_for(option: str) -> str:
    return "--" + option.replace("_", "-")


def listing(entries: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- {name}: {as_markdown(description)}" for name, description in entries)


def as_markdown(text: str) -> str:
    """Puts what Markdown would read as markup between backticks, unless it is there already."""
    marked = CODE_OR_MARKUP.sub(lambda found: f"`{found[1]}`" if found[1] else found[0], text)
    return " ".join(marked.split())


def commands() -> Iterator[str]:
    shared = {flag_for(name) for name in Choices.model_fields} - {"--agent"}
    yield "## Commands\n\nEach command is listed with its flags, other than the shared [options](#options)."
    for purpose, names in COMMANDS.items():
        entries = []
        for name in names:
            command = command_named(name)
            own = ", ".join(f"`{flag}`" for flag in flags_of(command) if flag not in shared)
            arguments = command.collect_usage_pieces(click.Context(command))[1:]
            entries.append(
                (f"**`{' '.join([name, *arguments])}`**", command.get_short_help_str(100) + (own and f" Flags: {own}."))
            )
        yield f"### {purpose}\n\n{listing(entries)}"


def options() -> Iterator[str]:
    flags = flags_of(command_named("run"))
    shared, only_in_python = [], []
    for name, field in Choices.model_fields.items():
        if field.description:
            only_in_python.append((f"`{name}`", field.description))
            continue
        flag = flags[flag_for(name)]
        default = f" [default: {flag.default}]" if flag.show_default else ""
        shared.append((f"`{flag_for(name)}`" + ("\\*" if name in KEYS else ""), f"{flag.help}{default}"))
    yield from (OPTIONS, listing(shared), "Python has these as well:", listing(only_in_python))


def workflow_keys() -> Iterator[str]:
    schema = workflow_schema()
    parts = {name: part["properties"] for name, part in schema["$defs"].items() if "properties" in part}
    step = parts["Step"]
    parts["Lookup"] = {key: part for key, part in parts["Lookup"].items() if key not in parts["Backend"]}
    sections = {
        "The top level": schema["properties"],
        "A step's action": {key: step[key] for key in ACTIONS} | {"use": parts["Use"]["use"]},
        "A step's other keys": {key: part for key, part in step.items() if key not in ACTIONS},
        **{heading: parts[name] for name, heading in PARTS.items()},
    }
    yield "## Workflow keys\n\n[The workflow file](workflows.md) shows how these fit together."
    for heading, keys in sections.items():
        yield f"### {heading}\n\n{listing(described(key, part) for key, part in keys.items())}"


def described(key: str, part: dict[str, Any]) -> tuple[str, str]:
    choices = ", ".join(f"`{choice}`" for choice in part.get("enum") or filter(None, [part.get("const")]))
    return f"`{key}`" + (f" ({choices})" if choices else ""), part["description"]


def result_fields() -> Iterator[str]:
    yield "## The result\n\n`--json` prints these fields, and Python's `Result` has them too."
    fields = {**Result.model_fields, **Result.model_computed_fields}
    yield listing((f"`{name}`", first_sentence(field.description or "")) for name, field in fields.items())


def first_sentence(text: str) -> str:
    return re.split(r"(?<=\.) ", text)[0]


def mcp_tools() -> Iterator[str]:
    with TemporaryDirectory() as home:
        tools = fixed_tools(tool_groups(Permissions(), Engine(home=home)))
    yield "## MCP tools\n\nBeside these, each workflow in the library is a tool named `run_NAME`."
    yield listing((f"`{tool.name}`", first_sentence(tool.description)) for tool in tools)


def reference() -> str:
    return "\n\n".join([INTRODUCTION, *commands(), *options(), *result_fields(), *workflow_keys(), *mcp_tools()]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
