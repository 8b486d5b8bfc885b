"""The bytes of a form's text. Python's tables for East Asian charsets differ from a browser's in places."""

import codecs
import re
import unicodedata

from w3lib.encoding import resolve_encoding

# By charset, its oldest part. The tables agree on the letters there, and on common punctuation.
_CORES = {
    "cp932": "shift_jis",
    "euc_jp": "shift_jis",
    "gbk": "gb2312",
    "gb18030": "gb2312",
    "big5hkscs": "big5",
    "cp949": "cp949",
}
_PUNCTUATION = "、。，：；！？（）「」ー々"
_BIG5_LETTERS = range(0xA440, 0xC67F)  # the frequent ones
_ONE_BYTE = re.compile(r"cp125\d|cp874|iso8859-\d+|koi8-r")


def form_charset(accepted: str, of_page: str) -> str:
    """The first charset in `accept-charset` that is known, or else the page's. No form is sent in UTF-16."""
    known = filter(None, map(resolve_encoding, accepted.replace(",", " ").split()))
    name = codecs.lookup(next(known, of_page)).name
    return "utf-8" if name.startswith("utf") else name


def encoded(text: str, charset: str) -> bytes | None:
    """None if a browser might send other bytes."""
    try:
        is_sure = charset == "utf-8" or text.isascii() or _ONE_BYTE.fullmatch(charset)
        return text.encode(charset) if is_sure or all(_is_agreed(one, charset) for one in set(text)) else None
    except UnicodeEncodeError:
        return None


def _is_agreed(character: str, charset: str) -> bool:
    if character.isascii() or charset not in _CORES:
        return character.isascii()
    code = int.from_bytes(character.encode(_CORES[charset]))
    is_letter = unicodedata.category(character) == "Lo" and (charset != "big5hkscs" or code in _BIG5_LETTERS)
    return is_letter or character in _PUNCTUATION
