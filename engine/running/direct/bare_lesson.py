"""Watches a row in the browser, to learn how similar rows can be made of the site's data alone."""

from contextlib import suppress

from playwright.async_api import Error as PlaywrightError

from wellworn.core.masking import without_address_tokens
from wellworn.core.result import Result
from wellworn.core.run_errors import NeedsBrowser, RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.request import origin
from wellworn.engine.running.attempt import Attempt
from wellworn.engine.running.direct.standing import Standing, StandingFile
from wellworn.engine.running.direct.warm_site import WarmSite
from wellworn.replayer.bare.drafting import Draft
from wellworn.replayer.bare.kept import Kept, headers_of_reads, is_a_credential, parts_to_keep
from wellworn.replayer.bare.page_reads import PageReads
from wellworn.replayer.bare.pages import page_of
from wellworn.replayer.bare.reads import Reader
from wellworn.replayer.bare.recipe import Recipe, Rules, kind_of_row
from wellworn.replayer.bare.replay import cookies_of_the_page, proof_held_before
from wellworn.replayer.bare.sources import Supply
from wellworn.replayer.bare.traffic import Traffic
from wellworn.replayer.bare.traits import refuse_if_against_rules, rules_of_field, traits_of
from wellworn.replayer.direct.constraints import UnfamiliarRow
from wellworn.replayer.direct.recipe import is_navigation
from wellworn.replayer.page.tabs import FrameGone
from wellworn.replayer.writes.exchange import WireReply, WireRequest

MOST_CALLS = 8


