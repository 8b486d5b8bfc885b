"""The work behind `wellworn show --why`."""

from pathlib import Path

from wellworn.cli.run_output import out, say
from wellworn.cli.trace_output import is_workflow
from wellworn.compiler import compile_trace
from wellworn.core.errors import BadInput
from wellworn.core.trace import read_trace
from wellworn.core.workflow.template import squeeze
from wellworn.engine.preparing.workflow_files import trace_beside
from wellworn.review.decisions import explained

_STYLES = ("bold", "", "dim")  # by depth


def tell_why(path: Path) -> None:
    trace = trace_beside(path) if is_workflow(path) else path
    if trace is None:
        raise BadInput(f"The decisions are in the trace, and there is none beside {path}. Give the trace's path.")
    for depth, text in explained(compile_trace(read_trace(trace))):
        say(out, ("  " * depth + squeeze(text), _STYLES[depth]))
