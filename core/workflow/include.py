"""`use`: a step that includes the steps of another workflow.

It exists only in the file. Loading replaces it with those steps, renames their values, and makes their `final` checks
the proof of their last write. So the guard, the ledger, the gate and settling see one ordinary workflow.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from wellworn.core.errors import BadInput, suggestion
from wellworn.core.names import free_name
from wellworn.core.workflow import template
from wellworn.core.workflow.booleans import FALSE, TRUE
from wellworn.core.workflow.model import Check, Example, Login, Parameter, Step, Workflow, walk
from wellworn.core.workflow.other_site import as_other_site
from wellworn.core.workflow.renaming import renamed
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.shorthand import BLOCKS, Place
from wellworn.core.workflow.step_kinds import Texts
from wellworn.core.workflow.texts import Name, Template
from wellworn.core.workflow.walk import slot_names
from wellworn.core.workflow.write_plan import WritePlan, proof_of

USE = "use"
MOST_STEPS = 5_000


class Use(BaseModel):
    """Does another workflow, of this site or another, with its checks and proofs."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    use: Annotated[str, Field(pattern=r"^\S(.*\S)?$", description="A path from this file's folder, or a library name.")]
    with_: dict[Name, Template | list[Template]] = Field(
        default={}, alias="with", description="Its values. One that is left out is yours of that name, or its default."
    )
    as_: Name | None = Field(default=None, alias="as", description="The name that later steps use for its one output.")


def uses_in(steps: Any, place: Place = ("steps",)) -> Iterator[tuple[Place, dict[str, Any]]]:
    """Each `use` step, with its place. The data may be malformed."""
    if not isinstance(steps, list):
        return
    for index, step in enumerate(steps):
        if isinstance(step, dict) and USE in step:
            yield (*place, index), step
        elif isinstance(step, dict):
            for key in BLOCKS:
                yield from uses_in(step.get(key), (*place, index, key))


