"""The fields that a workflow only checks. They identify the record, so an agent may not edit them."""

from dataclasses import dataclass, field

from wellworn.agent.page_text import Element
from wellworn.core.page.snapshot import lineage
from wellworn.core.workflow import template
from wellworn.core.workflow.coverage import names_the_record, record_keys
from wellworn.core.workflow.model import Check, Workflow
from wellworn.core.workflow.target import parse_target
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.walk import names_in, parts


@dataclass
class CheckedFields:
    workflow: Workflow
    values: Values
    _own: set[tuple[str, str]] = field(default_factory=set)  # fields that were empty until the agent typed

    def objection(self, element: Element, text: str) -> str | None:
        """Returns why the agent may not enter `text` here, or None.

        A redesign may rename the field, so there are three ways to recognise it.
        """
        node, place = element.node, (element.frame.url, element.node.get("n", ""))
        if any(outer.get("role") in ("searchbox", "search") for outer in lineage(node)):
            return None
        if not node.get("value"):
            self._own.add(place)
        is_filled_in = place not in self._own
        if self._is_checked(element) or (is_filled_in and (self._is_sent_as_key(element) or self._is_a_key(text))):
            return (
                f"{element.words} says which record this is, and the workflow does not change it. "
                "If this is the wrong record, find the right one, or call give_up."
            )
        return None

    def _is_checked(self, element: Element) -> bool:
        checks = [part for _, part in parts(self.workflow.steps) if isinstance(part, Check)]
        targets = [parse_target(check.value or "") for check in checks if names_the_record(self.workflow, check)]
        known = [target.split_frame()[0] for target in targets if set(target.names()) <= self.values.keys()]
        return any(element.node in element.page.find(target, self.values) for target in known)

    def _is_sent_as_key(self, element: Element) -> bool:
        name, keys = element.node.get("field", ""), record_keys(self.workflow)
        return any(names_in(sends.texts(name)) & keys for write in self.workflow.writes for sends in write.sends)

    def _is_a_key(self, text: str) -> bool:
        keys = (str(self.values[name]) for name in record_keys(self.workflow))
        return any(template.squeeze(key).casefold() == template.squeeze(text).casefold() for key in keys)
