"""The actions of a direct run. Each does what the page's HTML says, and nothing that its scripts would."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from wellworn.core.page.snapshot import Node, lineage
from wellworn.core.run_errors import NeedsBrowser
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.step_kinds import Fill, OpenPage, ReadText, Select, SetChecked, kind_of_step
from wellworn.replayer.direct.constraints import OddValue
from wellworn.replayer.direct.controls import BOXES, BUTTONS, is_disabled, label_of, value_of
from wellworn.replayer.direct.document import Document, Navigation
from wellworn.replayer.direct.finder import DirectFinder
from wellworn.replayer.direct.forms import Form, new_boundary
from wellworn.replayer.direct.offers import offers_of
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

    @property
    def _document(self) -> Document:
        return self.finder.tabs.document

    async def _carry_out(self, step: Step) -> None:
        if isinstance(kind_of_step(step), OpenPage | Fill | SetChecked | ReadText) and not step.irreversible:
            await super()._carry_out(step)
        elif isinstance(kind := kind_of_step(step), Select) and not step.irreversible:
            await self._select(step, list(map(template.squeeze, items_in(kind.options, self.finder.values))))
        elif step.click and not step.how:
            await self._click(step)
        elif step.press == "Enter" and step.target:
            await self._press_enter(step)
        else:
            raise NeedsBrowser(f"`{step}` needs a drawn page.")

    async def _aim(self, step: Step, mode: Mode, options: list[str] | None = None) -> Aim:
        aim = await super()._aim(step, mode, options)
        self.traits.add_surroundings(self._document.page.element(aim.answer["node"]), step)
        return aim

    async def _click(self, step: Step, aim: Aim | None = None) -> None:
        aim = aim or await self._aim(step, "look")
        taker = self._taker_of_click(await self._element(step, aim))
        if step.irreversible and await self._send_as_script(step, taker):
            return
        if type_of(taker) == "submit" and (form := Form.around(taker, self._document)):
            await self._submit(step, form, taker)
        elif step.irreversible:
            raise _scripted(step)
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
            await self._go(Navigation(self._document.address(href)))
        elif type_of(taker) in BOXES:
            self._tick(taker)
            self.finder.learn_ids(step, aim)
        elif taker.tag not in CONTROLS or type_of(taker) in BUTTONS:  # a field only gets the focus
            raise _scripted(step)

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
            raise _scripted(step)

    async def _fill(self, step: Step, written: str) -> None:
        element, text = await self._element(step), template.render(written, self.finder.values)
        if element.tag not in ("input", "textarea") or type_of(element) in (*BUTTONS, *BOXES, "file") or step.how:
            raise _scripted(step)
        if "readonly" in element.attrib:
            raise NeedsBrowser(f"{step.target} is read-only.")
        self._document.page.controls.texts[element] = text
        self.traits.add_entered(element, text)

    async def _select(self, step: Step, labels: list[str]) -> None:
        aim = await self._aim(step, "look")
        select = await self._element(step, aim)
        if select.tag != "select":
            raise _scripted(step)
        offered = [option for option in select.iter("option") if label_of(option) in labels and not is_disabled(option)]
        if sorted(map(label_of, offered)) != sorted(labels) or (len(labels) != 1 and "multiple" not in select.attrib):
            raise OddValue(select, "is not exactly one of its options")
        self._document.page.controls.choices[select] = offered
        for option in offered:
            self.traits.add_choice(select, value_of(option))
        self.finder.learn_ids(step, aim)

    def _tick(self, box: Node) -> None:
        controls = self._document.page.controls
        if type_of(box) == "radio" and (form := Form.around(box, self._document)):
            controls.ticks |= dict.fromkeys(form.group_of(box), False)
        controls.ticks[box] = not controls.is_ticked(box)

    async def _submit(self, step: Step, form: Form, button: Node | None) -> None:
        if button is not None and (is_disabled(button) or type_of(button) != "submit"):
            raise _scripted(step)
        submission = form.submission(button)
        self.traits.add_form(form)
        if step.irreversible:
            await self.before_write(step)
        await self._go(submission)

    async def _send_as_script(self, step: Step, button: Node) -> bool:
        """Sends the write as the page's script would. False if no script is known to send this write."""
        if not self.recipes.is_scripted(step):
            return False
        form, tab = Form.around(button, self._document) or Form.of_the_rest(self._document), self.finder.tabs
        form.check(button)
        boundary = new_boundary()
        offers = offers_of(form, button, await tab.cookies())
        makings = Makings(step.sends[0], offers, form.bodies_for_a_script(button, boundary), boundary)
        write = self.recipes.recipe_for(step, makings).request(makings)
        self.traits.add_form(form)
        self.traits.add(("sent by a script", str(step)), "A script has begun to send the write.")
        await self.before_write(step)
        await tab.send_as_script(write)
        return True

    async def _go(self, navigation: Navigation) -> None:
        await self.finder.tabs.go(navigation, sender=self._document)

    async def _element(self, step: Step, aim: Aim | None = None) -> Node:
        aim = aim or await self._aim(step, "look")
        element = self._document.page.element(aim.answer["node"])
        if is_disabled(element) or any(
            one.get("aria-disabled") == "true" or "inert" in one.attrib for one in lineage(element)
        ):
            raise NeedsBrowser(f"{step.target} is disabled until a script changes that.")
        return element


def _scripted(step: Step) -> NeedsBrowser:
    return NeedsBrowser(f"Only the page's script knows what `{step}` does.")
