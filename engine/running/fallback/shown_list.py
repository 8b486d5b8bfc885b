"""The page at which the agent points, and the signs that a count on it would prove nothing."""

import re
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import parse_qsl, quote, quote_plus, unquote_plus, urlsplit

from wellworn.agent.executor import Executor
from wellworn.agent.policy import LONGEST_ADDRESS
from wellworn.agent.tools import Refusal
from wellworn.core.masking import without_address_tokens
from wellworn.core.page.snapshot import Node, Snapshot, lineage
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Backend, Check, Workflow
from wellworn.core.workflow.target import RECORD_ROLES, Target
from wellworn.core.workflow.template import Values

_NOT_STORED = re.compile(r"(?i)draft|trash|\bbin\b|deleted|outbox|unsent|fail|error|pending|preview|review")
_NOT_FOR_GOOD = "what such a page lists has not been stored for good"


@dataclass
class ShownList:
    executor: Executor
    proof: Check  # as the workflow has it
    supplied: list[str]  # what the agent has typed or opened

    def __post_init__(self) -> None:
        outline, session = self.executor.outline, self.executor.session
        if not outline.pages:
            raise Refusal("The page does not answer.")
        self.url, self.page = outline.url, outline.pages[0]
        self.workflow: Workflow = session.workflow
        self.values: Values = session.values

    def refusal(self, why: str) -> Refusal:
        """It names the page, so that the loop does not take a try on another page for a repeat."""
        path = urlsplit(self.url)._replace(scheme="", netloc="").geturl()
        return Refusal(self.executor.policy.masker.text(f"{path[:LONGEST_ADDRESS]} was not accepted: {why}."))

    def refuse_unless_stored(self, node: Node | None) -> None:
        """`node` is one of the list's records."""
        if self.names_unfinished_records(self.url, *_titles_over(self.page, node)):
            raise self.refusal(_NOT_FOR_GOOD)

    def refuse_if_searched(self, record: Target, has: dict[str, str], its_text: str = "") -> None:
        """A page that was given all the values must show more than them."""
        if not self._may_be_an_echo((*record.holding, *has.values())):
            return
        if self.names_unfinished_records("", its_text):  # a search may look in all folders, and a row names its own
            raise self.refusal(_NOT_FOR_GOOD)
        # Recent searches and "No results for …" do not stand under the headers of the workflow's own list.
        if not (has or any(place.kind == "column" for _, place in record.places)):
            raise self.refusal("the site was given these values, and may only be repeating them")

    def refuse_unless_as_general(self, old_address: str, address: str) -> None:
        """The list of one project must not become the list of all runs."""
        for name in set(template.names(old_address.partition("?")[0])) - set(template.names(address)):
            raise self.refusal(f"the old list depended on {name}, and this address does not hold it")

    def names_unfinished_records(self, url: str, *titles: str) -> bool:
        """The run's values say nothing, nor does a word that the proof's own page had."""
        told = " ".join(_unless_a_value(text, self.values) for text in (*_words_of(url), *titles))
        old = self.proof.backend.address if isinstance(self.proof.backend, Backend) else self.proof.load
        usual = " ".join([*_words_of(old or ""), *self.proof.shows])
        return bool({*_NOT_STORED.findall(told.lower())} - {*_NOT_STORED.findall(usual.lower())})

    def address(self, url: str) -> str:
        """The address as a template, for any run."""
        if self.executor.policy.masker.text(url) != url or without_address_tokens(url) != url:
            raise self.refusal("its address holds a token, so no later run could load it")
        slots = {
            spell(value): template.slot(name)
            for name, value in reversed([*self.values.items()])
            if isinstance(value, str) and value and name not in self.workflow.secrets
            for spell in (quote_plus, lambda text: quote(text, safe=""))
        }
        parts = re.split("([/?&=])", template.escape(url.removeprefix(self.workflow.site.rstrip("/"))))
        return "".join(slots.get(part, part) for part in parts)

    def _may_be_an_echo(self, wanted: tuple[str, ...]) -> bool:
        """Whether the page may only repeat what the agent typed, as in "No results for …" or recent searches."""
        given = [text.removeprefix(self.workflow.site) for text in self.supplied]
        given.append(urlsplit(self.url).query)
        told = template.squeeze(" ".join(f"{text} {unquote_plus(text)}" for text in given)).casefold()
        values = (template.render(text, self.values) for text in wanted if template.names(text))
        return all(template.squeeze(value).casefold() in told for value in values)


def _words_of(url: str) -> list[str]:
    """A folder may be named in the path, the query or the fragment. The host names none."""
    parts = urlsplit(url)
    return [unquote_plus(parts.path), unquote_plus(parts.fragment), *(value for _, value in parse_qsl(parts.query))]


def _titles_over(page: Snapshot, record: Node | None) -> list[str]:
    """The page's title, and the last heading before the record that is not a side bar's or another record's."""
    record = next(iter(page.with_role("row")), None) if record is None else record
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
