"""Makes a placeholder job for an agent's session. The history, the ledger and keys need a workflow and values."""

import json
from collections.abc import Mapping

from wellworn.core.result import EXPLORING
from wellworn.core.workflow import template, workflow_file
from wellworn.core.workflow.model import VERSION, Parameter, Step, Workflow
from wellworn.core.workflow.request import origin
from wellworn.engine.preparing.job import Job


def exploring_job(url: str, task: str, params: Mapping[str, object]) -> Job:
    values = {"task": task}
    if params:
        values["values"] = json.dumps(dict(params), sort_keys=True, ensure_ascii=False, default=str)
    workflow = Workflow(
        wellworn=VERSION,
        name=EXPLORING,
        task="${task}",
        site=origin(url),
        parameters={name: Parameter(type="string") for name in values},
        steps=[Step(open=template.escape(url))],
    )
    return Job(workflow_file.loads(workflow_file.dumps(workflow)), {**values}, {})
