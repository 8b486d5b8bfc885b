"""Tasks of an administrator that must need no edit of the workflow: only the choices of a review."""

from urllib.parse import parse_qs

from tests.support.detailed_item import fill_in, serve
from wellworn.compiler.events import timeline_of
from wellworn.core.masking import Masker
from wellworn.core.trace import read_trace
from wellworn.engine.teaching.reviewing import Review
from wellworn.engine.teaching.standing import Standing
from wellworn.engine.tryout.other_values import made_up
from wellworn.engine.tryout.veil import Veil
from wellworn.fixtures.demonstrations import type_into
from wellworn.review.linting import lint

LONGEST_DESK = 12
TEAMS = {"11": "Sales", "12": "Support", "13": "Finance"}
MENU = (
    '<div id="main-menu"><ul><li><a href="/">Home</a></li><li><a href="/people/new">People</a></li>'
    '<li><a href="/help">Help</a></li></ul></div>'
)
NEW_PERSON = """<h1>New person</h1><form method="post" action="/people"><label>Login <input name="login"></label>
<label>Desk <input name="desk"></label>
<input type="hidden" name="must_change_password" value="0"><button>Create</button></form>"""
TABS = """<div class="tabs"><ul><li><a href="?tab=general">General</a></li><li><a href="?tab=teams"
onclick="history.replaceState(null, '', this.href); $('form').hidden = false; return false">Teams</a></li></ul></div>"""


def reviewed(trace):
    return Review(Standing(read_trace(trace)), {})


def listed(review):
    return [(value.label, value.shown, value.role) for value in review.standing.values]


async def follow(page, role, name):
    async with page.expect_navigation():
        await page.get_by_role(role, name=name, exact=True).click()


class People:
    """A new person's teams are a group of boxes, on a tab of that person's page."""

    def __init__(self, pages):
        self.pages, self.teams, self.desks, self.forgets = pages, {}, {}, False
        pages["/"], pages["/people/new"], pages["/people"] = MENU, MENU + NEW_PERSON, self.create

    def create(self, fields):
        login, path = fields["login"], f"/people/{70 + len(self.teams)}"
        self.teams[login], self.desks[login] = [], fields["desk"][:LONGEST_DESK]
        self.pages[path] = lambda _: self.save(login, path)
        self.pages[f"{path}/edit"] = lambda query: self.form(login, path, query)
        return 303, {"Location": f"{path}/edit"}, ""

    def save(self, login, path):
        if not self.forgets:
            self.teams[login] = [TEAMS[one] for one in parse_qs(self.pages.asked.body.decode())["person[team_ids][]"]]
        return 303, {"Location": f"{path}/edit?tab=teams"}, ""

    def form(self, login, path, query):
        boxes = "".join(
            f'<label><input type="checkbox" name="person[team_ids][]" value="{number}" '
            f"{'checked' * (team in self.teams[login])}> {team}</label><br>"
            for number, team in TEAMS.items()
        )
        general = f'<label>Desk <input value="{self.desks[login]}"></label>' * ("tab" not in query)
        return f"""{MENU}<h1>{login}</h1>{TABS}{general}<form method="post" action="{path}" {"hidden" * ("tab" not in query)}>
        {boxes}<input type="hidden" name="person[team_ids][]" value=""><button>Save</button></form>"""


def test_one_box_of_a_group_is_a_parameter_that_is_guarded_and_proved(pages, record, replay):
    people = People(pages)

    async def perform(page):
        await follow(page, "link", "People")
        await type_into(page.get_by_label("Login"), "ikemp")
        await type_into(page.get_by_label("Desk"), "North wing")
        await follow(page, "button", "Create")
        await page.get_by_role("link", name="Teams").click()
        await page.get_by_label("Support").check()
        await follow(page, "button", "Save")

    review = reviewed(record(pages.url, perform))
    assert [label for label, _, _ in listed(review)] == ["Login", "Desk", "Team"]
    review.set_value(review.standing.values[2].key, "parameter", "team")
    file = review.standing.file
    assert file.workflow.writes[1].sends[0].fields["person[team_ids][]"] == "${team|id}"
    assert [warning.message for warning in lint(file) if "secret" in warning.message] == []
    assert replay(file, {"login": "jon", "desk": "Attic", "team": "Finance"}).status == "succeeded"
    assert replay(file, {"login": "lea", "desk": "Behind the stairs", "team": "Sales"}).status == "uncertain"  # cut
    people.forgets = True
    assert replay(file, {"login": "kai", "desk": "Cellar", "team": "Sales"}).status == "uncertain"
    assert people.teams == {"ikemp": ["Support"], "jon": ["Finance"], "kai": [], "lea": []}


