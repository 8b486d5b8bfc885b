"""Checks a page at which the agent points as the list that now shows a write's record."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from urllib.parse import parse_qsl, quote, quote_plus, unquote_plus, urlsplit

from wellworn.agent.executor import Executor
from wellworn.agent.policy import LONGEST_ADDRESS
from wellworn.agent.tools import Outcome, Refusal
from wellworn.core.page.snapshot import Node, Snapshot, lineage
from wellworn.core.result import Entry
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.coverage import record_keys
from wellworn.core.workflow.model import Check, Workflow
from wellworn.core.workflow.target import ANY_PAGER, RECORD_ROLES, Target, parse_target
from wellworn.core.workflow.template import Values
from wellworn.replayer.writes.proof import ProofContext

_NOT_STORED = re.compile(r"(?i)draft|trash|\bbin\b|deleted|outbox|unsent|fail|error|pending|preview|review")


@dataclass(frozen=True)
class _Sighting:
    record: Target
    has: dict[str, str]
    node: Node


def can_hold_elsewhere(proof: Check, workflow: Workflow) -> bool:
    """False if only the proof's own page says that the write was made, as where a record was moved to an archive."""
    if not proof.one:
        return bool(proof.one_more)
    record, keys = parse_target(proof.one), record_keys(workflow)
    shown = [*record.holding, *proof.has.values()]
    shows_a_change = any(set(template.names(text)) - keys for text in shown)
    return shows_a_change or bool(proof.has) or record.scope is not None or record.under is not None


