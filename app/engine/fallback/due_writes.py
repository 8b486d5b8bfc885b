"""The writes of a run that the agent has taken over: the workflow's own, and those that a person allows besides."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from wellworn.agent.page_text import Element
from wellworn.agent.policy import AgentPolicy, UnlistedWrite
from wellworn.core.errors import BadInput
from wellworn.core.page.snapshot import lineage
from wellworn.core.result import AGENTS_OWN, Entry
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.compare import names_in
from wellworn.core.workflow.model import HERE, Check, Sends, Step, walk
from wellworn.core.workflow.request import Outgoing, holds, readings
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.walk import templates
from wellworn.engine.attempt import Attempt

_RECORDS = ("row", "listitem", "article", "link", "option")


def unbound_checks(write: Step) -> list[Check]:
    """The checks before a write that vouch for a value which its request does not show."""
    return [check for check in write.before if names_in(check) - names_in(write.sends)]


@dataclass
class DueWrites:
    attempt: Attempt
    rerouted: list[Step] = field(default_factory=list)  # the writes that went to another address
    _watched: tuple[list[Check], Entry] | None = None  # the next write's proof, with its counts at the handover
    _making: Step | None = None
    _extras: list[tuple[UnlistedWrite, Entry]] = field(default_factory=list)

    def watch(self, policy: AgentPolicy, supplied: list[str]) -> None:
        """`supplied` grows as the agent types."""
        policy.enter, policy.objection, policy.reroute = self._enter, self._objection, self._reroute
        policy.is_padded = lambda request: self._is_padded(request, supplied)

    async def read_baseline(self, position: int) -> str | None:
        """Returns why no write could be proved, if that can be told already."""
        session = self.attempt.session
        due = next((step for step in session.workflow.steps[position:] if step.irreversible), None)
        checks = session.workflow.proof_of(due) if due else []
        if names_in(checks) <= session.values.keys() and all(check.load != HERE for check in checks):
            try:
                counts = await session.prover.baseline(checks, "")
            except RunStopped as stop:
                return f"the workflow's proof cannot be read. {stop.message}"
            if any(count is not None for count in counts):
                self._watched = checks, Entry(number=0, what="", step=0, baseline=counts)
        return None

    async def make(self, at: int, action: Step) -> None:
        """The agent's action becomes the step, and the step keeps its request and its proof."""
        session, workflow = self.attempt.session, self.attempt.job.workflow
        write = workflow.steps[at]
        kept = {"irreversible": write.irreversible, "sends": write.sends, "proof": write.proof}
        step = action.model_copy(update=kept | {"before": unbound_checks(write)})
        if self._extras and self._watched and await session.prover.has_moved(*self._watched):
            raise RunStopped("unproved", "A write that the workflow does not know has changed the site's records.")
        if not session.writer.entries and not self.attempt.job.may_write(write):
            raise RunStopped("interrupted", "The write was not confirmed.")
        session.revise(workflow.model_copy(update={"steps": [*workflow.steps[:at], step, *workflow.steps[at + 1 :]]}))
        self._making = write
        try:
            await session.perform(step)
        finally:
            self._making = None
            session.revise(workflow)
        self._watched = None
        self.credit_extras()

    def aim(self, element: Element) -> Target:
        """Within a record that a value names, and that no other shares, the page's id for it is learnt."""
        session = self.attempt.session
        slots = [slot for _, text in templates(session.workflow.writes) for slot in template.slots(text)]
        for name in sorted({slot.name for slot in slots if slot.conversion == "id"} & session.values.keys()):
            for node in (node for node in lineage(element.node) if node.get("role") in _RECORDS):
                record = Target(node.get("role", ""), holding=(template.slot(name),))
                if node in element.page.find(record, session.values):
                    return element.target.alone().inside(record).inside(element.scope)
        return element.target

    def credit_extras(self) -> None:
        """A write on the way stands once a later write of the workflow is proved, as far as its reply says."""
        writer = self.attempt.session.writer
        for sent, entry in self._extras:
            is_followed = any(e.step >= 0 and e.state == "proved" for e in writer.entries[entry.number :])
            entry.response = sent.reply.status if sent.reply else None
            if is_followed and entry.response and entry.response < 400:
                entry.state, entry.proof = "proved", "response"
            writer.note(entry)

    def _enter(self, sent: UnlistedWrite) -> None:
        writer = self.attempt.session.writer
        entry = Entry(number=len(writer.entries) + 1, what="the agent's own write", step=AGENTS_OWN, page=sent.page)
        writer.enter(entry, sent.request)
        self._extras.append((sent, entry))

    def _objection(self, request: Outgoing) -> str | None:
        """To a write that the workflow does not know, and that would go out beside its own."""
        session = self.attempt.session
        if self._making:
            return None if self._is_rerouted(request) else "it does not carry the values of the workflow's write"
        alike = [
            at
            for at, write in enumerate(session.workflow.writes)
            if names_in(write.sends) and self._carries(request, write)
        ]
        if any(entry.step in alike for entry in session.writer.entries):
            return "it carries the values of a write that has been made"
        if alike and not self._watched:
            return "it carries the values of the workflow's write. If it is that write, set writes=true"
        return None

    def _is_padded(self, request: Outgoing, supplied: list[str]) -> bool:
        """The guard checks only the fields that the workflow names. A Bcc that the agent filled is not among them."""
        guard, values, workflow = self.attempt.session.guard, self.attempt.session.values, self.attempt.job.workflow
        named = [sends.fields for sends in (guard.permit.due if guard.permit else []) if guard.fits(request, sends)]
        if not (named or guard.is_background(request)):
            return False
        written = [text for _, text in templates([step.with_ for step in walk(workflow.steps)])]
        given = [template.render(text, values) for text in written if {*template.names(text)} <= values.keys()]
        given += [str(one) for value in values.values() for one in ([value] if isinstance(value, str) else value)]
        own = {template.squeeze(text) for text in supplied} - {template.squeeze(text) for text in given}
        checked = named[0] if named else {}
        rest = [readings(text) for name, texts in request.fields.items() if name not in checked for text in texts]
        sent = "\n".join(template.squeeze(form) for forms in rest for form in forms)
        return any(re.search(rf"(?<!\w){re.escape(text)}(?!\w)", sent) for text in own)

    def _is_rerouted(self, request: Outgoing) -> bool:
        permit, step = self.attempt.session.guard.permit, self._making
        return bool(permit and step and len(permit.due) == len(step.sends) == 1 and self._carries(request, step))

    def _reroute(self, request: Outgoing) -> bool:
        """The due write has another address or other fields now, and a person has allowed it."""
        permit = self.attempt.session.guard.permit
        if permit and self._making and self._is_rerouted(request):
            self.rerouted.append(self._making)
            permit.due[:] = [Sends(request=f"{request.method} {template.escape(request.url.partition('?')[0])}")]
            return True
        return False

    def _carries(self, request: Outgoing, write: Step) -> bool:
        path = [[unquote(part)] for part in urlsplit(request.url).path.split("/")]
        wanted = [text for sends in write.sends for text in sends.fields.values() if template.names(text)]
        wanted += [template.slot(s.name, s.conversion) for sends in write.sends for s in template.slots(sends.request)]
        try:
            values = self.attempt.session.values
            return all(any(holds(sent, one, values) for sent in (*request.fields.values(), *path)) for one in wanted)
        except BadInput:  # it names a value that is yet to be read
            return False
