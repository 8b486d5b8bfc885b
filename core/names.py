"""Makes names for parameters, outputs and fields."""

import itertools
import re
from collections.abc import Container


def identifier(label: str, fallback: str = "text") -> str:
    """A name made of the label's first words."""
    name = "_".join(re.findall(r"[^\W_]+", label.lower())[:4]).lstrip("0123456789_")
    return name or fallback


def free_name(wanted: str, taken: Container[str]) -> str:
    """The first of `wanted`, `wanted_2`, `wanted_3` and so on that is not taken."""
    numbered = (f"{wanted}_{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain([wanted], numbered) if name not in taken)