@dataclass
class Pointing:
    executor: Executor
    proof: Check
    entry: Entry
    supplied: list[str]  # what the agent has typed or opened
    found: Check | None = None

    async def point(self) -> Outcome:
        """Accepts the page if one record shows all the values, also on a fresh load."""
        await self.executor.look()
        outline = self.executor.outline
        sighting = next(self._sightings(outline.pages[0]), None) if outline.pages else None
        if sighting is None:
            raise self._refusal("no row or item of this page shows all of the write's values")
        if objection := self._objection(outline.pages[0], sighting):
            raise self._refusal(objection)
        keys = {"load": self._address(outline.url), "has": sighting.has, "next": self.proof.next and ANY_PAGER}
        keys |= self.proof.model_dump(include={"value", "equals"})
        check = Check.model_validate(keys | {self.proof.count: str(sighting.record)})
        if doubt := await self._doubt(check):
            raise self._refusal(f"on a fresh load, {doubt}")
        self.found = check
        return Outcome("Found.", ends=True)

    def _refusal(self, why: str) -> Refusal:
        """It names the page, so that the loop does not take a try on another page for a repeat."""
        path = urlsplit(self.executor.outline.url)._replace(scheme="", netloc="").geturl()
        return Refusal(self.executor.policy.masker.text(f"{path[:LONGEST_ADDRESS]} was not accepted: {why}."))

    def _sightings(self, page: Snapshot) -> Iterator[_Sighting]:
        """The record as the workflow's proof describes it, and then as any row or item. It is matched as a count is."""
        finder, in_parts = self.executor.session.finder, bool(self.proof.one_more)
        own = parse_target(self.proof.one_more or self.proof.one or "")
        # Where the record stands, as in the list "Done", may be what proves the write.
        own = own if self.proof.one else Target(own.kind, own.name, own.holding, places=own.places)
        wanted = (*own.holding, *self.proof.has.values())
        options = [(own, self.proof.has)] if own.holding else []
        name = None if own.kind == "css" else own.name
        options += [(replace(own, kind=kind, name=name, holding=wanted, places=()), {}) for kind in RECORD_ROLES]
        for record, has in options if wanted else ():
            patterns = finder.patterns(has, in_any_case=in_parts)
            for node in page.matching(record.query(finder.values, in_parts=in_parts)):
                if page.row_has(node, patterns):
                    yield _Sighting(record, has, node)

    def _objection(self, page: Snapshot, seen: _Sighting) -> str | None:
        is_searched = self._may_be_an_echo((*seen.record.holding, *seen.has.values()))
        texts = [*_words_of(self.executor.outline.url), *_titles_over(page, seen.node)]
        # A search may look in all folders, and then the row itself names its folder.
        if self._speak_of_unfinished_records([*texts, page.text(seen.node)] if is_searched else texts):
            return "what such a page lists has not been stored for good"
        # Recent searches and "No results for …" do not stand under the headers of the workflow's own list.
        has_own_columns = bool(seen.has) or any(place.kind == "column" for _, place in seen.record.places)
        if is_searched and not has_own_columns:
            return "the site was given these values, and may only be repeating them"
        return None

    def _speak_of_unfinished_records(self, texts: list[str]) -> bool:
        """The run's values say nothing of that, nor does a word that the proof's own page had."""
        told = " ".join(_unless_a_value(text, self.executor.session.values) for text in texts)
        usual = " ".join([*_words_of(self.proof.load or ""), *self.proof.shows])
        return bool({*_NOT_STORED.findall(told.lower())} - {*_NOT_STORED.findall(usual.lower())})

    async def _doubt(self, check: Check) -> str | None:
        prover = self.executor.session.prover
        if check.one:
            return await prover.poll([check], ProofContext.of(self.entry), 0, live=False)
        # The count before the write is another list's, so no number proves anything here. The same one speaks against.
        try:
            count = (await prover.read(check, self.entry.page, None)).count
        except RunStopped as stop:
            return f"the page could not be read: {stop.message.rstrip('.')}"
        if count and count == self.entry.baseline[0]:
            return f"there are {count} such records, as there were before the write"
        return None if count else "there is no such record"

    def _may_be_an_echo(self, wanted: tuple[str, ...]) -> bool:
        """Whether the page may only repeat what the agent typed, as in "No results for …" or recent searches."""
        given = [text.removeprefix(self.executor.session.workflow.site) for text in self.supplied]
        given.append(urlsplit(self.executor.outline.url).query)
        told = template.squeeze(" ".join(f"{text} {unquote_plus(text)}" for text in given)).casefold()
        values = (template.render(text, self.executor.session.values) for text in wanted if template.names(text))
        return all(template.squeeze(value).casefold() in told for value in values)

    def _address(self, url: str) -> str:
        workflow, values = self.executor.session.workflow, self.executor.session.values
        slots = {
            spell(value): template.slot(name)
            for name in workflow.parameters
            if isinstance(value := values.get(name), str) and value
            for spell in (quote_plus, lambda text: quote(text, safe=""))
        }
        parts = re.split("([/?&=])", template.escape(url.removeprefix(workflow.site.rstrip("/"))))
        return "".join(slots.get(part, part) for part in parts)


def _words_of(url: str) -> list[str]:
    """A folder may be named in the path, the query or the fragment. The host names none."""
    parts = urlsplit(url)
    return [unquote_plus(parts.path), unquote_plus(parts.fragment), *(value for _, value in parse_qsl(parts.query))]


def _titles_over(page: Snapshot, record: Node) -> list[str]:
    """The page's title, and the last heading before the record that is not a side bar's or another record's."""
    before = takewhile(lambda node: node is not record, page.root.iter())
    headings = [one for one in before if one.get("tag") == "h2" and not any(map(_is_beside_the_list, lineage(one)))]
    titles = [node for node in page.root.iter() if node.get("tag") == "h1"]
    return [node.get("name", "") for node in (*titles, *headings[-1:])]


def _is_beside_the_list(node: Node) -> bool:
    return node.get("role") in ("navigation", "complementary", *RECORD_ROLES)


def _unless_a_value(text: str, values: Values) -> str:
    """Takes out a value such as "Budget review". A value that is just "Drafts" could hide the folder's name."""
    for value in values.values():
        if isinstance(value, str) and len(value.split()) > 1:
            text = text.replace(value, " ")
    return text
