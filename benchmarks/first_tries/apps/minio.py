"""MinIO's console: a React application over REST, with virtual lists whose objects arrive through a WebSocket."""

from pathlib import Path

from playwright.sync_api import Locator, Page, expect

from ..files import content_of
from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.locator("#accessKey"), "alice")
    type_into(page.locator("#secretKey"), PASSWORD)
    page.get_by_role("button", name="Login").click()
    expect(page.get_by_placeholder("Filter Buckets")).to_be_visible()


def cell(page: Page, name: str) -> Locator:
    return page.get_by_role("gridcell", name=name, exact=True)


def open_bucket(page: Page, name: str) -> None:
    log_in(page)
    cell(page, name).click()
    expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()
    expect(page.get_by_role("columnheader", name="last_modified")).to_be_visible()


def upload_file(page: Page, values: Values) -> None:
    open_bucket(page, values["bucket"])
    page.get_by_role("button", name="Upload", exact=True).click()
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Upload File", exact=True).click()
    chooser.value.set_files(values["file"])
    expect(page.get_by_text("100%")).to_be_visible()
    expect(cell(page, Path(values["file"]).name)).to_be_visible()


def file_uploaded(tables: Tables, values: Values) -> None:
    text = content_of(values["file"]).decode()
    tables["objects"].append({"bucket": values["bucket"], "name": values["file"], "text": text})


def delete_object(page: Page, values: Values) -> None:
    open_bucket(page, values["bucket"])
    type_with_a_typo(page.get_by_placeholder("Start typing to filter objects"), values["object"])
    cell(page, values["object"]).click()
    page.get_by_role("button", name="Delete", exact=True).click()
    page.locator("#confirm-ok").click()
    expect(page.locator("#confirm-ok")).to_be_hidden()
    expect(cell(page, values["object"])).to_be_hidden()


def object_deleted(tables: Tables, values: Values) -> None:
    tables["objects"].remove(the(tables["objects"], bucket=values["bucket"], name=values["object"]))


def join_group(page: Page, values: Values) -> None:
    log_in(page)
    page.get_by_role("button", name="Policies").click()  # a wrong turn
    page.get_by_role("button", name="Identity").click()
    page.get_by_role("button", name="Users").click()
    type_into(page.get_by_placeholder("Search Users"), values["user"])
    cell(page, values["user"]).click()
    expect(page.get_by_text("There are no Groups yet")).to_be_visible()
    page.get_by_role("button", name="Add to Groups").click()
    page.get_by_role("row").filter(has=cell(page, values["group"])).locator(".checkbox").click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Set Groups")).to_be_hidden()
    expect(cell(page, values["group"])).to_be_visible()


def group_joined(tables: Tables, values: Values) -> None:
    the(tables["users"], name=values["user"])["groups"] = [values["group"]]


upload, stored, member = rows("bucket", "file"), rows("bucket", "object"), rows("user", "group")

APP = App(
    title="MinIO 2025-01-20",
    batch=5,
    stack="React and Go",
    is_single_page=True,
    language="English",
    path="/login",
    tasks={
        "upload-file": Task(
            "upload",
            "Upload {file} to the bucket {bucket}",
            upload_file,
            shown=upload("reports", "Audit March.txt"),
            new=(upload("invoices", "Bäckerei Holm 0412.txt"), upload("reports-archive", "Budget & plan 2024.txt")),
            absent=upload("payroll", "April wages.txt"),
            faked=upload("invoices", "Cedar Dairy 0977.txt"),
            save=r"POST /api/v1/buckets/[^/]+/objects/upload",
            change=file_uploaded,
            files=("file",),
        ),
        "delete-object": Task(
            "delete",
            "Delete {object} from the bucket {bucket}",
            delete_object,
            shown=stored("contracts", "Amber Foods 2025 draft.txt"),
            new=(
                stored("contracts-archive", "O'Neill Farm 2025.txt"),
                stored("invoices-archive", "Birch & Sons 2026.txt"),
            ),
            absent=stored("contracts", "Foods 2026.txt"),
            faked=stored("contracts", "Café Léger 2025.txt"),
            save=r"(DELETE|POST) /api/v1/buckets/[^/]+/(delete-)?objects",
            change=object_deleted,
        ),
        "join-group": Task(
            "edit",
            "Put the user {user} in the group {group}",
            join_group,
            shown=member("dev.hartley", "legal"),
            new=(member("ann.hart", "finance"), member("joann.lund", "audit-external")),
            absent=member("erin.hartl", "audit"),
            faked=member("dev.lund", "finance-leads"),
            save="PUT /api/v1/user",
            change=group_joined,
        ),
    },
)
