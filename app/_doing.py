"""A task in a sentence becomes a run of the validated workflow for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from wellworn.core.browser.session import Settings
from wellworn.core.formats.errors import BadInput
from wellworn.core.formats.request import origin
from wellworn.core.formats.result import Result
from wellworn.core.formats.workflow import checked_site
from wellworn.library.matching import Match, Miss, match
from wellworn.library.wording import tidy

from ._engine import Engine
from ._job import Job, prepare


@dataclass(frozen=True)
class Errand:
    """What `do` is asked."""

    task: str
    params: Mapping[str, object] = field(default_factory=dict)  # values that the sentence does not give
    url: str | None = None  # only this site's workflows are chosen, and the agent starts here
    site: str | None = None  # run against this site instead of the recorded one
    secrets: Mapping[str, str] | None = field(default=None, repr=False)
    settings: Settings = field(default_factory=Settings)
    key: str | None = None
    use_agent: bool = True  # false: no model is called at all
    fit: Callable[[Job], Job] = lambda job: job  # sees the chosen job before it runs, and may set the rest of it


async def do(engine: Engine, errand: Errand) -> Result:
    """With no match and no agent the result is `failed`, with the cause `no_workflow`."""
    sentence, site = tidy(errand.task), errand.url and origin(checked_site(errand.url))
    found = match(engine.library, sentence, site)
    if isinstance(found, Miss):
        return Result(status="failed", cause="no_workflow", reason=found.reason)
    return await engine.run(_job_for(engine, errand, found, errand.site or site))


def _job_for(engine: Engine, errand: Errand, found: Match, site: str | None) -> Job:
    for name, value in found.values.items():
        if errand.params.get(name, value) != value:
            raise BadInput(f"The sentence gives {name} as {value!r}, and --param gives another value. Keep one.")
    file, params = engine.library.file(found.version), {**errand.params, **found.values}
    site = None if site == origin(found.version.site) else site
    return errand.fit(
        prepare(file, params, site=site, secrets=errand.secrets, settings=errand.settings, key=errand.key)
    )
