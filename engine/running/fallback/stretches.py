"""Compiles a period in which the agent acted into steps of the workflow."""

from contextlib import suppress
from dataclasses import dataclass

from wellworn.compiler import compile_trace
from wellworn.core.errors import BadInput
from wellworn.core.page.snapshot import Snapshot
from wellworn.core.trace import Action, Claim, Event, Frame, Page, Request, Trace
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Check, Sends, Step, Workflow
from wellworn.core.workflow.renaming import renamed
from wellworn.core.workflow.request import Outgoing, url_matches
from wellworn.core.workflow.target import parse_target
from wellworn.core.workflow.template import Values
from wellworn.engine.running.fallback.due_writes import as_write, unbound_checks
from wellworn.replayer.writes.decision import GuardPolicy


@dataclass
class Stretch:
    url: str
    start: float
    values: Values  # the run's, at that time
    params: dict[str, str | list[str]]  # those of them that the agent may have entered
    end: float = 0
    write: Step | None = None  # the workflow's write, if the period's last action made it
    was_rerouted: bool = False  # that write went to another address
    moved: Sends | None = None  # its request there, if only the address is new

    def compiled(self, recorded: Trace, policy: GuardPolicy) -> Workflow | None:
        """None if the agent did nothing. A write in it that the workflow does not know waits for the final checks."""
        events: list[Event] = [
            event
            for event in recorded.events
            if self.start < event.time <= self.end or (isinstance(event, Page | Frame) and event.time <= self.end)
            if not isinstance(event, Claim) and not _is_known_draft(event, policy)
        ]
        # To the compiler, a cell such as ${contact.Email} is a parameter, and needs the name of one.
        aliases = {name: f"wellworn_cell_{number}" for number, name in enumerate(self.params) if "." in name}
        params = {aliases.get(name, name): value for name, value in self.params.items()}
        header = recorded.header.model_copy(update={"url": self.url, "params": params})
        with suppress(BadInput):
            workflow = compile_trace(Trace(header, events), direct=False, is_a_part=True).workflow
            return self._with_its_write(renamed(workflow, {alias: name for name, alias in aliases.items()}), recorded)
        if self.write:
            raise BadInput("The agent's write could not be compiled.")
        return None

    def begins_at(self, opening: Step, site: str) -> bool:
        """Whether the step only opens the page that the agent was on already."""
        address = opening.open or ""
        return url_matches(address, site, self.values, self.url) and address.count("=") == self.url.count("=")

    def _with_its_write(self, compiled: Workflow, recorded: Trace) -> Workflow:
        """Gives the write its old proof, the checks that still held, and its old request unless the site changed it."""
        for write in compiled.writes:
            write.proof = "final"
        if old := self.write:
            made, page = compiled.steps[-1], self._last_acted_on(recorded)
            kept = [check for check in old.before if check in unbound_checks(old) or self._held(check, page)]
            before = [*(check for check in kept if check not in made.before), *made.before]
            new_sends = [self.moved] if self.moved else made.sends
            sends = new_sends if self.was_rerouted else old.sends
            compiled.steps[-1] = as_write(made, old).model_copy(update={"before": before, "sends": sends})
        return compiled

    def _held(self, check: Check, page: Snapshot | None) -> bool:
        if page is None or not check.value or (node := page.find_one(parse_target(check.value), self.values)) is None:
            return False
        return template.matches(check.equals or "", self.values, page.value(node))

    def _last_acted_on(self, recorded: Trace) -> Snapshot | None:
        pages = {event.id: event for event in recorded.events if isinstance(event, Page)}
        seen = [event.page for event in recorded.events if isinstance(event, Action) and event.time <= self.end]
        return Snapshot(pages[seen[-1]].xml) if seen and seen[-1] in pages else None


def _is_known_draft(event: Event, policy: GuardPolicy) -> bool:
    """Whether the event is a known background request. The stretch may lack the typing that shows it is a draft."""
    return isinstance(event, Request) and policy.is_background(Outgoing(event.method, event.url, event.fields))
