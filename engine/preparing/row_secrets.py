"""The secrets that differ from row to row, such as a new user's first password."""

from collections.abc import Mapping

from wellworn.core.errors import BadInput
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.template import Value
from wellworn.engine.preparing.values import LONGEST_VALUE, check_unicode

SHORTEST = 4  # masking a shorter text wherever it appears would give it away


def split_row(workflow: Workflow, row: Mapping[str, object]) -> tuple[dict[str, object], dict[str, str]]:
    """Returns a row's values, and its secrets."""
    values, secrets = dict(row), {}
    for name in workflow.row_secrets:
        if name in values:
            if not isinstance(secret := values.pop(name), str) or not secret:
                raise BadInput(f"The secret {name} is empty or not a text. Give it as a text.")
            secrets[name] = secret
    return values, secrets


def check_row_secrets(workflow: Workflow, secrets: Mapping[str, str], values: Mapping[str, Value]) -> None:
    """`secrets` are all those of a run. No message quotes one."""
    for name in workflow.row_secrets:
        secret = secrets[name]
        _check_text(name, secret)
        for shared in workflow.shared_secrets:
            if secrets.get(shared) == secret:
                raise BadInput(f"{name} is the same as the secret {shared}, which no row may have. Choose another.")
        for parameter, value in values.items():
            # A key is a digest of the values, so guesses of the secret could be tested against it.
            if any(secret in str(item) for item in ([value] if isinstance(value, str) else value)):
                raise BadInput(
                    f"The value of {parameter} holds the secret {name}, and values are kept in the history. "
                    f"Choose another secret, or write ${{{name}}} in the workflow where it is needed."
                )


def _check_text(name: str, secret: str) -> None:
    check_unicode(f"The secret {name}", secret)
    if not SHORTEST <= len(secret) <= LONGEST_VALUE:
        raise BadInput(f"The secret {name} needs {SHORTEST} to {LONGEST_VALUE:,} characters.")
    if "⟦" in secret:
        raise BadInput(f"{name} is the mark that a results file has in place of the secret. Give the secret itself.")
