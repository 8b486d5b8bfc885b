"""A workflow's progress towards direct runs, on one site and account. Losing the file costs only a few slow rows."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from wellworn.core.errors import BadInput
from wellworn.core.files import write_text
from wellworn.engine.preparing.job import Job
from wellworn.library.runs.history import digest
from wellworn.replayer.bare.recipe import Recipe as BareRecipe
from wellworn.replayer.direct.recipe import Recipe
from wellworn.replayer.direct.tab import Manners
from wellworn.replayer.direct.tape import Tape
from wellworn.replayer.direct.traits import ROWS_TO_EARN, Familiar

FIRST_CHECK_AFTER, LATEST_CHECK_AFTER = 50, 500  # rows
TRUSTED_FOR_S = 7 * 24 * 3600
MOST_SETBACKS = 3
KEPT_ROWS = 20
MOST_KINDS = 5000


class Standing(BaseModel):
    wellworn_direct: Literal[1] = 1
    site: str = ""
    headers: dict[str, str] = {}
    hidden_kinds: set[str] = set()  # kinds of element that the browser has hidden, and never shown
    shown_kinds: set[str] = set()
    leads_on: bool = False
    recipes: dict[str, Recipe] = {}  # of the writes that a script sends
    clicks: dict[str, list[str]] = {}  # what a script makes of a click or a hover
    bare: dict[str, BareRecipe] = {}  # by the kind of row, where rows are made of the site's data
    familiar: Familiar = Familiar()
    rows: list[str] = []  # digests of the latest rows that matched
    proving_rows: int = 0  # how many different matched rows had a proof that could have failed
    checked_run: str = ""  # the latest run that matched
    checked_at: float = 0
    check_after: int = FIRST_CHECK_AFTER
    is_check_due: bool = False
    setbacks: int = 0  # direct writes that did not succeed, since the last success
    barred: str = ""  # why the workflow stays in the browser
    last_surprise: str = ""  # why the latest row in the browser was no lesson, or did not go direct

    @property
    def manners(self) -> Manners:
        return Manners(self.headers, self.hidden_kinds, self.leads_on)

    def note_pages(self, tape: Tape) -> None:
        self.headers = tape.headers
        if len(self.shown_kinds) < MOST_KINDS:
            self.shown_kinds |= tape.shown_kinds
            self.hidden_kinds = (self.hidden_kinds | tape.hidden_kinds) - self.shown_kinds
        else:
            self.hidden_kinds -= tape.shown_kinds

    @property
    def is_old(self) -> bool:
        return not 0 <= time.time() - self.checked_at < TRUSTED_FOR_S

    @property
    def is_barred(self) -> bool:
        return bool(self.barred) and not self.is_old

    def why_not_earned(self) -> str | None:
        if self.is_barred:
            return self.barred
        if self.proving_rows < ROWS_TO_EARN:
            return f"It is not earned yet: {self.proving_rows} of {ROWS_TO_EARN} different rows have matched."
        return None

    def bar(self, why: str) -> None:
        """Keeps the workflow in the browser, and resets all progress."""
        for name, value in Standing(site=self.site, barred=why, checked_at=time.time()):
            setattr(self, name, value)

    def note_match(self, row: str, run: str, *, is_proving: bool, was_check: bool) -> None:
        if row not in self.rows:
            self.rows = [*self.rows, row][-KEPT_ROWS:]
            self.proving_rows += is_proving
        if was_check:
            self.check_after = min(2 * self.check_after, LATEST_CHECK_AFTER)
        self.checked_run, self.checked_at, self.is_check_due, self.barred = run, time.time(), False, ""

    def note_setback(self) -> None:
        self.setbacks += 1
        self.is_check_due, self.check_after = True, FIRST_CHECK_AFTER
        if self.setbacks >= MOST_SETBACKS:
            self.bar(f"The last {MOST_SETBACKS} direct writes did not succeed, though writes in the browser did.")


class StandingFile:
    def __init__(self, home: Path, workflow_text: str, setting: str) -> None:
        """`setting` holds everything besides the workflow that a page may depend on."""
        self._path = home / "direct" / f"{digest(workflow_text)}-{digest(setting)}.json"

    def read(self) -> Standing:
        return _read(self._path)

    @contextmanager
    def changing(self) -> Iterator[Standing]:
        """The block must not await, since workers share the file."""
        standing = self.read()
        yield standing
        try:
            write_text(self._path, standing.model_dump_json(), private=True)
        except BadInput as error:  # the row is done, and must not fail for this
            logging.getLogger("wellworn").warning("%s", error)

    def note_mismatch(self, job: Job, why: str, *, bars: bool) -> str:
        """Returns `why`, without secrets."""
        why = job.masker.text(why)
        with self.changing() as standing:
            standing.site, standing.last_surprise = job.workflow.site, why
            if bars:
                standing.bar(why)
        return why


def standings_of(home: Path, workflow_text: str) -> list[Standing]:
    found = map(_read, sorted((home / "direct").glob(f"{digest(workflow_text)}-*.json")))
    return [standing for standing in found if standing.site]


def _read(path: Path) -> Standing:
    try:
        return Standing.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return Standing()
