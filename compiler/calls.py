"""Whether two requests are the same call, whatever data they carry."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from wellworn.compiler.words import looks_like_id, states_intent, words_in
from wellworn.core.workflow.field_rules import carries, is_empty
from wellworn.core.workflow.request import Outgoing, origin

Address = tuple[str, str, str]
_WORD = re.compile(r"[^\W\d][\w./:$-]{0,79}")
_FAMILY = re.compile(r"(\w+[./:]).+([./:]\w+)")


def address_of(request: Outgoing) -> Address:
    """The method and where it goes, without the ids in its path."""
    segments = urlsplit(request.url).path.split("/")
    return request.method, origin(request.url), "/".join("*" if looks_like_id(one) else one for one in segments)


def is_word(text: str) -> bool:
    """Whether the text looks like a name in a program, and not a number, a token or prose. Names have few digits."""
    digits = len(re.findall(r"\d+", text))
    is_token = digits > 2 or re.search(r"\d{3}", text) or re.fullmatch(r"[A-Za-z0-9]{32,}", text)
    return bool(_WORD.fullmatch(text)) and not is_token and text != "null"


def words_of(request: Outgoing) -> dict[str, str]:
    """The fields that could say what a request is for."""
    return {name: texts[0] for name, texts in request.fields.items() if len(set(texts)) == 1 and is_word(texts[0])}


def is_same_call(one: Outgoing, other: Outgoing, entered: Iterable[str] = ()) -> bool:
    """Whether two requests differ at most in numbers, in tokens, and in what the person entered."""
    if address_of(one) != address_of(other) or one.fields.keys() != other.fields.keys():
        return False
    entered = list(entered)
    for name, texts in one.fields.items():
        theirs = other.fields[name]
        if texts == theirs or carries({name: texts}, entered):
            continue
        if _is_flag(texts) and _is_flag(theirs):
            return False
        if not all(_is_data(text) for text in set(texts) ^ set(theirs)):
            return False
    return True


def family_of(word: str) -> tuple[str, str] | None:
    """The first and the last part of a name such as model.party.read."""
    found = _FAMILY.fullmatch(word)
    return (found[1], found[2]) if found else None


def is_kin(one: Outgoing, other: Outgoing) -> bool:
    """Whether two requests are the same operation, perhaps on different kinds of record."""
    if address_of(one) != address_of(other):
        return False
    mine, theirs = outermost(words_of(one)), outermost(words_of(other))
    shared = mine.keys() & theirs.keys()
    return (
        bool(shared)
        and all(
            mine[name] == theirs[name] or (family_of(mine[name]) or 0) == family_of(theirs[name]) for name in shared
        )
        and any(family_of(mine[name]) for name in shared)
    )


def outermost(words: dict[str, str]) -> dict[str, str]:
    depth = min((name.count(".") for name in words), default=0)
    return {name: word for name, word in words.items() if name.count(".") == depth}


def telling_fields(harmless: Outgoing, write: Outgoing) -> list[str]:
    """The fields that let the guard tell a harmless request from a write to the same address."""
    telling = []
    for name, texts in harmless.fields.items():
        theirs = write.fields.get(name, [])
        is_lacking = not all(map(is_empty, texts)) and all(map(is_empty, theirs))
        is_another = len(set(texts)) == 1 and (is_word(texts[0]) or _is_flag(texts)) and texts[0] not in theirs
        if is_lacking or is_another:
            telling.append(name)
    return telling


def said_by(request: Outgoing) -> set[str]:
    """The words that say what a request is for. They may make it look more like a write, never less."""
    last = urlsplit(request.url).path.rstrip("/").rpartition("/")[2]
    # A script that shows a form may take its command in a further field, such as subaction.
    further = [texts[0] for name, texts in request.fields.items() if name.lower().endswith("action") and texts]
    return words_in(" ".join([last, *intents_of(request), *further]))


def intents_of(request: Outgoing) -> list[str]:
    return [texts[0] for name, texts in sorted(request.fields.items()) if states_intent(name)]


def _is_flag(texts: list[str]) -> bool:
    return texts in (["true"], ["false"])


def _is_data(text: str) -> bool:
    return is_empty(text) or (not is_word(text) and bool(re.search(r"[\d⟦]", text)))


def likeness(one: Outgoing, other: Outgoing) -> int:
    """0 for another address, 1 for the same, and 2 or more if the two also say the same in their words."""
    if _without_names(one) != _without_names(other):
        return 0
    words = [{name: texts for name, texts in said.fields.items() if states_intent(name)} for said in (one, other)]
    return 1 if words[0] != words[1] else 2 + (one.fields.keys() == other.fields.keys())


def _without_names(request: Outgoing) -> tuple[str, str, int, str]:
    """The middle of a path may hold a record's name."""
    method, site, path = address_of(request)
    return method, site, path.count("/"), path.rstrip("/").rpartition("/")[2]
