"""The few Chinese words that matching knows, simplified and traditional. They can only make matching refuse."""

import re

POLITE_START = r"(?:[请請](?![假求示柬帖款购購教])你?|麻[烦煩]你?|[帮幫][我忙])+[，,]?\s*"
POLITE_END = r"吧|[，,]?\s*[谢謝][谢謝]"
_HAN, _KANA = re.compile("[\u3400-\u9fff]"), re.compile("[\u3040-\u30ff]")
_TURNS = re.compile(
    "如果|假如|假[设設]|要是|倘若|^若|若[他她其是有没沒不未]|除非|只要|只有|的[话話]|否[则則]|一旦|等到|前提|万一|萬一"
    "|不[要用必能再是得]|^不|不$|^[别別勿]|[别別][把再加删刪发發]|[请請切]勿|[没沒]有|[无無]需|取消|撤[销銷]|假装|假裝|模[拟擬]"
    "|但|不[过過]|然[后後]|[并並]且|[并並][把发發删刪通]|同[时時]|[顺順]便|[之以][后後前]|除了|以外|之外|或|[还還]是|是否|[吗嗎]$"
)
_MORE_THAN_A_NAME = re.compile(
    "所有|全部|每|以及|.[和与與跟及]..|、|的|也$|都$|再$|先$|[们們]$|明天|[后後]天|今晚|稍[后後]|下[周週]|[两兩]次"
)


def is_chinese(text: str) -> bool:
    return bool(_HAN.search(text)) and not _KANA.search(text)


def rider(text: str, example: str = "", *, is_a_name: bool = False) -> str | None:
    """Words that may begin a negation, a condition or a second task, unless the example has them too."""
    patterns = (_TURNS, _MORE_THAN_A_NAME) if is_a_name else (_TURNS,)
    found = (one[0] for pattern in patterns for one in pattern.finditer(text))
    return next((words for words in found if words not in example), None)


def departure(wording: str, task: str) -> str | None:
    """A word that changes the meaning, and appears in only one of the two texts."""
    return rider(wording, task) or rider(task, wording)
