"""Draws the stream: three running totals for each contender."""

from itertools import accumulate
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

PANELS = {
    "calls": "model calls",
    "false_success": "false successes",
    "outdated": "tasks begun with an outdated version",
}
STYLES = {"no memory": ("#777777", ":"), "append-only cache": ("#b5651d", "--"), "library": ("#2f6f5e", "-")}


def plot(results: dict[str, list[dict[str, Any]]], phases: list[str], path: Path) -> None:
    figure = Figure(figsize=(8, 6.5), layout="constrained")
    panels, length = figure.subplots(len(PANELS), sharex=True), max(map(len, results.values()))
    for panel, (key, title) in zip(panels, PANELS.items(), strict=True):
        for name, rows in results.items():
            colour, dashes = STYLES[name]
            panel.plot([0, *accumulate(row[key] for row in rows)], dashes, color=colour, label=name, linewidth=2)
        for number in range(1, len(phases)):
            panel.axvline(number * length / len(phases), color="#dddddd", zorder=0)
        panel.set_title(f"{title}, so far", loc="left", fontsize=10)
        panel.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        panel.spines[["top", "right"]].set_visible(False)
    marks = [round(number * length / len(phases)) for number in range(len(phases))]
    panels[-1].set_xticks([*marks, length], [*map("{}\n{}".format, marks, phases), f"{length}\ntasks"])
    panels[0].legend(frameon=False)
    figure.suptitle("A stream of tasks on the demo site. The model is a stand-in.", fontsize=11)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "stream"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
