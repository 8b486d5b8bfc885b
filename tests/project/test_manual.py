"""Holds the manual to the source: its links, its commands, its YAML and its generated reference."""

import re
import runpy
import shlex
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import pytest
from ruamel.yaml import YAML

from tests.support.folders import ROOT
from wellworn.cli import main
from wellworn.core.workflow.schema import workflow_schema
from wellworn.core.workflow.template import CONVERSIONS

DOCS = ROOT / "docs"
MANUAL = sorted([*ROOT.glob("README*.md"), *DOCS.glob("*.md")])
PAGES = [*MANUAL, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"]


def prose(document: Path) -> str:
    """The page without its code blocks."""
    return re.sub(r"(?ms)^ *```.*?^ *```", "", document.read_text(encoding="utf-8"))


def examples(languages: str) -> list[str]:
    pattern = rf"(?s)```(?:{languages})\n(.*?)```"
    return [block for page in MANUAL for block in re.findall(pattern, page.read_text(encoding="utf-8"))]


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


@pytest.mark.parametrize("document", PAGES, ids=lambda document: document.name)
def test_every_relative_link_resolves(document):
    assert [address for address in relative_links(document) if not resolves(document, address)] == []


def test_every_image_is_shown():
    shown = {Path(address).name for page in PAGES for address in relative_links(page)}
    assert {image.name for image in (DOCS / "images").glob("*.[ps][nv]g")} <= shown


def test_the_reference_is_current():
    generated = runpy.run_path(str(DOCS / "make_reference.py"))["reference"]()
    assert (DOCS / "reference.md").read_text(encoding="utf-8") == generated, "Run `make docs`."


def test_the_command_accepts_each_example():
    script = "".join(examples("sh|console|crontab")).replace("\\\n", " ")
    calls = re.findall(r"(?m)(?:^|^\$ |&& )wellworn (\w+)(.*?)(?: [>&].*)?$", script)
    assert len(calls) > 50
    for name, rest in calls:
        command = main.get_command(None, name)
        command.make_parser(command.context_class(command)).parse_args(shlex.split(rest, comments=True))


def test_each_yaml_example_has_real_keys():
    schema = workflow_schema()
    top, step = schema["properties"], schema["$defs"]["Step"]["properties"] | schema["$defs"]["Use"]["properties"]
    assert examples("yaml")
    for example in examples("yaml"):
        parts = YAML().load(example)
        steps = parts if isinstance(parts, list) else parts.get("steps", [])
        assert {key for one in steps for key in one} <= set(step), example
        assert isinstance(parts, list) or set(parts) <= set(top) or set(parts) <= set(step), example


def test_every_conversion_is_explained():
    table = prose(DOCS / "workflows.md").partition("| conversion |")[2].partition("\n\n")[0]
    first_cells = " ".join(re.findall(r"(?m)^\| (.*?) \|", table))
    assert set(re.findall(r"(?:^| )`(\w+)", first_cells)) == set(CONVERSIONS)
