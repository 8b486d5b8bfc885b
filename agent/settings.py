"""What the agent may do, and which model it asks. This module imports quickly, unlike the model's SDK."""

import os
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wellworn.agent.tools import Tool

DEFAULT_MODEL = "claude-sonnet-5-6"
NO_KEY = "The agent needs a model, and ANTHROPIC_API_KEY is not set."
# An agent that calls the tools from outside. It is given its rules and its task, and returns why it stopped short.
Caller = Callable[[str, str, Sequence[Tool]], Awaitable[str | None]]


@dataclass(frozen=True)
class Limits:
    steps: int = 40  # model calls
    seconds: float = 600
    tokens: int = 400_000  # without those read from the cache


@dataclass(frozen=True)
class AgentSettings:
    model: str = field(default_factory=lambda: os.environ.get("WELLWORN_MODEL") or DEFAULT_MODEL)
    api_key: str | None = field(default=None, repr=False)  # if None, the SDK's variables give the key (or the address)
    base_url: str | None = None
    limits: Limits = Limits()
    allow_writes: bool = False  # allows writes that no workflow recorded
    confirm: Callable[[str], bool] = lambda write: False  # asks a person about one such write
    origins: tuple[str, ...] = ()  # the sites allowed besides the task's own
    home: Path | None = None  # the folder with the notes and workflows for the agent; None is the user's own
    on_call: Callable[[str, bool], None] = lambda words, has_worked: None
    caller: Caller | None = None  # works in place of the model

    @property
    def has_key(self) -> bool:
        return bool(self.api_key or os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN"))
