"""Taking a target's fingerprint, and finding the target by it after a redesign."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from wellworn.core.page.snapshot import Node, Snapshot, classes
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Fingerprint
from wellworn.core.workflow.target import FIELDS, KINDS, Target
from wellworn.core.workflow.template import Values

FAMILIES = (
    frozenset({"link", "button", "menuitem", "tab"}),
    FIELDS,
    frozenset({"option", "treeitem", "menuitem", "menuitemradio"}),
    frozenset({"checkbox", "switch", "menuitemcheckbox"}),
)
NEIGHBOURS = 3  # on each side

SAME_LABEL, SHARED_WORDS = 4.0, 2.0
SAME = {"id": 3.0, "name": 3.0, "href": 3.0, "title": 1.5}
SHARED_CLASSES, SAME_SUBMIT = 1.0, 1.5
ENOUGH, CLEAR_LEAD = 3.0, 1.5

_STATES = {"active", "selected", "open", "focus", "focused", "hover", "visible", "show", "shown", "odd", "even"}
_STATES |= {"first", "last", "current", "checked", "disabled", "expanded", "collapsed", "loading", "hidden", "unread"}
_STATES |= {"hovered", "highlighted", "pressed", "opened", "activated"}


def is_stable(word: str) -> bool:
    """Whether an id or class was written by a person, and says what the element is rather than its state."""
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", word)
    return (
        bool(re.fullmatch(r"_?[A-Za-z]+\d?([-_]+[A-Za-z]+)*", word))
        and not (word[-1].isdigit() or word.startswith(("css-", "sc-", "jsx-")))
        and not re.search(r"(?i)[^aeiouy_\d-]{5}", " ".join(parts).replace(" ", "-"))
        and sum(len(part) <= 2 for part in parts) <= 2
        and not _STATES.intersection(part.lower() for part in parts)
    )


def family(role: str | None) -> frozenset[str | None]:
    return frozenset({role}).union(*(members for members in FAMILIES if role in members))


def take(page: Snapshot, node: Node) -> Fingerprint:
    href = _path(node)
    return Fingerprint(
        name=node.get("field"),
        id=node.get("id") if is_stable(node.get("id", "")) else None,
        type="submit" if node.get("type") == "submit" else None,
        href=href if href and not re.search(r"\d", href) else None,
        title=_title(node),
        classes=[word for word in classes(node) if is_stable(word)][:3],
        near=_neighbours(page, node),
    )


def _neighbours(page: Snapshot, node: Node) -> list[str]:
    kin = family(node.get("role"))
    peers = [other for other in page.root.iter() if other.get("role") in kin] if node.get("role") else [node]
    at = peers.index(node)
    near = [_label(page, peer) for peer in peers[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1]]
    return [label for label in dict.fromkeys(near) if 0 < len(label) < 30 and label != _label(page, node)]


def heal(page: Snapshot, target: Target, known: Fingerprint, values: Values) -> Target | None:
    """A target for the one element that is clearly the lost one. Texts from parameters must still match."""
    for scope in dict.fromkeys(_scope_left(page, target, values, keeps_markup) for keeps_markup in (True, False)):
        if mended := _heal_in(page, target, scope, known, values):
            return mended
    return None


def _scope_left(page: Snapshot, target: Target, values: Values, keeps_markup: bool) -> Target | None:
    """The scopes to keep. One that names a record, dialog or part always stays. Plain markup may have changed."""
    scope = None
    for part in reversed(list(target.chain())[1:]):
        narrowed, says_which = replace(part, scope=scope), part.holding or part.kind in ("dialog", "alertdialog")
        if says_which or part.alone().names() or ((keeps_markup or part.templates()) and page.find(narrowed, values)):
            scope = narrowed
    return scope


def _heal_in(page: Snapshot, target: Target, scope: Target | None, known: Fingerprint, values: Values) -> Target | None:
    if target.alone().names():
        return _with_another_role(page, target, scope, values)
    kinds = sorted({*FAMILIES[0], *FIELDS, "text"}) if target.kind in ("text", "css") else _kinds_like(target)
    wanted = re.sub(r"\$\{.\}", "", known.label or next(iter(target.templates()), ""))
    nodes = dict.fromkeys(node for kind in kinds for node in page.find(Target(kind, scope=scope), values))
    best = _clear_winner({node: _score(page, node, wanted, known) for node in nodes})
    return None if best is None else _name_anew(page, best, scope, values)


def _kinds_like(target: Target) -> list[str]:
    return sorted(kind for kind in family(target.kind) if kind)


def _with_another_role(page: Snapshot, target: Target, scope: Target | None, values: Values) -> Target | None:
    """A target that a value names keeps its texts, so that a heal cannot lead to another record."""
    if target.kind == "css" or (target.kind == "text" and scope != target.scope):  # plain text could appear anywhere
        return None
    renamed = [replace(target, kind=kind, scope=scope) for kind in _kinds_like(target)]
    fitting = [one for one in renamed if page.find(one, values)]
    return fitting[0] if len(fitting) == 1 else None


def _clear_winner(scores: dict[Node, float]) -> Node | None:
    """An element's own parts are no rivals, nor are other links to its address."""
    if not scores or scores[best := max(scores, key=scores.__getitem__)] < ENOUGH:
        return None
    rivals = [node for node in scores if not (_related(node, best) or (_path(node) and _same_link(node, best)))]
    return None if any(scores[best] - scores[rival] < CLEAR_LEAD for rival in rivals) else best