@dataclass
class Expansion:
    """Expands each `use`. `workflow` has a placeholder step at each place in `uses`, and is changed in place."""

    workflow: Workflow
    uses: dict[Place, tuple[Use, Workflow]]
    refuse: Callable[[str, Place], BadInput]
    origins: dict[Place, Place] = field(default_factory=dict)  # where each step of the result is in the file
    _steps: list[Step] = field(default_factory=list)  # all so far, at any depth
    _given: set[str] = field(default_factory=set)  # the names that the user's own steps know

    def expand(self) -> None:
        self._given = {*self.workflow.parameters, *self.workflow.secrets, *_learnt(self.workflow.steps)}
        self.workflow.steps = self._expanded(self.workflow.steps, ("steps",), ("steps",))

    def _expanded(self, steps: list[Step], was: Place, now: Place) -> list[Step]:
        result: list[Step] = []
        for index, step in enumerate(steps):
            place = (*was, index)
            for key, block in step.blocks.items():
                block[:] = self._expanded(block, (*place, key), (*now, len(result), key))
            try:
                taken = self._take_in(*self.uses[place], place) if place in self.uses else [step]
            except BadInput as error:
                raise self.refuse(str(error), place) from None
            self.origins |= {(*now, len(result) + at): place for at in range(len(taken))}
            self._steps += walk(taken) if place in self.uses else taken
            result += taken
        return result

    def _take_in(self, use: Use, used: Workflow, place: Place) -> list[Step]:
        for obstacle in self._obstacles(used, is_in_a_block=len(place) > 2):
            raise BadInput(f"{used.name} cannot be used here: {obstacle}")
        is_elsewhere = origin(used.site) != origin(self.workflow.site)
        used = self._from_another_site(used) if is_elsewhere else used
        used, lets = self._with_our_names(use, used)
        self._join(used)
        is_last = place == ("steps", len(self.workflow.steps) - 1)
        self.workflow.final += fold_final(used, is_last, any(step.proof == "final" for step in self._steps))
        steps = used.steps if used.steps[0].open else [Step(open="/"), *used.steps]
        if is_elsewhere and place == ("steps", 0):
            steps.insert(0, Step(open="/"))
        for branch in used.branches:  # they are values of its own parameters
            branch.examples = {side: self._own(values) for side, values in branch.examples.items()}
        at = 0 if slot_names(steps[0]) & {let.as_ for let in lets} else 1  # a run signs in on its first step's page
        return [*steps[:at], *lets, *steps[at:]]

    def _with_our_names(self, use: Use, used: Workflow) -> tuple[Workflow, list[Step]]:
        """The used workflow with its values renamed, and the `let` steps that give those which have no name here."""
        names, lets = self._bound(use, used)
        if _has_functions(used) and any(old != new for old, new in names.items()):
            raise BadInput(f"{used.name} calls a function, which needs its values by their own names. Keep the names.")
        used = renamed(used, names)
        for let in lets:
            if let.as_ in slot_names([used.logins, used.interruptions]):
                raise BadInput(f"{used.name} needs {let.as_} before its steps begin. Make that a parameter here too.")
        return used, lets

    def _own(self, values: Example) -> Example:
        return {name: value for name, value in values.items() if name in self.workflow.parameters}

    def _from_another_site(self, used: Workflow) -> Workflow:
        """Renames its secrets that have the same name as one here. Otherwise one site would get the other's secret."""
        site, prefix = origin(used.site), re.sub(r"^(?=\d)|\W", "_", used.name)
        known = slot_names([login for login in self.workflow.other_logins if login.site == site])
        taken = {*self.workflow.secrets, *self.workflow.parameters} - known
        names = {name: f"{prefix}_{name}" for name in used.secrets if name in taken}
        if self.workflow.login is None and not known:  # a workflow that is used later may bring this site's login
            names |= {name: f"{prefix}_{name}" for name in used.secrets if name in self._secrets_to_come()}
        used = renamed(as_other_site(used), names)
        used.secrets = [names.get(name, name) for name in used.secrets]
        used.row_secrets = [names.get(name, name) for name in used.row_secrets]
        return used

    def _secrets_to_come(self) -> set[str]:
        site = origin(self.workflow.site)
        return {name for _, one in self.uses.values() if origin(one.site) == site for name in one.secrets}

    def _obstacles(self, used: Workflow, is_in_a_block: bool) -> Iterator[str]:
        steps = list(walk(used.steps))
        if any(login.site == origin(self.workflow.site) for login in used.other_logins):
            yield f"it signs in to {self.workflow.site} as a further site. Use its parts one by one."
        if any(step.tab for step in steps) and (is_in_a_block or any(step.opens_tab for step in self._steps)):
            yield "it counts tabs from the first, and others may be open by now."
        if len(self._steps) + len(steps) > MOST_STEPS:
            yield f"that would make over {MOST_STEPS:,} steps."

    def _bound(self, use: Use, used: Workflow) -> tuple[dict[str, str], list[Step]]:
        """The new name of each of the used workflow's values, and `let` steps for the values that have no name yet."""
        for name in use.with_.keys() - used.parameters.keys():
            raise BadInput(f"{used.name} has no parameter {name}.{suggestion(name, used.parameters)}")
        if use.as_ and len(used.outputs) != 1:
            raise BadInput(f"`as` names one output, and {used.name} has {len(used.outputs)}.")
        names: dict[str, str] = {}
        lets: list[Step] = []
        taken = {*self._given, *_learnt(self._steps), *used.secrets, *used.outputs, use.as_ or ""}
        for name in used.parameters:
            value = self._value_for(name, use, used)
            self._hold_to(name, used, value)
            if passed := _passed_on(value):
                names[name] = passed
            else:
                names[name] = _fresh(name, taken)
                lets.append(Step(let=value, as_=names[name]))
        outputs = self._outputs(use, used, names)
        self._given |= set(outputs.values())
        return names | {name: outputs.get(name) or _fresh(name, taken) for name in _learnt(used.steps)}, lets

    def _value_for(self, name: str, use: Use, used: Workflow) -> Texts:
        value: Texts
        if name in use.with_:
            value = use.with_[name]
        elif name in self._given:
            value = template.slot(name)
        elif used.parameters[name].optional:  # only a parameter can be left out
            self.workflow.parameters[name] = used.parameters[name]
            self._given.add(name)
            value = template.slot(name)
        elif (default := used.parameters[name].default) is not None:
            value = _escaped(default)
        else:
            raise BadInput(f"{used.name} needs a value for {name}. Add it under `with`.")
        if unknown := {part.partition(".")[0] for part in slot_names(value)} - self._given:
            raise BadInput(f"{min(unknown)} is not a parameter or a value read.{suggestion(min(unknown), self._given)}")
        return value

    def _outputs(self, use: Use, used: Workflow, names: dict[str, str]) -> dict[str, str]:
        """The new name of each of the used workflow's outputs."""
        outputs = {name: use.as_ or name for name in used.outputs}
        for name in set(outputs.values()) & {*names.values(), *self.workflow.parameters, *self.workflow.secrets}:
            raise BadInput(f"{used.name} returns {name}, which is a value here already. Rename it with `as`.")
        return outputs

    def _hold_to(self, name: str, used: Workflow, value: Texts) -> None:
        """Applies the used workflow's rules for a parameter here, so that a bad value is refused before any step."""
        wanted = used.parameters[name]
        passed = _passed_on(value)
        own = self.workflow.parameters.get(passed or "")
        if not _has_type(value, own, wanted):
            raise BadInput(f"{name} takes a {wanted.type}. Give it a parameter of that type.")
        if own and own.optional and not wanted.optional:
            raise BadInput(f"{used.name} needs a value for {name}, and {passed} is optional.")
        if not slot_names(value):
            _check_constant(name, used, value)
        elif wanted.enum or wanted.pattern:
            _narrow(own or self._list_of(passed), wanted, name, passed)

    def _list_of(self, item: str | None) -> Parameter | None:
        """The parameter whose items a loop calls by this name."""
        for step in walk(self.workflow.steps):
            if step.each and step.as_ == item:
                return self.workflow.parameters.get(step.each)
        return None

    def _join(self, used: Workflow) -> None:
        workflow = self.workflow
        if workflow.login and used.login and _account(workflow.login) != _account(used.login):
            raise BadInput(f"{used.name} signs in with other values, and a run has one account. Make the logins agree.")
        for login in used.other_logins:
            if not (known := [one for one in workflow.other_logins if one.site == login.site]):
                workflow.other_logins.append(login)
            elif _account(known[0]) != _account(login):
                raise BadInput(f"{used.name} signs in to {login.site} with other values. Make the logins agree.")
        workflow.login = workflow.login or used.login
        for key in ("secrets", "row_secrets", "interruptions", "reads", "background"):
            own = getattr(workflow, key)
            own += [part for part in getattr(used, key) if part not in own]
        workflow.fingerprints = used.fingerprints | workflow.fingerprints


