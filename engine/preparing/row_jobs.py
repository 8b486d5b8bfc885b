"""The jobs of a batch. What they share is prepared once, and each row adds only its own values."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial

from wellworn.core.errors import BadInput
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.engine.preparing.job import Job
from wellworn.engine.preparing.relative_dates import offsets_in
from wellworn.engine.preparing.row_secrets import check_row_secrets, split_row
from wellworn.engine.preparing.secrets import checked_secrets
from wellworn.engine.preparing.values import ValueChecker, check_files, check_functions
from wellworn.replayer.session import Settings


def prepare_for_rows(file: WorkflowFile, settings: Settings, *, is_for_a_queue: bool) -> Job:
    """Returns a job with the secrets and passwords that all rows share, and with no values."""
    workflow = file.workflow
    if not workflow.parameters:
        raise BadInput(f"{workflow.name} has no parameters, so it cannot use the values in rows. Use `wellworn run`.")
    check_functions(workflow, ())
    if not is_for_a_queue:
        return Job(file, {}, checked_secrets(workflow, workflow.shared_secrets, None), settings).with_passwords()
    secrets = {}
    with suppress(BadInput):  # a queue needs secrets only to refuse rows that hold one
        secrets = checked_secrets(workflow, workflow.shared_secrets, None)
    return Job(file, {}, secrets, settings)


class RowJobs:
    def __init__(self, model: Job, constants: Mapping[str, object], *, is_for_a_queue: bool = False) -> None:
        """`model` has all that the rows share, and `constants` are the values that no row gives."""
        for name in model.workflow.row_secrets if is_for_a_queue else ():
            raise BadInput(
                f"Each row has its own secret {name}, and the queue keeps rows as plain text. "
                "Run this batch without --queue."
            )
        self._model, self._is_for_a_queue = model, is_for_a_queue
        self._relative = offsets_in(model.workflow, constants).keys()
        for name in self._relative & constants.keys():
            raise BadInput(
                f"A batch may be resumed on another day. Give the date itself, as in --param {name}=2025-03-31."
            )
        self._checker = ValueChecker(model.workflow)
        self._secrets_of_all: dict[str, str] = {}
        model = replace(model, secrets_of_batch=self._secrets_of_all)
        self._job_with = partial(Job, **{one.name: getattr(model, one.name) for one in fields(Job)})  # for speed

    def job_for(self, row: Mapping[str, object]) -> Job:
        """The row has its own secrets among its values."""
        model, workflow = self._model, self._model.workflow
        params, own_secrets = split_row(workflow, row)
        for name in self._relative - params.keys():
            raise BadInput(f"The default of {name} changes from day to day. Give the date itself in this row.")
        values = self._checker.checked(params)
        secrets = model.secrets | own_secrets if own_secrets else model.secrets
        check_files(workflow, values)
        check_row_secrets(workflow, secrets, values)
        if self._is_for_a_queue and model.masker.data(values) != values:
            raise BadInput("It holds a secret, which must not enter the queue.")
        self._secrets_of_all |= {secret: name for name, secret in own_secrets.items()}
        return self._job_with(params=values, secrets=secrets, defaulted=frozenset(values.keys() - params.keys()))