def test_a_filter_that_only_shows_the_result_is_no_parameter(pages, stored_trace):
    def accounts(query):
        locked = {record["login"] for record in pages.records}
        rows = "".join(
            f'<tr><td>{login}</td><td><form method="post" action="/records">'
            f'<input type="hidden" name="login" value="{login}"><button>Lock</button></form></td></tr>'
            for login in ("amarsh", "bnovak", "cprice")
            if (login in locked) == (query.get("status") == "Locked") and query.get("name", "") in login
        )
        return f"""<h1>Accounts</h1><form><label>User <input name="name"></label> <button>Apply</button>
        <select name="status" aria-label="Status" onchange="form.submit()"><option>Active<option>Locked</select></form>
        <table><thead><tr><th>Login</th><th>Action</th></tr></thead>{rows}</table>"""

    async def perform(page):
        await type_into(page.get_by_label("User"), "cprice")
        await follow(page, "button", "Apply")
        await follow(page, "button", "Lock")
        async with page.expect_navigation():
            await page.get_by_label("Status").select_option("Locked")

    pages["/"] = accounts
    assert reviewed(stored_trace(pages.url, perform)).standing.file.workflow.examples == {"user": "cprice"}


def test_a_filter_from_a_menu_gives_one_parameter_and_the_rows_are_counted(pages, stored_trace):
    def report(query):
        rows = "".join(f"<tr><td>{n}</td><td>{query.get('v', 'Any')} matter</td></tr>" for n in range(3))
        return f"""<h1>Issues</h1><form><span hidden id="kind">Kind <select name="v"><option>Bug<option>Wish</select></span>
        <select aria-label="Add filter" onchange="$('#kind').hidden = false; this.value = ''">
        <option></option><option>Kind<option>Owner</select> <a href="#" onclick="$('form').submit()">Apply</a></form>
        <table><thead><tr><th>No.</th><th>Subject</th></tr></thead>{rows}</table><span class="items">(1-3/8)</span>"""

    async def perform(page):
        await page.get_by_label("Add filter").select_option("Kind")
        await page.locator("#kind select").select_option("Wish")
        await page.get_by_role("link", name="Apply").click()
        await page.get_by_text("Wish matter").first.wait_for()

    pages["/"] = report
    review = reviewed(stored_trace(pages.url, perform))
    review.choose(next(review.standing.questions()).options[0].choice)
    assert listed(review) == [("Add filter", "Kind", "constant"), ("Kind", "Wish", "parameter")]
    assert review.standing.file.workflow.steps[-1].total == 'css ".items" with "(${#}-${#}/${#})"'


def test_options_that_the_person_never_saw_are_left_out_of_a_message(pages, stored_trace):
    serve(pages)
    veil = Veil(timeline_of(read_trace(stored_trace(pages.url, fill_in))), Masker({}))
    assert veil.message("It offers: Zithers, Bellows, Yokes.") == "It offers: Bellows, …."


def test_a_record_that_was_clicked_later_is_not_that_of_the_first_write(pages, stored_trace):
    form = '<form method="post" action="%s"><label>Login <input name="login"></label><button>Add</button></form>'
    pages["/"] = form % "/people"
    pages["/people"] = "<ul>" + "".join(f'<li><a href="/teams/{n}">{t}</a></li>' for n, t in TEAMS.items()) + "</ul>"
    pages["/teams/12"] = "<h1>Support</h1>" + form % "/teams/12/members"
    pages["/teams/12/members"] = "<p>Done</p>"

    async def perform(page):
        await type_into(page.get_by_label("Login"), "ikemp")
        await follow(page, "button", "Add")
        await follow(page, "link", "Support")
        await type_into(page.get_by_label("Login"), "ikemp")
        await follow(page, "button", "Add")

    effects = reviewed(stored_trace(pages.url, perform)).standing.effects
    assert ["Support" in text for title, text in effects if title == "Record"] == [False, True]


def test_an_option_that_sends_nothing_is_still_bound_to_its_field(pages, stored_trace):
    pages["/"] = """<form method="post" action="/records"><label>Title <input name="title"></label>
    <select name="owner" aria-label="Owner"><option value="17">Ada</option><option value="">Nobody</option></select>
    <button>Save</button></form><ul id="stored"></ul>"""

    async def perform(page):
        await type_into(page.get_by_label("Title"), "Mend the gate")
        await page.get_by_label("Owner").select_option("Nobody")
        await follow(page, "button", "Save")

    [write] = reviewed(stored_trace(pages.url, perform)).standing.file.workflow.writes
    assert write.sends[0].fields["owner"] == "${owner|id}"


def test_a_made_up_address_keeps_its_scheme():
    assert made_up("https://garden.test/a") == "https://gardeq.test/a"
