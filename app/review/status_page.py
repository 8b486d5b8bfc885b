"""What needs a person, as one HTML page that needs nothing else. The terminal shares its sentences."""

import json
from datetime import UTC, datetime
from pathlib import Path

from wellworn.core.overview import Concern, Overview

LONGEST_VALUE = 60


def status_page(overview: Overview) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # the terminal need not wait for it

    pages = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    return pages.get_template("status.html").render(
        overview=overview,
        written=_local(datetime.now(UTC)),
        recent=recent_sentence(overview),
        facts_of=facts_of,
        values_of=values_of,
    )


def facts_of(concern: Concern) -> str:
    when = _local(datetime.fromisoformat(concern.started))
    if concern.kind == "unstarted":
        return f"last tried on {when}"
    account = f" as {concern.account}" if concern.account else ""
    return f"on {concern.site}{account} · run {concern.run} · {when}"


def values_of(concern: Concern) -> str:
    """Enough of the run's values to tell which request it was."""
    texts = {name: json.dumps(value, ensure_ascii=False) for name, value in concern.params.items()}
    return ", ".join(
        f"{name} {text[:LONGEST_VALUE]}{'…' * (len(text) > LONGEST_VALUE)}" for name, text in texts.items()
    )


def recent_sentence(overview: Overview) -> str:
    days = overview.recent_days
    if not overview.recent_runs:
        return f"No run has ended in the last {days} days."
    tally = ", ".join(f"{count:,} {status}" for status, count in overview.recent_runs.items())
    failed = f" `wellworn runs --status failed --since {days}d` says why." * ("failed" in overview.recent_runs)
    return f"Runs of the last {days} days: {tally}.{failed}"


def _local(moment: datetime) -> str:
    return f"{moment.astimezone():%a %Y-%m-%d %H:%M %Z}"
