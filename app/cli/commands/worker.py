"""wellworn worker"""

import sys
from typing import Any

import click

from wellworn.cli.run_flags import browser_flags, direct_flag, flags, queue_flag


@click.command("worker")
@queue_flag
@click.option("--site", "sites", multiple=True, metavar="URL", help="Take only rows for this site. Repeat it for more.")
@flags("headed", "downloads")
@direct_flag
@browser_flags
def command(queue: str | None, sites: tuple[str, ...], **options: Any) -> None:
    """Run the rows that `batch --queue` puts in the queue.

    A worker uses this machine's secrets, and has one browser. For more browsers, start more workers. Ctrl-C or
    SIGTERM stops the worker after its current row.
    """
    import asyncio
    import logging

    from wellworn.core.errors import BadInput
    from wellworn.core.workflow.texts import checked_site

    if sys.platform == "win32":  # there, psycopg refuses the only event loop that can start a browser
        raise BadInput("A worker cannot run on Windows. Start it in WSL or on Linux; `batch --queue` works from here.")
    if not queue:
        raise BadInput("A worker needs a queue. Add --queue postgresql://user@host/database.")
    from wellworn.batch.queue.working import serve
    from wellworn.cli.settings import with_settings
    from wellworn.cli.shared import on_interrupt

    options = with_settings(options)
    if not sites and "site" in options:  # an environment takes only the rows for its site
        sites = (options["site"],)
    working = {name: options[name] for name in ("headed", "downloads", "browser", "direct")}
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("wellworn").setLevel(logging.INFO)
    for chatty in ("procrastinate", "psycopg"):  # they log tracebacks and job values for errors that we handle
        logging.getLogger(chatty).setLevel(logging.CRITICAL)

    async def main() -> None:
        must_stop = asyncio.Event()
        on_interrupt(must_stop.set)
        await serve(queue, [checked_site(site) for site in sites], must_stop, **working)

    asyncio.run(main())
