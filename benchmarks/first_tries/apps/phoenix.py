"""Arize Phoenix, where a team keeps the datasets that it evaluates models on."""

from playwright.sync_api import Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def open_datasets(page: Page) -> None:
    type_into(page.get_by_role("textbox", name="Email"), "admin@localhost")
    type_into(page.get_by_role("textbox", name="Password"), PASSWORD)
    page.get_by_role("button", name="Log In").click()
    page.get_by_role("link", name="Datasets & Experiments").click()
    expect(page.get_by_role("button", name="Dataset actions").first).to_be_visible()


def choose_action(page: Page, dataset: str, action: str) -> None:
    type_into(page.get_by_role("searchbox", name="Search datasets by name"), dataset)
    expect(page.locator("tbody tr").filter(has_not_text=dataset)).to_have_count(0)
    row = page.get_by_role("row").filter(has=page.get_by_role("link", name=dataset, exact=True))
    row.get_by_role("button", name="Dataset actions").click()
    page.get_by_role("menuitem", name=action).click()


def add_dataset(page: Page, values: Values) -> None:
    open_datasets(page)
    page.get_by_role("button", name="Create a new dataset").click()
    page.get_by_role("tab", name="From scratch").click()
    type_into(page.get_by_role("textbox", name="Dataset Name"), values["dataset"])
    type_with_a_typo(page.get_by_role("textbox", name="Description"), values["description"])
    page.get_by_role("button", name="Create Dataset").click()
    expect(page.get_by_role("dialog", name="Create Dataset")).to_have_count(0)


def dataset_added(tables: Tables, values: Values) -> None:
    typed = {"name": values["dataset"], "description": values["description"]}
    tables["datasets"].append(typed | {"metadata": "{}", "examples": 0})


def edit_dataset(page: Page, values: Values) -> None:
    open_datasets(page)
    choose_action(page, values["dataset"], "Edit")
    type_into(page.get_by_role("textbox", name="Description"), values["description"])
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("cell", name=values["description"])).to_be_visible()


def dataset_edited(tables: Tables, values: Values) -> None:
    the(tables["datasets"], name=values["dataset"])["description"] = values["description"]


def delete_dataset(page: Page, values: Values) -> None:
    open_datasets(page)
    page.get_by_role("link", name="Prompts").click()  # a wrong turn
    expect(page.get_by_role("list", name="Breadcrumbs")).to_contain_text("Prompts")
    page.get_by_role("link", name="Datasets & Experiments").click()
    choose_action(page, values["dataset"], "Delete")
    page.get_by_role("button", name="Delete Dataset").click()
    expect(page.get_by_role("dialog", name="Delete Dataset")).to_have_count(0)
    expect(page.locator("tbody").get_by_text(values["dataset"], exact=True)).to_have_count(0)


def dataset_deleted(tables: Tables, values: Values) -> None:
    tables["datasets"].remove(the(tables["datasets"], name=values["dataset"]))


dataset, described = rows("dataset"), rows("dataset", "description")

APP = App(
    title="Arize Phoenix 20.26.1",
    batch=2,
    stack="React, React Aria, Relay, GraphQL",
    is_single_page=True,
    language="English",
    path="/",
    tasks={
        "add-dataset": Task(
            kind="create",
            sentence="Create the empty dataset {dataset}, described as {description}",
            perform=add_dataset,
            shown=described("Onboarding calls", "Transcripts from new customers"),
            new=(
                described("Café Q&A", "Zoë's menu questions"),
                described("summaries-v2", "Long reports with reference summaries"),
            ),
            faked=described("Outage notices", "Messages sent during incidents"),
            save=r"POST /graphql .*mutation CreateDataset",
            change=dataset_added,
        ),
        "edit-dataset": Task(
            kind="edit",
            sentence="Change the description of the dataset {dataset} to {description}",
            perform=edit_dataset,
            shown=described("Refund chats 2019", "Checked for personal data"),
            new=(
                described("Warranty emails", "René's sample of claims & repairs"),
                described("Shipping answers in French", "Translated in March"),
            ),
            absent=described("Travel chats 20", "Kept for audits"),
            faked=described("Billing emails 2019", "Only overdue invoices"),
            save=r"POST /graphql .*mutation EditDataset",
            change=dataset_edited,
        ),
        "delete-dataset": Task(
            kind="delete",
            sentence="Delete the dataset {dataset}",
            perform=delete_dataset,
            shown=dataset("Shipping emails 2019"),
            new=(dataset("Warranty questions in French"), dataset("Travel answers")),
            absent=dataset("Refund questions in"),
            faked=dataset("Billing chats 2019"),
            save=r"POST /graphql .*mutation DeleteDataset",
            change=dataset_deleted,
        ),
    },
)
