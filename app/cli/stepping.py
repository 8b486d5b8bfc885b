"""`run --step`: a person at the terminal confirms each step."""

import asyncio
import sys
import threading

from wellworn.cli.run_output import err, say
from wellworn.core.run_errors import RunStopped


class Stepper:
    def __init__(self) -> None:
        self._asks = True

    async def pause(self, step: str) -> None:
        if not self._asks:
            return
        say(err, ("Next", "bold"), f": {step}", ("  (Enter does it, c does all the rest, q stops)", "dim"))
        line = await _next_line()
        if not line or line.strip().lower() == "q":
            raise RunStopped("interrupted", f"The run was stopped before `{step}`.")
        self._asks = line.strip().lower() != "c"


async def _next_line() -> str:
    """Reads a line of stdin without blocking, since the guard must keep answering the page.

    The thread is a daemon, so that Ctrl-C can end the program before a line is entered.
    """
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[str]()

    def read() -> None:
        line = sys.stdin.readline()
        if not loop.is_closed():
            loop.call_soon_threadsafe(lines.put_nowait, line)

    threading.Thread(target=read, daemon=True).start()
    return await lines.get()
