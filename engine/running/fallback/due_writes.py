"""The writes of a run that the agent has taken over: the workflow's writes, and extra ones that a person allows."""

import re
from collections.abc import Container
from dataclasses import dataclass, field

from wellworn.agent.page_text import Element
from wellworn.agent.policy import UnlistedWrite
from wellworn.core.page.snapshot import lineage
from wellworn.core.result import Entry
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.field_rules import holds, readings
from wellworn.core.workflow.model import Check, Sends, Step, walk
from wellworn.core.workflow.request import Outgoing
from wellworn.core.workflow.target import RECORD_ROLES, Target
from wellworn.core.workflow.walk import names_in, templates
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.fallback.moved_write import at_address_of
from wellworn.engine.running.fallback.revision import with_step
from wellworn.engine.running.fallback.unread_proofs import can_be_read_now
from wellworn.replayer.writes.proof import ProofContext
from wellworn.replayer.writes.state import SiteAccepted

_RECORDS = (*RECORD_ROLES, "link", "option")


def unbound_checks(write: Step) -> list[Check]:
    """Returns the checks before a write that cover a value which the write's request does not show."""
    return [check for check in write.before if names_in(check) - names_in(write.sends)]


def as_write(action: Step, write: Step) -> Step:
    """The action in the place of a write. It keeps all that guards and proves that write."""
    keys = ["irreversible", "sends", "proof", "ids", "within", "untouched", "confirmed_by", "usual_complaints"]
    keys += ["fresh_form", "unless", "pages"] if action.target else []
    return action.model_copy(update={key: getattr(write, key) for key in keys})


