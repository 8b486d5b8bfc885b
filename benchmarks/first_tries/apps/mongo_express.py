"""mongo-express: pages drawn by the server, rows that open on a click, and documents edited as text in CodeMirror."""

from playwright.sync_api import Locator, Page, expect

from ..task import App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def open_collection(page: Page, name: str) -> None:
    page.get_by_role("heading").get_by_role("link", name="library").click()
    page.get_by_role("heading").get_by_role("link", name=name).click()
    page.wait_for_url(f"**/{name}")


def find(page: Page, key: str, value: str) -> Locator:
    type_into(page.get_by_placeholder("Key"), key)
    type_with_a_typo(page.get_by_placeholder("Value"), value)
    page.get_by_role("button", name="Find").click()
    page.wait_for_url("**/*key=*")
    found = page.locator(".tableWrapper tbody tr")
    expect(found).to_have_count(1)
    return found


def add_course(page: Page, values: Values) -> None:
    open_collection(page, "courses")
    page.get_by_role("button", name="New Document").click()
    expect(page.locator("#addDocument .CodeMirror-focused")).to_be_visible()
    page.locator("#addDocument .CodeMirror-line").filter(has_text="ObjectId").click()
    page.keyboard.press("End")
    for line in ('"title": "{title}"', '"room": "{room}"', '"seats": {seats}'):
        page.keyboard.type(",")
        page.keyboard.press("Enter")
        page.keyboard.type(line.format_map(values), delay=10)
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Document added!").wait_for()


def course_added(tables: Tables, values: Values) -> None:
    tables["courses"].append({**values, "seats": int(values["seats"])})


def move_book(page: Page, values: Values) -> None:
    open_collection(page, "books")
    find(page, "title", values["book"]).get_by_text(values["book"]).click()
    page.locator(".CodeMirror-line").filter(has_text="shelf").locator(".cm-string").last.dblclick()
    page.keyboard.type(values["shelf"], delay=10)
    page.get_by_role("button", name="Save").last.click()
    page.get_by_text("Document updated!").wait_for()


def book_moved(tables: Tables, values: Values) -> None:
    the(tables["books"], title=values["book"])["shelf"] = values["shelf"]


def delete_member(page: Page, values: Values) -> None:
    open_collection(page, "books")  # a wrong turn
    page.get_by_role("button", name="books", exact=True).click()
    page.get_by_role("link", name="members").click()
    page.wait_for_url("**/members")
    find(page, "name", values["member"]).get_by_role("button").click()
    page.locator("#confirm-deletion-document").get_by_role("button", name="Delete").click()
    page.get_by_text("Document deleted!").wait_for()


def member_deleted(tables: Tables, values: Values) -> None:
    tables["members"].remove(the(tables["members"], name=values["member"]))


course, move, member = rows("title", "room", "seats"), rows("book", "shelf"), rows("member")

APP = App(
    title="mongo-express 1.0.0",
    batch=4,
    stack="Express, jQuery, Bootstrap and CodeMirror",
    is_single_page=False,
    language="English",
    path="/",
    has_login=False,
    tasks={
        "add-course": Task(
            "create",
            "Add the course {title} in the room {room}, with {seats} seats",
            add_course,
            shown=course("Local maps", "Reading room", "14"),
            new=(course("Pen & ink", "Children's corner", "6"), course("French for travel", "Café", "20")),
            faked=course("Chess openings", "Garden room", "16"),
            save="POST /db/library/courses ",
            change=course_added,
        ),
        "move-book": Task(
            "edit",
            "Move the book {book} to the shelf {shelf}",
            move_book,
            shown=move("Gardens of Wales", "F12"),
            new=(move("Salt & Smoke", "G7"), move("Cafés of the North", "E105")),
            absent=move("Rivers of Wales", "F3"),
            faked=move("Maps for Beginners", "H21"),
            save="POST /db/library/books/.*_method=put",
            change=book_moved,
        ),
        "delete-member": Task(
            "delete",
            "Delete the member {member}",
            delete_member,
            shown=member("Dev Hart"),
            new=(member("Ann O'Neill"), member("Chloé Müller")),
            absent=member("Greta Khan"),
            faked=member("Jon Lund"),
            save="POST /db/library/members/.*_method=delete",
            change=member_deleted,
        ),
    },
)
