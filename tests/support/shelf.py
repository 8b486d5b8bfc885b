"""Small workflows put straight into a library, for tests of what comes after the gate."""

import json

from wellworn.core.workflow.workflow_file import loads
from wellworn.library.versions.lifecycle import Passed

SITE = "https://office.example"


def workflow(name, task, parameters=None, *, keys=(), site=SITE, comment=""):
    """`parameters` maps names to examples, or to whole definitions. `keys` are the ones that find a record."""
    parameters = {
        key: given
        if isinstance(given, dict)
        else {"type": "list" if isinstance(given, list) else "string", "example": given}
        for key, given in (parameters or {}).items()
    }
    steps = [{"open": "/"}, *({"click": f'link "${{{key}}}"'} for key in keys)]
    steps += [{"fill": f'textbox "{key}"', "with": f"${{{key}}}"} for key in parameters if key not in keys]
    data = {"wellworn": 1, "name": name, "task": task, "site": site, "parameters": parameters, "steps": steps}
    return loads(f"{json.dumps(data, ensure_ascii=False)}\n# {comment}\n")


def publish(library, file, cases=()):
    version = library.add(file, "person", "a test")
    return library.publish(version, Passed(version.site, library.trusted(version.name), list(cases), ("a test",)))
