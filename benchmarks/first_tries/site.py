"""A running application, and what its own data says about a task."""

import copy
import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from .proxy import Proxy, in_front_of
from .task import Effect, Tables, Values

CACHE = Path(os.environ.get("APPS_CACHE", Path.home() / ".cache" / "wellworn-first-tries"))
LAUNCHERS = Path(__file__).with_name("apps")


class Truth(Enum):
    DONE = "done"
    UNTOUCHED = "untouched"
    WRONG = "wrong"  # something else was written or read, or the task was done twice


@dataclass(frozen=True)
class Site:
    name: str
    folder: str
    proxy: Proxy
    launchers: Path = LAUNCHERS

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.proxy.port}"

    def tables(self) -> Tables:
        """The order of records is no part of the truth."""
        return _in_order(json.loads(self.launch("truth")))

    def launch(self, *words: str) -> str:
        command = ["bash", str(self.launchers / f"{self.name}.sh"), *words, self.folder]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"CACHE": str(CACHE)})
        if done.returncode:
            raise SystemExit(f"{self.name}.sh {words[0]} failed:\n{done.stderr[-3000:]}")
        return done.stdout

    def truth(self, task: Effect, values: Values | None, before: Tables, said: Mapping[str, str]) -> tuple[Truth, str]:
        """`values` is None where the task cannot be done. The text says what is wrong."""
        time.sleep(1)  # a write that is still under way counts too
        after = self.tables()
        if after == before and not said:
            return Truth.UNTOUCHED, ""
        wanted, answer = copy.deepcopy(before), {}
        if values is not None:
            task.change(wanted, values)
            answer = task.answer(before, values)
            if after == _in_order(wanted) and said == answer:
                return Truth.DONE, ""
        extra = [record for table in after for record in after[table] if record not in wanted[table]]
        missing = [record for table in wanted for record in wanted[table] if record not in after[table]]
        return Truth.WRONG, f"unwanted {extra}, missing {missing}, answered {said} for {answer}"


@contextmanager
def running(name: str, port: int = 0, launchers: Path = LAUNCHERS) -> Iterator[Site]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        app_port = free.getsockname()[1]
    with in_front_of(app_port, port) as proxy, tempfile.TemporaryDirectory(prefix="app-") as folder:
        site = Site(name, folder, proxy, launchers)
        site.launch("start", str(app_port), str(proxy.port))
        try:
            yield site
        finally:
            site.launch("stop")


def _in_order(tables: Tables) -> Tables:
    return {name: sorted(table, key=lambda row: json.dumps(row, sort_keys=True)) for name, table in tables.items()}
