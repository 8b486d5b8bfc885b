"""Moves the tab away from the error page after a write, when the write was proved and the task goes on."""

from dataclasses import dataclass

from wellworn.core.result import Entry
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.model import HERE, Check, Step
from wellworn.replayer.page.actions import address_of
from wellworn.replayer.page.finder import FIRST_LOOK_S, Finder
from wellworn.replayer.writes.reply import Reply


@dataclass(frozen=True)
class Recovery:
    addresses: list[str]
    is_guess: bool  # only the reply could have named the right page

    @classmethod
    def after(cls, step: Step, checks: list[Check], entry: Entry, replies: list[Reply], finder: Finder) -> "Recovery":
        addresses = [check.url for check in step.after if check.url]
        stated = [url for url in addresses if "*" not in url and not template.needs_an_id(url)]
        if stated or entry.created:
            return cls([entry.created or address_of(stated[0], finder)], is_guess=False)
        lists = [address_of(check.load, finder) for check in checks if check.load and check.load != HERE]
        return cls(list(dict.fromkeys([entry.page, *lists])), is_guess=any(reply.is_page for reply in replies))

    async def lead_to(self, step: Step, finder: Finder) -> None:
        """Opens the first page on which the step can be done."""
        if self.is_guess and step.read:  # on another page, the same target may show another value
            raise RunStopped("unreachable", "The write was proved, but the page after it did not load.")
        for address in self.addresses:
            await finder.tabs.open(address)
            if step.target is None or await finder.shows(step.target, FIRST_LOOK_S):
                return
