"""The folder for all that wellworn keeps."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from wellworn.core.errors import BadInput


def home_path(path: str | Path | None = None) -> Path:
    home = path or os.environ.get("WELLWORN_HOME") or user_data_path("wellworn", appauthor=False)
    return Path(home).expanduser().absolute()


def open_home(path: str | Path | None = None) -> Path:
    home = home_path(path)
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(home.iterdir()):  # a folder that holds other things keeps its mode; our parts in it are private
            with suppress(PermissionError):  # a mounted volume may belong to someone else
                home.chmod(0o700)
        for part in ("locks", "sessions", "workflows"):
            (home / part).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise BadInput(f"Cannot use {home}: {error.strerror}. Set WELLWORN_HOME to a folder of your own.") from None
    return home
