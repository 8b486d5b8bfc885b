"""wellworn mcp"""

from pathlib import Path
from typing import Any

import click

from wellworn.cli.run_flags import browser_flags, flags


@click.command("mcp")
@click.option("--url", help="Allow only this site, and start recordings at this URL.")
@click.option(
    "--secret", "secrets", multiple=True, metavar="NAME", help="Let recordings sign in with WELLWORN_SECRET_<NAME>."
)
@click.option("--allow", "allowed", multiple=True, metavar="NAME", help="Let this workflow write. '*' means all.")
@click.option("--allow-writes", is_flag=True, help="Let every workflow write, and recordings too, without asking.")
@click.option(
    "--allow-settling", "may_declare", is_flag=True, help="Let the client declare an uncertain run done or not done."
)
@click.option(
    "--uploads",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="The folder whose files may be uploaded.",
)
@flags("origins", "downloads", "headed", "account", "timeout", "approved_only")
@browser_flags
def command(url: str | None, secrets: tuple[str, ...], origins: tuple[str, ...], **options: Any) -> None:
    """Let any agent teach tasks and run validated workflows, over MCP.

    An MCP client starts this command, and talks to it on stdin and stdout. It needs no API key.
    """
    import asyncio
    import signal
    import sys

    from wellworn.cli.settings import with_settings
    from wellworn.core.errors import BadInput
    from wellworn.core.workflow.request import origin
    from wellworn.core.workflow.texts import checked_site
    from wellworn.engine.preparing.secrets import read_secrets
    from wellworn.engine.teaching.recording import header_for
    from wellworn.mcp.permissions import Permissions
    from wellworn.replayer.session import Settings

    options = with_settings(options)
    url = url or options.get("site")  # an environment allows only the workflows of its site
    if secrets and not url:
        raise BadInput("--secret needs --url, which names the only site that the secret may be typed on.")
    hidden = read_secrets(secrets, origin(header_for(url, "", None, secrets).url)) if url else {}
    settings = Settings(patience=options["timeout"], downloads=options["downloads"], browser=options["browser"])
    granted = {
        name: options[name]
        for name in ("allowed", "allow_writes", "may_declare", "uploads", "headed", "account", "approved_only")
    }
    permissions = Permissions(url, tuple(map(checked_site, origins)), hidden, settings=settings, **granted)
    if sys.stdin.isatty():
        click.echo("Waiting for an MCP client on stdin. Put this command in your agent's settings.", err=True)
    from wellworn.mcp.server import serve

    # The SDK's read of stdin cannot be interrupted, so Ctrl-C kills the process. That is safe: the ledger and the trace
    # are written ahead.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(serve(permissions))
