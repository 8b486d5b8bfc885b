"""The end of `record`, `compile`, `import` and `try`: Ready, or Not ready with the one thing to do."""

from pathlib import Path

from wellworn.cli.run_output import err, run_command, say, tell_compiled
from wellworn.core import shell
from wellworn.core.tried import Problem
from wellworn.core.workflow.template import squeeze
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.teaching.compiling import Written
from wellworn.engine.tryout.readiness import Readiness
from wellworn.review.decisions import left_out
from wellworn.review.questions import step_number


def tell_written(written: Written, trace: Path) -> Problem | None:
    readiness = written.readiness
    # `lint` repeats some of the compiler's warnings, with advice for an editor.
    own = [one for one in readiness.warnings if not any(one.startswith(known) for known in written.warnings)]
    dropped = [("left out", words) for words in left_out(written.compiled)]
    cause = readiness.problem.cause if readiness.problem else None  # the last line says it
    tell_compiled(written.file, [one for one in (*written.warnings, *own) if one != cause], dropped)
    tell_readiness(written.file, readiness, trace)
    return readiness.problem


def tell_readiness(file: WorkflowFile, readiness: Readiness, trace: Path | None) -> None:
    for title, texts in (("opened", readiness.opened), ("untried", readiness.untried)):
        for text in dict.fromkeys(texts):
            say(err, (f"  {title:<10}", "bold"), text)
    if problem := readiness.problem:
        say(err, ("Not ready", "bold yellow"), f": {squeeze(str(problem))} {remedy_for(problem, file, trace)}")
    else:
        say(err, ("Ready", "bold green"), ". Run it: ", run_command(file))


def remedy_for(problem: Problem, file: WorkflowFile, trace: Path | None) -> str:
    path = shell.quote(file.path)
    trying = f"wellworn try {path}" + (f" --trace {shell.quote(str(trace))}" if _is_elsewhere(trace, file) else "")
    match problem.remedy:
        case "show the step" if number := step_number(problem, file.workflow):
            return f"Show this step again: wellworn record --from {path} --step {number}"
        case "show the result" if trace:
            return f"Show the result: {trying} --show-result"
        case "second example" if trace:
            return f"Do a second example with other values: {trying} --second-example"
        case "name the output" if trace:
            compiling = f"wellworn compile {shell.quote(str(trace))} --out {path}"
            return f"If it only reads, name its answer: {compiling} --output NAME=VALUE"
        case "try again":
            return f"Try it: {trying}"
        case _:
            return f"Correct {path} or record the task again, and then: {trying}"


def _is_elsewhere(trace: Path | None, file: WorkflowFile) -> bool:
    return trace is not None and trace != Path(file.path).with_suffix(".trace")
