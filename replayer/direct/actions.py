"""The actions of a direct run. Each does what the page's HTML says, or what rows in the browser have shown."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from playwright.async_api import FilePayload

from wellworn.core.page.snapshot import Node, lineage
from wellworn.core.run_errors import NeedsBrowser
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import is_of_a_new_record
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.step_kinds import (
    Fill,
    Hover,
    OpenPage,
    ReadText,
    Select,
    SetChecked,
    Texts,
    Upload,
    kind_of_step,
)
from wellworn.core.workflow.write_plan import proof_of
from wellworn.replayer.direct.clicks import Clicks, addresses_around, links_beside, only_a_script_knows
from wellworn.replayer.direct.constraints import OddValue, UnfamiliarRow
from wellworn.replayer.direct.controls import BOXES, BUTTONS, is_disabled, labels_of, short_label_of, value_of
from wellworn.replayer.direct.document import Document, Navigation
from wellworn.replayer.direct.finder import DirectFinder
from wellworn.replayer.direct.forms import Form, new_boundary
from wellworn.replayer.direct.offers import Offers, in_attributes, offers_of
from wellworn.replayer.direct.openers import Opener, behind_editors
from wellworn.replayer.direct.recipe import Makings, Recipes
from wellworn.replayer.direct.roles import CONTROLS, type_of
from wellworn.replayer.direct.traits import Traits
from wellworn.replayer.page.actions import Actions, items_in
from wellworn.replayer.page.aim import Aim, Mode


@dataclass
class DirectActions(Actions):
    finder: DirectFinder
    traits: Traits = field(kw_only=True)
    before_write: Callable[[Step], Awaitable[None]] = field(
        kw_only=True
    )  # the last moment to leave the row to a browser

    recipes: Recipes = field(kw_only=True)
    clicks: Clicks = field(kw_only=True)
    _openers: list[Opener] = field(default_factory=list, init=False)

    @property
    def _document(self) -> Document:
        return self.finder.tabs.document

    async def _carry_out(self, step: Step) -> None:
        self._openers = [one for one in self._openers if one.document is self.finder.tabs.shown]
        kind = kind_of_step(step)
        if isinstance(kind, OpenPage | Fill | SetChecked | ReadText | Hover | Upload) and not step.irreversible:
            await super()._carry_out(step)
        elif isinstance(kind, Select) and not step.irreversible:
            await self._select(step, kind.options)
        elif step.click and not step.how:
            await self._click(step)
        elif step.press == "Enter" and step.target:
            await self._press_enter(step)
        else:
            raise NeedsBrowser(f"`{step}` needs a drawn page.")

    async def _aim(self, step: Step, mode: Mode, options: list[str] | None = None) -> Aim:
        aim = await super()._aim(step, mode, options)
        element = self._document.page.element(aim.answer["node"])
        self.traits.add_surroundings(element, step)
        # A click that shows nothing which the task needs was made for another reason, such as to clear a field.
        for opener in self._openers:
            if opener.step is self.acted and opener.step.click and not opener.has_shown(element):
                raise only_a_script_knows(opener.step)
        return aim

    async def _click(self, step: Step, aim: Aim | None = None) -> None:
        aim = aim or await self._aim(step, "look")
        taker = self._taker_of_click(await self._element(step, aim))
        if step.irreversible and await self._send_as_script(step, taker):
            return
        if type_of(taker) == "submit" and (form := Form.around(taker, self._document)):
            await self._submit(step, form, taker)
        elif step.irreversible and (step.sends[0].method != "GET" or type_of(taker) in BOXES):
            raise only_a_script_knows(step)
        else:
            await self._click_without_form(step, aim, taker)

    def _taker_of_click(self, element: Node) -> Node:
        """The link or control around the element. A label passes the click on to its control."""
        taker = next((one for one in lineage(element) if one.tag in ("a", "label", *CONTROLS)), element)
        control = self._document.page.control_of(taker) if taker.tag == "label" else None
        return taker if control is None else control

    async def _click_without_form(self, step: Step, aim: Aim, taker: Node) -> None:
        href = taker.get("href", "#").strip() if taker.tag == "a" else "#"
        if not href.startswith(("#", "javascript:")):
            self._refuse_if_of_any_record(taker, [])
            await self._go(step, Navigation(self._document.address(href)))
        elif type_of(taker) in BOXES:
            self._tick(taker)
            self.finder.learn_ids(step, aim)
        elif taker.tag not in CONTROLS or type_of(taker) in BUTTONS:  # a field only gets the focus
            await self._leave_to_the_script(step, taker)
        elif step.irreversible:
            raise only_a_script_knows(step)

    async def _hover(self, step: Step) -> None:
        await self._leave_to_the_script(step, self._taker_of_click(await self._element(step)))

    async def _leave_to_the_script(self, step: Step, taker: Node) -> None:
        document = self._document
        offers = addresses_around(taker, document) | self._offers_of_openers()
        address, sources = self.clicks.address_after(step, self.finder.workflow, offers)
        self.traits.add(("left to a script", str(step)), f"Three rows have not yet shown what `{step}` does.")
        why = f"The page around the target of `{step}` is unlike those that the browser has shown."
        for name, text in in_attributes(taker, document).items():  # such as data-locked
            self.traits.add_varying((str(step), name), text, why)
        if address:
            self.traits.add((str(step), [name for name, _ in links_beside(taker)]), why, rows=1)
            self.traits.add_varying((str(step), "leads to"), re.sub(r"\d+", "#", address), why)
            self._refuse_if_of_any_record(taker, sources)
            await self._go(step, Navigation(address))
        elif step.irreversible or not (step.click or step.hover):
            raise only_a_script_knows(step)
        else:
            self._openers.append(Opener.open(step, taker, document))

    def _offers_of_openers(self) -> Offers:
        return {name: text for opener in self._openers for name, text in opener.offers.items()}

    def _refuse_if_of_any_record(self, control: Node, sources: list[str]) -> None:
        """`sources` are those of the control's request. The HTML may name the right record by chance."""
        for opener in self._openers:
            if opener.leaves_the_record_to_a_script(control) and not opener.offers.keys() & {*sources}:
                raise only_a_script_knows(opener.step)

    def _refuse_if_filled_by_a_script(self, step: Step, form: Form) -> None:
        """An edit would erase what the script copies into a dialog, if that was blank in the rows so far."""
        if not step.irreversible or any(map(is_of_a_new_record, proof_of(self.finder.workflow, step))):
            return
        for opener in self._openers:
            if opener.may_fill_in(form):
                raise UnfamiliarRow(f"A script may fill in the fields that `{opener.step}` shows.")

    async def _press_enter(self, step: Step) -> None:
        element = await self._element(step)
        if element.tag == "a" or type_of(element) == "submit":
            await self._click(step)
        elif step.irreversible and await self._send_as_script(step, element):
            return
        elif (
            element.tag == "input"
            and type_of(element) not in BUTTONS
            and (form := Form.around(element, self._document))
        ):
            await self._submit(step, form, form.default_button)
        else:
            raise only_a_script_knows(step)

    async def _fill(self, step: Step, written: str) -> None:
        if (hidden := behind_editors(self._document)) and step.target and not await self.finder.shows(step.target):
            self._document.reveal(hidden)
        element, text = await self._element(step), template.render(written, self.finder.values)
        if element.tag not in ("input", "textarea") or type_of(element) in (*BUTTONS, *BOXES, "file") or step.how:
            raise only_a_script_knows(step)
        if "readonly" in element.attrib:
            raise NeedsBrowser(f"{step.target} is read-only.")
        self._document.page.controls.texts[element] = text
        self.traits.add_entered(element, text)

    async def _upload(self, step: Step, files: list[FilePayload]) -> None:
        element, names = await self._element(step), {file["name"] for file in files}
        if type_of(element) != "file":
            raise only_a_script_knows(step)
        if len(names) != len(files) or (len(files) != 1 and "multiple" not in element.attrib):
            raise OddValue(element, "is not a list of different files that the field takes")
        if not all(name.isprintable() and '"' not in name for name in names):
            raise OddValue(element, "has a name that a browser may change")
        self._document.page.controls.files[element] = files
        for file in files:
            self.traits.add_file(element, file["name"], len(file["buffer"]))
        self.traits.add((str(step), len(files)), f"`{step}` has not yet had {len(files)} files.", rows=1)

    async def _select(self, step: Step, options: Texts) -> None:
        aim = await self._aim(step, "look")
        select = await self._element(step, aim)
        if select.tag != "select":
            raise only_a_script_knows(step)
        values = self.finder.values
        pattern = options if isinstance(options, str) and template.has_wildcard(options) else ""
        usable = [option for option in select.iter("option") if not is_disabled(option)]
        if pattern:
            named = [[one for one in usable if template.matches(pattern, values, short_label_of(one))]]
        else:
            labels = map(template.squeeze, items_in(options, values))
            named = [[one for one in usable if label in labels_of(one)] for label in labels]
        if any(len(some) != 1 for some in named) or (len(named) != 1 and "multiple" not in select.attrib):
            raise OddValue(select, "is not exactly one of its options")
        offered = [one for one in usable if [one] in named]
        self._document.page.controls.choices[select] = offered
        for option in offered:
            self.traits.add_choice(select, value_of(option))
        self.finder.learn_ids(step, aim)
        for name in template.names(pattern):
            values.add_ids(name, list(map(value_of, offered)))

    def _tick(self, box: Node) -> None:
        controls = self._document.page.controls
        if type_of(box) == "radio" and (form := Form.around(box, self._document)):
            controls.ticks |= dict.fromkeys(form.group_of(box), False)
        controls.ticks[box] = not controls.is_ticked(box)

    async def _submit(self, step: Step, form: Form, button: Node | None) -> None:
        if button is not None and (is_disabled(button) or type_of(button) != "submit"):
            raise only_a_script_knows(step)
        submission = form.submission(button)
        self.traits.add_form(form)
        self._refuse_if_of_any_record(form.element if button is None else button, [])
        self._refuse_if_filled_by_a_script(step, form)
        await self._go(step, submission)

    async def _send_as_script(self, step: Step, button: Node) -> bool:
        """Sends the write as the page's script would. False if no script is known to send this write."""
        if not self.recipes.is_scripted(step):
            return False
        form, tab = Form.around(button, self._document) or Form.of_the_rest(self._document), self.finder.tabs
        form.check(button)
        boundary = new_boundary()
        offers = offers_of(form, button, await tab.cookies()) | self._offers_of_openers()
        makings = Makings(step.sends[0], offers, form.bodies_for_a_script(button, boundary), boundary)
        recipe = self.recipes.recipe_for(step, makings)
        self._refuse_if_of_any_record(button, [source for own in recipe.sources.values() for source in own])
        self._refuse_if_filled_by_a_script(step, form)
        write = recipe.request(makings)
        self.traits.add_form(form)
        self.traits.add(("sent by a script", str(step)), "A script has begun to send the write.")
        await self.before_write(step)
        await tab.send_as_script(write)
        return True

    async def _go(self, step: Step, navigation: Navigation) -> None:
        if step.irreversible:
            await self.before_write(step)
        await self.finder.tabs.go(navigation, sender=self._document)

    async def _element(self, step: Step, aim: Aim | None = None) -> Node:
        aim = aim or await self._aim(step, "look")
        element = self._document.page.element(aim.answer["node"])
        if is_disabled(element) or any(
            one.get("aria-disabled") == "true" or "inert" in one.attrib for one in lineage(element)
        ):
            raise NeedsBrowser(f"{step.target} is disabled until a script changes that.")
        return element
