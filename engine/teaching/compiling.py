"""Compiles a trace file into a workflow file."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from wellworn.compiler import Compiled, compile_trace, compile_traces
from wellworn.compiler.asking import Ask, nobody
from wellworn.compiler.judge import judge
from wellworn.core.choices import Answer
from wellworn.core.errors import BadInput
from wellworn.core.files import write_text
from wellworn.core.trace import Trace, read_trace, replace_trace
from wellworn.core.tried import Ending
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import Parameter, Workflow
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.template import NAME
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.tryout.readiness import Readiness, readiness

_WORKFLOW_NAME = r"\w[\w.-]{0,99}"
_EMPTY_NAMES = {"workflow", "recording", "task", "out"}


@dataclass(frozen=True)
class Written:
    file: WorkflowFile
    warnings: list[str]
    compiled: Compiled
    endings: list[Ending]  # of the traces' try-outs

    @property
    def readiness(self) -> Readiness:
        return readiness(self.file, self.endings, self.compiled)


def compile_to_file(trace: Path, out: Path | None = None, **options: Any) -> tuple[WorkflowFile, list[str]]:
    """As `write_workflow`, for a caller that needs only the workflow and the compiler's warnings."""
    written = write_workflow(trace, out, **options)
    return written.file, written.warnings


def write_workflow(
    trace: Path,
    out: Path | None = None,
    *,
    name: str | None = None,
    outputs: dict[str, str] | None = None,
    more: Sequence[Path] = (),
    failed: Sequence[Path] = (),
    optional: Sequence[str] = (),
    force: bool = False,
    ask: Ask = nobody,
    revise: Callable[[Trace], Trace] = lambda recorded: recorded,
) -> Written:
    """Compiles the trace, and writes the workflow. Only a file that `out` names is ever overwritten.

    `more` are other recordings of the same task. `failed` are recordings in which the task went wrong.
    `revise` adds a person's choices to the trace. The trace's file keeps them, and the answers that `ask` gets.
    """
    _check_names(name, outputs)
    as_read = read_trace(trace)
    recorded, answers = revise(as_read), list[Answer]()
    taught = {str(trace): recorded} | {str(path): read_trace(path) for path in more}
    doubts = [doubt for path, session in taught.items() for doubt in _doubts(path, session, force)]
    if more or failed:
        compiled = compile_traces(taught, {str(path): read_trace(path) for path in failed}, name=name, outputs=outputs)
    else:
        compiled = compile_trace(recorded, name=name, outputs=outputs, ask=partial(_noting, answers, ask))
    make_optional(compiled.workflow, optional)
    text = workflow_file.dumps(compiled.workflow)
    path = out or trace.with_suffix(".yaml")
    if path.resolve() in [given.resolve() for given in (trace, *more, *failed)]:
        raise BadInput(f"The workflow would overwrite the trace {path}. Choose another --out.")
    if out is None and path.is_file() and not _is_unedited(path, text, as_read):
        raise BadInput(f"{path} exists, and may have been edited. Pass --out {path} to replace it.")
    file = workflow_file.loads(text, str(path))
    write_text(path, text)
    if answers or recorded != as_read:
        replace_trace(trace, replace(recorded, choices=[*recorded.choices, *answers]))
    endings = [one for session in taught.values() for one in session.tried if isinstance(one, Ending)]
    return Written(file, [warning.text for warning in compiled.warnings] + doubts, compiled, endings)


def _noting(noted: list[Answer], ask: Ask, question: str, answers: list[str]) -> int | None:
    if (chosen := ask(question, answers)) is not None:
        noted.append(Answer(question=question, answer=answers[chosen]))
    return chosen


def name_after(out: Path | None) -> str | None:
    """Returns the workflow name that the file's name gives, if any.

    A generic name such as `recording` is not used: the library and keys would treat different tasks as one.
    """
    stem = out.stem if out else ""
    return stem if re.fullmatch(_WORKFLOW_NAME, stem) and stem.lower() not in _EMPTY_NAMES else None


def make_optional(workflow: Workflow, names: Sequence[str]) -> None:
    for name in names:
        if name not in workflow.parameters:
            known = ", ".join(workflow.parameters) or "none"
            raise BadInput(f"--optional {name}: there is no such parameter. The workflow has {known}.")
        given = workflow.parameters[name].model_dump(exclude_defaults=True, exclude={"default"})
        workflow.parameters[name] = Parameter.model_validate(given | {"optional": True})


def is_edited(file: WorkflowFile, compiled: Workflow) -> bool:
    """Whether the file differs from what its trace compiles to, in more than its name."""
    return file.text != workflow_file.dumps(compiled.model_copy(update={"name": file.workflow.name}))


def refuse_another_site(file: WorkflowFile, compiled: Workflow, trace: Path) -> None:
    if origin(file.workflow.site) != origin(compiled.site):
        sites = f"{trace} was recorded on {compiled.site}, and {file.path} is for {file.workflow.site}"
        raise BadInput(f"{sites}. Name its own trace with --trace.")


def _check_names(name: str | None, outputs: dict[str, str] | None) -> None:
    if name is not None and not re.fullmatch(_WORKFLOW_NAME, name):
        raise BadInput(f"{name!r} cannot be a workflow's name. Use letters, digits and dashes.")
    for output in outputs or {}:
        if not re.fullmatch(NAME, output):
            raise BadInput(f"{output!r} cannot be an output's name. Use letters, digits and underscores.")


def _doubts(path: str, recorded: Trace, force: bool) -> list[str]:
    """Returns the verdict's warnings about an agent's session. Raises BadInput if the session fails, unless `force`.

    A person's recording needs no verdict.
    """
    if not recorded.header.agent:
        return []
    findings = [finding for finding in judge(recorded) if not finding.holds]
    if not force and (failed := [finding for finding in findings if finding.holds is False]):
        told = "".join(f"\n  {finding.dimension}: {finding.evidence}" for finding in failed)
        raise BadInput(f"The agent's session in {path} fails its verdict. Record it again, or pass --force.{told}")
    return [finding.evidence for finding in findings]


def _is_unedited(path: Path, text: str, recorded: Trace) -> bool:
    """Whether the file holds what would be written now, or what `record` wrote."""
    found = path.read_bytes().replace(b"\r\n", b"\n")
    with suppress(BadInput):
        recorded_as = (compile_trace(recorded, name=name).workflow for name in (None, name_after(path)))
        return found == text.encode() or any(found == workflow_file.dumps(one).encode() for one in recorded_as)
    return False
