"""Tells whether a workflow can go direct, and if not, why."""

from pathlib import Path

from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.running.direct.standing import standings_of
from wellworn.replayer.direct.obstacles import obstacles
from wellworn.review.describing import Line


def describe_way(file: WorkflowFile, home: Path) -> list[Line]:
    heading = Line("heading", "With --direct")
    if found := obstacles(file.workflow):
        return [heading, Line("plain", "It stays in the browser.", 1), *(Line("check", why, 2) for why in found)]
    lines = []
    for standing in standings_of(home, file.text):
        why = standing.why_not_earned()
        lines.append(Line("plain", f"On {standing.site} it {'stays in the browser' if why else 'goes direct'}.", 1))
        lines += [Line("check", why, 2)] if why else []
        if standing.last_surprise:
            lines.append(Line("check", f"The last row in the browser: {standing.last_surprise}", 2))
    return [heading, *(lines or [Line("plain", "It may go direct. Its first rows in the browser will show that.", 1)])]
