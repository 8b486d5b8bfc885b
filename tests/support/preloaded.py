"""Makes the slow imports once, in the process that `forked` forks each command from."""

import gc
import pkgutil
from importlib import import_module

from pydantic import BaseModel

import wellworn
from tests.support.folders import ROOT
from wellworn.core.workflow import workflow_file


def build_models(base):
    """pydantic builds most of ours only at their first use."""
    for model in base.__subclasses__():
        if model.__module__.startswith("wellworn."):
            model.model_rebuild(raise_errors=False)
        build_models(model)


# Imports leave no garbage, and a collector that walks their objects would copy their pages into each fork.
gc.disable()
import_module("anthropic")
for module in pkgutil.walk_packages(wellworn.__path__, "wellworn."):
    if not module.name.endswith("__main__") and "pytest" not in module.name:
        import_module(module.name)
build_models(BaseModel)
workflow_file.load(ROOT / "workflows" / "send-mail.yaml")
gc.freeze()
gc.enable()
