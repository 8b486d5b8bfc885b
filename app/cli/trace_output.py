"""What `record` and `import` share: where the trace goes, and turning it into a workflow at the end."""

import itertools
from pathlib import Path

from wellworn.cli.run_output import err, say, tell_compiled
from wellworn.core import shell
from wellworn.core.errors import BadInput
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.compiling import compile_to_file


def trace_path(out: Path | None, stem: str = "recording") -> Path:
    """Only the file that `out` names is ever overwritten."""
    if out and not _is_workflow(out):
        return out
    folder, stem = (out.parent, out.stem) if out else (Path(), stem)
    stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    paths = (folder / f"{name}.trace" for name in stems)
    return next(path for path in paths if not path.exists() and (out or not path.with_suffix(".yaml").exists()))


def compile_recording(trace: Path, out: Path | None) -> WorkflowFile | None:
    """The demonstration is saved by now, so a trace that does not compile is told of, and is no error."""
    say(err, f"Saved {trace}.")
    try:
        file, warnings = compile_to_file(trace, out if out and _is_workflow(out) else None)
    except BadInput as error:
        say(err, ("No workflow was written", "yellow"), f": {error}")
    except Exception as error:  # noqa: BLE001 - a fault in the compiler must not pass for a lost recording
        say(err, ("No workflow was written", "yellow"), f": the compiler failed with {type(error).__name__}.")
        say(err, f"Keep the trace. `wellworn compile {shell.quote(str(trace))}` shows the fault.")
    else:
        tell_compiled(file, warnings)
        return file
    return None


def _is_workflow(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")
