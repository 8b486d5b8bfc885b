"""What a page's fields hold: as its HTML says, or as the steps have set them."""

import re
from itertools import pairwise

from playwright.async_api import FilePayload

from wellworn.core.page.snapshot import Node
from wellworn.core.workflow.template import squeeze
from wellworn.replayer.direct.roles import is_a_list_box, type_of

BOXES = ("checkbox", "radio")
BUTTONS = ("submit", "button", "reset", "image")
_INDENT = re.compile(r"^(?:(?:[|·»›↳→└├│─—–-]+ )+|[↳└├│─]+)(?=[^\W\d_])")


class Controls:
    def __init__(self) -> None:
        self.texts: dict[Node, str] = {}
        self.ticks: dict[Node, bool] = {}
        self.choices: dict[Node, list[Node]] = {}
        self.files: dict[Node, list[FilePayload]] = {}

    def text(self, field: Node) -> str:
        if field in self.texts:
            return self.texts[field]
        if field.tag == "textarea":
            return re.sub("\r\n?", "\n", field.text or "")
        text = field.get("value", "")
        return text if type_of(field) == "hidden" else re.sub("[\r\n]", "", text)

    def is_ticked(self, box: Node) -> bool:
        if box in self.ticks or "checked" not in box.attrib:
            return self.ticks.get(box, False)
        if type_of(box) != "radio" or not box.get("name"):
            return True
        around = next(box.iterancestors("form"), box.getroottree().getroot())
        marked = [one for one in around.iterfind(".//input[@checked]") if one.get("name") == box.get("name")]
        return box is marked[-1]  # of a group, only one can be ticked

    def chosen(self, select: Node) -> list[Node]:
        if select in self.choices:
            return self.choices[select]
        marked = select.findall(".//option[@selected]")
        if "multiple" in select.attrib:
            return marked
        if marked or is_a_list_box(select):
            return marked[-1:]
        return next(([option] for option in select.iter("option") if not is_disabled(option)), [])

    def shown_value(self, element: Node) -> str | None:
        """The field's value as a person sees it. None if the element is not a field."""
        if element.tag == "select":
            return ", ".join(sorted(map(label_of, self.chosen(element))))
        if element.tag == "input" and type_of(element) in BOXES:
            return "checked" if self.is_ticked(element) else "unchecked"
        if element in self.files:
            return ", ".join(file["name"] for file in self.files[element])
        if state := element.get("aria-checked") or element.get("aria-pressed"):
            return "checked" if state == "true" else "unchecked"
        if element.tag in ("input", "textarea") and type_of(element) not in BUTTONS:
            return self.text(element)
        return None


def label_of(option: Node) -> str:
    return squeeze(option.get("label") or _text_of(option))


def short_label_of(option: Node) -> str:
    """Without the dashes that indent it in a tree, as `labelOfOption` in fields.js gives it."""
    label = label_of(option)
    bare = _INDENT.sub("", label)
    if bare == label or re.search("[-–—] ?$", label):
        return label
    others = (one for one in next(option.iterancestors("select"), option).iter("option") if one is not option)
    return label if any(_INDENT.sub("", label_of(one)) == bare for one in others) else bare


def labels_of(option: Node) -> set[str]:
    return {label_of(option), short_label_of(option)}


def value_of(choice: Node) -> str:
    """What an option or a ticked box is sent as."""
    return choice.get("value", _text_of(choice) if choice.tag == "option" else "on")


def is_disabled(control: Node) -> bool:
    """A disabled fieldset does not disable what is in its first legend."""
    line = [control, *control.iterancestors()]
    return "disabled" in control.attrib or any(
        outer.tag in ("fieldset", "optgroup") and "disabled" in outer.attrib and inner is not outer.find("legend")
        for inner, outer in pairwise(line)
    )


def _text_of(option: Node) -> str:
    return re.sub("[ \t\n\r\f]+", " ", "".join(map(str, option.itertext()))).strip(" ")
