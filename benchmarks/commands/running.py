"""The commands that replay a workflow."""

import os
import re
import signal
from unittest.mock import patch

from tests.support.postgres import Postgres, programs

from .inputs import SIZES, Inputs, flags, mail, write_rows
from .timing import Clock, ended, require, start

ROWS = 5


async def runs(clock: Clock, inputs: Inputs) -> None:
    site, _ = inputs.site, inputs.home
    site.reset()
    await clock.command("run (it signs in)", "send-mail", *flags(mail("First")))
    for what in ("run --key", "run --key (done before)"):
        await clock.command(what, "once", "send-mail", *flags(mail("Second")))
    await clock.command("do", "Send bo@example.com a mail with the subject Third that says Hello")
    await clock.command("do --no-agent (no workflow fits)", "Book a table for two", exits=(1,))
    await clock.command("validate", inputs.example("list-contacts"))
    site.switch(fault="fake")
    told = await ended(await start("run", "send-mail", *flags(mail("Fourth")), "--timeout=1", "--brief"), (3,))
    site.add_sent("bo@example.com", "Fourth", "See you at noon")
    await clock.command("settle (by its proof)", re.findall(r"run (\w{12})", told)[0])
    require([one["subject"] for one in site.sent()] == ["First", "Second", "Third", "Fourth"], site.sent())
    site.reset()
    await ended(await start("rollback", "send-mail@1"))  # the failed proof took it out of use
    if inputs.size == SIZES["small"]:
        await clock.command("demo")


async def batches(clock: Clock, inputs: Inputs) -> None:
    site, path, _ = inputs.site, inputs.example("send-mail"), inputs.home
    site.reset()
    rows = write_rows(inputs.folder / "rows.csv", [mail(f"New {number}") for number in range(ROWS)])
    await clock.command(f"batch ({ROWS} new rows)", path, rows)
    finished = inputs.finished_batch(inputs.folder / "resumed", "finished")
    with patch.dict(os.environ, WELLWORN_HOME=str(inputs.folder / "resumed")):
        await clock.command("batch (resumed, with every row done)", path, finished, "--key=finished")
    require(len(site.sent()) == ROWS, site.sent())
    if inputs.size == SIZES["small"] and programs():
        with Postgres() as server:
            queue = f"--queue={server.new_database()}"
            with clock.timing(f"wellworn worker (with `batch --queue` of {ROWS} rows)"):
                worker = await start("worker", queue)
                try:
                    await ended(await start("batch", path, rows, "--out=queued.csv", queue))
                finally:
                    worker.send_signal(signal.SIGTERM)
                    await ended(worker)
            require(len(site.sent()) == 2 * ROWS, site.sent())
