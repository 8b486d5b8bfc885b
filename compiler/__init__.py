"""A trace, or several of one task, becomes a workflow."""

from wellworn.compiler.merge.merging import compile_traces
from wellworn.compiler.pipeline import Compiled, compile_trace

__all__ = ["Compiled", "compile_trace", "compile_traces"]
