"""The two ways in which a workflow may go direct: on its pages' HTML, or as bare requests to the site's data."""

from collections.abc import Iterator
from dataclasses import dataclass

from wellworn.core.workflow.model import Workflow
from wellworn.engine.preparing.job import Job
from wellworn.engine.running.resuming.same_record import always_tells_the_record
from wellworn.replayer.bare import obstacles as bare
from wellworn.replayer.direct import obstacles as html
from wellworn.replayer.resuming.position import Position


@dataclass(frozen=True)
class Obstacles:
    on_html: list[str]
    on_data: list[str]
    is_for_data: bool  # its proof is, so the obstacles on data are the ones worth removing

    @classmethod
    def of(cls, workflow: Workflow) -> "Obstacles":
        on_html = [*html.obstacles(workflow), *_between_writes(workflow)]
        return cls(on_html, bare.obstacles(workflow), bool(bare.backends_of(workflow)))

    @property
    def first(self) -> str | None:
        """None if one way is open."""
        if not (self.on_html and self.on_data):
            return None
        return (self.on_data if self.is_for_data else self.on_html)[0]


def _between_writes(workflow: Workflow) -> Iterator[str]:
    """A direct row that stops there must be finished in the browser."""
    for write in workflow.writes:
        position = Position.of(write, workflow.steps, [], {})
        has_another = position and any(step.irreversible for step in position.steps_left())
        if position and has_another and not always_tells_the_record(position, workflow):
            yield f"It makes several writes, and no step after `{write}` names the record to go on with."


def obstacle_in_options(job: Job) -> str | None:
    if job.settings.policy == "dry run":
        return "A dry run shows what the page itself would send."
    if job.settings.policy == "send natively":
        return "With --native-send or --cdp, the browser sends the write."
    if job.screenshots or job.pause or job.is_gate:
        return "The run was asked to show its pages."
    return None
