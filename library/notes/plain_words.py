"""The only words that a site note may hold beside its own: these, and those of the workflow's own task.

They name things, and everyday steps. None removes, hands over or speaks of a secret, and none makes a sentence of the
others, so a page that chooses its own labels and addresses still cannot give an instruction.
"""

import re

from wellworn.core.errors import BadInput
from wellworn.core.workflow.target import parse_target
from wellworn.library.matching import english

MOST_WORDS = 3
_DISMISSALS = re.compile(
    r"(accept|allow|decline|deny|reject)( all)?( cookies)?|only (necessary|essential)|(i )?agree|close|dismiss|cancel"
    r"|no,? thanks|not now|(maybe )?later|got it|ok|okay|skip|[x×✕✖]"
)
_WORDS = frozenset(
    """account add address admin amount app apply back body cart category change checkout city comment compose confirm
    contact continue country create customer dashboard date deliver description detail document done draft edit email
    file filter find finish folder form help home inbox index invoice issue item list login mail member menu message
    mobile name new next note number order outbox page people phone post price product profile project quantity
    recipient record reply report review save search send sent setting shop status subject submit summary task team
    telephone text ticket title topic update user view write""".split()  # noqa: SIM905
)


def plain_target(text: str, task: str) -> str | None:
    """Its role and name, without its scopes."""
    kind, name = _named(text)
    is_plain = re.fullmatch(r"[^\W\d_]+( [^\W\d_]+)*", name) and _are_known(name.split(" "), task, MOST_WORDS)
    return f'{kind} "{name}"' if is_plain else None


def plain_dismissal(text: str) -> str | None:
    kind, name = _named(text)
    return f'{kind} "{name}"' if _DISMISSALS.fullmatch(name.casefold()) else None


def plain_path(address: str, task: str) -> str | None:
    """Without its query."""
    path = address.partition("?")[0]
    is_plain = re.fullmatch(r"/[a-z/_-]{0,60}", path) and _are_known(re.findall("[a-z]+", path), task, MOST_WORDS + 1)
    return path if is_plain else None


def _are_known(words: list[str], task: str, most: int) -> bool:
    own = {word for word in english.words(re.sub(r"\$\{.*?\}", " ", task)) if not english.is_grammar(word)}
    spellings = ({word.casefold(), word.casefold().removesuffix("s")} for word in words)
    return len(words) <= most and all(spelling & (_WORDS | own) for spelling in spellings)


def _named(text: str) -> tuple[str, str]:
    try:
        target = parse_target(text)
    except BadInput:
        return "", ""
    return target.kind, (target.kind != "css" and target.name) or ""