@dataclass
class DueWrites:
    attempt: Attempt
    # By the id of each step whose write went to another address: its request there, if that is all that changed.
    rerouted: dict[int, Sends | None] = field(default_factory=dict)
    supplied: list[str] = field(default_factory=list)  # grows as the agent types
    _watched: tuple[list[Check], ProofContext] | None = None  # the next write's proof, with its counts at the handover
    _is_blind: bool = False  # that proof could not be read
    _making: Step | None = None
    _extras: list[tuple[UnlistedWrite, Entry]] = field(default_factory=list)

    async def watch(self, checks: list[Check]) -> None:
        """Reads the baseline of the next write, to notice if something else makes that write."""
        session = self.attempt.session
        self._watched, self._is_blind = None, False
        if not can_be_read_now(checks, session):
            return
        try:
            counts = await session.prover.baseline(checks, "")
        except RunStopped as stop:
            if stop.cause == "no_match":
                raise
            self._is_blind = True
        else:
            if any(count is not None for count in counts):
                self._watched = checks, ProofContext(baseline=counts)

    async def make(self, write: Step, action: Step) -> None:
        """Performs the agent's action as this write of the innermost block."""
        session, block = self.attempt.session, self.attempt.replay.blocks[-1]
        workflow = session.workflow
        step = as_write(action, write).model_copy(update={"before": unbound_checks(write)})
        if self._extras and self._watched and await session.prover.has_moved(*self._watched):
            raise RunStopped("unproved", "A write that the workflow does not know has changed the site's records.")
        if not session.log.entries and not self.attempt.job.may_write(write):
            raise RunStopped("interrupted", "The write was not confirmed.")
        session.revise(with_step(workflow, write, step))
        self._making = write
        session.finder.has_strayed = True
        try:
            await session.perform(step, is_last_round=block.is_last_round)
        finally:
            self._making = None
            session.revise(workflow)
        self._watched = None
        self.credit_extras()

    def aim(self, element: Element) -> Target:
        """Returns the element's target, scoped to its record if a value names exactly that record.

        The replay then learns the page's id for the record.
        """
        session = self.attempt.session
        slots = [slot for _, text in templates(session.workflow.writes) for slot in template.slots(text)]
        for name in sorted({slot.name for slot in slots if slot.conversion == "id"} & session.values.keys()):
            for node in (node for node in lineage(element.node) if node.get("role") in _RECORDS):
                record = Target(node.get("role", ""), holding=(template.slot(name),))
                if node in element.page.find(record, session.values):
                    return element.target.alone().inside(record).inside(element.scope)
        return element.target

    def credit_extras(self) -> None:
        """An extra write by the agent is judged by its reply, once a later write of the workflow is proved."""
        log = self.attempt.session.log
        for sent, entry in self._extras:
            entry.response = sent.reply.status if sent.reply else None
            is_followed = any(
                later.write is not None and later.state == "proved" for later in log.entries[entry.number :]
            )
            if is_followed and sent.reply:
                log.settle(entry, SiteAccepted([sent.reply]))
            else:
                log.save(entry)

    def enter(self, sent: UnlistedWrite) -> None:
        session = self.attempt.session
        entry = Entry(number=session.log.next_number, what="the agent's own write", page=sent.page)
        session.log.enter(entry, str(sent.request), at_most_once=not session.guard.sender.always_natively)
        self._extras.append((sent, entry))

    def objection(self, request: Outgoing) -> str | None:
        """Returns why an unknown write must not be sent in addition to the workflow's own write, or None."""
        session = self.attempt.session
        if self._making:
            return None if self._is_rerouted(request) else "it does not carry the values of the workflow's write"
        if self._is_blind:
            return "the workflow's proof cannot be read, so nothing would show what this write does"
        alike = [
            write.id for write in session.plan if names_in(write.step.sends) and self._carries(request, write.step)
        ]
        if any(entry.write in alike for entry in session.log.entries):
            return "it carries the values of a write that has been made"
        if alike and not self._watched:
            return "it carries the values of the workflow's write. If it is that write, set writes=true"
        return None

    def is_padded(self, request: Outgoing) -> bool:
        """Whether the agent added its own text to a field that the guard does not check, such as a Bcc.

        The guard checks only the fields that the workflow names.
        """
        policy = self.attempt.session.guard.policy
        named = [sends.fields for sends in policy.due if policy.as_write(request, sends).is_exact]
        if not (named or policy.is_background(request)):
            return False
        sent = _texts_outside(named[0] if named else {}, request)
        return any(re.search(rf"(?<!\w){re.escape(text)}(?!\w)", sent) for text in self._own_texts())

    def _own_texts(self) -> set[str]:
        """What the agent entered that is neither a value of the run nor a text of the workflow."""
        values, workflow = self.attempt.session.values, self.attempt.session.workflow
        written = [text for _, text in templates([step.with_ for step in walk(workflow.steps)])]
        given = [template.render(text, values) for text in written if {*template.names(text)} <= values.keys()]
        given += [str(one) for value in values.values() for one in ([value] if isinstance(value, str) else value)]
        return {*map(template.squeeze, self.supplied)} - {*map(template.squeeze, given)}

    def reroute(self, request: Outgoing) -> bool:
        """Accepts the request as the due write, with a new address or new fields. A person has allowed this."""
        if not (self._making and self._is_rerouted(request)):
            return False
        guard = self.attempt.session.guard
        moved = at_address_of(request, self._making.sends[0])
        is_only_moved = guard.policy.as_write(request, moved).is_exact
        self.rerouted[id(self._making)] = moved if is_only_moved else None
        address = template.escape(request.url.partition("?")[0])
        guard.reroute(Sends(request=f"{request.method} {address}", free=list(request.fields)))
        return True

    def _is_rerouted(self, request: Outgoing) -> bool:
        due, step = self.attempt.session.guard.policy.due, self._making
        if step is None or not len(due) == len(step.sends) == 1:
            return False
        return self._carries(request, step) and self._keeps_constants(request, step.sends[0])

    def _keeps_constants(self, request: Outgoing, sends: Sends) -> bool:
        """Whether each field that still exists has its fixed value.

        Otherwise the repair would check less than before.
        """
        fixed = [(name, text) for name, text in sends.wanted() if name in request.fields and not template.names(text)]
        return all(holds(request.fields[name], text, {}) for name, text in fixed)

    def _carries(self, request: Outgoing, write: Step) -> bool:
        policy = self.attempt.session.guard.policy
        return all(policy.likeness(request, sends).is_but_for_address for sends in write.sends)


def _texts_outside(checked: Container[str], request: Outgoing) -> str:
    """Each reading of the request's other fields, on a line of its own."""
    rest = [readings(text) for name, texts in request.fields.items() if name not in checked for text in texts]
    return "\n".join(template.squeeze(form) for forms in rest for form in forms)
