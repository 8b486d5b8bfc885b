"""One page with a form and its list, served by a PageSite. For tests that need a write, and are not about its page."""

from tests.support.agents import click, fill, finish

TASK, OLD = "Add the note Buy milk", "Call Bo"
PROOF = """one_more: row with "${title}" at "Title"
    has: {Owner: Ann}"""
WORKFLOW = """\
wellworn: 3
name: add-note
task: Add the note ${title}
site: %s
parameters:
  title: {type: string, example: Buy milk}
steps:
  - open: /
  - fill: textbox "Title"
    with: ${title}
  - click: button "Save"
    irreversible: save
    sends: {request: POST /add, fields: {title: '${title}'}}
final:
  - load: /
    %s
fingerprints:
  button "Save": {id: save, type: submit, near: [Title]}
"""


def adding(title="Buy milk"):
    """An agent's moves. It calls finish again if it is turned back."""
    return fill("textbox Title", title), click("button Save"), *[finish(title=title)] * 3


class NoteSite:
    """`titles` is the truth. It begins with one old note. With `fails_with`, a note gets that status instead."""

    def __init__(self, pages, folder):
        self.pages, self.url, self.path, self.button = pages, pages.url, folder / "add-note.yaml", "Save"
        pages["/"], pages["/add"], pages["/delete"] = self.page, self.add, self.delete
        self.reset()

    def reset(self):
        self.titles, self.forgets, self.fails_with = [OLD], False, None

    @property
    def added(self):
        return [title for title in self.titles if title != OLD]

    def workflow(self, *edits):
        """Writes the workflow, edited by `(old, new)` pairs. Returns its path."""
        text = WORKFLOW % (self.url, PROOF)
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        self.path.write_text(text)
        return self.path

    def page(self, _):
        delete = '<form method="post" action="/delete"><button name="title" value="%s">Delete</button></form>'
        rows = "".join(f"<tr><td>{title}<td>Ann<td>{delete % title}" for title in self.titles)
        return f"""<h1>Notes</h1><form method="post" action="/add"><label>Title <input name="title"></label>
        <button id="save" type="submit">{self.button}</button></form>
        <table><tr><th>Title<th>Owner<th>Action{rows}</table>"""

    def add(self, fields):
        if self.fails_with:
            return self.fails_with, {}, "Nothing was saved."
        if not self.forgets:
            self.titles.append(fields["title"])
        return 303, {"Location": "/"}, ""

    def delete(self, fields):
        self.titles.remove(fields["title"])
        return 303, {"Location": "/"}, ""
