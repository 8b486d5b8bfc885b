"""What several recordings of one step agree on, and which proofs a failed session rules out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wellworn.compiler.merge.widening import widened
from wellworn.compiler.timeline import RecordedAction
from wellworn.core.errors import BadInput
from wellworn.core.page.snapshot import Node
from wellworn.core.workflow.compare import spelled
from wellworn.core.workflow.field_rules import holds
from wellworn.core.workflow.implication import implies
from wellworn.core.workflow.model import Check, Fingerprint, Sends, Step, Workflow, walk
from wellworn.core.workflow.template import Value
from wellworn.core.workflow.walk import names_in
from wellworn.core.workflow.write_plan import proof_of

Loops = tuple[tuple[str, str], ...]  # each list around a step, with what its item is called
_Fields = dict[str, str | list[str]]


@dataclass(frozen=True)
class Done:
    """A step as one recording has it."""

    workflow: Workflow
    step: Step
    move: RecordedAction | None
    loops: Loops

    @property
    def values(self) -> dict[str, Value]:
        """The recording's values. The item of a loop is that of the first round."""
        values: dict[str, Value] = {name: one.example or "" for name, one in self.workflow.parameters.items()}
        for loop in walk(self.workflow.steps):
            if loop.each and loop.as_:
                values[loop.as_] = str(next(iter(values.get(loop.each, "")), ""))
        return values

    def finds(self, step: Step) -> list[Node]:
        """What another recording's step would find on the page that this one was taken on."""
        if not (self.move and step.target):
            return []
        try:
            return self.move.view.page.find(step.target.split_frame()[0], self.values)
        except BadInput:  # it names a value that this recording lacks
            return []

    def bears_out(self, at: int, name: str, wanted: str | list[str], defaults: dict[str, str]) -> bool:
        """Whether this recording's write sent a value in this field that matches the template."""
        if self.step.sends[at].fields.get(name) == wanted:
            return True
        sent = [call.request.fields for call in self.move.writes] if self.move else []
        values = {**defaults, **self.values}
        is_known = names_in(wanted) <= values.keys() and len(sent) == len(self.step.sends)
        texts = [wanted] if isinstance(wanted, str) else wanted
        return is_known and all(holds(sent[at].get(name, []), text, values) for text in texts)

    def value_of(self, step: Step) -> str | None:
        """The value of the step's target. None only if the page is known not to have had that target."""
        if not (self.move and step.target):
            return "unknown"
        return next((self.move.view.page.value(node) for node in self.finds(step)), None)

    @property
    def proof(self) -> list[Check]:
        return proof_of(self.workflow, self.step) if self.step.irreversible else []


Row = dict[int, Done]


def joined(row: Row, defaults: dict[str, str]) -> Step | None:
    """One step that works for all these recordings, or None if they are not the same step.

    A field that the others left at its default is still checked before the write.
    """
    dones = list(row.values())
    steps = [done.step for done in dones]
    fitting = [step for step in steps if all(_does_for(step, done) for done in dones)]
    sends = _common_sends(dones, defaults)
    if not fitting or sends is None:
        return None
    chosen = max(fitting, key=lambda step: len(names_in(str(step.target))))
    before = _common_before(steps, defaults)
    proof = _common_proof(dones) or ("final" if chosen.proof == "final" else None)
    after = agreed([step.after for step in steps])
    return chosen.model_copy(update={"before": before, "after": after, "sends": sends, "proof": proof})


def _common_before(steps: list[Step], defaults: dict[str, str]) -> list[Check]:
    of_defaults = [c for step in steps for c in step.before if names_in(c) and names_in(c) <= defaults.keys()]
    return agreed([[*step.before, *of_defaults] for step in steps])


def _common_proof(dones: list[Done]) -> list[Check]:
    proofs = [done.proof for done in dones]
    return agreed(proofs) or widened(proofs)


def _does_for(step: Step, done: Done) -> bool:
    own = done.step
    same = {"open", "tab", "with_", "to", "as_", "columns", "opens_tab", "dialogs"}
    if step.model_dump(include=same) != own.model_dump(include=same):
        return False
    if bool(step.irreversible) != bool(own.irreversible):
        return False
    return step.target == own.target or (done.move is not None and done.finds(step) == [done.move.node])


def agreed(lists: list[list[Check]]) -> list[Check]:
    """The checks that follow from each recording's own."""
    kept: list[Check] = []
    for check in (check for checks in lists for check in checks):
        if check not in kept and all(any(implies(own, check) for own in checks) for checks in lists):
            kept.append(check)
    return kept


