"""A trace becomes a workflow."""

from .pipeline import Compiled, compile_trace

__all__ = ["Compiled", "compile_trace"]
