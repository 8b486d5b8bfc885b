"""The commands that start no browser."""

import asyncio
import sys
from subprocess import PIPE

from .inputs import SIZES, Inputs
from .timing import Clock, ended


async def files(clock: Clock, inputs: Inputs) -> None:
    path, other = inputs.long_workflow("long"), inputs.long_workflow("other", "Box")
    if inputs.size == SIZES["small"]:
        for command in ("--version", "--help", "schema"):
            await clock.command(command)
        for code in ("pass", "import wellworn", "from wellworn import Client"):
            with clock.timing(f"python -c '{code}'"):
                await ended(await asyncio.create_subprocess_exec(sys.executable, "-c", code, stdout=PIPE))
    for command in ("show", "lint", "export"):
        await clock.command(command, path)
    await clock.command("diff", path, other, exits=(0, 1))


async def history(clock: Clock, inputs: Inputs) -> None:
    run = inputs.uncertain_run(inputs.long_workflow("long"))
    for command in ("status", "status --html"):
        await clock.command(command, exits=(1,))
    for command in ("runs", "runs --status uncertain", "runs --since 7d", "list", "stats", "stats send-mail"):
        await clock.command(command)
    for command in ("history send-mail", "notes", "tidy"):
        await clock.command(command)
    await clock.command("report", run)
    await clock.command("settle --done", run)
    await clock.command("rollback", "send-mail@1")
    await clock.command("retire", "send-mail@2")
