"""Pinning: a workflow's text includes the text of each workflow that it uses, as a further YAML document.

So one digest covers all that runs, and neither a validated version nor a run that is settled later depends on a file.
"""

import re

_MARK = re.compile(r"^--- # used: (.+)\n", re.MULTILINE)


def split(text: str) -> tuple[str, dict[str, str]]:
    """The workflow's own text, and each pinned one by the name that `use` gives."""
    own, *rest = _MARK.split(text)
    texts = [re.sub(r"(?m)^--- # > (?=(> )*used: )", "--- # ", pinned) for pinned in rest[1::2]]
    return own, dict(zip(rest[::2], texts, strict=True))


def pin(text: str, name: str, used: str) -> str:
    """Appends a used workflow's text. The texts that it has pinned itself are marked one level deeper."""
    deeper = re.sub(r"(?m)^--- # (?=(> )*used: )", "--- # > ", used)
    return text.removesuffix("\n") + f"\n--- # used: {name}\n{deeper}"
