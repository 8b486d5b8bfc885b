"""Leads the tab off the error page that a write left, where the write was proved and the task goes on."""

from dataclasses import dataclass

from wellworn.core.formats.result import Entry
from wellworn.core.formats.workflow import HERE, Check, Step

from .actions import address_of
from .finder import FIRST_LOOK_S, Finder
from .guard import Reply
from .stop import Stop


@dataclass(frozen=True)
class WayBack:
    addresses: list[str]
    is_guess: bool  # the reply would have said where to go

    @classmethod
    def after(cls, step: Step, checks: list[Check], entry: Entry, replies: list[Reply], finder: Finder) -> "WayBack":
        stated = [check.url for check in step.after if check.url and "*" not in check.url and "|id" not in check.url]
        if stated or entry.created:
            return cls([entry.created or address_of(stated[0], finder)], is_guess=False)
        lists = [address_of(check.load, finder) for check in checks if check.load and check.load != HERE]
        return cls(list(dict.fromkeys([entry.page, *lists])), is_guess=any(reply.is_page for reply in replies))

    async def lead_to(self, step: Step, finder: Finder) -> None:
        """Opens the first page on which the step can be made."""
        if self.is_guess and step.read:  # on another page, the same target may show another value
            raise Stop("unreachable", "The write was proved, but the page that it leads to never came.")
        for address in self.addresses:
            await finder.tabs.open(address)
            if step.target is None or await finder.shows(step.target, FIRST_LOOK_S):
                return
