"""Takes a write's candidate proofs in turn, until one passes the controls."""

import re
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from wellworn.compiler.decisions import Decision
from wellworn.compiler.proofs.list_request import WITH_THE_PAGE
from wellworn.compiler.timeline import RecordedAction
from wellworn.core.tried import Problem, Sighting
from wellworn.core.workflow.model import Check, Step
from wellworn.core.workflow.request import Outgoing, url_matches
from wellworn.core.workflow.write_plan import proof_of
from wellworn.engine.tryout.controls import Controls, Failed, Fooled
from wellworn.engine.tryout.data_controls import DataControls, Refuted
from wellworn.engine.tryout.draft import Draft, Drafter
from wellworn.engine.tryout.veil import Veil
from wellworn.engine.tryout.walk import Pass

MOST_PROOFS, MOST_FROM_DATA = 10, 5


@dataclass
class Proving:
    drafter: Drafter
    draft: Draft  # is revised
    made: Pass
    veil: Veil
    untried: list[str] = field(default_factory=list)

    async def test_all(self) -> Problem | None:
        for key in [one.key for one in self.draft.decisions("id")] if self.made.screen.at_the_write else []:
            await self._take_from_data(self.draft.line.decisions.made[key])
        for number in range(len(self.draft.workflow.writes)):
            write = self.draft.move_of(self.draft.workflow.writes[number])
            for decision in self.draft.decisions("data proof", write.order) if write else []:
                await self._take_from_data(decision)
            if problem := await self._test(number):
                return problem
        return None

    async def _take_from_data(self, decision: Decision[Any]) -> None:
        """The first option of such a decision is to do without the site's data."""
        if any(verdict.holds for verdict in decision.verdicts.values()):
            return
        write = next(move for move in self.draft.line.moves if move.writes and move.order == decision.move)
        verdicts: list[Sighting] = []
        for option in islice(decision.open_options(), 1, MOST_FROM_DATA + 1):
            controls = DataControls(self.draft, self.made, write)
            try:
                test = controls.test_id(option) if decision.name == "id" else controls.test_proof(option[0].backend)
                verdicts.append(decision.verdict(option, holds=True, evidence=await test))
            except Refuted as why:
                verdicts.append(decision.verdict(option, holds=False, evidence=self.veil.message(str(why))))
            else:
                self.untried += controls.untried
                break
        if verdicts:
            self._revise(verdicts)

    async def _test(self, number: int) -> Problem | None:
        """If no candidate passes, the first stays that said nothing false: a later one is no better for being later."""
        start, faults, misleading = self.draft, [], list[Sighting]()
        for _ in range(MOST_PROOFS):
            step = self.draft.workflow.writes[number]
            write, held = self.draft.move_of(step), self.made.screen.has_held
            if write is None or not self._proof(number):
                return None
            controls = Controls(self.draft, self.made, write)
            await self._settle_list_requests(number, controls)
            try:
                await controls.test(self._proof(number))
            except Failed as failure:
                if self.made.screen.has_held > held and not isinstance(failure, Fooled):
                    self.draft = self.drafter.revised(start, misleading)
                    self.untried.append(
                        f"the proof of `{step}`, whose page asks for more than the recording showed to be safe"
                    )
                    return None
                faults.append(self.veil.message(str(failure)))
                if isinstance(failure, Fooled):
                    misleading += self._as_misleading(write, faults[-1])
                if not self._refute(write, failure.check, faults[-1]):
                    break
            else:
                evidence = f"it passed its controls: {', '.join(dict.fromkeys(controls.passed))}"
                self._revise([one.verdict(one.chosen, holds=True, evidence=evidence) for one in self._decisions(write)])
                self.untried += controls.untried
                return None
        self.draft = self.drafter.revised(start, misleading)
        return self._without_proof(number, step, faults[0])

    def _without_proof(self, number: int, step: Step, fault: str) -> Problem | None:
        if number < len(self.draft.workflow.writes) - 1 and fault.startswith("it is not true"):
            self.untried.append(f"the proof of `{step}`, which a later write may have undone")
            return None
        return Problem(
            step=str(step), cause=f"No proof of it passed its controls. Of the best, {fault}.", remedy="show the result"
        )

    def _proof(self, number: int) -> list[Check]:
        workflow = self.draft.workflow
        return [check for check in proof_of(workflow, workflow.writes[number]) if check.load or check.created]

    def _decisions(self, write: RecordedAction) -> list[Decision[Any]]:
        return self.draft.decisions("proof", write.order)

    def _revise(self, news: list[Sighting]) -> None:
        self.draft = self.drafter.revised(self.draft, news)

    def _as_misleading(self, write: RecordedAction, why: str) -> list[Sighting]:
        verdicts = [one.verdict(one.chosen, holds=False, evidence=why) for one in self._decisions(write)]
        return [verdict.model_copy(update={"misleads": True}) for verdict in verdicts]

    def _refute(self, write: RecordedAction, check: Check, why: str) -> bool:
        """Gives up one field of a form, or else the whole proof. False if there is nothing else to try."""
        before = self.draft.file.text
        self._give_up(write, check, why)
        is_spent = any(next(one.open_options(), None) is None for one in self._decisions(write))
        return self.draft.file.text != before and not is_spent

    def _give_up(self, write: RecordedAction, check: Check, why: str) -> None:
        parts = self._parts_of_proof(write)
        own = [one for one in parts if one.chosen == [check] and check.value]
        for decision in own if len(parts) > 1 else self._decisions(write):
            self._revise([decision.verdict(decision.chosen, holds=False, evidence=why)])
        if not own and len(parts) > 1:
            self._revise([one.verdict(one.chosen, holds=False, evidence=why) for one in self._decisions(write)])

    def _parts_of_proof(self, write: RecordedAction) -> list[Decision[Any]]:
        return [one for one in self.draft.decisions("check", write.order) if one.chosen and one.chosen[0].is_proof]

    async def _settle_list_requests(self, number: int, controls: Controls) -> None:
        for check in [check.listed or check for check in self._proof(number)]:
            decisions = [
                one
                for one in self.draft.decisions("list request", controls.write.order)
                if one.key.endswith(f" {check.load}")
            ]
            if not (check.count and decisions) or len(list(decisions[0].options())) == 1:
                continue
            if seen := await controls.replies_with_the_record(check):
                self._choose_list_request(decisions[0], *self._list_request(decisions[0], *seen, controls))

    def _choose_list_request(self, decision: Decision[Any], option: object, evidence: str) -> None:
        old = decision.verdict(decision.chosen, holds=False, evidence="another request brings the list")
        new = decision.verdict(option, holds=True, evidence=evidence)
        self._revise([new] if decision.chosen == option else [old, new])

    def _list_request(
        self, decision: Decision[str], holding: list[Outgoing], data: list[Outgoing], controls: Controls
    ) -> tuple[str, str]:
        def is_among(option: str, requests: list[Outgoing]) -> bool:
            method, _, address = option.partition(" ")
            # Whichever record was asked about, its name may stand in the address.
            address = re.sub(r"\$\{[^}]*\}", "*", address)
            return any(
                one.method == method and url_matches(address, self.draft.workflow.site, {}, one.url) for one in requests
            )

        for request in reversed(holding):
            if option := next((words for words, _ in decision.options() if is_among(words, [request])), None):
                return option, "its reply holds the record"
        if decision.chosen and is_among(decision.chosen, data):
            return decision.chosen, "a fresh page makes it"
        return WITH_THE_PAGE, "no reply but the page's own holds the record"
