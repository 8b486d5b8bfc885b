"""Where a page shows a run's values. That tells later whether the same address still shows the same record."""

import re
from collections.abc import Iterator, Mapping

from wellworn.core.bookmark import Sighting
from wellworn.core.page.snapshot import Node, Snapshot, lineage
from wellworn.core.workflow.template import squeeze

LONGEST = 200  # characters of a text that is kept
_FIRMEST_FIRST = ("field", "heading", "text")  # a list of other records is text too
_PASSING = ("alert", "status")  # a message about the write is gone at the next load


def sightings(page: Snapshot, values: Mapping[str, str]) -> dict[str, Sighting]:
    """The firmest place of each value that the page shows."""
    texts = sorted(set(_texts(page)), key=lambda text: (_FIRMEST_FIRST.index(text[0]), len(text[1]), text[1]))
    found = {}
    for name, value in values.items():
        if wanted := squeeze(value):
            in_words = re.compile(rf"(?i)(?<!\w){re.escape(wanted)}(?!\w)")
            if text := next((text for text in texts if in_words.search(text[1])), None):
                found[name] = Sighting.model_validate({"place": text[0], "words": text[1]})
    return found


def no_longer_shown(page: Snapshot, shown: Mapping[str, Sighting]) -> list[str]:
    texts = set(_texts(page))
    return [name for name, sighting in shown.items() if (sighting.place, sighting.words) not in texts]


def _texts(page: Snapshot) -> Iterator[tuple[str, str]]:
    placed = [("field", node, page.value(node)) for node in page.root.iter() if "value" in node.attrib]
    placed += [("heading", node, page.text(node)) for node in page.root.iter() if node.get("role") == "heading"]
    placed += [("text", node, squeeze(piece)) for node, piece in page.pieces]
    return ((place, words) for place, node, words in placed if 0 < len(words) <= LONGEST and not _is_passing(node))


def _is_passing(node: Node) -> bool:
    return any(one.get("role") in _PASSING for one in lineage(node))
