"""The files that tasks upload."""

import struct
import zlib
from pathlib import Path

from .task import Task, Values


def with_files(task: Task, values: Values, folder: Path) -> Values:
    """Makes each file that the values name, and puts its path in place of its name."""
    paths = {name: folder / "files" / values[name] for name in task.files}
    for path in paths.values():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content_of(path.name))
    return {**values, **{name: str(path) for name, path in paths.items()}}


def content_of(name: str) -> bytes:
    """Different for each name, so that a task can check which file was stored."""
    if name.endswith(".png"):
        return _picture(zlib.crc32(name.encode()).to_bytes(4)[:3])
    return f"The text of {name}.\n".encode()


def _picture(colour: bytes, side: int = 64) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)

    head = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress((b"\0" + colour * side) * side))
    return b"\x89PNG\r\n\x1a\n" + head + pixels + chunk(b"IEND", b"")
