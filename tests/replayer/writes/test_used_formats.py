"""A workflow of today's format heeds the site's errors after every write, whatever file the write comes from."""

from wellworn.core.workflow import workflow_file

ADD = """
steps:
  - open: /
  - {fill: textbox "Item", with: Fern}
  - click: button "Add"
    irreversible: add
    sends: {request: POST /save, fields: {item: Fern}}
    proof: [{load: /, one_more: listitem with "Fern"}]
"""


def test_a_colleagues_record_does_not_prove_a_refused_write_of_an_older_file(pages, replay, tmp_path):
    def refuse(fields):
        pages.store(fields | {"by": "a colleague"})
        return '<p class="error">Somebody else has just added this.</p>'

    form = '<form method="post" action="/save"><input name="item" aria-label="Item"><button>Add</button></form>'
    pages["/"], pages["/save"] = form + '<ul id="stored"></ul>', refuse
    head = f"name: add\ntask: Add\nsite: {pages.url}"
    (tmp_path / "old.yaml").write_text(f"wellworn: 2\n{head}{ADD}")
    (tmp_path / "new.yaml").write_text(f"wellworn: 3\n{head}\nsteps: [{{use: old.yaml}}]")
    result = replay(workflow_file.load(tmp_path / "new.yaml"))
    assert (result.status, pages.records) == ("uncertain", [{"item": "Fern", "by": "a colleague"}])
