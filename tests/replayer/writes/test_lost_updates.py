"""A row never gets a form from the browser's cache, and so never undoes the row before it."""

import json

import pytest

from tests.support.pagesite import HEAD, PageSite
from wellworn.core.workflow import workflow_file

KEPT = {"Cache-Control": "max-age=600"}
WORKFLOW = """wellworn: 1\nname: tag\ntask: Add a tag\nsite: SITE\nparameters: {tag: {type: string}}\nsteps:\n- open: /edit
- {fill: textbox "Tag", with: "${tag}"}
- {click: button "Save", irreversible: save, sends: POST /save}
final: [{load: /list, one_more: 'listitem with "${tag}"'}]"""
FORM = """<script src="/app.js"></script><form method="post" action="/save"><input type="hidden" name="tags" value="%s">
<label %s>Tag <input name="tag"></label><button>Save</button></form>"""
FILLING = """<script>fetch("%s/tags", {headers: %s}).then((reply) => reply.json())
.then((tags) => { $("[name=tags]").value = tags.join(" "); $("label").hidden = false; })</script>"""
SOURCES = {
    "page": {},
    "data": {},
    "data with a header": {"X-User": "Zoe"},
    "data with a header outside ASCII": {"X-User": "Zoë"},
    "data of another origin": {},
}


@pytest.mark.parametrize("source", SOURCES)
def test_each_row_sees_the_change_of_the_row_before(pages, replay, source):
    tags, users = [], set()

    def data(_):
        users.add(api.asked.headers["X-User"])
        return 200, KEPT | {"Access-Control-Allow-Origin": "*"}, json.dumps(tags)

    def save(fields):
        tags[:] = [*fields["tags"].split(), fields["tag"]]
        return 303, {"Location": "/list"}, ""

    with PageSite() as other:
        api = other if source == "data of another origin" else pages
        api["/tags"] = data
        filled = FORM % ("", "hidden") + FILLING % (api.url, json.dumps(SOURCES[source]))
        pages["/edit"] = lambda _: (200, KEPT, HEAD + (FORM % (" ".join(tags), "") if source == "page" else filled))
        pages["/app.js"] = 200, KEPT | {"Content-Type": "text/javascript"}, ""
        pages["/save"], pages["/list"] = save, lambda _: "<ul>" + "".join(f"<li>{tag}" for tag in tags)
        file = workflow_file.loads(WORKFLOW.replace("SITE", pages.url))
        statuses = [replay(file, {"tag": tag}).status for tag in ("red", "green", "blue")]
    assert (statuses, tags) == (["succeeded"] * 3, ["red", "green", "blue"])
    assert all(method != "OPTIONS" for method, *_ in api.requests)
    assert users <= {SOURCES[source].get("X-User")}
    assert api is other or "Zoë" in users or pages.requests.count(("GET", "/app.js", {})) == 1
