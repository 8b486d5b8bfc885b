"""Where a review is saved. Until then it changes no file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from wellworn.cli.readiness_output import tell_written
from wellworn.cli.run_output import err, run_command, say
from wellworn.cli.trace_output import is_workflow, put_in_place
from wellworn.compiler import compile_trace
from wellworn.core.errors import BadInput
from wellworn.core.files import numbered, unused, write_text
from wellworn.core.trace import read_trace, replace_trace
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.patch import revised
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.workflow_files import load_file, trace_beside
from wellworn.engine.teaching.compiling import Written, is_edited, name_after, refuse_another_site
from wellworn.engine.teaching.reviewing import Review
from wellworn.engine.teaching.standing import Standing
from wellworn.library.home import home_path
from wellworn.review.pictures import Pictures
from wellworn.review.saved import Saved


class Files(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def loss(self) -> str:
        """What Discard throws away."""

    def save(self, review: Review) -> Saved: ...

    def leave(self, review: Review) -> None:
        """The person has closed the window, or pressed Ctrl-C."""

    def discard(self) -> None: ...


@dataclass
class NewFiles:
    """For a recording that has just been made. Its trace is on disk already."""

    trace: Path
    out: Path | None
    loss = "This recording is deleted. What you did on the site is not undone."

    @property
    def title(self) -> str:
        return (self.out or self.trace).with_suffix(".yaml").name

    def open(self, secrets: dict[str, str], optional: tuple[str, ...]) -> Review:
        name = name_after(self.out if self.out and is_workflow(self.out) else None)
        return Review(Standing(read_trace(self.trace), name, optional), secrets)

    def save(self, review: Review, *, keeps_old: bool = False) -> Saved:
        _write_trace(review, self.trace)
        self.trace, named = put_in_place(self.trace, self.out, keeps_old=keeps_old)
        path = named or unused(self.trace.with_suffix(".yaml"))
        return _write_workflow(review, path, review.standing.file.text, self.trace)

    def leave(self, review: Review) -> None:
        """That may mean "I am done" or "forget it". So the work is saved, and overwrites nothing."""
        self.save(review, keeps_old=True)

    def discard(self) -> None:
        self.trace.unlink(missing_ok=True)
        say(err, "The recording was discarded. What you did on the site is not undone.")


@dataclass
class EarlierFiles:
    """For `wellworn review FILE`."""

    trace: Path
    path: Path
    file: WorkflowFile | None = None  # as it was when the review began
    has_edits: bool = False
    loss = "Your changes on this page are dropped. The saved files stay as they are."

    @classmethod
    def named(cls, given: Path, trace: Path | None) -> "EarlierFiles":
        if not is_workflow(given):
            return cls(given, given.with_suffix(".yaml"))
        file = load_file(given)
        if (trace := trace or trace_beside(given)) is None:
            raise BadInput(f"A review needs the trace, and there is none beside {given}. Name it with --trace.")
        return cls(trace, given, file)

    @property
    def title(self) -> str:
        return self.path.name

    def open(self) -> Review:
        recorded, edits = read_trace(self.trace), None
        self.file = load_file(self.path) if self.path.exists() else None
        name = self.file.workflow.name if self.file else name_after(self.path)
        if self.file:
            original = compile_trace(recorded, name=name).workflow
            refuse_another_site(self.file, original, self.trace)
            self.has_edits = is_edited(self.file, original)
            edits = (original, self.file.workflow) if original != self.file.workflow and self.has_edits else None
        return Review(Standing(recorded, name, edits=edits), {}, Pictures.kept(home_path(), recorded))

    def save(self, review: Review) -> Saved:
        standing, old = review.standing, self.file
        has_changed_meanwhile = self.path.exists() and (old is None or load_file(self.path).text != old.text)
        if old and self.has_edits and not has_changed_meanwhile and standing.file.workflow == old.workflow:
            return _told(review, old, self.trace)
        if not (self.has_edits or has_changed_meanwhile):
            _write_trace(review, self.trace)
            return _write_workflow(review, self.path, standing.file.text, self.trace)
        return self._save_beside(review)

    def _save_beside(self, review: Review) -> Saved:
        standing, names = review.standing, numbered(self.path.with_suffix(".reviewed.yaml"))
        path = next(one for one in names if not (one.exists() or one.with_suffix(".trace").exists()))
        text = revised(self.file, standing.file.workflow) if self.file else standing.file.text
        if any(value.shown in text for value in standing.hidden.values()):
            raise BadInput(f"A comment in {self.path} holds a value that is now a secret. Remove it, and review again.")
        note = f"{self.path} has your edits, so it was left as it is."
        if standing.hidden:
            note += f" It and {self.trace} still hold the text of {', '.join(standing.hidden)}. Delete them."
        say(err, note)
        _write_trace(review, path.with_suffix(".trace"))
        return replace(_write_workflow(review, path, text, path.with_suffix(".trace")), note=note)

    def leave(self, review: Review) -> None:
        self.discard()

    def discard(self) -> None:
        say(err, "Nothing was changed.")


def with_sheet(saved: Saved) -> Saved:
    saved = saved.with_sheet()
    say(err, f"Wrote {saved.sheet}. Fill in its rows, then: {saved.batch_command}")
    return saved


def _write_trace(review: Review, path: Path) -> None:
    trace = review.standing.trace
    # What held for an edited workflow may not hold for the trace's own.
    replace_trace(path, replace(trace, tried=[]) if review.standing.edits else trace)
    review.pictures.keep(home_path(), trace)


def _write_workflow(review: Review, path: Path, text: str, trace: Path) -> Saved:
    file = workflow_file.loads(text, str(path))
    write_text(path, text)
    return _told(review, file, trace)


def _told(review: Review, file: WorkflowFile, trace: Path) -> Saved:
    compiled = review.standing.compiled
    tell_written(Written(file, [one.text for one in compiled.warnings], compiled, review.standing.endings), trace)
    return Saved(file, run_command(file))
