"""The flags that `run` and other commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from wellworn.core.dated_names import dated

F = TypeVar("F", bound=Callable[..., Any])
AGENT_FLAGS = ("allow_writes", "model", "origins", "agent_steps", "agent_seconds", "agent_tokens")


def with_the_date(_context: click.Context, _flag: click.Parameter, path: Path | None) -> Path | None:
    return path and dated(path)


def _with_a_later_date(_context: click.Context, _flag: click.Parameter, path: Path) -> Path:
    """Only checks the path. A download gets the date when it arrives, since a worker runs for many days."""
    dated(path)
    return path


def _limit(flag: str, default: int, unit: str) -> Callable[[Any], Any]:
    return click.option(
        flag,
        type=click.IntRange(1),
        default=default,
        metavar="N",
        help=f"The agent's limit in {unit}.  [default: {default}]",
    )


_FLAGS: dict[str, Callable[[Any], Any]] = {
    "flags": click.option(
        "--param", "flags", multiple=True, metavar="NAME=VALUE", help="A value. Repeat a name for a list."
    ),
    "params": click.option("--params", metavar="FILE", help="The values, as a JSON object."),
    "site": click.option("--site", metavar="URL", help="Run against this site instead of the recorded one."),
    "key": click.option("--key", help="A name for this request. With the same key, it is never done twice."),
    "dry_run": click.option(
        "--dry-run", is_flag=True, help="Stop at the first write, and show what it would have sent."
    ),
    "yes": click.option("--yes", is_flag=True, help="Do not ask before the first write of an unproven workflow."),
    "no_agent": click.option(
        "--no-agent", is_flag=True, help="Stop instead of calling the agent when the page has changed."
    ),
    "allow_writes": click.option(
        "--allow-writes", is_flag=True, help="Let the agent send writes that no workflow recorded, without asking."
    ),
    "approved_only": click.option(
        "--approved-only", is_flag=True, help="Run no repair or taught workflow that a person has not approved."
    ),
    "model": click.option("--model", help="The agent's model.  [default: WELLWORN_MODEL, or claude-sonnet-5-6]"),
    "origins": click.option(
        "--origin", "origins", multiple=True, metavar="URL", help="Another site that the agent may visit."
    ),
    "agent_steps": _limit("--agent-steps", 40, "model calls"),
    "agent_seconds": _limit("--agent-seconds", 600, "seconds"),
    "agent_tokens": _limit("--agent-tokens", 400_000, "tokens, not counting those read from the cache"),
    "headed": click.option("--headed", is_flag=True, help="Show the browser."),
    "account": click.option("--account", default="", help="Use the session that `wellworn login --account` saved."),
    "timeout": click.option(
        "--timeout",
        type=click.FloatRange(0.5, 600),
        default=10,
        show_default=True,
        metavar="SECONDS",
        help="How long to wait for a target on an idle page, and for the site to show a write.",
    ),
    "retries": click.option(
        "--retries",
        type=click.IntRange(0, 10),
        default=2,
        show_default=True,
        help="How many times to try again, if no write was sent.",
    ),
    "native_send": click.option(
        "--native-send", is_flag=True, help="Let the browser send writes itself. It may then send one twice."
    ),
    "downloads": click.option(
        "--downloads",
        type=click.Path(path_type=Path),
        callback=_with_a_later_date,
        default=".",
        help="The folder for downloads, or a pattern for their names such as reports/{name}-{date}.",
    ),
    "csv_path": click.option(
        "--csv",
        "csv_path",
        type=click.Path(path_type=Path),
        callback=with_the_date,
        help="Write the table that was read to this file. Its name may hold {date} and {time}.",
    ),
    "screenshots": click.option("--screenshots", is_flag=True, help="Keep a picture of every step, for `report`."),
    "brief": click.option("--brief", is_flag=True, help="Print only the result's one-line summary."),
    "as_json": click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object."),
}


_BROWSER_FLAGS = (
    ("--env", "NAME", "An environment of wellworn.toml.  [default: WELLWORN_ENV]"),
    ("--proxy", "URL", "A proxy, such as http://ann@proxy:3128. Its password is the secret proxy_password."),
    ("--proxy-bypass", "HOSTS", "Hosts that skip the proxy, with commas between them."),
    ("--ca-cert", "FILE", "Also trust this certificate authority (PEM)."),
    ("--client-cert", "FILE", "Send this client certificate (PEM) to the site."),
    ("--client-key", "FILE", "The client certificate's key, if it is in another file."),
    ("--http-user", "NAME", "The user for HTTP authentication. The password is the secret http_password."),
    ("--locale", "TAG", "Such as de-DE.  [default: as recorded]"),
    ("--timezone", "ZONE", "Such as Europe/Berlin.  [default: as recorded]"),
    ("--viewport", "WxH", "The page's size, such as 1280x720.  [default: as recorded]"),
)


def browser_flags(command: F) -> F:
    """Adds the flags that every command which opens a site has. `with_settings` reads them."""
    for flag, metavar, text in reversed(_BROWSER_FLAGS):
        command = click.option(flag, metavar=metavar, help=text)(command)
    return command


queue_flag = click.option(
    "--queue",
    metavar="URL",
    envvar="WELLWORN_QUEUE",
    show_envvar=True,
    help="The PostgreSQL database that holds the workers' queue and their ledger.",
)


direct_flag = click.option(
    "--direct",
    is_flag=True,
    help="Skip the browser, once the first rows have shown that this gives the same requests. Page scripts do not run.",
)

optional_flag = click.option(
    "--optional", multiple=True, metavar="NAME", help="A parameter that may be left out. Its steps are then skipped."
)

notify_flag = click.option(
    "--notify",
    metavar="COMMAND",
    envvar="WELLWORN_NOTIFY",
    show_envvar=True,
    help="A shell command to run if anything did not succeed. It gets JSON on stdin, and WELLWORN_SUMMARY.",
)


def flags(*names: str) -> Callable[[F], F]:
    """Gives a command these flags, or all of them."""

    def decorate(command: F) -> F:
        for name in reversed(names or list(_FLAGS)):
            command = _FLAGS[name](command)
        return command

    return decorate
