"""The flags of `run`, which `do` and `validate` share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])
AGENT_FLAGS = ("allow_writes", "model", "origins", "agent_steps", "agent_seconds", "agent_tokens")


def _limit(flag: str, default: int, unit: str) -> Callable[[Any], Any]:
    return click.option(
        flag,
        type=click.IntRange(1),
        default=default,
        metavar="N",
        help=f"The agent's most {unit}.  [default: {default}]",
    )


_FLAGS: dict[str, Callable[[Any], Any]] = {
    "flags": click.option(
        "--param", "flags", multiple=True, metavar="NAME=VALUE", help="A value. Repeat a name for a list."
    ),
    "params": click.option("--params", metavar="FILE", help="The values, as a JSON object."),
    "site": click.option("--site", metavar="URL", help="Run against this site instead of the recorded one."),
    "key": click.option("--key", help="Names this request: with the same key it is never done twice."),
    "dry_run": click.option(
        "--dry-run", is_flag=True, help="Stop at the first write, and show what it would have sent."
    ),
    "yes": click.option("--yes", is_flag=True, help="Do not ask before the first write of an unproven workflow."),
    "no_agent": click.option("--no-agent", is_flag=True, help="Stop where the page no longer fits the workflow."),
    "allow_writes": click.option(
        "--allow-writes", is_flag=True, help="Let the agent send writes that no workflow recorded, without asking."
    ),
    "model": click.option("--model", help="The agent's model.  [default: WELLWORN_MODEL, or claude-sonnet-5-6]"),
    "origins": click.option("--origin", "origins", multiple=True, metavar="URL", help="A further site for the agent."),
    "agent_steps": _limit("--agent-steps", 40, "model calls"),
    "agent_seconds": _limit("--agent-seconds", 600, "seconds"),
    "agent_tokens": _limit("--agent-tokens", 400_000, "tokens, without those read from the cache"),
    "headed": click.option("--headed", is_flag=True, help="Show the browser."),
    "account": click.option("--account", default="", help="Use the session that `wellworn login --account` saved."),
    "timeout": click.option(
        "--timeout",
        type=click.FloatRange(0.5, 600),
        default=10,
        show_default=True,
        metavar="SECONDS",
        help="How long an idle page gets to show a target, and the site to show a write.",
    ),
    "retries": click.option(
        "--retries", type=click.IntRange(0, 10), default=2, show_default=True, help="Further tries, before any write."
    ),
    "native_send": click.option(
        "--native-send", is_flag=True, help="Let the browser send writes itself. It may then send one twice."
    ),
    "downloads": click.option(
        "--downloads", type=click.Path(path_type=Path), default=".", help="The folder for downloads."
    ),
    "csv_path": click.option(
        "--csv", "csv_path", type=click.Path(path_type=Path), help="Write the table that was read to this file."
    ),
    "screenshots": click.option("--screenshots", is_flag=True, help="Keep a picture of every step, for `report`."),
    "as_json": click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object."),
}


_BROWSER_FLAGS = (
    ("--env", "NAME", "An environment of wellworn.toml.  [default: WELLWORN_ENV]"),
    ("--proxy", "URL", "Such as http://ann@proxy:3128. Its password is the secret proxy_password."),
    ("--proxy-bypass", "HOSTS", "Hosts that skip the proxy, with commas between them."),
    ("--ca-cert", "FILE", "Also trust this certificate authority (PEM)."),
    ("--client-cert", "FILE", "Show the site this certificate (PEM)."),
    ("--client-key", "FILE", "Its key, if that is in another file."),
    ("--http-user", "NAME", "For HTTP authentication. Its password is the secret http_password."),
    ("--locale", "TAG", "Such as de-DE.  [default: as recorded]"),
    ("--timezone", "ZONE", "Such as Europe/Berlin.  [default: as recorded]"),
    ("--viewport", "WxH", "The page's size, such as 1280x720.  [default: as recorded]"),
)


def browser_flags(command: F) -> F:
    """For each command that opens a site. `with_settings` reads them."""
    for flag, metavar, text in reversed(_BROWSER_FLAGS):
        command = click.option(flag, metavar=metavar, help=text)(command)
    return command


queue_flag = click.option(
    "--queue",
    metavar="URL",
    envvar="WELLWORN_QUEUE",
    show_envvar=True,
    help="The PostgreSQL database that workers share, with its ledger.",
)


direct_flag = click.option(
    "--direct", is_flag=True, help="Draw no page, once rows in the browser have earned that. No script of a page runs."
)

optional_flag = click.option(
    "--optional", multiple=True, metavar="NAME", help="A parameter that may be left out. Its steps are then skipped."
)

notify_flag = click.option(
    "--notify",
    metavar="COMMAND",
    envvar="WELLWORN_NOTIFY",
    show_envvar=True,
    help="A shell command to run unless all went well. It gets the result as JSON on its input.",
)


def flags(*names: str) -> Callable[[F], F]:
    """Gives a command these flags, or all of them."""

    def decorate(command: F) -> F:
        for name in reversed(names or list(_FLAGS)):
            command = _FLAGS[name](command)
        return command

    return decorate
