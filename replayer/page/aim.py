"""What a look for a target found, and what that tells of the run's values."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal
from urllib.parse import urlsplit

from playwright.async_api import Frame

from wellworn.core.run_errors import NeedsBrowser, RunStopped
from wellworn.core.workflow import template
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import RunValues, Values

Mode = Literal["look", "read", "point", "focus", "type", "select"]
PageAnswer = dict[str, Any]


@dataclass
class Aim:
    """A target that is ready for its action."""

    drawn_in: Frame | None
    target: Target
    answer: PageAnswer

    @property
    def frame(self) -> Frame:
        if self.drawn_in is None:
            raise NeedsBrowser
        return self.drawn_in

    def text(self, values: Values) -> str:
        """The target's value. For `text "Total: ${*}"`, only the part that the wildcard matches."""
        own = replace(self.target, after=None, under=None).templates()
        shown = [self.answer["value"], *self.answer["pieces"]]
        parts = (template.extract(text, values, piece) for text in own for piece in reversed(shown))
        return next(filter(None, parts), self.answer["value"])

    def refuse_other_spacing(self, values: Values) -> None:
        """Several spaces count as one, except where the page shows them as they are."""
        spaced = self.answer.get("spaced", [])
        for asked in (str(values[name]).strip() for name in self.target.names() if name in values):
            alike = [text for text in spaced if template.squeeze(text) == template.squeeze(asked)]
            if alike and re.findall(" +", asked) not in (re.findall(" +", text) for text in alike):
                stop = RunStopped("no_match", f"The page has {alike[0]!r}, with other spaces than {asked!r}.")
                stop.matches = "none"
                raise stop

    def note_record_ids(self, values: RunValues) -> None:
        for name in self.target.names():
            values.add_ids(name, self.answer["ids"])
        # The link on a record's name may end in a slug, which has a digit for some records only.
        for name in self.target.alone().names() if self.answer.get("link") else ():
            values.add_ids(name, list(filter(None, urlsplit(self.answer["link"]).path.split("/")))[-1:])

    def note_option_ids(self, values: RunValues) -> None:
        for name, value in values.items():
            items = [value] if isinstance(value, str) else [item for item in value if isinstance(item, str)]
            for item in items:
                values.add_ids(name, self.answer["chosen"].get(template.squeeze(item), []))
