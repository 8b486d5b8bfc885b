"""Runs the rows that are due, several at a time. Stops if the next rows would fail in the same way."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from wellworn.batch.item import Item
from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Backend, Check, Workflow, walk
from wellworn.core.workflow.write_plan import proof_of
from wellworn.engine.preparing.job import Job
from wellworn.engine.preparing.offered_options import OfferedOptions
from wellworn.replayer.writes.exchange import is_loopback

STOPS_AT_ONCE = ("changed", "login")
STOPS_IN_A_ROW = ("unreachable", "unproved", "interrupted")
LONGEST_STREAK = 5
GENTLE_RATE = 600  # rows a minute, where no rate is given and others may use the site too
_SOMETHING_IS_MISSING = re.compile(
    r"(?i)required|mandatory|missing|blank|empty|fill (in|out)|obligat|obrigat|obbligat|requis|requerid|pflicht|"
    r"erforderlich|verplicht|wymagan|обязательн|必填|必須|不能为空|필수"
)


@dataclass
class Schedule:
    run: Callable[[Job], Awaitable[Result | None]]  # None where the batch stopped before the job began
    workers: int = 1
    rate: float | None = None  # rows a minute
    on_result: Callable[[Item], None] = lambda item: None
    has_stopped: asyncio.Event = field(default_factory=asyncio.Event)
    why_stopped: str = field(default="", init=False)
    error: BadInput | None = field(default=None, init=False)
    _offered: OfferedOptions = field(default_factory=OfferedOptions, init=False)
    _streak: int = field(default=0, init=False)
    _refusals: list[str] = field(default_factory=list, init=False)  # the same reason, for each of the latest rows
    _next_start: float = field(default=0, init=False)
    _records: WeakValueDictionary[str, asyncio.Lock] = field(default_factory=WeakValueDictionary, init=False)

    def stop(self, why: str) -> None:
        """Starts no more rows. Running rows finish, so that no row is left uncertain."""
        self.why_stopped = self.why_stopped or why
        self.has_stopped.set()

    async def work_off(self, items: list[Item]) -> None:
        """Runs the rows that are due. Uncertain rows come first, so that no new write can disturb their proofs."""
        due = sorted((item for item in items if item.is_due), key=lambda item: not item.is_in_doubt)
        if not due:
            return
        names, rest = _record_names(due[0].job.workflow), iter(due[1:])
        await self._work(iter(due[:1]), names)  # the first row runs alone, so that the others reuse its login
        async with asyncio.TaskGroup() as group:
            for _ in range(self.workers):
                group.create_task(self._work(rest, names))

    async def _work(self, items: Iterator[Item], names: list[str]) -> None:
        for item in items:
            async with self._records.setdefault(repr([item.job.params[name] for name in names]), asyncio.Lock()):
                await self._keep_rate(item.job.workflow.site)
                if self.has_stopped.is_set():
                    return
                try:
                    await self._do(item)
                except BadInput as error:  # no browser, no disk space: the next row would fail too
                    self.error = self.error or error
                    self.stop(str(error))

    async def _do(self, item: Item) -> None:
        settings = replace(item.job.settings, is_batch_row=True)
        job = replace(item.job, key=item.key, settings=settings, offered=self._offered)
        if (result := await self.run(job)) is None:
            return
        is_old_doubt = item.is_in_doubt and result.status == "uncertain"
        item.result, item.is_due = result, False
        if not is_old_doubt:
            self._streak = self._streak + 1 if result.cause in STOPS_IN_A_ROW else 0
        self._count_refusal(item, result)
        self._stop_if_hopeless(item, result)
        self.on_result(item)

    def _stop_if_hopeless(self, item: Item, result: Result) -> None:
        # A row that stops again where it stopped before must not keep the others back for ever.
        if result.cause in STOPS_AT_ONCE and not (item.goes_on and result.cause == "changed"):
            self.stop(f"{item.label}: {result.reason}")
        elif result.handed_over and (result.needs_approval or not result.candidate):
            why = " ".join(result.needs_approval) or "It left no repair."
            self.stop(f"{item.label} needed the agent, and so would the other rows. {why}")
        elif len(self._refusals) >= LONGEST_STREAK:
            told = f"{len(self._refusals)} rows in a row were refused alike, so the form may have a new required field."
            self.stop(f"{told} The last was {item.label}: {result.reason}")
        elif self._streak >= LONGEST_STREAK:
            self.stop(f"{self._streak} rows in a row did not succeed. The last was {item.label}: {result.reason}")

    def _count_refusal(self, item: Item, result: Result) -> None:
        """Counts the refusals that may be about the form. Others are about the row, such as "It exists already"."""
        is_about_the_form = not result.writes or _SOMETHING_IS_MISSING.search(result.reason)
        if result.cause != "refused" or not is_about_the_form:
            self._refusals = []
        elif not item.has_failed_before:  # or five bad rows would stop every later run at the same place
            self._refusals = [reason for reason in self._refusals if reason == result.reason] + [result.reason]

    async def _keep_rate(self, site: str) -> None:
        if rate := self.rate or (None if is_loopback(urlsplit(site).hostname or "") else GENTLE_RATE):
            start = max(self._next_start, time.monotonic())
            self._next_start = start + 60 / rate
            with suppress(TimeoutError):
                await asyncio.wait_for(self.has_stopped.wait(), start - time.monotonic())


def _record_names(workflow: Workflow) -> list[str]:
    """Returns the parameters that identify a row's record. Rows with the same values in them run one after the other.

    A row that adds a record, or only reads, waits only for an identical row.
    """
    proofs = [check for step in workflow.writes for check in proof_of(workflow, step) if check.is_proof]
    if not workflow.writes or any(map(_adds_a_record, proofs)):
        return list(workflow.parameters)
    in_proofs = [text for check in proofs for text in _what_finds_the_record(check)]
    in_steps = [text for step in walk(workflow.steps) for text in (step.open, step.click, step.in_)]
    return _parameters_in(in_proofs, workflow) or _parameters_in(in_steps, workflow)


def _parameters_in(texts: list[str | None], workflow: Workflow) -> list[str]:
    return sorted({name for text in texts for name in template.names(text or "")} & {*workflow.parameters})


def _what_finds_the_record(check: Check) -> list[str | None]:
    if isinstance(backend := check.backend, Backend):
        # Without `has`, the fields of `one` also hold the new values.
        return [backend.address, *(backend.fields.values() if backend.has or backend.none else ())]
    return [check.load, check.one, check.none]


def _adds_a_record(check: Check) -> bool:
    count = check.backend.count if isinstance(check.backend, Backend) else check.count
    return bool(check.created) or count in ("one_more", "more")
