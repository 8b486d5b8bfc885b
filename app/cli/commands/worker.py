"""wellworn worker"""

from pathlib import Path

import click

from wellworn.cli.run_flags import flags, queue_flag


@click.command("worker")
@queue_flag
@click.option("--site", "sites", multiple=True, metavar="URL", help="Take only rows for this site. Repeat it for more.")
@flags("headed", "downloads")
def command(queue: str | None, sites: tuple[str, ...], headed: bool, downloads: Path) -> None:
    """Do the rows that `batch --queue` hands out.

    It uses this machine's secrets, and has one browser: start more workers for more. Ctrl-C or SIGTERM ends it
    after the row under way.
    """
    import asyncio
    import logging

    from wellworn.core.errors import BadInput
    from wellworn.core.workflow.model import checked_site

    if not queue:
        raise BadInput("A worker needs a queue. Add --queue postgresql://user@host/database.")
    from wellworn.batch.queue.working import serve
    from wellworn.cli.shared import on_interrupt

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("wellworn").setLevel(logging.INFO)
    for chatty in ("procrastinate", "psycopg"):  # they print a traceback, or a job's values, for what is handled here
        logging.getLogger(chatty).setLevel(logging.CRITICAL)

    async def main() -> None:
        must_stop = asyncio.Event()
        on_interrupt(must_stop.set)
        await serve(queue, [checked_site(site) for site in sites], must_stop, headed=headed, downloads=downloads)

    asyncio.run(main())
