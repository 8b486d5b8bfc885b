"""Whether a download is the file that was asked for, and not an error in its place."""

import re
from pathlib import Path

ANY_TYPE = "any"
_SIGNATURES = {
    **dict.fromkeys(("zip", "xlsx", "docx", "pptx", "ods", "odt"), b"PK"),
    **{"pdf": b"%PDF-", "png": b"\x89PNG", "jpg": b"\xff\xd8", "jpeg": b"\xff\xd8", "gz": b"\x1f\x8b"},
}
_MAY_BE_HTML = {"html", "htm", "xhtml", "xls", "doc"}  # many sites export an HTML table as .xls
_HTML = re.compile(rb"(?is)(\xef\xbb\xbf)?\s*(<!--.*?-->\s*)*<(!doctype html|html|head|body|h1|title)\b")
_JSON_OBJECT = re.compile(rb'\s*\{\s*"')
_HEAD = 1024  # a PDF may have its signature anywhere in this many bytes


def fault_of(path: Path, name: str, file_type: str | None) -> str | None:
    """What is wrong with the file that the site called `name`, if anything."""
    if file_type == ANY_TYPE:
        return None
    with path.open("rb") as file:
        head = file.read(_HEAD)
    ending = Path(name).suffix.lstrip(".").lower()
    wanted = (file_type or ending).lower()
    if not head.strip():
        return "is empty"
    if _HTML.match(head) and wanted not in _MAY_BE_HTML:
        return "is a web page"
    if ending != wanted:
        return f"is not a .{wanted} file"
    if wanted in _SIGNATURES and _SIGNATURES[wanted] not in head:
        return f"does not hold a .{wanted} file"
    if wanted in ("csv", "tsv") and _JSON_OBJECT.match(head):
        return "holds JSON, not a table"
    return None
