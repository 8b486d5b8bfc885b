"""PostfixAdmin in Japanese, which the person picks on the login page."""

from playwright.sync_api import Locator, Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.locator("#fUsername"), "admin@example.org")
    type_into(page.locator("#fPassword"), PASSWORD)
    page.locator("select[name=lang]").select_option("ja")
    page.get_by_role("button", name="Login").click()
    expect(page.locator("#main_menu")).to_be_visible()


def find(page: Page, address: str, table: str) -> Locator:
    page.get_by_role("button", name="アドレス一覧").click()
    page.get_by_role("link", name="アドレス一覧").click()
    type_into(page.locator("form[name=search] input"), address)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="検索文字列")).to_be_visible()
    return page.locator(f"{table} tr").filter(has=page.get_by_role("cell", name=address, exact=True))


def add_alias(page: Page, values: Values) -> None:
    log_in(page)
    page.locator("#main_menu").get_by_role("link", name="転送先の追加").click()
    type_with_a_typo(page.locator("[name='value[localpart]']"), values["alias"])
    page.locator("select#domain").select_option(label=values["domain"])
    type_into(page.locator("textarea"), values["recipient"])
    page.get_by_role("button", name="転送先の追加").click()
    expect(page.get_by_role("alert")).to_contain_text("を追加しました")


def alias_added(tables: Tables, values: Values) -> None:
    address = f"{values['alias']}@{values['domain']}"
    tables["aliases"].append({"address": address, "goto": values["recipient"], "domain": values["domain"], "active": 1})


def deactivate_mailbox(page: Page, values: Values) -> None:
    log_in(page)
    find(page, values["mailbox"], "#mailbox_table").get_by_role("link", name="はい").click()
    expect(page.get_by_role("alert")).to_contain_text("を更新しました")


def mailbox_deactivated(tables: Tables, values: Values) -> None:
    the(tables["mailboxes"], username=values["mailbox"])["active"] = 0
    the(tables["aliases"], address=values["mailbox"])["active"] = 0


def delete_alias(page: Page, values: Values) -> None:
    log_in(page)
    row = find(page, values["alias"], "#admin_table")
    page.once("dialog", lambda dialog: dialog.accept())
    row.get_by_role("button", name="削除").click()
    expect(page.get_by_role("alert")).to_contain_text("を削除しました")


def alias_deleted(tables: Tables, values: Values) -> None:
    tables["aliases"].remove(the(tables["aliases"], address=values["alias"]))


forward, mailbox, alias = rows("alias", "domain", "recipient"), rows("mailbox"), rows("alias")

APP = App(
    title="PostfixAdmin 3.3.13",
    batch=1,
    stack="PHP, Smarty, Bootstrap 3",
    is_single_page=False,
    language="Japanese",
    path="/login.php",
    tasks={
        "add-alias": Task(
            kind="create",
            sentence="Add the alias {alias} in the domain {domain}, forwarding to {recipient}",
            perform=add_alias,
            shown=forward("events", "example.org", "hana.kimura@example.net"),
            new=(
                forward("returns", "shop.example.com", "warehouse+returns@example.net"),
                forward("r&d", "example.com", "sean.o'neill@example.net"),
            ),
            absent=forward("legal", "shop.example", "counsel@example.net"),
            faked=forward("library", "example.com", "archive@example.net"),
            save=r"POST /edit\.php",
            change=alias_added,
        ),
        "deactivate-mailbox": Task(
            kind="act",
            sentence="Deactivate the mailbox {mailbox}",
            perform=deactivate_mailbox,
            shown=mailbox("kenji.mori@example.com"),
            new=(mailbox("yuki.ueda@shop.example.com"), mailbox("anna.sato@example.org")),
            absent=mailbox("nna.ueda@example.com"),
            faked=mailbox("yuki.morita@example.org"),
            save=r"GET /editactive\.php",
            change=mailbox_deactivated,
        ),
        "delete-alias": Task(
            kind="delete",
            sentence="Delete the alias {alias}",
            perform=delete_alias,
            shown=alias("jobs-2019@example.com"),
            new=(alias("support-osaka@shop.example.com"), alias("sales@example.org")),
            absent=alias("ling-osaka@example.org"),
            faked=alias("press-2019@example.org"),
            save=r"POST /delete\.php",
            change=alias_deleted,
        ),
    },
)
