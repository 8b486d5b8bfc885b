"""A first form makes a record, and a second adds to it."""

from wellworn.core.workflow.write_plan import WritePlan
from wellworn.fixtures.demonstrations import type_into


def test_the_list_that_the_first_write_grew_does_not_prove_the_second(pages, compile_stored):
    def listing(_):
        names = ["root", *(one["user"] for one in pages.records if "team" not in one)]
        rows = "".join(f"<tr><td>{name}</td><td>active</td></tr>" for name in names)
        table = f"<table><thead><tr><th>User</th><th>State</th></tr></thead>{rows}</table>"
        return f'<a href="/add">New</a><ul><li>Sales</li><li>Support</li></ul>{table}'

    def create(fields):
        pages.store(fields)
        return 303, {"Location": "/user/7"}, ""

    def details(_):
        name, teams = pages.records[0]["user"], "<option></option><option>Sales</option><option>Support</option>"
        fields = (
            f'<input type="hidden" name="user" value="{name}"><label>Team <select name="team">{teams}</select></label>'
        )
        return f'<h1>{name}</h1><form method="post" action="/records">{fields}<button>Save</button></form>'

    async def perform(page):
        await page.get_by_role("link", name="New").click()
        await type_into(page.get_by_label("User"), "nora")
        await page.get_by_role("button", name="Create").click()
        await page.get_by_label("Team").select_option("Sales")
        async with page.expect_navigation():
            await page.get_by_role("button", name="Save").click()

    pages["/"], pages["/create"], pages["/user/7"] = listing, create, details
    pages["/add"] = (
        '<form method="post" action="/create"><label>User <input name="user"></label><button>Create</button></form>'
    )
    workflow = compile_stored(pages.url, perform).workflow
    assert (len(workflow.writes), workflow.final) == (2, [])
    assert 'button "Save"' in str(WritePlan(workflow).unproved()[-1])
