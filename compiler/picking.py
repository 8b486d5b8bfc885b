"""Names the element that a person picked as a step's new target."""

from wellworn.compiler import events
from wellworn.compiler.clean.marks import as_meant
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.values.flow import start_flow
from wellworn.core.trace import Trace
from wellworn.core.workflow.target import Target


def picked_target(trace: Trace) -> Target | None:
    line = events.timeline_of(as_meant(trace))
    for move in reversed(line.moves):
        if (move.verb, move.action.value) == ("mark", "target") and move.node is not None:
            return Namer(line, start_flow(line), move.view).to_act_on(move.node)
    return None
