"""The work behind `wellworn try`."""

import asyncio
import difflib
from dataclasses import replace
from pathlib import Path

from wellworn.cli.readiness_output import tell_readiness
from wellworn.cli.run_output import err, out, say
from wellworn.cli.trace_output import is_workflow, trace_path
from wellworn.cli.work.demonstrations import record_second_example, with_result
from wellworn.cli.work.remedies import offer_remedy
from wellworn.cli.work.teaching import try_at_terminal
from wellworn.compiler import compile_trace, compile_traces
from wellworn.core.browser_settings import BrowserSettings
from wellworn.core.errors import BadInput
from wellworn.core.files import unused, write_text
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import Trace, read_trace, replace_trace
from wellworn.core.tried import Ending, Sighting
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.patch import revised
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.workflow_files import load_file, trace_beside
from wellworn.engine.teaching import compiling
from wellworn.engine.tryout.draft import Drafter
from wellworn.engine.tryout.edits import with_edits
from wellworn.engine.tryout.readiness import readiness
from wellworn.engine.tryout.starting import Means, try_alone


def try_file(
    path: Path, trace: Path | None, browser: BrowserSettings, *, show_result: bool, second_example: bool
) -> bool:
    """Whether the workflow is ready."""
    trace, path = (trace or trace_beside(path), path) if is_workflow(path) else (path, path.with_suffix(".yaml"))
    if trace is None:
        if show_result or second_example:
            raise BadInput(f"That needs the trace, and there is none beside {path}. Name it with --trace.")
        return _try_without_trace(load_file(path), browser)
    recorded = read_trace(trace)
    original = compile_trace(recorded).workflow
    file = load_file(path) if path.exists() else workflow_file.loads(workflow_file.dumps(original), str(path))
    compiling.refuse_another_site(file, original, trace)
    is_edited = compiling.is_edited(file, original)
    try:
        if show_result:
            recorded = asyncio.run(with_result(recorded, file, browser, {}))
            replace_trace(trace, recorded)
        second = _second_example(recorded, file, browser) if second_example else None
    except RunStopped as stop:
        raise BadInput(stop.message) from None
    if second:
        merged = compile_traces({str(trace): recorded, str(second): read_trace(second)}).workflow
        edited = with_edits(original, file.workflow, merged)
    else:
        edited = file.workflow
    drafter = Drafter(recorded, edits=(original, edited))
    if not (tried := try_at_terminal(drafter, Means(browsing=browser))):
        return False
    if not is_edited:  # what held for an edited workflow may not hold for the trace's own
        replace_trace(trace, replace(recorded, tried=tried))
    return _propose(file, drafter.draft(tried).workflow, tried, trace, is_edited=is_edited)


def _propose(file: WorkflowFile, workflow: Workflow, tried: list[Sighting], trace: Path, *, is_edited: bool) -> bool:
    path, is_changed = Path(file.path), workflow != file.workflow
    is_edited |= path.exists() and load_file(path).text != file.text  # while the try-out ran
    if is_changed and is_edited:
        path = unused(path.with_name(f"{path.stem}.tried.yaml"))
    text = (revised(file, workflow) if is_edited else workflow_file.dumps(workflow)) if is_changed else file.text
    _print_diff(file, text, path)
    if is_changed or not path.exists():
        write_text(path, text)
        say(err, f"Wrote {path}." + (f" {file.path} has your edits, so it was left as it is." if is_edited else ""))
    else:
        say(err, "The try-out proposes no change.")
    proposed = workflow_file.loads(text, str(path))
    return _tell(proposed, [one for one in tried if isinstance(one, Ending)], trace)


def _print_diff(file: WorkflowFile, text: str, path: Path) -> None:
    for line in difflib.unified_diff(file.text.splitlines(), text.splitlines(), file.path, str(path), lineterm=""):
        say(out, (line, {"+": "green", "-": "red"}.get(line[0], "dim")))


def _tell(file: WorkflowFile, endings: list[Ending], trace: Path | None) -> bool:
    state = readiness(file, endings)
    for warning in state.warnings:
        say(err, ("warning", "yellow"), f": {warning}")
    tell_readiness(file, state, trace)
    if state.problem and trace:
        offer_remedy(state.problem, file, trace)
    return state.problem is None


def _try_without_trace(file: WorkflowFile, browser: BrowserSettings) -> bool:
    say(err, ("Trying it out", "bold"), " on the site with its examples, and with every write held.")
    return _tell(file, [asyncio.run(try_alone(file, Means(browsing=browser)))], None)


def _second_example(recorded: Trace, file: WorkflowFile, browser: BrowserSettings) -> Path:
    path = trace_path(None, str(Path(file.path).with_suffix(".second")))
    asyncio.run(record_second_example(recorded, path, browser, {}))
    say(err, f"Saved {path}.")
    return path
