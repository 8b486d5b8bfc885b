"""The clock, and the command as a process."""

import asyncio
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT
from typing import Any

import psutil

COMMAND = str(Path(sys.executable).with_name("wellworn"))


@dataclass
class Clock:
    size: str = ""
    timed: list[str] = field(default_factory=list)

    @contextmanager
    def timing(self, what: str) -> Iterator[None]:
        used, began = _cpu_seconds(), time.perf_counter()
        yield
        wall = time.perf_counter() - began
        print(f"| {what} | {self.size} | {wall:.2f} | {max(0, _cpu_seconds() - used):.2f} |", flush=True)
        self.timed.append(what)

    async def command(self, what: str, *words: object, exits: tuple[int, ...] = (0,)) -> str:
        """`what` is the command's first words, and perhaps a remark in brackets. Returns what it printed."""
        with self.timing(f"wellworn {what}"):
            return await ended(await start(*what.partition(" (")[0].split(), *words), exits)


async def start(*words: object, **streams: Any) -> asyncio.subprocess.Process:
    streams = {"stdin": DEVNULL, "stdout": PIPE, "stderr": STDOUT} | streams
    return await asyncio.create_subprocess_exec(COMMAND, *map(str, words), **streams)


async def ended(process: asyncio.subprocess.Process, exits: tuple[int, ...] = (0,)) -> str:
    printed = (await process.communicate())[0].decode()
    require(process.returncode in exits, f"The command exited with {process.returncode}:\n{printed[-2000:]}")
    return printed


def require(holds: object, otherwise: object) -> None:
    """The time of a call that did not do its work means nothing."""
    if not holds:
        raise RuntimeError(otherwise)


def _cpu_seconds() -> float:
    """Of this process and all that it has started, whether they still run or have ended."""
    own, seconds = psutil.Process(), 0.0
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
    return seconds
