"""Puts a site back to a known state, by the user's shell command or function."""

import asyncio
import inspect
import subprocess
from collections.abc import Callable
from tempfile import TemporaryFile

from wellworn.core.errors import BadInput

LONGEST_RESET_S = 600
Reset = str | Callable[[], object]


async def reset_site(reset: Reset) -> None:
    if isinstance(reset, str):
        return await _run_command(reset)
    try:
        answer = await asyncio.to_thread(reset)
        if inspect.isawaitable(answer):
            await answer
    except Exception as error:  # the user's own code
        raise BadInput(f"The reset raised {type(error).__name__}: {error}. Nothing was published.") from error
    return None


async def _run_command(command: str) -> None:
    # A file, since a server that the command leaves running would hold a pipe open.
    with TemporaryFile() as output:
        process = await asyncio.create_subprocess_shell(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            code = await asyncio.wait_for(process.wait(), LONGEST_RESET_S)
        except TimeoutError:
            raise BadInput(f"The reset did not end in {LONGEST_RESET_S} s. Nothing was published.") from None
        finally:
            if process.returncode is None:
                process.kill()
        if code:
            output.seek(max(0, output.seek(0, 2) - 500))
            said = output.read().decode(errors="replace").strip()
            raise BadInput(f"The reset exited with {code}, so nothing was published. Fix the command.\n{said}".strip())