def _common_sends(dones: list[Done], defaults: dict[str, str]) -> list[Sends] | None:
    if len({len(done.step.sends) for done in dones}) > 1:
        return None
    common = []
    for at, same in enumerate(zip(*(done.step.sends for done in dones), strict=True)):
        if (request := _widest_request(same)) is None:
            return None
        common.append(_narrowed(same, request, _fields_borne_out(dones, at, defaults)))
    return common


def _widest_request(same: Sequence[Sends]) -> str | None:
    """A recording that could not explain a part of the path has a * there. None if no request covers the others."""
    request = max((sends.request for sends in same), key=lambda text: text.count("*"))
    return request if all(_covers(request, sends.request) for sends in same) else None


def _fields_borne_out(dones: list[Done], at: int, defaults: dict[str, str]) -> _Fields:
    """The fields that hold for every recording. Of two texts that both do, one that names a value wins."""
    proposed = [pair for done in dones for pair in done.step.sends[at].fields.items()]
    proposed.sort(key=lambda pair: bool(names_in(pair[1])))
    return {key: text for key, text in proposed if all(done.bears_out(at, key, text, defaults) for done in dones)}


def _narrowed(same: Sequence[Sends], request: str, fields: _Fields) -> Sends:
    """One entry for all, which binds only these fields and leaves the rest free."""
    free = [name for sends in same for name in (*sends.free, *(sends.fields.keys() - fields.keys()))]
    kept: dict[str, object] = {"request": request, "fields": fields, "free": list(dict.fromkeys(free))}
    if not all(sends.others for sends in same):
        kept["others"] = None
    return same[0].model_copy(update=kept)


def _covers(wide: str, narrow: str) -> bool:
    parts, others = wide.split("/"), narrow.split("/")
    return len(parts) == len(others) and all(part in ("*", other) for part, other in zip(parts, others, strict=True))


def losses(row: Row, step: Step) -> list[str]:
    """Warnings for each guard or proof of a write that one recording has, and the others do not confirm."""
    return list(dict.fromkeys([*_lost_proofs(row, step)[:1], *_freed_fields(row, step)]))


def _lost_proofs(row: Row, step: Step) -> list[str]:
    proof = step.proof if isinstance(step.proof, list) else []
    return [
        f"The proof {spelled(check)} was {'widened' if proof else 'dropped'}, since not every recording shows it."
        for done in row.values()
        for check in done.proof
        if not any(implies(check, kept) for kept in proof)
    ]


def _freed_fields(row: Row, step: Step) -> list[str]:
    return [
        f"The guard leaves the field {name} of {kept.request} free, since the recordings do not agree on it."
        for done in row.values()
        for sends, kept in zip(done.step.sends, step.sends, strict=True)
        for name in sends.fields
        if name not in kept.fields
    ]


def hold_against(workflow: Workflow, label: str, failed: Workflow | None) -> Iterator[str]:
    """Drops each proof that also passed in a failed session, since it cannot tell success from failure."""
    yield f"{label} failed, so none of its steps were used."
    if failed is None or not workflow.writes:
        return
    last, held = workflow.writes[-1], proof_of(failed, failed.writes[-1]) if failed.writes else []
    for check in proof_of(workflow, last):
        if any(implies(own, check) for own in held) or widened([[check], held]) == [check]:
            yield f"The proof {spelled(check)} was dropped, since it also held in {label}. Add a backend check."
            _drop_proof(check, workflow, last)


def _drop_proof(check: Check, workflow: Workflow, write: Step) -> None:
    workflow.final = [other for other in workflow.final if other is not check]
    if isinstance(write.proof, list):
        write.proof = [other for other in write.proof if other is not check] or None


def join_the_rest(workflow: Workflow, workflows: list[Workflow]) -> None:
    """Gives a workflow with merged steps the logins, harmless requests and fingerprints of all its recordings."""
    workflow.login = next((one.login for one in workflows if one.login), None)
    for key in ("interruptions", "reads", "background", "secrets"):
        setattr(workflow, key, list({repr(part): part for one in workflows for part in getattr(one, key)}.values()))
    workflow.other_logins = list({login.site: login for one in workflows for login in one.other_logins}.values())
    workflow.fingerprints = _fingerprints_in_use(workflow, workflows)


def _fingerprints_in_use(workflow: Workflow, workflows: list[Workflow]) -> dict[str, Fingerprint]:
    """Where several recordings have one for a target, that of the first is taken."""
    acting = [*workflow.login_steps, *walk(workflow.steps)]
    targets = {str(step.target) for step in acting}
    prints = {key: known for one in reversed(workflows) for key, known in one.fingerprints.items()}
    return {key: known for key, known in prints.items() if {key, key.rpartition(" at ")[0]} & targets}
