"""Names come from a task's first words. With another task's name, a workflow would become that task's next version."""

import itertools

from wellworn.core.workflow.model import Workflow
from wellworn.library.matching.wording import sieve
from wellworn.library.versions.lifecycle import Library


def free_name(library: Library, workflow: Workflow) -> str:
    """The workflow's name, with a number if another task or site uses it."""
    own = workflow.site.rstrip("/"), sieve(workflow.task)
    names = itertools.chain([workflow.name], (f"{workflow.name}-{number}" for number in itertools.count(2)))
    return next(name for name in names if all((v.site, sieve(v.task)) == own for v in library.select("name = ?", name)))
