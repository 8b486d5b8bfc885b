"""Yes and no, as programs and spreadsheets write them. Inside a run they are the texts `true` and `false`."""

import unicodedata

from wellworn.core.errors import BadInput

TRUE, FALSE = "true", "false"
_YES = "true yes y on 1 x ✓ ✔ ☑ wahr ja vrai oui verdadero verdadeiro vero waar sí si sì sim истина да 是 真 はい 예"
_NO = "false no n off 0 ☐ falsch nein faux non falso onwaar nee não ложь нет 否 假 いいえ 아니요"
_WORDS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)


def truth(name: str, given: object) -> bool:
    word = unicodedata.normalize("NFKC", str(given)).strip().casefold()
    if word not in _WORDS:
        raise BadInput(f"{name} must be true or false, not {str(given)[:100]!r}. Yes and no, or 1 and 0, also work.")
    return _WORDS[word]


def as_text(is_true: bool) -> str:
    return TRUE if is_true else FALSE
