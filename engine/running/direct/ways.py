"""The two ways in which a workflow may go direct: on its pages' HTML, or as bare requests to the site's data."""

from dataclasses import dataclass

from wellworn.core.workflow.model import Workflow
from wellworn.engine.preparing.job import Job
from wellworn.replayer.bare import obstacles as bare
from wellworn.replayer.direct import obstacles as html


@dataclass(frozen=True)
class Obstacles:
    on_html: list[str]
    on_data: list[str]
    is_for_data: bool  # its proof is, so the obstacles on data are the ones worth removing

    @classmethod
    def of(cls, workflow: Workflow) -> "Obstacles":
        return cls(html.obstacles(workflow), bare.obstacles(workflow), bool(bare.backends_of(workflow)))

    @property
    def first(self) -> str | None:
        """None if one way is open."""
        if not (self.on_html and self.on_data):
            return None
        return (self.on_data if self.is_for_data else self.on_html)[0]


def obstacle_in_options(job: Job) -> str | None:
    if job.settings.policy == "dry run":
        return "A dry run shows what the page itself would send."
    if job.settings.policy == "send natively":
        return "With --native-send or --cdp, the browser sends the write."
    if job.screenshots or job.pause or job.is_gate:
        return "The run was asked to show its pages."
    return None