def nearest(page: Snapshot, target: Target, values: Values, count: int = 3) -> list[str]:
    """The elements most like a missing target, for an error message."""
    wanted = template.render(next(iter(target.templates()), ""), values).lower()
    kin = family(target.kind)
    labels = dict.fromkeys(
        (node.get("role", ""), _label(page, node)[:60]) for node in page.root.iter() if node.get("role") in kin
    )
    ranked = sorted(list(labels)[:2000], key=lambda pair: -SequenceMatcher(None, wanted, pair[1].lower()).ratio())
    return [str(Target(role, label)) for role, label in ranked if label][:count]


def _score(page: Snapshot, node: Node, wanted: str, known: Fingerprint) -> float:
    label = _label(page, node)
    if label in known.near:
        return 0  # it was a neighbour in the recording, so it is a different element
    found = {"id": node.get("id"), "name": node.get("field"), "href": _path(node), "title": _title(node)}
    score = sum(weight for key, weight in SAME.items() if found[key] and found[key] == getattr(known, key))
    if wanted and _words(label) == _words(wanted):
        score += SAME_LABEL
    else:
        score += SHARED_WORDS * _overlap(_words(label), _words(wanted))
    score += SHARED_CLASSES * _overlap({word for word in classes(node) if is_stable(word)}, set(known.classes))
    return score + SAME_SUBMIT * (known.type == "submit" == node.get("type"))


def _name_anew(page: Snapshot, node: Node, scope: Target | None, values: Values) -> Target | None:
    role = node.get("role", "")
    kind = role if role in KINDS else "text"
    named = Target(kind, template.escape(page.label(node)), scope=scope)
    options = [named] if page.label(node) else []
    options.append(Target(kind, after=template.escape(page.captions[node]), scope=scope))
    options += [Target("css", f"#{node.get('id')}", scope=scope)] if is_stable(node.get("id", "")) else []
    for option in options:
        if (found := page.find_one(option, values)) is not None and (_related(found, node) or _same_link(found, node)):
            return option
    same = page.find(named, values)
    return replace(named, nth=(same.index(node) + 1, len(same))) if node in same else None


def _label(page: Snapshot, node: Node) -> str:
    if node.get("role") in FIELDS:
        return node.get("name") or page.captions[node]
    return page.label(node)


def _related(one: Node, other: Node) -> bool:
    return one is other or one in other.iterancestors() or other in one.iterancestors()


def _same_link(one: Node, other: Node) -> bool:
    return "href" in one.attrib and one.get("href") == other.get("href")


def _title(node: Node) -> str | None:
    title = node.get("title")
    return title and re.sub(r"[\t\n\r]", " ", title)


def _path(node: Node) -> str | None:
    return re.sub(r"^\w+://[^/]*", "", node.get("href", "")) or None


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other) if one and other else 0
