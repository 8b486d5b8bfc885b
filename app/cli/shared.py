"""Helpers for several commands: reading values from flags, and stopping on a signal."""

import os
import re
import signal
import threading
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wellworn.core.errors import BadInput
from wellworn.core.files import read_params

if TYPE_CHECKING:
    from wellworn.library.runs.history import Runs

_interrupted = threading.Event()


def pairs(flag: str, given: Iterable[str]) -> list[tuple[str, str]]:
    found = [text.partition("=") for text in given]
    for name, sign, _ in found:
        if not (name and sign):
            raise BadInput(f"{flag} takes NAME=VALUE, not {name + sign!r}.")
    return [(name, value) for name, _, value in found]


def params_from(file: str | None, flags: Iterable[str]) -> dict[str, Any]:
    """Returns the values from the file and the flags. Flags override the file. A name given twice makes a list."""
    repeated: dict[str, list[str]] = {}
    for name, value in pairs("--param", flags):
        repeated.setdefault(name, []).append(value)
    from_flags = {name: values[0] if len(values) == 1 else values for name, values in repeated.items()}
    return (read_params(file) if file else {}) | from_flags


def ledger_at(queue: str | None) -> "Callable[[Path], Runs]":
    """Returns a function that opens the queue's ledger, or without a queue the ledger in the home folder."""
    if not queue:
        from wellworn.library.runs.history import Runs

        return Runs
    from wellworn.batch.queue.ledger import SharedRuns

    return partial(SharedRuns, queue)


def ledger_flags(queue: str | None) -> dict[str, list[str]]:
    """What a suggested command needs to reach the same ledger. The address is left out if it holds a password."""
    if not queue or queue == os.environ.get("WELLWORN_QUEUE"):
        return {}
    has_password = re.search(r"://[^/@]*:[^/]*@|password\s*=", queue)
    return {"--queue": ["…" if has_password else queue]}


def was_interrupted() -> bool:
    """Whether `on_interrupt` has handled a signal during this command."""
    return _interrupted.is_set()


def forget_interrupt() -> None:
    """For a signal that was the user's way to say that they are done."""
    _interrupted.clear()


def on_interrupt(handle: Callable[[], object]) -> None:
    """Calls `handle` in the running loop at the first Ctrl-C or SIGTERM."""
    import asyncio

    loop = asyncio.get_running_loop()

    def once(*_: object) -> None:
        _interrupted.set()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        if not loop.is_closed():
            loop.call_soon_threadsafe(handle)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, once)
