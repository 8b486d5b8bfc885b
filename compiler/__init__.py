"""A trace, or several of one task, becomes a workflow."""

from .merging import compile_traces
from .pipeline import Compiled, compile_trace

__all__ = ["Compiled", "compile_trace", "compile_traces"]
