"""The try-out's search for a run that has stopped. Nobody is watching, so it uses only that run's values."""

from dataclasses import dataclass, replace

from wellworn.core.tried import Sighting
from wellworn.core.workflow import template, workflow_file
from wellworn.core.workflow.compare import weakenings
from wellworn.core.workflow.model import Step, Workflow, walk
from wellworn.core.workflow.moved_proofs import as_if_unmoved
from wellworn.core.workflow.template import Value
from wellworn.engine.tryout.draft import Draft, Drafter
from wellworn.engine.tryout.other_values import Sample
from wellworn.engine.tryout.passes import Passes


class ForAChangedSite(Drafter):
    """A step that comes back from the recording does not expect its old address, since that is what has moved."""

    def draft(self, evidence: list[Sighting]) -> Draft:
        draft = super().draft(evidence)
        present = {str(step) for step in walk(self.edits[1].steps)} if self.edits else set()
        for step in walk(draft.workflow.steps):
            if str(step) not in present and not step.irreversible:
                step.after = [check for check in step.after if not check.url or template.names(check.url)]
        return replace(draft, file=workflow_file.loads(workflow_file.dumps(draft.workflow)))


@dataclass
class OwnValues(Passes):
    def __post_init__(self) -> None:
        super().__post_init__()
        # A changed site has addresses that the recording never showed. So the clicks are limited, and not the requests.
        self.limits, self._may_heal, self._original = None, True, self.draft

    async def repaired(self, values: dict[str, Value]) -> Workflow | None:
        """A workflow that gets as far as a dry run may, if the original does not."""
        first = await self._pass(self.draft, Sample(values), with_proofs=True)
        last = await self._mend(first, with_proofs=True)
        return (
            last.draft.workflow if last.made.is_through and last.draft.file.text != self._original.file.text else None
        )

    def _accepts(self, draft: Draft) -> bool:
        old, new = self._original.workflow, draft.workflow
        return not weakenings(old, as_if_unmoved(old, new)) and all(
            self._is_the_same_act(draft, one) for one in draft.steps
        )

    def _is_the_same_act(self, draft: Draft, step: Step) -> bool:
        """Only the guard can tell a wrong field. Nothing could tell a wrong link, or a wrong text that is read."""
        move = draft.move_of(step)
        was = next((one for one in self._original.line.moves if move and one.order == move.order), None)
        if was is None or was.target is None or step.target is None or step.target == was.target:
            return True
        if step.target.nth or step.read:
            return False
        is_guarded_field = step.with_ is not None and bool(draft.workflow.writes)
        return is_guarded_field or step.target.templates() == was.target.templates() != []

    def _might_write(self, draft: Draft, step: Step) -> bool:
        return bool(step.download or step.may_write) or super()._might_write(draft, step)
