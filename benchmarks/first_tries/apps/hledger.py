"""hledger-web, drawn on the server, with a dialog of type-ahead fields, an account tree and a plain text editor."""

from decimal import Decimal

from playwright.sync_api import Page

from ..task import App, Tables, Task, Values, rows, type_into, type_with_a_typo


def add_transaction(page: Page, values: Values) -> None:
    page.get_by_text("Add a transaction").first.click()
    type_into(page.get_by_placeholder("Date"), values["date"])
    type_with_a_typo(page.get_by_placeholder("Description"), values["description"])
    page.keyboard.press("Tab")  # leaves the suggestions, which cover the next field
    type_into(page.get_by_placeholder("Account 1"), values["account"])
    type_into(page.get_by_placeholder("Amount 1"), values["amount"])
    type_into(page.get_by_placeholder("Account 2"), values["source"])
    page.locator("#addform button[type=submit]").click()
    page.get_by_text("Transaction added").wait_for()


def read_account(page: Page, values: Values) -> None:
    page.locator("#sidebar-menu").get_by_role("link", name=values["account"], exact=True).click()
    page.get_by_role("columnheader", name="Total").wait_for()


def add_price(page: Page, values: Values) -> None:
    page.get_by_title("Manage journal files").click()
    page.get_by_role("row").filter(has_text=f"/{values['file']}").get_by_role("link", name="Edit").click()
    page.locator("textarea").click()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.type(values["line"], delay=10)
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Saved journal").wait_for()


def added(tables: Tables, values: Values) -> None:
    postings = [[values["account"], values["amount"]], [values["source"], f"-{values['amount']}"]]
    head = {"date": values["date"], "description": values["description"], "status": "", "code": "", "comment": ""}
    tables["transactions"].append(head | {"postings": postings})


def spending(tables: Tables, values: Values) -> dict[str, str]:
    entries = [
        (transaction["date"], Decimal(amount.removesuffix(" EUR")))
        for transaction in tables["transactions"]
        for name, amount in transaction["postings"]
        if name.endswith(f":{values['account']}")
    ]
    return {"latest_date": max(entries)[0], "total": f"{sum(amount for _, amount in entries)} EUR"}


def priced(tables: Tables, values: Values) -> None:
    tables["prices"].append(dict(values))


payment = rows("date", "description", "account", "amount", "source")
account, price = rows("account"), rows("file", "line")

APP = App(
    title="hledger-web 1.25",
    batch=3,
    stack="Yesod, Bootstrap 3 and jQuery",
    is_single_page=False,
    language="English",
    path="/journal",
    has_login=False,
    tasks={
        "add-transaction": Task(
            "create",
            "Record {description} on {date}: {amount} for {account}, paid from {source}",
            add_transaction,
            shown=payment("2025-11-04", "Check-up", "expenses:health:dentist", "64.50 EUR", "liabilities:card"),
            new=(
                payment("2025-12-19", "O'Neill & Sons", "expenses:leisure:books", "112.05 EUR", "assets:cash"),
                payment("2026-01-02", "Loyer de février", "expenses:house:rent", "780.00 EUR", "assets:bank:savings"),
            ),
            faked=payment("2025-10-28", "Late show", "expenses:leisure:cinema", "13.20 EUR", "assets:cash"),
            save="POST /add",
            change=added,
        ),
        "read-account": Task(
            "read",
            "Read the date of the latest transaction in the account {account}, and the account's total",
            read_account,
            shown=account("groceries"),
            new=(account("gas & power"), account("rail")),
            absent=account("repair"),
            answer=spending,
        ),
        "add-price": Task(
            "edit",
            "Add the line {line} at the end of the file {file}",
            add_price,
            shown=price("funds.journal", "P 2025-07-01 WORLD 28.40 EUR"),
            new=(
                price("currencies.journal", "P 2025-08-15 CHF 1.06 EUR"),
                price("shares-europe.journal", 'P 2025-09-30 "Müller & Co" 143.10 EUR'),
            ),
            absent=price("europe.journal", "P 2025-07-02 ACME 44.00 EUR"),
            faked=price("metals.journal", "P 2025-07-03 SILVER 31.75 EUR"),
            save="POST /edit/",
            change=priced,
        ),
    },
)
