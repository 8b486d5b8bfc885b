"""What is done of the block that the agent works in, and where the workflow may go on."""

from dataclasses import dataclass, field

from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.model import Step, walk
from wellworn.engine.running.fallback.stretches import Stretch
from wellworn.replayer.blocks import Block
from wellworn.replayer.session import Session

_NO_WRITE: dict[str, object] = {"irreversible": None, "proof": None, "within": None, "unless": None}
_NO_WRITE |= {"sends": [], "after": [], "ids": {}, "fresh_form": False, "confirmed_by": None, "usual_complaints": []}


@dataclass
class Progress:
    block: Block
    position: int = 0  # of the first step that is not done
    parts: list[Step | Stretch] = field(default_factory=list)  # what has led there

    @property
    def steps(self) -> list[Step]:
        return self.block.steps

    def note_stop(self, stop: RunStopped, *, has_led_on: bool) -> None:
        """A step whose action was performed is kept, without the parts that failed.

        `has_led_on` says that a write's action was performed, and the page tried to send nothing.
        """
        steps, at = self.steps, self.block.at
        has_acted = at == len(steps) or (not steps[at].if_ and any(stop.part is check for check in steps[at].after))
        is_in_doubt = has_acted and (at == len(steps) or _takes(steps[at]))
        while is_in_doubt and at > self.position and _takes(steps[at - 1]):
            at -= 1  # what was read from a page that then failed its check must be read again
        self.advance_to(at)
        if is_in_doubt:
            return
        if has_acted:
            self.parts.append(steps[at].model_copy(update={"after": []}))
            self.position = at + 1
        elif has_led_on:
            self.parts.append(steps[at].model_copy(update=_NO_WRITE))  # the write is still due

    def advance_to(self, position: int) -> None:
        self.parts += self.steps[self.position : position]
        self.position = max(position, self.position)

    def next_binding(self) -> int | None:
        """The index of the next step that the agent cannot leave out."""
        return next((at for at in range(self.position, len(self.steps)) if is_binding(self.steps[at])), None)

    def has_written(self, start: int, session: Session) -> bool:
        """Whether this pass has made a write of the steps from `start` on. Earlier rounds had their own writes."""
        made = {entry.write for entry in session.log.entries[self.block.writes_before :]}
        due = [step for step in walk(self.steps[start:]) if step.irreversible]
        # A block inside may have been repaired, and then has other steps for the same requests.
        return any(write.id in made and step.sends == write.step.sends for write in session.plan for step in due)


def is_binding(step: Step) -> bool:
    """Whether the result depends on the step itself, and not just on where it leads."""
    return bool(step.irreversible or step.read or step.download or step.call or step.each or step.if_)


def _takes(step: Step) -> bool:
    return bool(step.read or step.download) and not step.irreversible
