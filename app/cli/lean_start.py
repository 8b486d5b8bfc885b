"""Most of a brief command's time goes into its imports. These leave out the part that buys nothing."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

# sqlite-utils and openpyxl import these wherever they are installed, for types that wellworn never passes.
_NEEDLESS = ("numpy", "pandas")


@contextmanager
def without_needless_imports() -> Iterator[None]:
    hidden = [name for name in _NEEDLESS if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail
    try:
        yield
    finally:
        for name in hidden:
            sys.modules.pop(name, None)


def collect_no_garbage(context: click.Context) -> None:
    """Until the command ends. The collector would scan what the imports make again and again, and free nothing."""
    gc.disable()
    context.call_on_close(gc.enable)
