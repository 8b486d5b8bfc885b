"""A register of equipment, with the login of FastAPI User Auth."""

import os

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from fastapi_amis_admin import admin
from fastapi_amis_admin.admin.settings import Settings
from fastapi_amis_admin.amis import PageSchema
from fastapi_amis_admin.models import Field, TextChoices
from fastapi_user_auth.admin import AuthAdminSite
from sqlmodel import SQLModel


class Status(TextChoices):
    idle = "idle", "闲置"
    used = "used", "在用"
    repair = "repair", "维修中"
    scrapped = "scrapped", "已报废"


class Employee(SQLModel, table=True):
    id: int = Field(default=None, primary_key=True)
    name: str = Field(title="姓名")
    department: str = Field(title="部门")
    phone: str = Field(title="分机")


class Asset(SQLModel, table=True):
    id: int = Field(default=None, primary_key=True)
    name: str = Field(title="设备名称")
    serial: str = Field(title="序列号")
    status: Status = Field(Status.idle, title="状态")
    price: int = Field(title="价格")
    holder_id: int | None = Field(None, title="使用人", foreign_key="employee.id")
    note: str = Field("", title="备注", amis_form_item="textarea")


settings = Settings(
    database_url_async="sqlite+aiosqlite:///equipment.db",
    language="zh_CN",
    site_title="资产管理",
    site_icon="data:,",
    amis_cdn="/scripts",
)
site = AuthAdminSite(settings)


@site.register_admin
class AssetAdmin(admin.ModelAdmin):
    page_schema = PageSchema(label="设备台账", icon="fa fa-laptop")
    model = Asset
    search_fields = (Asset.name,)


@site.register_admin
class EmployeeAdmin(admin.ModelAdmin):
    page_schema = PageSchema(label="员工名册", icon="fa fa-users")
    model = Employee
    search_fields = (Employee.name,)


app = FastAPI()
app.mount("/scripts", StaticFiles(directory=os.environ["SCRIPTS"]))
site.mount_app(app)


@app.on_event("startup")
async def seed():
    await site.db.async_run_sync(SQLModel.metadata.create_all, is_session=False)
    root = await site.auth.create_role_user("root")
    root.password = site.auth.pwd_context.hash(os.environ["PASSWORD"])
    people = [family + given for family in "王李张陈刘" for given in ("伟", "伟明", "芳", "芳芳", "静", "建国")]
    departments = ["财务部", "研发部", "市场部", "行政部"]
    site.db.add_all(
        Employee(id=n + 1, name=name, department=departments[n % 4], phone=str(8100 + 7 * n))
        for n, name in enumerate(people)
    )
    kinds = ["笔记本电脑", "显示器", "打印机", "投影仪", "扫描仪", "平板电脑", "路由器"]
    names = [f"{kind} {code}" for kind in kinds for code in ("A1", "A10", "A1 Pro", "B2", "B20", "C3", "C3+", "D40")]
    site.db.add_all(Asset(name=name, serial=f"SN-{4100 + 13 * n}", price=900 + 85 * n) for n, name in enumerate(names))
    await site.db.async_commit()
    await site.auth.enforcer.load_policy()
    if not site.auth.enforcer.enforce("u:root", site.unique_id, "page", "page"):
        await site.auth.enforcer.add_policy("u:root", site.unique_id, "page", "page", "allow")
