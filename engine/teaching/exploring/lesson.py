"""The task that an agent is to teach, and the settings for its session."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wellworn.agent.settings import AgentSettings
from wellworn.core.trace import Header
from wellworn.engine.teaching.exploring.own_writes import OwnWrites
from wellworn.replayer.session import Settings

PATIENCE_S = 3  # short, since a ref's element was on the page a moment ago
NOT_ALLOWED = "A write was blocked, since nobody had allowed it. Confirm it at a terminal, or pass --allow-writes."


@dataclass(frozen=True)
class Lesson:
    trace: Path
    header: Header
    secrets: Mapping[str, str] = field(repr=False)
    settings: AgentSettings
    browsing: Settings = field(default_factory=lambda: Settings(patience=PATIENCE_S))
    files: Collection[str] = ()  # files that may be uploaded, besides those in the header's values
    tries_out: bool = True  # when the agent calls finish
    state: Any = None  # of the session that `wellworn login` saved
    writes: OwnWrites = field(default_factory=OwnWrites)
