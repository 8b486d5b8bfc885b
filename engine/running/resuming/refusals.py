"""Why a partial run does not go on."""

import json

from wellworn.core.errors import BadInput
from wellworn.core.result import Entry
from wellworn.core.workflow.template import Value
from wellworn.library.runs.history import Run

LONGEST_SHOWN = 100  # characters of a value


class CannotGoOn(BadInput):
    pass


def left_to_a_person(run: Run, why: str) -> CannotGoOn:
    return CannotGoOn(
        f"Run {run.id} cannot go on: {why}. Finish it by hand, then run `wellworn status --dismiss {run.id}`."
    )


class ValueWasSent(CannotGoOn):
    def __init__(self, run: Run, name: str, old: Value | None, proved: list[Entry]) -> None:
        made = ", ".join(dict.fromkeys(entry.what for entry in proved))
        was = f" as {json.dumps(old, ensure_ascii=False)[:LONGEST_SHOWN]}" if old else ""
        super().__init__(
            f"Run {run.id} has used {name}{was} for a write that is made and proved ({made[:LONGEST_SHOWN]}), so that "
            "cannot be corrected here. Nothing was sent. Restore it and run again, then correct it on the site."
        )
