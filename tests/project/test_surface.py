"""tests/expected/surface.txt pins what the user docs show.

To remove a line from it, you need a gain for users, and an upgrade step in CHANGELOG.md.
"""

import dataclasses
import inspect
import json
import re
import sqlite3
import tomllib
from contextlib import closing
from typing import get_args

import click
from pydantic import BaseModel

import wellworn
from tests.support.folders import ROOT
from tests.support.outputs import assert_expected, command
from wellworn.api.options import Options
from wellworn.batch.results import TOLD
from wellworn.cli import COMMANDS, main
from wellworn.core import result
from wellworn.core.browser_settings import BROWSER_SECRETS
from wellworn.core.workflow.schema import workflow_schema
from wellworn.engine.running.engine import Engine
from wellworn.library.notes.site_notes import Note
from wellworn.library.versions.lifecycle import open_library
from wellworn.mcp.permissions import Permissions
from wellworn.mcp.server import fixed_tools, tool_groups
from wellworn.mcp.takeovers import for_both_uses

SOURCES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"].values()
RELEASE = ROOT / "tests" / "released" / "1"
LISTINGS = [
    ["list"],
    ["history", "send-mail"],
    ["runs"],
    ["stats"],
    ["judge", RELEASE / "send-mail.trace"],
    ["tidy"],
]


def commands():
    for name in sorted(name for names in COMMANDS.values() for name in names):
        for param in main.get_command(None, name).params:
            spellings = param.opts + param.secondary_opts if isinstance(param, click.Option) else [param.name.upper()]
            yield from (f"wellworn {name} {spelling}" for spelling in spellings)
        yield f"wellworn {name}"


def fields(label, schema):
    for name, part in {schema["title"].split()[-1]: schema, **schema.get("$defs", {})}.items():
        yield from (f"{label} {name}.{key}" for key in part.get("properties", {}))


def listings(cli):
    for name, *arguments in LISTINGS:
        told = json.loads(cli(name, *arguments, "--json").stdout)
        parts = {f"{name}.{key}": part for key, part in told.items()} if isinstance(told, dict) else {name: told}
        for label, rows in parts.items():
            yield from (
                f"json {label}",
                *(f"json {label}.{key}" for row in rows if isinstance(row, dict) for key in row),
            )
    yield from (f"json notes.{field.name}" for field in dataclasses.fields(Note))


def variables():
    for path in (path for folder in SOURCES for path in (ROOT / folder).rglob("*.py")):
        yield from (f"variable {name}" for name in re.findall(r"WELLWORN_(?:SECRET_|[A-Z_]+)", path.read_text()))


def python_names():
    for name in wellworn.__all__:
        thing = getattr(wellworn, name)
        own = {f"{name}.{key}": part for key, part in vars(thing).items() if key[0] != "_" and key != "model_config"}
        is_data = inspect.isclass(thing) and issubclass(thing, BaseModel | Exception)
        for label, part in {name: None if is_data else thing, **own}.items():
            yield f"python {label}"
            for at, param in enumerate(inspect.signature(part).parameters.values() if callable(part) else []):
                place = f"{at}:" if param.kind == param.POSITIONAL_OR_KEYWORD else ""
                if param.name not in ("self", "options"):
                    yield f"python {label}({place}{param.name})"
    yield from (f"python option {name}" for name in Options.__annotations__)


def fixtures():
    return re.findall(r"@pytest.fixture\ndef ([a-z]\w+)", (ROOT / "app" / "_pytest.py").read_text())


def test_the_surface(home, cli):
    home.mkdir()
    with closing(sqlite3.connect(home / "wellworn.db")) as db:
        db.executescript((RELEASE / "wellworn.sql").read_text())
    library = open_library()
    lines = [
        *commands(),
        *(f"status {status}, exit {result.Result(status=status).exit_code}" for status in get_args(result.Status)),
        *(f"cause {cause}" for cause in get_args(result.Cause)),
        *(f"proof {kind}" for kind in get_args(result.ProofKind)),
        *fields("yaml", workflow_schema()),
        *fields("json", wellworn.Result.model_json_schema(mode="serialization")),
        *fields("json", wellworn.Validation.model_json_schema()),
        *fields("json", wellworn.Overview.model_json_schema(mode="serialization")),
        *listings(cli),
        *(f"column {name}" for name in TOLD),
        *variables(),
        *(f"secret {name}" for name in BROWSER_SECRETS),
        *python_names(),
        *(f"fixture {name}" for name in fixtures()),
    ]
    for tool in map(for_both_uses, fixed_tools(tool_groups(Permissions(), Engine(home=home)))):
        lines += [f"mcp {tool.name}", *(f"mcp {tool.name}({name})" for name in tool.schema.get("properties", {}))]
    library.db.close()
    assert_expected("surface", "".join(f"{line}\n" for line in sorted(set(lines))))


def test_help_tells_each_command_whole():
    assert "...\n" not in command("--help").output.partition("\n")[2]
