"""The finder of a direct run. A page that is not drawn never changes, so this finder neither waits nor heals."""

from dataclasses import dataclass
from typing import Any

from playwright.async_api import Frame

from wellworn.core.page.snapshot import Snapshot
from wellworn.core.run_errors import NeedsBrowser, SignedOut
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.target import Target
from wellworn.replayer.direct import answers
from wellworn.replayer.direct.tab import DirectTab
from wellworn.replayer.page.aim import Aim, Mode, PageAnswer
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.further_pages import has_sign_of_more


@dataclass
class DirectFinder(Finder):
    tabs: DirectTab

    async def ask(self, name: str, argument: Any = None) -> Any:
        match name:
            case "verify":
                return self._verify(argument["checks"])
            case "complaint":
                return answers.complaint(self.tabs.shown) if self.tabs.shown else None
            case "errorMessages":
                return answers.error_messages(self.tabs.shown) if self.tabs.shown else []
            case "marksAField":
                return answers.marks_a_field(self.tabs.document.page)
            case "controls":
                return answers.controls(self.tabs.document, None)
            case "stay":
                return None
            case "idle" | "urlLeaves":
                return {"problem": "same"}
        raise NeedsBrowser

    async def ask_about(self, target: Target, name: str, *, in_parts: bool = False, **details: Any) -> Any:
        if name == "growsByScrolling":
            return False
        if name == "changedSinceLoad":  # the form was loaded a moment ago
            return []
        document, query = self.tabs.document, self._query_in_page(target, in_parts=in_parts)
        match name:
            case "count":
                return answers.count(document, query, details["has"])
            case "controls":
                return answers.controls(document, query)
            case "listMayGoOn":
                return has_sign_of_more(document.page, document.page.matching(query))
            case "recordTexts":
                return [document.page.text(record) for record in document.page.matching(query)]
            case "isUsable":
                return answers.is_usable(document.page, query)
            case "digest":
                return hash(document.page.text(document.page.root))
            case "digestLeaves":
                return {"problem": "same"} if await self.ask_about(target, "digest") == details["digest"] else {}
        raise NeedsBrowser

    async def snapshot(self) -> Snapshot:
        return self.tabs.document.page

    def timing(self, patience: float, thorough: bool = False) -> PageAnswer:
        return {}

    async def heal(self, target: Target) -> Target | None:
        return None

    def learn_ids(self, step: Step, aim: Aim) -> None:
        page = self.tabs.document.page
        if step.fill and not aim.target.names():  # typing chooses nothing, and a later step looks at the options anyway
            return
        ids = answers.ids_of(page, aim.answer["node"]) if aim.target.names() else []
        super().learn_ids(step, Aim(None, aim.target, {"ids": ids, "chosen": answers.chosen(page)}))

    async def _search(self, target: Target, aim: Aim, mode: Mode, options: list[str] | None) -> Aim:
        if await self.is_signed_out():
            raise SignedOut
        return aim

    async def _look(self, target: Target, mode: Mode, options: list[str] | None, patience: float) -> Aim:
        answer = answers.aim(self.tabs.document.page, self._query_in_page(target))
        return Aim(None, target, {"problem": "empty"} if mode == "read" and answer.get("value") == "" else answer)

    async def _ask_to_verify(
        self, outer: Target | None, question: PageAnswer, patience: float
    ) -> tuple[Frame | None, PageAnswer]:
        if outer:
            raise NeedsBrowser(f"A target is in {outer}.")
        return None, self._verify(question["checks"])

    def _query_in_page(self, target: Target, *, in_parts: bool = False) -> PageAnswer:
        if frame := target.split_frame()[1]:
            raise NeedsBrowser(f"A target is in {frame}.")
        return target.query(self.values, in_parts=in_parts)

    def _verify(self, checks: list[PageAnswer]) -> PageAnswer:
        for index, check in enumerate(checks):
            if failure := answers.failure_of(self.tabs.document.page, check):
                return failure | {"index": index}
        status = self.tabs.shown.reply.status if self.tabs.shown else 0
        return {"url": self.tabs.url, "status": status, "failures": 0, "refusals": 0, "missed": []}
