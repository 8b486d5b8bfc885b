"""Tells whether a workflow can go direct, and if not, why."""

from pathlib import Path

from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import Job
from wellworn.engine.running.direct.standing import standings_of
from wellworn.engine.running.direct.ways import Obstacles, obstacle_in_options
from wellworn.replayer.direct.traits import ROWS_TO_EARN
from wellworn.review.describing import Line

WORTH_TELLING_S = 60
# A direct row's time as a share of a browser row's. These are on the careful side of docs/performance.md.
SHARE_ON_HTML, SHARE_ON_DATA = 1 / 3, 1 / 10


def advice_to_go_direct(job: Job, home: Path, seconds_a_row: float, rows: int) -> str | None:
    """For a batch in the browser that has this many rows left."""
    obstacles = Obstacles.of(job.workflow)
    is_barred = any(one.is_barred for one in standings_of(home, job.file.text) if one.site == job.workflow.site)
    if job.settings.direct or obstacle_in_options(job) or obstacles.first or is_barred:
        return None
    share = SHARE_ON_HTML if obstacles.on_data else SHARE_ON_DATA
    saved = seconds_a_row * (rows - ROWS_TO_EARN) * (1 - share)
    if saved < WORTH_TELLING_S:
        return None
    return (
        f"This workflow may go direct. The other {rows:,} rows will take about {seconds_a_row * rows / 60:,.0f} min, "
        f"and --direct may save {saved / 60:,.0f} min of that. To switch, press Ctrl-C and add --direct."
    )


def describe_way(file: WorkflowFile, home: Path) -> list[Line]:
    heading = Line("heading", "With --direct")
    lines, obstacles = [], Obstacles.of(file.workflow)
    if obstacles.first:
        lines += [Line("plain", "It stays in the browser.", 1), *(Line("check", why, 2) for why in obstacles.on_html)]
        if others := [why for why in obstacles.on_data if why not in obstacles.on_html and file.workflow.writes]:
            lines += [Line("plain", "The site's data alone will not do either.", 1)]
            lines += [Line("check", why, 2) for why in others]
        return [heading, *lines]
    for standing in standings_of(home, file.text):
        why = standing.why_not_earned()
        lines.append(Line("plain", f"On {standing.site} it {'stays in the browser' if why else 'goes direct'}.", 1))
        lines += [Line("check", why, 2)] if why else []
        if standing.last_surprise:
            lines.append(Line("check", f"The last row in the browser: {standing.last_surprise}", 2))
    return [heading, *(lines or [Line("plain", "It may go direct. Its first rows in the browser will show that.", 1)])]