def _passed_on(value: Texts) -> str | None:
    """The name, where a value is one slot and nothing else."""
    return next((name for name in slot_names(value) if value == template.slot(name)), None)


def _has_type(value: Texts, own: Parameter | None, wanted: Parameter) -> bool:
    """`own` is the parameter that the value passes on, if it does."""
    own_type = own.type if own else None
    if wanted.type in ("file", "boolean"):
        return own_type == wanted.type or (wanted.type == "boolean" and value in (TRUE, FALSE))
    is_list = isinstance(value, list) or own_type == "list"
    return wanted.type == "list" or not is_list


def _check_constant(name: str, used: Workflow, value: Texts) -> None:
    wanted = used.parameters[name]
    is_key = any(name in slot_names(str(step.target)) for step in walk(used.steps) if step.target)
    items = [value] if isinstance(value, str) else value
    for item in items:
        text = template.render(item, {})
        is_allowed = (not wanted.enum or text in wanted.enum) and _fits(wanted.pattern, text)
        if not is_allowed or (is_key and not text.strip()):
            raise BadInput(f"{name} does not take {text!r}. `wellworn show` tells what it takes.")


def _narrow(source: Parameter | None, wanted: Parameter, name: str, passed: str | None) -> None:
    """Restricts the source parameter to the values that the used workflow accepts."""
    if source is None or (wanted.pattern and source.pattern not in (None, wanted.pattern)):
        raise BadInput(f"{name} takes only certain values. Give it a fixed text, or one parameter with nothing added.")
    source.pattern = source.pattern or wanted.pattern
    if wanted.enum:
        allowed = [one for one in source.enum or wanted.enum if one in wanted.enum]
        if not allowed:
            raise BadInput(f"{name} takes none of the values that {passed} allows.")
        source.enum = allowed


def _account(login: Login) -> list[Texts | None]:
    return [step.with_ for step in login.steps if step.fill]


def fold_final(used: Workflow, is_last: bool, others_wait: bool) -> list[Check]:
    """Moves the final checks onto the used workflow's steps. Returns those that must wait for the end of the run."""
    if not used.writes and any(check.is_proof for check in used.final):
        raise BadInput(f"{used.name} loads a page under `final` and has no write. Make that a step with `after`.")
    if _needs_the_end(used):
        if others_wait or not is_last:
            raise BadInput(
                f"Only its `final` proves a write of {used.name}. Use it last, or give each write a `proof`."
            )
        return used.final
    _give_own_proofs(used)
    live = [check for check in used.final if not check.is_proof]
    if is_last:
        return live
    end = used.steps[-1]
    if live and (end.each or end.if_ or end.optional):
        raise BadInput(
            f"{used.name} ends with a loop, a branch or an optional step, and has `final` checks. Use it last."
        )
    end.after += live
    return []


def _needs_the_end(used: Workflow) -> bool:
    """Whether a write is proved only by a later write, or by the last round of its loop."""
    if not used.writes:
        return False
    *earlier, last = WritePlan(used)
    if any(write.waits_for_final for write in earlier):
        return True
    is_in_loop = not any(last.step is step for step in used.steps)
    return is_in_loop and last.proof != last.proof_of_earlier_rounds


def _give_own_proofs(used: Workflow) -> None:
    for write in used.writes:
        if checks := proof_of(used, write):
            write.proof = checks
        elif write.proof == "final" and not used.branches:
            write.proof = None


def _learnt(steps: list[Step]) -> list[str]:
    return list(dict.fromkeys(step.as_ for step in walk(steps) if step.as_))


def _has_functions(workflow: Workflow) -> bool:
    checks = [check for step in workflow.writes for check in proof_of(workflow, step)]
    return any(step.call for step in walk(workflow.steps)) or any(isinstance(check.backend, str) for check in checks)


def _fresh(name: str, taken: set[str]) -> str:
    fresh = free_name(name, taken)
    taken.add(fresh)
    return fresh


def _escaped(value: Texts) -> Texts:
    return template.escape(value) if isinstance(value, str) else [template.escape(item) for item in value]


def _fits(pattern: str | None, text: str) -> bool:
    try:
        return re.search(pattern or "", text) is not None
    except re.error:
        return False
