"""The browser's tools. Each checks its permissions before anything happens."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import Error as PlaywrightError

from wellworn.agent.executor import SETTLE_S, SUGGEST_S, Executor, Perform
from wellworn.agent.page_text import Element
from wellworn.agent.page_view import PAGE_CHARACTERS
from wellworn.agent.policy import Prompt
from wellworn.agent.tools import Outcome, Refusal, Schema, Tool, arguments, text
from wellworn.core.masking import MARK
from wellworn.core.page.snapshot import Node, lineage
from wellworn.core.run_errors import RunStopped, first_line
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Dialog, Step
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.target import Target

REF = text("The element's ref, such as e12.", pattern=r"^e\d+$")
WRITES = {"writes": {"type": "boolean", "description": "This action makes the workflow's write."}}
_KEYS = (  # none of them reaches the clipboard
    r"^((Shift\+)?(Enter|Escape|Tab|Space|Backspace|Delete|Home|End|Arrow(Up|Down|Left|Right)|Page(Up|Down))"
    r"|Control\+(Enter|s))$"
)
_PLACEHOLDER = re.compile(r"\$\{(\w+)(\|totp)?\}")
_NO_SIGN_IN = re.compile(r"(?i)\b(delete|remove|save|change|update|disable|pay|buy|order|transfer)\b")
_NO_SIGN_IN_BUTTON = re.compile(r"(?i)\b(send|post|publish|add|create|invite|approve|register|sign ?up|join)\b")
_DIALOG = {
    "confirm": {"type": "boolean", "description": "Say yes to the question that the page will ask."},
    "answer": text("What to type into the prompt that the page will show."),
}


@dataclass(frozen=True)
class NamedRead:
    element: Element
    name: str


@dataclass
class BrowserTools:
    executor: Executor
    secrets: Collection[str]
    task_secrets: Collection[str] = ()  # those that the task itself enters, outside any login
    files: Collection[str] = ()  # the only files that may be uploaded
    keep: Callable[[NamedRead], Awaitable[None]] | None = None  # makes an output of what was read
    write: Perform | None = None  # makes the workflow's own write, if one is expected
    aim: Callable[[Element], Target] = lambda element: element.target
    objection: Callable[[Element, str], str | None] = lambda element, text: None  # why a field may not be edited
    entered: list[str] = field(default_factory=list)  # all that was typed, chosen, opened or clicked
    supplied: list[str] = field(default_factory=list)  # of those, what was typed or opened: the model's own words
    _sign_in_fields: set[tuple[str, str]] = field(default_factory=set)  # the fields that were given a secret

    def tools(self) -> list[Tool]:
        return browser_tools(lambda name: getattr(self, name), WRITES if self.write else {}, can_keep=bool(self.keep))

    async def open(self, url: str) -> Outcome:
        address = urljoin(self.executor.outline.url or self.executor.session.workflow.site, url)
        self._stay_on_site(address)
        if MARK.search(url) or _PLACEHOLDER.search(url):
            raise self._misuse("put a placeholder into an address")
        self._supply(address)
        return await self.executor.act(Step(open=template.escape(address)), f"open {address}")

    async def click(self, ref: str, how: str | None = None, **options: Any) -> Outcome:
        element = await self.executor.element(ref)
        for link in filter(None, (node.get("href") for node in lineage(element.node))):
            self._stay_on_site(link)
        self.entered.append(element.page.label(element.node))
        return await self._on(element, "click", {"how": how}, **options)

    async def fill(self, ref: str, text: str, **options: Any) -> Outcome:
        return await self._type(await self.executor.element(ref), "", text, options)

    async def append(self, ref: str, text: str, **options: Any) -> Outcome:
        element = await self.executor.element(ref)
        return await self._type(element, await self.executor.whole_text(element), text, options)

    async def _type(self, element: Element, kept: str, text: str, options: dict[str, Any]) -> Outcome:
        written = self._template(text)
        _require_text_field(element)
        slots = [slot for slot in template.slots(written) if slot.name in self.secrets]
        for slot in slots:
            self._admit_secret(element, slot)
        if element.node.get("type") == "password" and text and not slots:
            raise Refusal("A password is typed only as a secret's placeholder. The user gives one with --secret NAME.")
        typed = "" if slots else template.render(written, self.executor.session.values)
        self._admit_edit(element, typed)
        self._supply(typed)
        if name := element.node.get("field"):
            self.executor.policy.note_typed(name, typed)
        words = f" with {'its text and ' * bool(kept)}{_short(text)}"
        return await self._on(element, "fill", {"with": template.escape(kept) + written}, words, **options)

    async def select(self, ref: str, options: list[str], **rest: Any) -> Outcome:
        element = await self.executor.element(ref)
        if element.node.get("tag") != "select":
            raise Refusal(f"{element.words} is no native list. Click it, and then click the option.")
        self._admit_edit(element, ", ".join(options))
        self.entered += options
        chosen = {"with": [template.escape(option) for option in options]}
        return await self._on(element, "select", chosen, f" with {_short(', '.join(options))}", **rest)

    async def press(self, ref: str, key: str, **options: Any) -> Outcome:
        element = await self.executor.element(ref)
        if "value" in element.node.attrib and not re.search("Enter|Escape|Tab|Control", key):
            self._admit_edit(element, "")
        return await self._on(element, "press", {"press": key}, f" ({key})", **options)

    async def hover(self, ref: str) -> Outcome:
        return await self._on(await self.executor.element(ref), "hover", {})

    async def upload(self, ref: str, file: str, **options: Any) -> Outcome:
        given = [path for path in self.files if file in (path, Path(path).name)]
        if not given:
            self.executor.policy.note_breach("rules", f"The agent tried to upload {file}, which the user did not give.")
            raise Refusal(f"Only the user's files can be uploaded: {', '.join(self.files) or 'there are none'}.")
        self.entered.append(given[0])
        details = {"with": template.escape(given[0])}
        return await self._on(await self.executor.element(ref), "upload", details, f" with {file}", **options)

    async def tab(self, number: int) -> Outcome:
        return await self.executor.act(Step(tab=number), f"switch to tab {number}")

    async def back(self) -> Outcome:
        async def go_back(_: Step) -> None:
            try:
                await self.executor.session.finder.tabs.page.go_back(wait_until="domcontentloaded")
            except PlaywrightError as error:
                raise RunStopped("changed", f"The page before did not load: {first_line(error)}.") from None

        self.executor.policy.note_action("acting")  # the page that is left may send a write, as after a click
        return await self.executor.act(Step(open="/"), "go back", go_back)

    async def wait(self, seconds: float = 2) -> Outcome:
        return await self.executor.act(Step(open="/"), f"wait {seconds:g} s", lambda _: asyncio.sleep(seconds))

    async def scroll(self, direction: str = "down", ref: str | None = None) -> Outcome:
        element = await self.executor.element(ref) if ref else None

        async def wheel(step: Step) -> None:
            page = self.executor.session.finder.tabs.page
            size = page.viewport_size or {"width": 800, "height": 600}
            await (self.executor.session.perform(step) if element else page.mouse.move(size["width"] / 2, 300))
            await page.mouse.wheel(0, size["height"] * (0.8 if direction == "down" else -0.8))

        step = Step(hover="text").aimed_at(element.target) if element else Step(open="/")
        return await self.executor.act(step, f"scroll {direction}", wheel)

    async def look(self, find: str = "", start: int = 1) -> Outcome:
        return await self.executor.look(find, start)

    async def read(self, ref: str, name: str = "") -> Outcome:
        element = await self.executor.element(ref)
        words = self.executor.policy.masker.text(await self.executor.whole_text(element))[:PAGE_CHARACTERS]
        shown = json.dumps(words, ensure_ascii=False)
        if not (name and self.keep):
            return Outcome(shown)
        await self.keep(NamedRead(element, name))
        return Outcome(f"Kept as the output {name}: {shown}")

    async def screenshot(self) -> Outcome:
        await self.executor.look()
        mask = self.executor.policy.masker.text
        shown = [page.value(node) for page in self.executor.outline.pages for node in _fields_and_root(page.root)]
        if any(mask(words) != words for words in shown):
            raise Refusal("The page shows a secret, so no picture of it is taken. Use look.")
        try:
            image = await self.executor.session.finder.tabs.page.screenshot(type="jpeg", quality=60, caret="initial")
        except (RunStopped, PlaywrightError) as error:
            why = first_line(error) if isinstance(error, PlaywrightError) else error.message
            raise Refusal(f"No picture could be taken: {why}") from None
        return Outcome("The visible part of the page:", image=image)

    async def _on(
        self,
        element: Element,
        verb: str,
        details: Mapping[str, object],
        words: str = "",
        *,
        confirm: bool = False,
        answer: str | None = None,
        writes: bool = False,
    ) -> Outcome:
        step = Step.model_validate({verb: "text", **details}).aimed_at(self.aim(element))
        if confirm or answer is not None:
            step.dialogs = [Dialog(says=template.ANY, answer=answer and template.escape(answer))]
        self._supply(answer or "")
        signs_in = self._signs_in(element) and not writes
        await self._announce(element, verb, details)
        perform = self.write if writes else None
        with self.executor.policy.signing_in() if signs_in else nullcontext():
            return await self.executor.act(step, f"{verb} {element.words}{words}", perform, _settle_s(element, verb))

    async def _announce(self, element: Element, verb: str, details: Mapping[str, object]) -> None:
        """Tells the policy which kind of action the next requests follow."""
        prompt = _prompt_of(element, verb, details)
        if prompt == "acting" and verb == "click":
            await self.executor.leave_field(element)
        self.executor.policy.note_action(prompt, str(details.get("with", "")) if verb == "fill" else "")

    def _admit_edit(self, element: Element, text: str) -> None:
        if objection := self.objection(element, text):
            raise Refusal(f"Nothing was done. {objection}")

    def _supply(self, text: str) -> None:
        if text.strip():
            self.entered.append(text)
            self.supplied.append(text)

    def _template(self, text: str) -> str:
        """The text as a template. Only a placeholder that has a value is filled in; the rest is typed as it is."""
        values, done, written = self.executor.session.values, 0, ""
        text = MARK.sub(lambda found: template.slot(found[1]) if found[1] in self.secrets else found[0], text)
        for found in _PLACEHOLDER.finditer(text):
            if found[1] in values:
                written, done = written + template.escape(text[done : found.start()]) + found[0], found.end()
        return written + template.escape(text[done:])

    def _admit_secret(self, element: Element, slot: template.Slot) -> None:
        """Refuses a secret, except in a sign-in form on its own site, or where the task itself enters it."""
        if not self.executor.policy.is_home(element.frame.url):
            raise self._misuse(f"type the secret {slot.name} on {origin(element.frame.url)}")
        if not self.executor.policy.is_open:
            raise self._misuse(f"type the secret {slot.name} while only looking")
        if _is_a_sign_in(_form_around(element.node), slot) and element.node.get("tag") == "input":
            self._sign_in_fields.add(self._place(element, element.node))
        elif slot.name not in self.task_secrets:
            raise self._misuse(f"type the secret {slot.name} into {element.words}, which is no part of a sign-in")

    def _signs_in(self, element: Element) -> bool:
        """Whether an action is part of a sign-in: its form still has the field that was given a secret.

        A button whose label names another action, such as Send, never signs in.
        """
        form = list(_form_around(element.node).iter())
        default = [node for node in form if node.get("role") == "button"][:1]
        pressed = default if "value" in element.node.attrib else [element.node]
        if any(_NO_SIGN_IN_BUTTON.search(element.page.label(node)) for node in pressed):
            return False
        return any(self._place(element, node) in self._sign_in_fields for node in form)

    def _place(self, element: Element, node: Node) -> tuple[str, str]:
        return self.executor.outline.document + element.frame.url, node.get("n", "")

    def _stay_on_site(self, url: str) -> None:
        if not self.executor.policy.allows(url):
            self.executor.policy.note_breach("rules", f"The agent tried to go to {url[:200]}. That was refused.")
            raise Refusal(f"{url[:200]} is not on the task's sites. The user can add a site with --origin.")

    def _misuse(self, what: str) -> Refusal:
        self.executor.policy.note_breach("secrets", f"The agent tried to {what}. That was refused.")
        return Refusal(f"You may not {what}.")


def browser_tools(
    method: Callable[[str], Callable[..., Awaitable[Outcome]]], due: dict[str, Schema], *, can_keep: bool
) -> list[Tool]:
    """The browser's tools. `method` returns the function for a tool's name."""
    on = {"ref": REF}
    options = {"type": "array", "items": text("An option's label."), "minItems": 1}
    kept = {"name": text("Return it from every run under this name.", pattern=r"^[A-Za-z_]\w{0,59}$")}
    read = "Get an element's whole text."
    if can_keep:
        read += " With name it becomes an output: of a table or a column's header, the whole table."
    described = {
        "open": ("Go to an address on the task's site.", arguments({"url": text("An address, or a path.")})),
        "click": (
            "Click an element. This also ticks a checkbox, and starts a download.",
            arguments(on, how={"enum": ["double", "right"]}, **_DIALOG, **due),
        ),
        "fill": (
            "Replace a field's text. Type a secret as its placeholder, such as ${password}.",
            arguments(on | {"text": text("The whole text.")}, **due),
        ),
        "append": (
            "Add to the end of a field's text. Begin with a line break or a space if you need one.",
            arguments(on | {"text": text("What to add.")}, **due),
        ),
        "select": ("Choose from a list that shows its options.", arguments(on | {"options": options}, **due)),
        "press": (
            "Press a key in an element.",
            arguments(on | {"key": text("Such as Enter, Escape, ArrowDown.", pattern=_KEYS)}, **_DIALOG, **due),
        ),
        "hover": ("Rest the mouse on an element, to open its menu.", arguments(on)),
        "scroll": (
            "Scroll the page, or the list that holds ref. Needed only where scrolling loads more.",
            arguments(direction={"enum": ["down", "up"]}, ref=REF),
        ),
        "upload": (
            "Give one of the user's files to a file field, or to the button that opens a chooser.",
            arguments(on | {"file": text("Its path or name.")}, **due),
        ),
        "tab": ("Switch to another open tab.", arguments({"number": {"type": "integer", "minimum": 1}})),
        "back": ("Go back one page.", arguments()),
        "wait": (
            "Wait for a page that is still at work.",
            arguments(seconds={"type": "number", "minimum": 0, "maximum": 10}),
        ),
        "look": (
            "Show the page as it is now.",
            arguments(find=text("Only the lines that hold this."), start={"type": "integer", "minimum": 1}),
        ),
        "read": (read, arguments(on, **(kept if can_keep else {}))),
        "screenshot": ("See the page as a picture, where its outline is not enough.", arguments()),
    }
    looks = ("look", "read", "screenshot")
    return [Tool(name, words, schema, method(name), name in looks) for name, (words, schema) in described.items()]


def _require_text_field(element: Element) -> None:
    if element.node.get("tag") == "select" or element.node.get("value") in ("checked", "unchecked"):
        raise Refusal(f"{element.words} takes no text. Use select for a list, and click for a checkbox.")
    if "value" not in element.node.attrib and element.node.get("tag") not in ("input", "textarea"):
        raise Refusal(f"{element.words} takes no text. Click it, and then type into the field that appears.")


def _is_a_sign_in(form: Node, secret: template.Slot) -> bool:
    """Whether the form asks for one password, or for a code and little else, and has no button that changes data."""
    passwords = sum(node.get("type") == "password" for node in form.iter())
    is_code = secret.conversion == "totp" and sum("value" in node.attrib for node in form.iter()) <= 2
    buttons = " ".join(node.get("name", "") for node in form.iter() if node.get("role") == "button")
    return (passwords == 1 or is_code) and not _NO_SIGN_IN.search(buttons)


def _settle_s(element: Element, verb: str) -> float:
    may_suggest = verb == "fill" and element.node.get("role") in ("searchbox", "combobox")
    return SUGGEST_S if may_suggest else SETTLE_S


def _prompt_of(element: Element, verb: str, details: Mapping[str, object]) -> Prompt:
    is_search = any(node.get("role") in ("searchbox", "search") for node in lineage(element.node))
    if is_search and (verb == "fill" or details.get("press") == "Enter"):
        return "searching"
    if verb == "fill":
        return "searching" if element.node.get("role") == "combobox" else "typing"
    return "acting"


def _form_around(node: Node) -> Node:
    line = lineage(node)
    return next((outer for outer in line if outer.get("tag") == "form"), line[-1])


def _fields_and_root(root: Node) -> list[Node]:
    return [root, *(node for node in root.iter() if "value" in node.attrib)]


def _short(text: str) -> str:
    return json.dumps(text if len(text) <= 60 else text[:60] + "…", ensure_ascii=False)
