"""Menus, tabs and dialogs that are in a page's HTML, and that a click or a hover only shows."""

from dataclasses import dataclass
from typing import cast

from wellworn.core.page.snapshot import Node, lineage
from wellworn.core.workflow.model import Step
from wellworn.replayer.direct.controls import BOXES, BUTTONS
from wellworn.replayer.direct.document import Document
from wellworn.replayer.direct.forms import Form
from wellworn.replayer.direct.offers import Offers, in_attributes
from wellworn.replayer.direct.roles import looks_of, type_of

_NAMING_AN_ID = ("aria-controls", "aria-owns", "popovertarget", "commandfor")
_NAMING_IT = f"//*[@*[. = concat('#', $id)] or {' or '.join(f'@{key} = $id' for key in _NAMING_AN_ID)}]"


@dataclass(frozen=True)
class Opener:
    step: Step
    element: Node
    document: Document
    parts: list[Node]  # what it shows

    @classmethod
    def open(cls, step: Step, element: Node, document: Document) -> "Opener":
        """Shows the parts that the element names, or else the hidden one that follows it."""
        texts = {key: str(text) for key, text in element.items()}
        ids = [text.removeprefix("#") for key, text in texts.items() if text.startswith("#") or key in _NAMING_AN_ID]
        parts = [document.page.by_id[one] for one in ids if one and one in document.page.by_id]
        if summary := [one for one in lineage(element) if one.tag == "summary"]:
            parts = lineage(summary[0])[1:2]
        parts = parts or _hidden_behind(element, document)
        for link in (link for part in parts for link in part.iter("a") if "href" not in link.attrib):
            link.set("href", "#")  # a script gives it its address as the part opens
        document.reveal(parts)
        return cls(step, element, document, parts)

    @property
    def offers(self) -> Offers:
        """A script often copies these into the dialog."""
        return {f"{self.step}: {name}": text for name, text in in_attributes(self.element, self.document).items()}

    def has_shown(self, element: Node) -> bool:
        return any(one in self.parts for one in lineage(element))

    def leaves_the_record_to_a_script(self, control: Node) -> bool:
        """Whether the step picks a record, and the control serves other records too, as one dialog for a list does."""
        if not (self.step.target and self.step.target.names()):
            return False
        own = [record_around(self.element), *(part for part in self.parts if self._is_its_own(part))]
        return not any(one in own for one in lineage(control))

    def may_fill_in(self, form: Form) -> bool:
        """Whether it shows a field that no step has set, and the HTML has none of the record's texts for its fields."""
        held = self.document.page.controls
        shown = filter(self.has_shown, form.controls)
        fields = [one for one in shown if type_of(one) not in (*BUTTONS, "hidden", "file")]
        typed = [one for one in fields if type_of(one) not in (*BOXES, "select")]
        if any(one.get("value") or one.text for one in typed):
            return False
        return any(one not in held.texts and one not in held.ticks and one not in held.choices for one in fields)

    def _is_its_own(self, part: Node) -> bool:
        if not part.get("id") or record_around(self.element) in lineage(part):
            return True
        if not any(map(str.isdigit, part.get("id", ""))):  # the other records of a list may lack the button
            return False
        naming = cast(list[Node], self.document.html.xpath(_NAMING_IT, id=part.get("id", "")))
        return all(one is self.element or part in lineage(one) for one in naming)


def _hidden_behind(element: Node, document: Document) -> list[Node]:
    following = element.getnext()
    if following is None or following.tag in ("tr", "li"):  # that is another record
        return []
    return [following] if "aria-haspopup" in element.attrib or document.page.node(following) is None else []


def behind_editors(document: Document) -> list[Node]:
    """The text areas that a script hides, to draw an editor in their place."""
    unseen = (one for one in document.html.iter("textarea") if document.page.node(one) is None)
    return [one for one in unseen if not looks_of(one).is_hidden]


def record_around(element: Node) -> Node:
    """The row or item around the element, or else the element."""
    line = lineage(element)
    return next((one for one in line if one.get("role", one.tag) in ("tr", "li", "row", "listitem")), element)
