"""Whether the workflows of a first try earn `--direct`. The application's own data judges each row."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .files import with_files
from .product import Product
from .site import Site, running
from .task import App, Task
from .trial import Outcome, Round, verdict


@dataclass
class Earning:
    name: str
    outcomes: list[Outcome] = field(default_factory=list)
    direct: list[str] = field(default_factory=list)  # the rounds that went direct, and passed
    why_not: str = ""

    @property
    def is_earned(self) -> bool:
        return bool({"unseen", "again"} & {*self.direct})


@dataclass
class _Candidate:
    task: Task
    product: Product
    earning: Earning

    def is_in_the_running(self) -> bool:
        """Keeps the reason that `show` gives."""
        said = self.earning.why_not = self.product.way()
        if missed := [outcome for outcome in self.earning.outcomes if outcome.verdict != "pass"]:
            self.earning.why_not = f"Its row {missed[0].round} did not pass. {said}"
        return not missed and ("stays in the browser" not in said or "not earned yet" in said)

    def learn(self, site: Site) -> bool:
        """Three rows earn it. A fourth, with values that they have not had, may go direct."""
        rounds = [Round(f"lesson-{n}", one) for n, one in enumerate((self.task.shown, *self.task.new), 1)]
        rounds += [Round("unseen", self.task.faked)] if self.task.faked else []
        for some in (rounds[:2], rounds[2:]):  # a row that signs in bars nothing
            self._run(site, some)
            if not self.is_in_the_running():
                return False
        return True

    def repeat(self, site: Site) -> None:
        """On fresh data. The first row signs in, and the last one's save is answered but not stored."""
        again, faked = self.task.new
        rounds = [Round("sign-in", self.task.shown), Round("again", again)]
        self._run(site, rounds + [Round("faked", faked, can_be_done=False, is_faked=True)] * bool(self.task.faked))
        self.is_in_the_running()

    def _run(self, site: Site, rounds: list[Round]) -> None:
        site.proxy.watch(self.task.save)
        for round_ in rounds:
            site.proxy.fakes, before = round_.is_faked, site.tables()
            claim = self.product.run(round_.name, with_files(self.task, round_.values, self.product.folder), "--direct")
            truth, wrong = site.truth(self.task, round_.values if round_.can_be_done else None, before, {})
            detail = f"said {claim.status}, site {truth.value}. {wrong} {claim.reason}"
            self.earning.outcomes.append(outcome := Outcome(round_.name, verdict(round_, claim, truth), detail))
            if outcome.verdict != "pass":
                return
            self.earning.direct += [round_.name] * (claim.way == "direct")


def earnings(name: str, app: App, workflows: dict[str, Path], root: Path, command: list[str]) -> Iterator[Earning]:
    """`workflows` are by their task. Since a task has few sets of values, the application is started twice."""
    candidates = []
    for task, workflow in workflows.items():
        (folder := root / name / task / "direct").mkdir(parents=True)
        (folder / "workflow.yaml").write_text(workflow.read_text())
        product = Product(command, folder, app.has_login)
        candidates.append(_Candidate(app.tasks[task], product, Earning(f"{name}/{task}")))
    if left := [one for one in candidates if one.is_in_the_running()]:
        with running(name) as site:
            for one in left:
                _move(one.product.folder / "workflow.yaml", site)
            left = [one for one in left if one.learn(site)]
    if left:
        with running(name, site.proxy.port) as site:
            for one in left:
                one.repeat(site)
    return (one.earning for one in candidates)


def _move(workflow: Path, site: Site) -> None:
    text = workflow.read_text()
    [recorded_at] = re.findall(r"(?m)^site: (http://127\.0\.0\.1:\d+)", text)
    workflow.write_text(text.replace(recorded_at, site.url))
