"""Small sites drawn from a seed. Each keeps a register of things, in its own words, markup and protocol."""

import html
import json
import random
from dataclasses import dataclass

from tests.support.pagesite import PageSite
from wellworn.fixtures.demonstrations import type_into

# The title, three fields, the two buttons, and the path that takes the writes.
VOCABULARIES = [
    ("Tools", "Name", "Shelf", "Count", "Go", "Retire", "/tool-list"),
    ("Werkzeug", "Bezeichnung", "Fach", "Anzahl", "Übernehmen", "Weg damit", "/suche"),
    ("工具", "名称", "货架", "数量", "确定", "下架", "/query"),
]
MARKUPS = {
    "table": (
        "<table><thead><tr><th>{1}</th><th>{2}</th><th>{3}</th><th></th></tr></thead>%s</table>",
        "<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>",
    ),
    "cards": ("<div>%s</div>", '<div class="card"><h3>{}</h3><span class="at">{}</span><i class="n">{}</i>{}</div>'),
    "lines": ("<ul>%s</ul>", "<li>{} | {} | {} {}</li>"),
}
SCRIPT = """<script>addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = JSON.stringify(Object.fromEntries(new FormData(event.target, event.submitter)));
  await fetch(event.target.action, {method: "POST", headers: {"Content-Type": "application/json"}, body});
  document.body.innerHTML = await (await fetch("/?part=1")).text();
})</script>"""


@dataclass
class Register:
    """The stored records of `pages` are its log of changes."""

    pages: PageSite
    seed: int

    def __post_init__(self):
        pages, seed, draw = self.pages, self.seed, random.Random(self.seed)
        self.words = VOCABULARIES[seed % len(VOCABULARIES)]
        self.markup = list(MARKUPS.values())[(seed + seed // len(MARKUPS)) % len(MARKUPS)]
        self.is_scripted = draw.random() < 0.5
        # The shelf of one thing is called like another thing.
        self.first_things = [
            ["Awl", "Clamp", "7"],
            ["Brace", "Top", "12"],
            ["Clamp", "Low", "3"],
            ["Drill", "Vise", "9"],
        ]
        draw.shuffle(self.first_things)
        pages["/"], pages[self.words[-1]] = self.page, self.take

    @property
    def things(self):
        things = dict(enumerate(self.first_things, 101))
        for number, change in enumerate(self.pages.records, 201):
            if "id" in change:
                del things[int(change["id"])]
            else:
                things[number] = [change["a"], change["b"], change["c"]]
        return things

    def page(self, query):
        title, *labels, add, remove, path = self.words
        button = f'<form method="post" action="{path}"><button name="id" value="%d">{remove}</button></form>'
        rows = [self.markup[1].format(*map(html.escape, thing), button % n) for n, thing in self.things.items()]
        fields = "".join(
            f'<label>{label} <input name="{name}"></label>' for label, name in zip(labels, "abc", strict=True)
        )
        form = f'<form method="post" action="{path}">{fields}<button>{add}</button></form>'
        body = f"<h1>{title}</h1>{form}" + self.markup[0].format(*self.words) % "".join(rows)
        return (200, {}, body) if query else body + SCRIPT * self.is_scripted

    def take(self, fields):
        self.pages.store(fields)
        return (200, {}, json.dumps({"ok": True})) if self.is_scripted else (303, {"Location": "/"}, "")


def adding(words, values):
    async def perform(page):
        for label, text in zip(words[1:4], values, strict=True):
            await type_into(page.get_by_label(label), text)
        await page.get_by_role("button", name=words[4]).click()
        await page.get_by_text(values[0]).wait_for()

    return perform


def removing(name):
    async def perform(page):
        await page.locator("tr, li, .card").filter(has_text=name).get_by_role("button").click()
        await page.get_by_text(name).wait_for(state="detached")

    return perform
