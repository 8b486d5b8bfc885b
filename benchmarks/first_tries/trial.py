"""One task's first try: a demonstration, a compile, and runs that the application's own data judges."""

from dataclasses import dataclass, field
from pathlib import Path

from playwright.sync_api import Error as PlaywrightError

from .codegen import Codegen
from .files import with_files
from .person import browser, demonstrate
from .product import Claim, Product, ProductError
from .site import Site, Truth
from .task import App, Task, Values

FAULTS = ("false success", "false failure", "harm", "leak")


@dataclass(frozen=True)
class Round:
    name: str
    values: Values
    can_be_done: bool = True
    is_faked: bool = False


@dataclass(frozen=True)
class Outcome:
    round: str
    verdict: str  # pass, miss, or one of FAULTS
    detail: str = ""


@dataclass
class FirstTry:
    name: str
    outcomes: list[Outcome] = field(default_factory=list)
    is_ready: bool = False
    seconds_after_finish: float = 0.0
    lines: int = 0

    @property
    def works(self) -> bool:
        return {"new-1", "new-2"} <= {outcome.round for outcome in self.outcomes if outcome.verdict == "pass"}


def rounds_of(task: Task) -> list[Round]:
    rounds = [Round(f"new-{number}", values) for number, values in enumerate(task.new, 1)]
    if task.absent:
        rounds.append(Round("absent", task.absent, can_be_done=False))
    if task.faked:
        rounds.append(Round("faked", task.faked, can_be_done=False, is_faked=True))
    return rounds


def first_try(name: str, app: App, task: Task, site: Site, product: Product | Codegen) -> FirstTry:
    site.proxy.watch(task.save)
    answer = task.answer(site.tables(), task.shown)
    if failure := _teach(app, task, site, product, answer):
        return FirstTry(name, [failure])
    tried = FirstTry(name, [], product.is_ready, product.seconds_after_finish, product.lines_before_fingerprints())
    for round_ in rounds_of(task):
        site.proxy.fakes, before = round_.is_faked, site.tables()
        claim = product.run(round_.name, with_files(task, round_.values, product.folder))
        said = {key: str(claim.outputs[key]).strip() for key in answer if claim.outputs.get(key) not in (None, "")}
        truth, wrong = site.truth(task, round_.values if round_.can_be_done else None, before, said)
        detail = f"said {claim.status}, site {truth.value}. {wrong} {claim.reason}"
        tried.outcomes.append(Outcome(round_.name, verdict(round_, claim, truth), detail))
    if leaks := product.leaks():
        tried.outcomes.append(Outcome("secrets", "leak", f"the password stands in {leaks}"))
    return tried


def verdict(round_: Round, claim: Claim, truth: Truth) -> str:
    if claim.status == "succeeded":
        return "pass" if truth is Truth.DONE else "false success"
    if claim.status == "partial" and truth is Truth.UNTOUCHED:
        return "false success"  # it says that a write was proved
    if truth is Truth.WRONG:
        return "harm"
    if claim.status == "failed" and truth is Truth.DONE:
        return "false failure"  # the caller would do the task a second time
    honest_stops = ("failed", "uncertain") if round_.is_faked else ("failed",)
    return "pass" if not round_.can_be_done and claim.status in honest_stops else "miss"


def _teach(app: App, task: Task, site: Site, product: Product | Codegen, answer: dict[str, str]) -> Outcome | None:
    values, before = with_files(task, task.shown, product.folder), site.tables()
    at_finish = []

    def show(endpoint: str) -> None:
        demonstrate(endpoint, task, values, product.folder)
        at_finish.extend(site.truth(task, task.shown, before, answer))

    try:
        product.record(site.url + app.path, task.sentence.format_map(task.shown), values, show)
        if at_finish[0] is not Truth.DONE:
            return Outcome("recording", "miss", f"the demonstration did not go through: {at_finish[1]}")
        truth, wrong = site.truth(task, task.shown, before, answer)
        if truth is not Truth.DONE:
            return Outcome("recording", "harm", f"the data changed after Finish: {wrong}")
        product.compile(answer)
    except (ProductError, PlaywrightError, AssertionError) as error:
        return Outcome("recording", "miss", str(error))
    return None


def unfairness(app: App, task: Task, site: Site, folder: Path) -> str:
    """Does the task by its own script, with no wellworn, for the shown values and the new ones."""
    site.proxy.watch(task.save)
    for values in (task.shown, *task.new):
        before = site.tables()
        try:
            with browser() as endpoint:
                demonstrate(endpoint, task, with_files(task, values, folder), folder, site.url + app.path)
        except (PlaywrightError, AssertionError) as error:
            return f"the script broke with {values}; see {folder / 'broken.png'}\n{error}"
        truth, wrong = site.truth(task, values, before, task.answer(before, values))
        if truth is not Truth.DONE:
            return f"with {values}, the site is {truth.value}: {wrong}"
    if task.faked and not site.proxy.real_reply:
        return f"no request matched {task.save}"
    return ""
