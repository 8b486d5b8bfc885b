"""Notes how the present command was called, for `wellworn status`."""

import os

import click
from click.core import ParameterSource

from wellworn.cli.shared import pairs
from wellworn.library.runs.invocation import Invocation, current_folder

# These may hold a password or a token, or the run keeps them itself, or they suit only a script.
_NOT_KEPT = ("--param", "--params", "--notify", "--queue", "--json", "--brief")


def invocation() -> Invocation:
    context = click.get_current_context()
    arguments, flags = [], {}
    for parameter in context.command.params:
        name, flag = parameter.name or "", parameter.opts[0]
        value = context.params[name]
        if isinstance(parameter, click.Argument):
            arguments.append(str(value))
        elif flag not in _NOT_KEPT and context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            flags[flag] = _texts(value)
    if "--cdp" in flags:
        flags["--cdp"] = ["…"]  # the endpoint is the key to that browser
    if env := os.environ.get("WELLWORN_ENV"):
        flags.setdefault("--env", [env])
    constants = list(dict(pairs("--param", context.params["flags"])))
    return Invocation(current_folder(), context.command.name or "", arguments, flags, constants)


def _texts(value: object) -> list[str]:
    if value is True:
        return []
    return [str(one) for one in value] if isinstance(value, tuple) else [str(value)]
