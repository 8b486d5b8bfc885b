"""Random pages, and targets that are likely to find something on them. Few words are used, so that they recur."""

from dataclasses import replace
from html import escape

from wellworn.core.page.snapshot import column, lineage, own_pieces
from wellworn.core.workflow import template
from wellworn.core.workflow.target import KINDS, Target

WORDS = ["Ann", "Anna", "Ann Lee", "Edit", "Price:", "12", "(3)", "*", "a.b", "A<1", "${x}", "会", "🌱", "_", "²"]
WORDS += ["Caf\u00e9", "Cafe\u0301", "\u0301"]
GAPS = [
    "",
    "",
    "",
    " ",
    " ",
    "\n\t",
    "\u00a0",
    "\u2003",
    "\u2028",
    "\x85",
    "\x1f",
    "\u200b",
    "\ufeff",
    "\x01",
    "\uffff",
]
CONTAINERS = ["div", "span", "p", "b", "nav", "form", "label", "h2", "button", "fieldset", "o:p", "my-box"]
CONTAINERS += ['a href="http://a/1"', 'a href="http://a/1"', 'a href="http://a/2"', "a", 'div role="dialog"']
CONTAINERS += ['div style="display: contents"', 'span style="display: inline-block"', "div contenteditable"]
LEAVES = ["<br%s>", "<input%s>", '<input type="checkbox"%s>', '<img alt="Ann"%s>', "<textarea%s>Ann</textarea>"]
LEAVES += ["<select%s><option>Ann</select>", "<svg%s><title>Edit</title></svg>", "<!--%s-->"]
ATTRIBUTES = ['class="x"', 'class="x"', 'class="y"', 'class="x\ny"', 'class="x-y"', 'class="x\u00a0y"', 'class="md:x"']
ATTRIBUTES += ['id="x"', 'id="y"', 'name="x"', 'title="Ann Lee"', 'title="Ann\nLee"', 'data-testid="x"']
ATTRIBUTES += ['aria-label="Edit"', 'aria-live="polite"', 'placeholder="Ann"']
HIDING = ["hidden", 'style="visibility: hidden"', 'style="visibility: visible"', 'aria-hidden="true"']
# Frameworks leave texts in several nodes, some of them empty. A parser never does.
SPLIT_TEXTS = (
    """<p id="split">Ann</p><script>split.append("", "a", " ", "Lee"); document.currentScript.remove()</script>"""
)

TAGS = ["a", "A", "div", "span", "li", "td", "button", "input", "my-box", "*"]
CONDITIONS = [".x", ".x", ".y", ".x.y", ".X", r".md\:x", "#x", "[name]", '[name="x"]', "[name=x]", "[data-testid='x']"]
CONDITIONS += ['[title="Ann Lee"]', "[title^=Ann]", "[title~=Lee]", "[class*=y]", "[class|=x]", "[aria-live=polite]"]
CONDITIONS += ['[aria-label="Edit"]', "[placeholder]", ":not(.x)", ":is(.y, #x)", "[n]", "[tag]", "[field]"]
POSITIONS = [":first-child", ":last-child", ":nth-child(2)", ":nth-child(odd)", ":has(> .x)"]
COMBINATORS = [" ", " > ", " + ", " ~ "]


