"""A task whose own form has the login's fields, on a site that returns to that form after the login."""

from wellworn.fixtures.demonstrations import type_into

FIELDS = '<label>Username <input name="user"></label><label>Password <input name="pw" type="password"></label>'


def test_a_form_for_new_users_is_not_taken_for_a_refused_login(pages, compile_stored, replay):
    def inside(body):
        def page(_):
            is_in = "key=1" in pages.cookies
            return body() if is_in else f'<form method="post" action="/login">{FIELDS}<button>Log in</button></form>'

        return page

    def log_in(fields):
        back = {"Location": pages.asked.headers["Referer"]}
        return 303, back | ({"Set-Cookie": "key=1"} if fields["pw"] == "correct-horse" else {}), ""

    def users():
        return '<a href="/add">New</a><ul>' + "".join(f"<li>{one['user']}</li>" for one in pages.records) + "</ul>"

    pages["/"], pages["/login"] = inside(users), log_in
    pages["/add"] = inside(lambda: f'<form method="post" action="/records">{FIELDS}<button>Save</button></form>')

    async def send_form(page, user, password):
        await type_into(page.get_by_label("Username"), user)
        await type_into(page.get_by_label("Password"), password)
        async with page.expect_navigation():
            await page.keyboard.press("Enter")

    async def perform(page):
        await send_form(page, "root", "correct-horse")
        await page.get_by_role("link", name="New").click()
        await send_form(page, "nora", "heron-2210")

    file = compile_stored(pages.url, perform, {"user": "nora"})
    refused = replay(file, {"user": "olga"}, secrets={"password": "wrong-horse", "password_2": "otter-5512"})
    assert (refused.status, refused.cause) == ("failed", "login")
    result = replay(file, {"user": "olga"}, secrets={"password": "correct-horse", "password_2": "otter-5512"})
    assert (result.status, pages.records[1:]) == ("succeeded", [{"user": "olga", "pw": "otter-5512"}])
