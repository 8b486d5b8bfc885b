"""How a run was started, so that its next command can be given later and from another folder."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path


@dataclass(frozen=True)
class Invocation:
    """It holds no value of a parameter, since the run has those with their secrets masked."""

    folder: str = ""  # the current folder; empty for a run of an earlier release
    command: str = ""  # `run` or `batch`; empty for any other caller
    arguments: list[str] = field(default_factory=list)  # the workflow as it was named, and a batch's file of rows
    flags: dict[str, list[str]] = field(default_factory=dict)  # a switch has no values
    constants: list[str] = field(default_factory=list)  # the parameters that a batch got from --param
    is_trial: bool = False  # a dry run, or a run of the gate on a site that is reset

    def stored(self) -> str:
        return json.dumps(vars(self))

    @staticmethod
    @lru_cache(maxsize=64)  # all rows of a batch share one
    def from_stored(text: str | None) -> "Invocation":
        return Invocation(**json.loads(text)) if text else Invocation()


def current_folder() -> str:
    try:
        return str(Path.cwd())
    except OSError:  # it was removed
        return ""
