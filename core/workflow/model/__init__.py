"""The workflow: what a YAML file may say. The descriptions here become the published schema."""

from wellworn.core.workflow.model.requests import COUNTS, SAFE_METHODS, Backend, Count, DataRequest, Lookup, Sends
from wellworn.core.workflow.model.steps import (
    ACTIONS,
    HERE,
    LONGEST_DELAY_S,
    TARGET_ACTIONS,
    Check,
    Dialog,
    Example,
    Side,
    Step,
    most_writes,
    walk,
)
from wellworn.core.workflow.model.workflow import VERSION, Fingerprint, Login, OtherLogin, Parameter, Workflow

__all__ = [
    "ACTIONS",
    "COUNTS",
    "HERE",
    "LONGEST_DELAY_S",
    "SAFE_METHODS",
    "TARGET_ACTIONS",
    "VERSION",
    "Backend",
    "Check",
    "Count",
    "DataRequest",
    "Dialog",
    "Example",
    "Fingerprint",
    "Login",
    "Lookup",
    "OtherLogin",
    "Parameter",
    "Sends",
    "Side",
    "Step",
    "Workflow",
    "most_writes",
    "walk",
]
