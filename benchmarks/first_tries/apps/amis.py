"""FastAPI Amis Admin in Chinese: React, with a filter that folds, buttons that come on hover and dialogs in dialogs."""

from playwright.sync_api import Locator, Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo

STATUSES = {"闲置": "idle", "在用": "used", "维修中": "repair", "已报废": "scrapped"}


def log_in(page: Page) -> None:
    type_into(page.locator("[name=username]"), "root")
    type_into(page.locator("[name=password]"), PASSWORD)
    page.get_by_role("button", name="登录").click()


def open_list(page: Page, name: str, column: str) -> Locator:
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    page.get_by_role("columnheader", name=column).wait_for()
    return page.get_by_role("main")


def row_of(within: Locator, name: str) -> Locator:
    return within.get_by_role("row").filter(has=within.page.get_by_text(name, exact=True))


def search(within: Locator, name: str) -> Locator:
    within.get_by_role("button", name="筛选").click()
    type_into(within.locator("input[name=name]"), name)
    with within.page.expect_response("**/list?*"):
        within.get_by_role("button", name="搜索").click()
    expect(within.locator("tbody tr").filter(has_not_text=name)).to_have_count(0)
    return row_of(within, name)


def press_in_row(row: Locator, icon: str) -> None:
    row.hover()
    row.page.locator(f".cxd-Table-itemActions .{icon}").click()


def hand_out(page: Page, values: Values) -> None:
    log_in(page)
    row = search(open_list(page, "设备台账", "序列号"), values["asset"])
    with page.expect_response("**/AssetAdmin/item/*"):
        press_in_row(row, "fa-pencil")
    form = page.get_by_role("dialog").filter(has_text="更新 - 设备台账")
    expect(form.locator("input[name=name]")).to_have_value(values["asset"])
    form.get_by_role("combobox").click()
    page.get_by_role("option", name=values["status"]).click()
    expect(form.get_by_role("combobox")).to_have_text(values["status"])
    page.wait_for_timeout(500)  # text that is typed while the list closes can get lost
    type_with_a_typo(form.locator("textarea"), values["note"])
    expect(form.locator("textarea")).to_have_value(values["note"])
    form.locator(".cxd-Picker-btn").click()
    picker = page.get_by_role("dialog").filter(has=page.get_by_role("columnheader", name="分机"))
    search(picker, values["employee"]).locator(".cxd-Checkbox").click()
    picker.get_by_role("button", name="确认").click()
    picker.wait_for(state="hidden")
    form.get_by_role("button", name="确认").click()
    form.wait_for(state="hidden")
    expect(row).to_contain_text(values["note"])


def delete_asset(page: Page, values: Values) -> None:
    log_in(page)
    row = search(open_list(page, "设备台账", "序列号"), values["asset"])
    press_in_row(row, "fa-times")
    page.get_by_role("dialog").get_by_role("button", name="确认").click()
    page.get_by_role("dialog").wait_for(state="hidden")
    row.wait_for(state="hidden")


def read_employee(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "设备台账", "序列号")
    search(open_list(page, "员工名册", "分机"), values["employee"]).wait_for()


def handed_out(tables: Tables, values: Values) -> None:
    record = the(tables["assets"], name=values["asset"])
    record.update(holder=values["employee"], status=STATUSES[values["status"]], note=values["note"])


def deleted(tables: Tables, values: Values) -> None:
    tables["assets"].remove(the(tables["assets"], name=values["asset"]))


def contact(tables: Tables, values: Values) -> dict[str, str]:
    record = the(tables["staff"], name=values["employee"])
    return {"department": record["department"], "extension": record["phone"]}


handover, asset, employee = rows("asset", "employee", "status", "note"), rows("asset"), rows("employee")

APP = App(
    title="FastAPI Amis Admin 0.7.3",
    batch=4,
    stack="amis, React and FastAPI",
    is_single_page=True,
    language="Chinese",
    path="/admin/",
    tasks={
        "hand-out-asset": Task(
            "edit",
            "Give the device {asset} to {employee}, with the status {status} and the note {note}",
            hand_out,
            shown=handover("显示器 B2", "李芳", "在用", "新员工入职领用"),
            new=(
                handover("笔记本电脑 A1 Pro", "刘伟", "维修中", "键盘失灵，已送修"),
                handover("平板电脑 C3", "陈芳芳", "在用", "借用至 6 月底"),
            ),
            absent=handover("显示器 D4", "张静", "在用", "会议室备用"),
            faked=handover("笔记本电脑 B20", "王建国", "已报废", "主板损坏"),
            save="PUT /admin/AssetAdmin/item/",
            change=handed_out,
        ),
        "delete-asset": Task(
            "delete",
            "Delete the device {asset}",
            delete_asset,
            shown=asset("打印机 A1"),
            new=(asset("扫描仪 C3+"), asset("路由器 B2")),
            absent=asset("投影仪 D4"),
            faked=asset("投影仪 A10"),
            save="DELETE /admin/AssetAdmin/item/",
            change=deleted,
        ),
        "read-employee": Task(
            "read",
            "Find the department and the extension of the employee {employee}",
            read_employee,
            shown=employee("张伟"),
            new=(employee("刘芳芳"), employee("陈芳")),
            absent=employee("李建"),
            answer=contact,
        ),
    },
)
