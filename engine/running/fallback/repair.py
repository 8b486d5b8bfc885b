"""Builds the repaired workflow from the steps that still worked and the agent's compiled actions."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from wellworn.agent.executor import Executor
from wellworn.compiler import compile_trace
from wellworn.core.errors import BadInput
from wellworn.core.files import write_beside
from wellworn.core.page.snapshot import Snapshot
from wellworn.core.result import Heal
from wellworn.core.run_errors import RunStopped
from wellworn.core.trace import Action, Claim, Event, Frame, Page, Request, Signal, Trace, read_trace
from wellworn.core.workflow import template, workflow_file
from wellworn.core.workflow.model import Check, Login, Step, Workflow, walk
from wellworn.core.workflow.patch import revised, with_heals
from wellworn.core.workflow.request import Outgoing, url_matches
from wellworn.core.workflow.target import parse_target
from wellworn.core.workflow.walk import names_in
from wellworn.engine.preparing.workflow_files import repair_path
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.fallback.due_writes import DueWrites, unbound_checks


@dataclass
class _Stretch:
    """A period in which the agent acted."""

    url: str
    start: float
    end: float = 0
    write: Step | None = None  # the workflow's write, if the period's last action made it


@dataclass
class Repair:
    attempt: Attempt
    writes: DueWrites
    position: int = 0  # of the first step that is not done
    is_in_login: bool = False
    _parts: list[Step | _Stretch] = field(default_factory=list)
    _blocked: int = 0

    def note_stop(self, stop: RunStopped) -> None:
        """Notes where the replay stopped. A step whose action was performed is kept, without the parts that failed."""
        session, steps, at = self.attempt.session, self.attempt.job.workflow.steps, self.attempt.replay.at
        self.is_in_login = stop.part is not None and (self.attempt.job.file.place_of(stop.part) or [""])[0] == "login"
        if self.is_in_login:
            self._parts, self.position = [], 0
            return
        has_acted = at == len(steps) or any(stop.part is check for check in steps[at].after)
        is_in_doubt = has_acted and (at == len(steps) or _takes(steps[at]))
        while is_in_doubt and at > self.position and _takes(steps[at - 1]):
            at -= 1  # what was read from a page that then failed its check must be read again
        self._parts += steps[self.position : at]
        self.position = max(at, self.position)
        if is_in_doubt:
            return
        if has_acted:
            self._parts.append(steps[at].model_copy(update={"after": []}))
            self.position = at + 1
        elif session.actions.acted is steps[at] and len(session.guard.blocked) == self._blocked:
            no_write: dict[str, object] = {"irreversible": None, "sends": [], "proof": None, "after": []}
            self._parts.append(steps[at].model_copy(update=no_write))  # it led to another page; the write is still due

    def note_end(self) -> None:
        self._parts += self.attempt.job.workflow.steps[self.position :]

    def begin_stretch(self, executor: Executor) -> None:
        executor.policy.witness(start := Signal(kind="turn"))
        self._parts.append(_Stretch(executor.session.finder.tabs.page.url, start.time))

    def end_stretch(self, executor: Executor, position: int, write: Step | None = None) -> None:
        executor.policy.witness(end := Signal(kind="turn"))
        stretch = self._parts[-1]
        assert isinstance(stretch, _Stretch)
        stretch.end, stretch.write = end.time, write
        self.position, self._blocked = position, len(executor.session.guard.blocked)

    def write(self, trace: Path) -> str:
        """Writes the candidate beside the original. Returns its path."""
        old, recorded = self.attempt.job.workflow, read_trace(trace)
        new = old.model_copy(update={"steps": []})
        for part in self._parts:
            if isinstance(part, Step):
                new.steps.append(part)
            elif compiled := self._compiled(recorded, part):
                self._take_in(new, compiled, part)
                if part.write:
                    self._restore(compiled, part.write, _last_acted_on(recorded, part))
        used = {str(step.target) for step in walk([*new.steps, *(new.login.steps if new.login else [])])}
        new.fingerprints = {key: one for key, one in new.fingerprints.items() if key.split(" at /")[0] in used}
        return write_candidate(self.attempt, new)

    def _compiled(self, recorded: Trace, stretch: _Stretch) -> Workflow | None:
        events: list[Event] = [
            event
            for event in recorded.events
            if stretch.start < event.time <= stretch.end
            or (isinstance(event, Page | Frame) and event.time <= stretch.end)
            if not isinstance(event, Claim) and not self._is_known_draft(event)
        ]
        with suppress(BadInput):  # the agent did nothing in this stretch
            header = recorded.header.model_copy(update={"url": stretch.url})
            return compile_trace(Trace(header, events), direct=False).workflow  # it starts on a filled page
        if stretch.write:
            raise BadInput("The agent's write could not be compiled.")
        return None

    def _is_known_draft(self, event: Event) -> bool:
        """Whether the event is a known background request. The stretch may lack the typing that shows it is a draft."""
        if not isinstance(event, Request):
            return False
        return self.attempt.session.guard.policy.is_background(Outgoing(event.method, event.url, event.fields))

    def _take_in(self, new: Workflow, compiled: Workflow, stretch: _Stretch) -> None:
        opening, *steps = compiled.steps
        address = opening.open or ""
        is_there = url_matches(address, new.site, self.attempt.session.values, stretch.url)
        if not (is_there and address.count("=") == stretch.url.count("=")):
            steps.insert(0, opening)
        only_signs_in = not compiled.writes and names_in(steps) & set(compiled.secrets) - names_in(self._old_steps)
        if compiled.login or only_signs_in:
            new.login = _login(new.login, compiled, steps)
        if not only_signs_in:
            if steps and steps[0].open and new.steps and new.steps[-1].open:
                new.steps.pop()
            new.steps += steps if new.steps or (steps and steps[0].open) else [opening, *steps]
            new.reads = [*new.reads, *(one for one in compiled.reads if one not in new.reads)]
        for write in compiled.writes:
            write.proof = "final"
        new.background = [*new.background, *(one for one in compiled.background if one not in new.background)]
        new.interruptions = [*new.interruptions, *(s for s in compiled.interruptions if s not in new.interruptions)]
        new.fingerprints = new.fingerprints | compiled.fingerprints

    def _restore(self, compiled: Workflow, old: Step, page: Snapshot | None) -> None:
        """Gives the write its old proof, the checks that still held, and its old request unless the site changed it."""
        made = compiled.steps[-1]
        made.irreversible, made.proof = old.irreversible, old.proof
        kept = [check for check in old.before if check in unbound_checks(old) or self._held(check, page)]
        made.before = [*(check for check in kept if check not in made.before), *made.before]
        if not any(old is write for write in self.writes.rerouted):
            made.sends = old.sends

    def _held(self, check: Check, page: Snapshot | None) -> bool:
        values = self.attempt.session.values
        if page is None or not check.value or (node := page.find_one(parse_target(check.value), values)) is None:
            return False
        return template.matches(check.equals or "", values, page.value(node))

    @property
    def _old_steps(self) -> list[Step]:
        return self.attempt.job.workflow.steps


def _last_acted_on(recorded: Trace, stretch: _Stretch) -> Snapshot | None:
    pages = {event.id: event for event in recorded.events if isinstance(event, Page)}
    seen = [event.page for event in recorded.events if isinstance(event, Action) and event.time <= stretch.end]
    return Snapshot(pages[seen[-1]].xml) if seen and seen[-1] in pages else None


def _takes(step: Step) -> bool:
    return bool(step.read or step.download) and not step.irreversible


def _login(old: Login | None, compiled: Workflow, steps: list[Step]) -> Login:
    if compiled.login:
        return compiled.login.model_copy(update={"at": old.at if old else None})
    secret = next(step for step in steps if names_in(step) & set(compiled.secrets))
    return Login(at=old.at if old else None, when=str(secret.target), steps=steps)


def write_candidate(attempt: Attempt, workflow: Workflow) -> str:
    """Saves the repair and returns its path.

    It never overwrites the original, or an earlier and maybe edited repair.
    """
    file = attempt.job.file
    workflow.site = workflow_file.loads(file.text).workflow.site  # as in the file, even if the run used another site
    heals = [Heal(was=str(was), now=str(now)) for was, now in attempt.session.finder.heals]
    text = with_heals(revised(file, workflow), heals)
    workflow_file.loads(text)
    return str(write_beside(repair_path(file), text))
