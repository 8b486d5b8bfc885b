"""A site where a task needs two writes: one adds a user and lands on that user's page, and one sets the team there."""

from html import escape

TEAMS = ("Sales", "Support")
WORKFLOW = """\
wellworn: 3
name: add-user
task: Add ${name} to ${team}
site: SITE
parameters:
  name: {type: string, example: ann}
  team: {type: string, example: Sales}
row_secrets: [first_password]
outputs: [badge]
steps:
  - open: /new
  - read: text "Badge ${*}"
    as: badge
  - fill: textbox "Name"
    with: ${name}
  - fill: textbox "Password"
    with: ${first_password}
  - click: button "Add"
    irreversible: add ${name}
    sends: {request: POST /add, fields: {name: '${name}', password: '${first_password}'}}
    proof: [{load: /users, one_more: 'listitem with "${name}"'}]
  - select: combobox "Team"
    with: ${team}
  - click: button "Save"
    irreversible: set the team
    sends: {request: POST /save, fields: {team: '${team}'}, free: [id]}
final:
  - {load: /users, one: 'listitem with "${name}" and "${team}"'}
"""
NEW = """<p>Badge %d</p><form method="post" action="/add"><input name="name" aria-label="Name">
<input name="password" aria-label="Password"><button>Add</button></form>"""
EDIT = """<h1>User %s</h1><form method="post" action="/save"><input type="hidden" name="id" value="%d">
<select name="team" aria-label="Team"><option></option>%s</select><button>Save</button></form>"""


class UserSite:
    def __init__(self, pages):
        self.pages, self.teams, self.full_teams = pages, [*TEAMS], []
        self.keeps_the_user_in_the_session = False  # then one address shows whoever was added last
        self.workflow = WORKFLOW.replace("SITE", pages.url)
        pages["/new"] = lambda _: NEW % (100 + len(self.users))
        pages["/add"], pages["/edit"], pages["/save"], pages["/users"] = self._add, self._edit, self._save, self._list

    @property
    def users(self):
        """Each user's name, password and team."""
        teams = {int(one["id"]): one["team"] for one in self.pages.records if "team" in one}
        added = [one for one in self.pages.records if "name" in one]
        return [(one["name"], one["password"], teams.get(number)) for number, one in enumerate(added)]

    def _add(self, fields):
        if fields["password"] == "secret":
            return 422, {}, f'<p role="alert">The password {escape(fields["password"])} is too common.</p>'
        self.pages.store(fields)
        query = "" if self.keeps_the_user_in_the_session else f"?id={len(self.users) - 1}"
        return 303, {"Location": f"/edit{query}"}, ""

    def _edit(self, fields):
        number = int(fields.get("id", len(self.users) - 1))
        return EDIT % (escape(self.users[number][0]), number, "".join(f"<option>{team}" for team in self.teams))

    def _save(self, fields):
        if fields["team"] in self.full_teams:
            return 422, {}, "That team is full."
        self.pages.store(fields)
        return 303, {"Location": "/users"}, ""

    def _list(self, _):
        return "<ul>" + "".join(f"<li><p>{escape(name)}<p>{team}" for name, _, team in self.users) + "</ul>"
