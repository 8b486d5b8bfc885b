"""What a site note may quote from a page. The page chooses the words, so the limit is too low for an instruction.

Besides the words of the workflow's own task, a name or a path may have two short words, in any language.
"""

import re
import unicodedata

from wellworn.core.errors import BadInput
from wellworn.core.workflow.target import parse_target
from wellworn.core.workflow.template import width

MOST_WORDS, MOST_NEW_WORDS = 3, 2
WIDEST_WORD = 11  # a Chinese character counts as two letters, and five of them make a phrase
_SUSPECT = re.compile(r"(?i)passw|secret|token|delet|remov|ignor|transfer|密[码碼]|[删刪]除|忽略|[转轉][账賬]")


def plain_target(text: str, task: str) -> str | None:
    """The target's role and name, without its scopes. None if a note may not quote the name."""
    try:
        target = parse_target(text)
    except BadInput:
        return None
    name = (target.kind != "css" and target.name) or ""
    is_plain = re.fullmatch(r"[^\W\d_]+(,? [^\W\d_]+)*|[×✕✖]", name) and _are_few(
        name.replace(",", "").split(" "), task
    )
    return f'{target.kind} "{name}"' if is_plain else None


def plain_path(address: str, task: str) -> str | None:
    """The path without its query. None if a note may not quote it."""
    path = address.partition("?")[0]
    return path if re.fullmatch(r"/[a-z/_-]{0,60}", path) and _are_few(re.findall("[a-z]+", path), task) else None


def _are_few(words: list[str], task: str) -> bool:
    own = set(re.findall(r"\w+", re.sub(r"\$\{.*?\}", " ", task).casefold()))
    new = [word for word in words if word.casefold() not in own]
    most_new = 1 if any(width(word) > len(word) for word in new) else MOST_NEW_WORDS
    return len(words) <= MOST_WORDS and len(new) <= most_new and all(map(_is_plain, new))


def _is_plain(word: str) -> bool:
    """Whether the word is short, not suspect, and in one alphabet. Mixed alphabets can imitate another word."""
    alphabets = {unicodedata.name(letter, "").partition(" ")[0] for letter in word if width(letter) == 1}
    return width(word) <= WIDEST_WORD and len(alphabets) <= 1 and not _SUSPECT.search(word)
