"""The locks by which processes and tasks take turns."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import lock_descriptor, unlock_descriptor

LOCK_POLL_S = 0.02

Release = Callable[[], None]


@asynccontextmanager
async def holding(try_lock: Callable[[], Release | None]) -> AsyncIterator[None]:
    """Tries until the lock is free, and holds it."""
    while not (release := try_lock()):
        await asyncio.sleep(LOCK_POLL_S)
    try:
        yield
    finally:
        release()


def try_file_lock(path: Path) -> Release | None:
    """Takes the lock, and returns a function that releases it. None if the lock is already taken.

    A row of a batch takes three locks, and filelock's own class costs six times as much as this.
    """
    with ExitStack() as unless_taken:
        descriptor = _opened(path)
        unless_taken.callback(os.close, descriptor)
        # The last holder may have removed the file since it was opened. Nobody else would see a lock on that file.
        if not (lock_descriptor(descriptor, blocking=False) and os.fstat(descriptor).st_nlink):
            return None
        unless_taken.pop_all()
    return partial(_release, path, descriptor)


def _opened(path: Path) -> int:
    try:
        return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
        return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)


def _release(path: Path, descriptor: int) -> None:
    """Removes the lock's file while it is still held. Windows removes only a file that nobody has open."""
    if sys.platform != "win32":
        _remove(path)
    unlock_descriptor(descriptor)
    os.close(descriptor)
    if sys.platform == "win32":
        _remove(path)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
