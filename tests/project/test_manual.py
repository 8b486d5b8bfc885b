"""Holds the manual to the source: the messages that it quotes, its links, and the options that it lists."""

import ast
import re
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import pytest

from tests.support.folders import ROOT
from wellworn.api.options import Options

DOCS = ROOT / "docs"
SOURCE_FOLDERS = ("agent", "app", "compiler", "core", "engine", "library", "recorder", "replayer")
PAGES = sorted([*ROOT.glob("README*.md"), ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *DOCS.glob("*.md")])


def prose(document: Path) -> str:
    """The page without its code blocks."""
    return re.sub(r"(?ms)^ *```.*?^ *```", "", document.read_text(encoding="utf-8"))


def first_cells(text: str) -> list[str]:
    """Of each table's rows, without its header."""
    return re.findall(r"(?m)^\| (.*?) \|.*\n(?!\|-)", text + "\n")


@cache
def texts_in_source() -> list[str]:
    """String literals as Python joins them. A comment or a docstring is no message."""
    texts = []
    for path in (path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*.py")):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts += [node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    return [text for text in texts if isinstance(text, str)]


def anchors(document: Path) -> set[str]:
    """As GitHub makes them: a repeated heading gets a number."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(document))
    counts = Counter(re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-") for heading in headings)
    return {f"{anchor}-{number}" if number else anchor for anchor, count in counts.items() for number in range(count)}


def relative_links(document: Path) -> list[str]:
    without_code = re.sub(r"`[^`\n]*`", "", prose(document))
    addresses = re.findall(r'(?:\]\(|src="|href=")([^)"\s]+)', without_code)
    return [address for address in addresses if not re.match(r"[a-z]+:", address)]


def resolves(document: Path, address: str) -> bool:
    name, _, anchor = unquote(address).partition("#")
    target = document.parent / name if name else document
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


def test_troubleshooting_quotes_real_messages():
    cells = first_cells(prose(DOCS / "troubleshooting.md"))
    assert cells
    assert [cell for cell in cells if not re.fullmatch("`[^`]+`", cell)] == []
    assert [cell for cell in cells if not any(cell.strip("`") in text for text in texts_in_source())] == []


@pytest.mark.parametrize("document", PAGES, ids=lambda document: document.name)
def test_every_relative_link_resolves(document):
    assert [address for address in relative_links(document) if not resolves(document, address)] == []


def test_the_python_page_lists_exactly_the_options():
    section = prose(DOCS / "python.md").partition("\n## Options\n")[2].partition("\n#")[0]
    listed = {name for cell in first_cells(section) for name in re.findall(r"`(\w+)`", cell)}
    assert listed == set(Options.__annotations__)
