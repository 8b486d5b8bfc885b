"""What earlier workflows know about signing in to a site, for an agent that explores it.

The agent signs in itself and gets no saved session of theirs, since its workflow would then have no login.
"""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

from wellworn.core.errors import BadInput
from wellworn.core.workflow import template, workflow_file
from wellworn.core.workflow.model import Login, Step, Workflow
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.walk import names_in
from wellworn.engine.running.engine import Engine

MOST_LOGINS, MOST_WORKFLOWS, LATEST_RUNS = 3, 10, 200
LONGEST_NAME = 100


def known_logins(engine: Engine, site: str, secrets: Collection[str]) -> list[str]:
    """One line for each way to sign in, the latest first. `secrets` names those that the agent may type."""
    known = islice(_workflows_on(engine, origin(site)), MOST_WORKFLOWS)
    lines = (login_in_words(workflow, values, secrets) for workflow, values in known)
    return list(dict.fromkeys(filter(None, lines)))[:MOST_LOGINS]


def _workflows_on(engine: Engine, site: str) -> Iterator[tuple[Workflow, Values]]:
    """Those that have lately succeeded there, with their values, and then those of the library."""
    yield from _lately_run(engine, site)
    yield from _in_the_library(engine, site)


def _lately_run(engine: Engine, site: str) -> Iterator[tuple[Workflow, Values]]:
    runs = [run for run in engine.runs.latest(LATEST_RUNS, status="succeeded") if origin(run.site) == site]
    latest = {run.digest: next(one for one in runs if one.digest == run.digest) for run in runs}
    for run in latest.values():
        with suppress(BadInput):  # a hint is not worth a failure
            if (workflow := workflow_file.loads(engine.runs.workflow_text(run)).workflow).login:
                yield workflow, run.params


def _in_the_library(engine: Engine, site: str) -> Iterator[tuple[Workflow, Values]]:
    versions = engine.library.select("state != 'retired'")
    for version in (version for version in reversed(versions) if origin(version.site) == site):
        with suppress(BadInput):
            workflow = engine.library.file(version).workflow
            yield workflow, {name: one.example for name, one in workflow.parameters.items() if one.example}


def login_in_words(workflow: Workflow, values: Values, secrets: Collection[str]) -> str | None:
    """Gives only what is typed before the first secret. A login without one may have its password written out."""
    steps = _fills_of(workflow.login)
    with_secret = [at for at, step in enumerate(steps) if names_in(step.with_) & {*workflow.secrets}]
    if not (workflow.login and with_secret):
        return None
    typed = _filled_in(steps[: with_secret[0]], values)
    needed = sorted(names_in(steps) & {*workflow.secrets})
    typed += [f"the secret {template.slot(name)}" for name in needed]
    lacking = " ".join(f"--secret {name}" for name in needed if name not in secrets)
    advice = f". For that, the user must give {lacking}." if lacking else ""
    return f"{_place_of(workflow.login)}{', '.join(typed)}{advice}"


def _fills_of(login: Login | None) -> list[Step]:
    return [step for step in login.steps if step.fill] if login else []


def _filled_in(steps: list[Step], values: Values) -> list[str]:
    known = [step for step in steps if names_in(step.with_) <= values.keys()]
    texts = [(step.fill, template.render(str(step.with_), values)) for step in known]
    return [f"{field} with {json.dumps(text[:LONGEST_NAME], ensure_ascii=False)}" for field, text in texts]


def _place_of(login: Login) -> str:
    return f"at {login.at}: " if login.at and not template.names(login.at) else ""
