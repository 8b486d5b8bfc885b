"""Prints what needs a person."""

from itertools import groupby

from wellworn.cli.run_output import out, say
from wellworn.core.overview import Concern, Overview
from wellworn.review.status_page import facts_of, recent_sentence, values_of

MOST_OF_A_KIND = 10


def tell_overview(overview: Overview) -> None:
    say(out, (overview.summary, "bold" if overview.concerns else "bold green"))
    for kind, group in groupby(overview.concerns, lambda concern: concern.kind):
        concerns = list(group)
        for concern in concerns[:MOST_OF_A_KIND]:
            _tell(concern)
        if left := len(concerns[MOST_OF_A_KIND:]):
            say(out, f"\n{left:,} more are {kind}. --json and --html have them all.")
    say(out, "\n" * bool(overview.concerns), (recent_sentence(overview), "dim"))


def _tell(concern: Concern) -> None:
    colour = "red" if concern.kind in ("unstarted", "login", "failing") else "yellow"
    say(out, "\n", (concern.kind, f"bold {colour}"), (f": {concern.workflow}", "bold"), f" {facts_of(concern)}")
    if values := values_of(concern):
        say(out, f"  {values}")
    say(out, f"  {' '.join(concern.reason.split())}")
    for move in concern.next:
        say(out, (f"  {move.why}:", "dim"), "\n    ", (move.command, "cyan"))
