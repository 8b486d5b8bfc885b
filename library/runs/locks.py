"""The locks by which processes and tasks take turns."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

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
    """Takes the lock, and returns a function that releases it. None if the lock is already taken."""
    lock = FileLock(path, thread_local=False, mode=0o600)  # with a wider mode, filelock probes the folder each time
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return partial(_release, lock)


def _release(lock: FileLock) -> None:
    """Removes the lock's file, which is safe: filelock never locks a removed file. On Windows filelock removes it."""
    with suppress(OSError):
        Path(lock.lock_file).unlink()
    lock.release()
