"""Merges a command's flags with the settings file."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from wellworn.core.errors import BadInput
from wellworn.engine.preparing.settings_file import BROWSER_KEYS, browser_settings, read_settings


def with_settings(options: dict[str, Any], beside: str | Path | None = None) -> dict[str, Any]:
    """Returns the options, with the settings file's values for the flags that were not given.

    The browser's settings are added under `browser`. The file is looked for in the folder of `beside`. For a workflow
    of the library, that is the current folder.
    """
    context = click.get_current_context()
    from_file = read_settings(Path(beside or "").parent, options["env"])
    unset = {key: value for key, value in from_file.items() if _is_unset(context, key)}
    merged = options | unset
    return merged | {"browser": browser_settings(merged)}


def for_own_window(options: dict[str, Any], beside: str | Path | None) -> dict[str, Any]:
    """Like `with_settings`, for a browser that a person works in. With --cdp, that browser keeps its own settings."""
    if not options["cdp"]:
        return with_settings(options, beside)
    refuse_browser_flags(options, "Set it in the browser that --cdp names.")
    return with_settings(options, beside) | {"browser": browser_settings({"cdp": options["cdp"]})}


def refuse_browser_flags(options: dict[str, Any], why: str, keys: tuple[str, ...] = BROWSER_KEYS) -> None:
    """Raises BadInput if one of these flags was given, so that a flag with no effect is not silently ignored."""
    for key in keys:
        if not _is_unset(click.get_current_context(), key) and options[key]:
            raise BadInput(f"--{key.replace('_', '-')} has no effect here. {why}")


def _is_unset(context: click.Context, key: str) -> bool:
    return context.get_parameter_source(key) in (ParameterSource.DEFAULT, None)  # None: the command has no such flag
