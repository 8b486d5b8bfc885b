"""The English words that the passes know. A word may make something look more like a write, never less."""

import re


def _any_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


COMMITTING = _any_of(
    "save create add send delete remove submit update publish post order buy pay confirm apply register upload "
    "approve reject archive cancel close rename move"
)
DESTROYING = _any_of("delete remove destroy trash discard")
COMMANDS = COMMITTING | DESTROYING | _any_of("edit change view show open details more copy download")
NOTICE = _any_of("toast alert flash snackbar notice notification growl success error warning confirmation")
# The fields in which a site says what a request is for.
INTENT = _any_of("action op operation operationname method call cmd command intent task do status state draft mode")

WAY_OUT = re.compile(r"(?i)(log|sign)[_-]?(out|off)")  # in a link's address

ID_WORDS = _any_of("id ids pk pks uid uuid key")

SHORTEST_RANDOM_ID = 12


def words_in(text: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)}


def states_intent(field: str) -> bool:
    return field.strip("_").lower() in INTENT


def names_an_id(field: str) -> bool:
    """Whether it is the record's own id, and not that of another which it refers to."""
    return field.strip("_@").lower() in ID_WORDS | {"guid"}


def is_numbered(field: str) -> bool:
    """Whether it is a field of a binary message, which has numbers in place of names."""
    return bool(re.fullmatch(r"\d+(\.\d+)*", field))


def for_any_record(field: str) -> str:
    """A number in a field's name counts its record or its line."""
    return field if is_numbered(field) and "." in field else re.sub(r"\d+", "*", field)


def is_plain_word(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z_.:-]{0,40}", text))


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def are_both_ids(one: str, other: str) -> bool:
    """A long random id may happen to have no digit, and so may a short one in capitals."""
    are_codes = all(re.fullmatch(r"[A-Z\d]{5,}", text) for text in (one, other)) and has_digit(one + other)
    return all(map(has_digit, (one, other))) or (
        len(one) == len(other) and (are_codes or len(one) >= SHORTEST_RANDOM_ID)
    )


def looks_like_id(text: str) -> bool:
    return has_digit(text) and not re.fullmatch(r"v\d", text)
