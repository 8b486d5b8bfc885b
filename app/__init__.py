"""Record a browser task once; replay it with checks and no model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._api.async_client import AsyncClient
    from ._api.client import Client, run
    from .core.formats.errors import BadInput
    from .core.formats.result import Result, RunFailed
    from .core.formats.validation import Validation

__all__ = ["AsyncClient", "BadInput", "Client", "Result", "RunFailed", "Validation", "run"]

# Imported on first use, since the command and the pytest plugin import this package at their start.
_MODULES = {
    "AsyncClient": "._api.async_client",
    "BadInput": ".core.formats.errors",
    "Client": "._api.client",
    "Result": ".core.formats.result",
    "RunFailed": ".core.formats.result",
    "Validation": ".core.formats.validation",
    "run": "._api.client",
}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