class PageMaker:
    """A snapshot holds neither hidden elements nor the borders of shadow roots, which a selector's combinators see.

    So a page has either those, or selectors with combinators and positions.
    """

    def __init__(self, chance, *, is_all_in_snapshot):
        self.chance, self.is_all_in_snapshot = chance, is_all_in_snapshot

    def page(self):
        return "<!doctype html><body>" + "".join(self._element(depth=3) for _ in range(6)) + SPLIT_TEXTS

    def target(self, page):
        """Made from one element, or now and then from two, so that it may also narrowly miss. Returns its values too."""
        values = {}
        node = self.chance.choice(list(page.root.iter()))
        target = self._target_for(page, node, values)
        while self._sometimes(0.3):
            node = self.chance.choice(lineage(node))
            target = target.inside(self._target_for(page, node, values))
        if self._sometimes(0.15):
            count = max(1, len(page.find(target, values)) + self.chance.choice([0, 0, 0, 1]))
            target = replace(target, nth=(self.chance.randint(1, count), count))
        return target, values

    def _sometimes(self, share):
        return self.chance.random() < share

    def _text(self):
        return self.chance.choice(GAPS) + escape(self.chance.choice(WORDS)) + self.chance.choice(GAPS)

    def _attributes(self):
        chosen = self.chance.sample(ATTRIBUTES, self.chance.randint(0, 2))
        if not self.is_all_in_snapshot and self._sometimes(0.15):
            chosen.append(self.chance.choice(HIDING))
        return "".join(f" {attribute}" for attribute in chosen)

    def _content(self, depth):
        parts = []
        for _ in range(self.chance.randint(1, 3)):
            if depth > 0 and self._sometimes(0.6):
                parts.append(self._element(depth - 1))
            else:
                parts.append(self.chance.choice(GAPS) if self._sometimes(0.15) else self._text())
        return "".join(parts)

    def _element(self, depth):
        kind = self.chance.choices(["container", "leaf", "list", "table", "shadow"], [12, 3, 1, 1, 1])[0]
        if kind == "leaf":
            return self.chance.choice(LEAVES) % self._attributes()
        if kind == "list":
            return f"<ul>{self._several('li', depth)}</ul>"
        if kind == "table":
            rows = "".join(f"<tr{self._attributes()}>{self._several('td', depth - 1)}" for _ in range(2))
            return f"<table><tr>{self._several('th', 0)}{rows}</table>"
        if kind == "shadow" and not self.is_all_in_snapshot:
            inside = f"{self._content(depth)}<slot>{self._text()}</slot>"
            return f'<div><template shadowrootmode="open">{inside}</template>{self._content(depth)}</div>'
        opening = self.chance.choice(CONTAINERS)
        if opening == "div contenteditable":
            return f"<{opening}>{self._text()}</div>"
        return f"<{opening}{self._attributes()}>{self._content(depth)}</{opening.split()[0]}>"

    def _several(self, tag, depth):
        return "".join(f"<{tag}{self._attributes()}>{self._content(depth)}</{tag}>" for _ in range(2))

    def _target_for(self, page, node, values):
        if self._sometimes(0.3):
            target = Target("css", f"@{node.get('n')}" if self._sometimes(0.05) else self._selector())
        elif node.get("role") in KINDS:
            target = Target(node.get("role"), self._written(node.get("name", ""), values))
        else:
            target = Target("text", self._written(page.text(node), values))
        if target.kind != "css" and self._sometimes(0.5):
            target = replace(target, name=None)
        if self._sometimes(0.1):
            node = self.chance.choice(list(page.root.iter()))
        if self._sometimes(0.3):
            texts = [page.text(node), *(piece for inner in node.iter() for piece in own_pieces(inner))]
            held = self.chance.choices(texts, k=self.chance.randint(1, 2))
            target = replace(target, holding=tuple(self._written(text, values) for text in held))
        if self._sometimes(0.2):
            target = replace(target, after=self._written(page.captions[node], values))
        if column(node) and self._sometimes(0.4):
            target = replace(target, under=self._written(column(node), values))
        return target

    def _written(self, text, values):
        how = self.chance.choice(["literal", "literal", "parameter", "wildcard", "number"])
        if how == "parameter":
            name = f"value_{len(values)}"
            values[name] = text
            return template.slot(name)
        if how == "wildcard":
            return template.escape(text[: self.chance.randint(0, len(text))]) + template.ANY
        if how == "number":
            return template.escape(text).replace("12", template.NUMBER)
        return template.escape(text)

    def _selector(self):
        selector = self._compound()
        while self.is_all_in_snapshot and self._sometimes(0.4):
            selector += self.chance.choice(COMBINATORS) + self._compound()
        alternatives = [selector, self._compound()] if self._sometimes(0.1) else [selector]
        # The body has a hidden sibling, the head.
        return ", ".join(f"body {one}" if self.is_all_in_snapshot else one for one in alternatives)

    def _compound(self):
        tag, condition = self.chance.choice(TAGS), self.chance.choice(CONDITIONS)
        choices = [tag, condition, condition, tag + condition]
        if self.is_all_in_snapshot:
            choices += [tag + self.chance.choice(POSITIONS), "td:nth-of-type(2)"]
        return self.chance.choice(choices)
