"""Makes the slow imports once, in the process that `forked` forks each command from."""

import gc
import pkgutil
from importlib import import_module

import wellworn

# Imports leave no garbage, and a collector that walks their objects would copy their pages into each fork.
gc.disable()
import_module("anthropic")
for module in pkgutil.walk_packages(wellworn.__path__, "wellworn."):
    if not module.name.endswith("__main__") and "pytest" not in module.name:
        import_module(module.name)
gc.freeze()
gc.enable()
