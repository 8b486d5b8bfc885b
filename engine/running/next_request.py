"""The next real request is the gate: a repair or a taught workflow runs it, and that run's proof decides."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from wellworn.core.errors import BadInput
from wellworn.core.result import Result
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.model import Workflow, walk
from wellworn.core.workflow.moved_proofs import breaches_of_repair
from wellworn.core.workflow.unfinished import is_unfinished
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import Job, on_site
from wellworn.engine.running.shared_logins import others_in_use, with_repaired_login
from wellworn.library.runs.history import digest
from wellworn.library.versions.lifecycle import Library, Passed, Superseded, outcome_of
from wellworn.library.versions.repairs import Offer, Repairs
from wellworn.library.versions.static_checks import flaws
from wellworn.library.versions.store import Version

log = logging.getLogger("wellworn")


def with_repair(library: Library, job: Job) -> Job:
    """The job with the repair of its file, if there is one that may run."""
    if job.is_gate or job.approved_only:
        return job
    try:
        repair = repair_of(library, job.file.text, job.workflow.site)
    except BadInput as error:  # a damaged library must not stop a run
        log.warning("The library could not be asked for a repair: %s", error)
        return job
    return replace(job, file=on_site(repair, job.workflow.site)) if repair else job


def repair_of(library: Library, text: str, site: str) -> WorkflowFile | None:
    """A person takes a repair out of use by deleting, editing or retiring it."""
    offer = Repairs(library.db).of(text, _plain(site))
    if offer is None:
        return None
    try:
        file = workflow_file.load(offer.path)
    except BadInput:
        return None
    version = library.with_text(file.text)
    is_in_good_standing = version is None or version.state in ("candidate", "validated")
    return file if digest(file.text) == offer.digest and is_in_good_standing else None


def is_repaired(library: Library, version: Version, site: str) -> bool:
    """Whether the version no longer fits its site, and a repair may run in its place."""
    return version.state == "invalid" and repair_of(library, library.file(version).text, site) is not None


def is_on_trial(library: Library, version: Version, site: str) -> bool:
    offer = Repairs(library.db).with_digest(version.digest, _plain(site))
    return version.state == "candidate" and offer is not None and offer.standing == "on trial"


def keep_or_withdraw_repair(library: Library, job: Job, result: Result) -> None:
    """Validates or withdraws the text that ran, if it ran without approval. Errors are only logged."""
    if job.is_gate or job.settings.policy == "dry run":
        return
    repairs, site = Repairs(library.db), _plain(job.workflow.site)
    outcome, why = outcome_of(result)
    try:
        if outcome == "neutral" or (offer := repairs.with_digest(digest(job.file.text), site)) is None:
            return
        version = library.with_text(job.file.text)
        if outcome in ("changed", "unproved"):
            repairs.mark(offer, site, "withdrawn")
            if version and version.state == "candidate":
                library.withdraw(version, outcome, f"run {result.run}: {why}")
        elif offer.standing == "on trial":
            repairs.mark(offer, site, "proved")
            if version and version.state == "candidate":
                _put_in_use(library, version, offer, job, result)
    except (BadInput, Superseded) as error:
        log.warning("The library could not record run %s: %s", result.run, error)


def _put_in_use(library: Library, version: Version, offer: Offer, job: Job, result: Result) -> None:
    """Not after a run on another site, nor in place of a version that works, nor if its original was never in use."""
    old = library.trusted(version.name)
    is_wanted = offer.was_taught if old is None else old.state != "validated"
    if (
        is_wanted
        and _plain(job.workflow.site) == version.site
        and not any(_objections_of_library(library, library.file(version)))
    ):
        evidence = (f"run {offer.run} made it", f"run {result.run}: {result.status}, proof: {result.proof}")
        library.publish(version, Passed(version.site, old, [], evidence, "a request was proved"))


def offer_candidate(library: Library, job: Job, result: Result, doubts: list[str], *, is_repair: bool) -> None:
    """Lets the run's candidate take the next request, or says in the result why it needs a person first."""
    assert result.candidate
    try:
        file = workflow_file.load(result.candidate)
        objections = [*doubts, *_objections(library, job, file, is_repair)]
        if result.status != "succeeded":
            objections.insert(0, f"The run that made it ended {result.status}.")
        if job.approved_only:
            objections.append("Only approved workflows may run here.")
        result.needs_approval = list(dict.fromkeys(objections))
        if not objections:
            site, original = _plain(job.workflow.site), job.file.text if is_repair else ""
            path = str(Path(result.candidate).resolve())
            Repairs(library.db).offer(file.text, path, site, result.run, instead_of=original)
    except BadInput as error:  # the task is done, and must not fail for this
        result.needs_approval = [str(error)]
    if is_repair and not result.needs_approval:
        try:
            _offer_login(library, job, file.workflow, result.run)
        except BadInput as error:
            log.warning("The library could not share the login that run %s repaired: %s", result.run, error)


def _offer_login(library: Library, job: Job, repaired: Workflow, run: str) -> None:
    """Gives a repaired login to the other workflows that are in use on the site and had the same one."""
    site = _plain(job.workflow.site)
    for in_use in others_in_use(library, job.workflow):
        other = repair_of(library, in_use.text, site) or in_use
        file = with_repaired_login(other, job.workflow, repaired)
        if file and not breaches_of_repair(other.workflow, file.workflow):
            version = library.add(file, "agent", f"the repaired login of {repaired.name}", (f"run {run}",))
            Repairs(library.db).offer(file.text, str(library.path(version)), site, run, instead_of=other.text)


def _objections(library: Library, job: Job, file: WorkflowFile, is_repair: bool) -> Iterator[str]:
    new = file.workflow
    old = workflow_file.loads(job.file.text).workflow if is_repair else None
    known = set(flaws(old)) if old else set()  # the person runs the original in spite of these
    yield from (flaw for flaw in flaws(new) if flaw not in known)
    yield from (f"`{step}` is unfinished." for step in walk([*new.login_steps, *new.steps]) if is_unfinished(step))
    yield from breaches_of_repair(old, new) if old else _objections_of_library(library, file)


def _objections_of_library(library: Library, file: WorkflowFile) -> Iterator[str]:
    """What speaks against it as the next version of its name."""
    old = library.trusted(file.workflow.name)
    if old and old.state == "retired":
        yield f"{old} was retired by a person."
    if old:
        yield from breaches_of_repair(library.file(old).workflow, file.workflow)


def _plain(site: str) -> str:
    return site.rstrip("/")
