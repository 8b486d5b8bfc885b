"""A login at /in for a PageSite that shows its other pages to guests too."""

LOGIN = """secrets: [password],
 login: {at: /in, when: button "In", steps: [{fill: css "input", with: '${password}'}, {click: button "In"}]},"""
FORM = '<form method="post"><input name="p" type="password"><button>In</button></form>'


class TicketLogin:
    """Only the newest ticket is valid, so adding one ends the session."""

    def __init__(self, pages):
        self._pages, self.tickets = pages, []
        pages["/in"] = self._answer

    def is_in(self):
        return bool(self.tickets) and f"t={self.tickets[-1]}" in self._pages.cookies

    def _answer(self, fields):
        if not fields:
            return "Welcome" if self.is_in() else FORM
        self.tickets.append(f"ticket{len(self.tickets)}")
        return 303, {"Location": "/", "Set-Cookie": f"t={self.tickets[-1]}"}, ""