class BareLesson:
    """The first row of a kind drafts a recipe. Later rows make its reads just before their write, and test it."""

    def __init__(self, attempt: Attempt, run: str, warm: WarmSite, file: StandingFile) -> None:
        self._attempt, self._job, self._session = attempt, attempt.job, attempt.session
        self._run, self._warm, self._file = run, warm, file
        self._kind = kind_of_row(self._job.workflow, self._job.values)
        self._known = file.read().bare.get(self._kind)
        self._traffic = Traffic(attempt.context, self._session)
        self._supply = Supply(self._session.values, {}, {})
        self._rules: Rules = {}
        self._last_step: Step | None = None
        self._why_unread: str | None = "The row did not reach its write."
        client = self._session.guard.sender.client
        self._other_look, self._other_note = attempt.before_step, client.on_exchange
        attempt.before_step, client.on_exchange = self._look, self._note_exchange

    @property
    def has_a_scripts_write(self) -> bool:
        return self._traffic.write is not None and not is_navigation(self._traffic.write)

    def _note_exchange(self, request: WireRequest, reply: WireReply) -> None:
        self._other_note(request, reply)
        self._traffic.note_exchange(request)

    async def _look(self, step: Step) -> None:
        finder, last = self._session.finder, self._last_step
        if self._other_look:
            await self._other_look(step)
        if last and last.fill and last.target and template.names(str(last.with_)):
            with suppress(RunStopped, PlaywrightError, FrameGone):  # the field has gone
                self._rules[str(last.with_)] = await rules_of_field(finder, last.target)
        if self._traffic.is_opening and not (finder.signing_in or step.open):
            with suppress(RunStopped, PlaywrightError):  # so that what the page loads is not put down to this step
                await finder.rest()
        self._last_step = None if finder.signing_in else step
        if step.irreversible:
            await self._read_as_a_bare_row_would()
        self._traffic.note_step(step)

    async def _read_as_a_bare_row_would(self) -> None:
        try:
            await self._session.finder.rest()
            self._supply.cookies = await cookies_of_the_page(self._session.guard.sender.client)
            reads = [read for read in self._known.reads if not read.is_call] if self._known else []
            await Reader.beside(self._session.prover.data).fill(self._supply, reads)
            self._why_unread = None
        except (RunStopped, PlaywrightError) as stop:  # the row goes on in the browser, and teaches nothing
            self._why_unread = stop.message

    async def look_back(self) -> None:
        await self._traffic.close()
        with suppress(PlaywrightError):  # the task is done, and must not fail for this
            await self._warm.take_from(self._attempt.context)

    async def learn(self, result: Result, *, surprise: str, is_routine_check: bool) -> str | None:
        """Returns why the row did not match, or None. `surprise` is why the row went to the browser."""
        await self._traffic.close()
        if result.healed:
            return self._file.note_mismatch(self._job, "A target was healed. Use the repaired workflow.", bars=False)
        try:
            if result.status == "succeeded" and self._traffic.write:
                return await self._learn_from(self._traffic.write, surprise, is_routine_check)
            self._refuse_if_it_would_have_gone_out(result)
        except NeedsBrowser as stop:
            bars = not (isinstance(stop, UnfamiliarRow) or (self._known and self._traffic.has_login))
            return self._file.note_mismatch(self._job, stop.message, bars=bars)
        return None

    def _refuse_if_it_would_have_gone_out(self, result: Result) -> None:
        if self._known and not self._why_unread and not result.writes and result.cause in ("changed", "refused"):
            refuse_if_against_rules(self._known.rules, self._session.values)
            raise NeedsBrowser(f"The page did not send a row, although its fields allow the values: {result.reason}")

    async def _learn_from(self, write: WireRequest, surprise: str, was_check: bool) -> str | None:
        job, session, warm = self._job, self._session, self._warm
        agent = {"User-Agent": write.header("user-agent") or ""}
        try:
            program = await warm.program(page_of(session.finder), warm.client(job.settings.patience, agent), anew=True)
        except NeedsBrowser as stop:
            raise UnfamiliarRow(stop.message) from None
        with self._file.changing() as standing:
            if standing.is_barred or warm.scripts.may_be_newer:  # another worker barred it, or the scripts changed
                return None
            recipe, why_anew = self._recipe_after(write, standing)
            traits = traits_of(job.workflow, recipe, self._supply, session.prover.record_to_edit, program)
            standing.site, standing.headers = job.workflow.site, agent
            standing.last_surprise = job.masker.text(why_anew or surprise)
            standing.bare[self._kind] = recipe
            standing.familiar.learn(traits, is_new_row=job.request not in standing.rows)
            standing.note_match(job.request, self._run, is_proving=not proof_held_before(session), was_check=was_check)
        return why_anew

    def _recipe_after(self, write: WireRequest, standing: Standing) -> tuple[Recipe, str | None]:
        """The recipe that fits all rows so far, and why it must be earned anew, if so. Raises NeedsBrowser."""
        job, recipe, why = self._job, standing.bare.get(self._kind), self._why_unread
        if recipe and not (self._known and self._known.born == recipe.born):
            raise UnfamiliarRow("Another worker has just begun to learn this kind of row.")
        if recipe and why and not standing.why_not_earned():
            raise UnfamiliarRow(why)
        page = PageReads(job.workflow, self._session.values, job.masker)
        for exchange in self._traffic.exchanges:
            page.add(exchange)
        asked = [exchange.request for exchange in self._traffic.exchanges]
        if recipe is None or why:
            recipe = Draft(write, page, self._supply, asked).recipe(self._run)
            recipe.referer = without_address_tokens(write.header("referer") or "")
        self._supply.kept = parts_to_keep(recipe, write, asked)
        recipe.narrow(write, self._supply)
        recipe.refuse_if_unexplained(job.workflow, job.values)
        if recipe.referer != write.header("referer") and recipe.referer:
            recipe.referer = f"{origin(job.workflow.site)}/"
        changes = [self._take_calls(recipe, page), self._take_rules(recipe), self._take_kept(recipe)]
        if recipe.born != self._run and (why := next(filter(None, changes), None)):
            recipe.born = self._run
        return recipe, why

    def _take_calls(self, recipe: Recipe, page: PageReads) -> str | None:
        """A page may make a call after a pause, and so only in some rows. A bare row makes them all."""
        calls = {found.read.name: found for found in page.found if found.read.is_call}
        self._supply.records |= {name: found.record for name, found in calls.items()}
        known = {read.name for read in recipe.reads}
        new = [found.read for name, found in calls.items() if name not in known]
        recipe.reads += new
        if any(source.name not in known for read in new for source in read.ids.values()) or (
            sum(read.is_call for read in recipe.reads) > MOST_CALLS
        ):
            raise NeedsBrowser("Before the write, the page makes calls that differ from row to row.")
        return "The page has made a new call before the write." if new else None

    def _take_rules(self, recipe: Recipe) -> str | None:
        changed = [typed for typed, rules in self._rules.items() if recipe.rules.get(typed) != rules]
        recipe.rules |= self._rules
        return f"The rules of the field for {changed[0]} have changed." if changed else None

    def _take_kept(self, recipe: Recipe) -> str | None:
        """A token may be renewed, if the page's reads or a login show that. Nothing else may change between rows."""
        of_reads = headers_of_reads(self._job.workflow, recipe, self._session.guard.handed)
        before: Kept = self._warm.kept
        now = self._supply.kept | of_reads
        self._warm.keep(now)
        renewed = {name for name in of_reads if is_a_credential(name.partition(" of ")[0])}
        changed = [name for name in now.keys() - renewed if before.get(name, now[name]) != now[name]]
        return f"The page has changed {changed[0]}." if changed and not self._traffic.has_login else None
