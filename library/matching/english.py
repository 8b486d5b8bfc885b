"""The few English words that matching knows: the words that make a sentence ask for something else."""

import re


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


SPEECH = _set("says saying reads reading message body text comment note description reply content")
HEADINGS = _set("subject title titled summary heading headline caption topic")
NAME_PARTICLES = _set("van von de der den del della di da dos du la le bin ibn al el ter ten y")
NEGATIONS = _set("not no never don't dont doesn't shouldn't won't can't cannot mustn't nobody nothing neither nor")
CONDITIONS = _set(
    """if unless when whenever until once provided assuming only except but without instead whether otherwise or
    after before then also twice again every each tomorrow tonight later yesterday pretend simulate undo
    how why did should"""
)
_JOINING = _set("then also without")
_CHOOSING = _set("all any oldest newest latest earliest cheapest highest lowest largest smallest most least last next")
_TELLING = _set("the with that and from into my their our this every each called named to for of")
_GRAMMAR = _set(
    """a an the and to of in on at by for from with into as about than that which who whose where while because so
    all any some both other everyone everybody everything anyone someone it its him her his them their me my our
    your this these those is are was has have now today too here there first last next oldest newest latest
    named called like containing matching starting plus via using forever"""
)
# Two verbs of one family may ask for the same thing. Two of different families never do.
_VERBS = [
    _set("send mail email e-mail write message"),
    _set("delete remove erase drop discard trash"),
    _set("add create register insert"),
    _set("change set update edit modify correct"),
    _set("list show get read find fetch display view look check search open"),
    *map(_set, ["forward", "reply answer", "draft", "schedule", "archive", "restore", "block", "copy duplicate"]),
    *map(_set, ["rename", "move", "merge", "export download", "import upload attach", "print", "call", "cancel"]),
    *map(_set, ["approve accept", "reject decline", "pay", "refund", "raise increase", "lower reduce", "cc bcc"]),
    *map(_set, ["enable activate", "disable deactivate", "publish", "unpublish", "save keep", "mark flag", "notify"]),
]
_FAMILY = {verb: number for number, family in enumerate(_VERBS) for verb in family}
_ACTION = "|".join(sorted(_FAMILY.keys() - {"message", "mail", "email"}))
_PARTS = "subject|title|body|message|text|attachment|file|copy|signature|priority"
_RIDER = re.compile(
    rf"""(?ix)\b(?:
        (?:only\s+)?(?:if|unless|provided|assuming|whenever) | only\s+(?:when|after|once) | as\s+long\s+as | in\s+case
      | (?:when|once|after|before|until|as\s+soon\s+as)\s+(?:i|he|she|they|it|we|you|the|his|her|their)
      | (?<=\s)(?:when|but|except|without|instead) | (?:and|or)\s+(?:then|also|not|don['’]?t|do\s+not|another|a\s+copy)
      | (?:and|or|then|also)\s+(?:{_ACTION}) | b?cc | (?:do\s+not|don['’]?t|never)\s+(?:actually\s+)?(?:send|do)
      | (?:with|and)\s+(?:the|an?|no|high|low)\s+(?:{_PARTS}) | that\s+(?:says|reads) | (?<=\s)saying
      | as\s+a\s+(?:draft|test) | dry\s+run | never\s+mind | twice | \w+\s+times$ | every\s+\w+$
    )\b
    | \b(?:to|and|from)\s+\S+@\S+ | [,;.]\s+(?:then|not|no\s+wait|actually)\b
    | [,;.]\s+(?:{_ACTION})\s+(?:it|the|a)\b"""
)
_SCHEDULE = re.compile(
    r"(?i)(?<=\s)(?:tomorrow|tonight|later|next\s+\w+|in\s+(?:an?|\d+)\s+(?:minute|hour|day|week)s?|again|please)"
    r"(?:\s+(?:morning|afternoon|evening|at\s+\S+(?:\s?[ap]m)?))*$"
)


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:['-]\w+)*", text.casefold().replace("’", "'"))


def is_english(text: str) -> bool:
    """Whether the text begins with a verb that is known here, or has a word that few other languages have."""
    said = words(text)
    return bool(said) and (said[0] in _FAMILY or not _TELLING.isdisjoint(said))


def is_grammar(word: str) -> bool:
    word = word.casefold().replace("’", "'")
    return word in _GRAMMAR or word in NEGATIONS or word in CONDITIONS or bool(re.fullmatch(r"[a-z]{5,}ly", word))


def content_words(text: str) -> set[str]:
    """The words that carry meaning. A family of verbs is one word. So is each pair of Chinese or Japanese letters."""
    pairs = set(re.findall("(?=([\u3040-\u30ff\u3400-\u9fff]{2}))", text))
    return pairs | {str(_FAMILY.get(word, word.removesuffix("s"))) for word in words(text) if not is_grammar(word)}


def rider(text: str, *, is_speech: bool) -> str | None:
    """Words that may begin a condition or a second task. A message may end with a time: "See you tomorrow"."""
    found = _RIDER.search(text) or (None if is_speech else _SCHEDULE.search(text))
    return found[0].strip() if found else None


def condition(text: str) -> str | None:
    """A word by which what is done may depend on what the site shows. Other words only join or order tasks."""
    return next((word for word in words(text) if word in (CONDITIONS - _JOINING) | _CHOOSING), None)


def ends_in_abbreviation(text: str) -> bool:
    return bool(re.search(r"(?:\b(?:Inc|Ltd|Co|Corp|Jr|Sr|etc)|[\s.][A-Z])\.$", text))


def departure(wording: str, task: str) -> str | None:
    """A word that makes the wording clearly ask for a different task. Both texts come without their values."""
    said = words(wording)
    known = words(task)
    for word in said:
        if word in NEGATIONS | CONDITIONS and word not in known:
            return word
    for word in known:
        if word in NEGATIONS and word not in said:
            return word
    return _other_verb(said, known)


def _other_verb(said: list[str], known: list[str]) -> str | None:
    """A verb that the task lacks. Only the first verb and a verb after "and" count; any other may be a noun."""
    families = {_FAMILY[word] for word in known if word in _FAMILY}
    if not families:
        return None
    verbs = [(at, word) for at, word in enumerate(said) if word in _FAMILY]
    for number, (at, verb) in enumerate(verbs):
        if (number == 0 or said[at - 1] == "and") and _FAMILY[verb] not in families:
            return verb
    return None


def unused_value(wording: str, task: str) -> str | None:
    """An address, a number or a name outside the wording's blanks. It is part of a value, or an extra value."""
    known = words(task)
    found = re.findall(r"\S*[@\d]\S*|(?<=\s)[A-Z]\w+", wording.strip())
    return next((text for text in found if not set(words(text)) <= set(known)), None)
