"""Record a browser task once; replay it with checks and no model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wellworn.api.async_client import AsyncClient
    from wellworn.api.client import Client, run
    from wellworn.core.errors import BadInput
    from wellworn.core.overview import Overview
    from wellworn.core.result import Result, RunFailed
    from wellworn.core.validation import Validation

__all__ = ["AsyncClient", "BadInput", "Client", "Overview", "Result", "RunFailed", "Validation", "run"]

# Imported on first use, since the command and the pytest plugin import this package at their start.
_MODULES = {
    "AsyncClient": ".api.async_client",
    "BadInput": ".core.errors",
    "Client": ".api.client",
    "Overview": ".core.overview",
    "Result": ".core.result",
    "RunFailed": ".core.result",
    "Validation": ".core.validation",
    "run": ".api.client",
}

if not TYPE_CHECKING:  # otherwise a type checker would accept any name

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
