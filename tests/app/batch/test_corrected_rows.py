"""A row that was edited after its run stopped half-way never repeats a write."""

import pytest

from wellworn.batch.item import Item
from wellworn.batch.plan import plan
from wellworn.batch.schedule import Schedule
from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare
from wellworn.replayer.session import Settings

FORM = '<form method="post" action="/{0}"><input name="{0}" aria-label="{0}"><button>Add {0}</button></form>'
HEAD = "wellworn: 1\nname: order\ntask: Order\nsite: %s\nparameters: {%s}\nsteps:\n  - open: /\n"
ADD = """\
  - {fill: textbox "FIELD", with: '${FIELD}'}
  - click: button "Add FIELD"
    irreversible: add FIELD
    sends: {request: POST /FIELD, fields: {FIELD: '${FIELD}'}}
    proof: [{load: /, one_more: 'listitem with "${FIELD}"'}]
"""
TWO_WRITES = (
    "customer: {type: string}, product: {type: string}",
    "".join(ADD.replace("FIELD", name) for name in ("customer", "product")),
)


def loop(more=""):
    steps = "".join(f"    {line}\n" for line in ADD.replace("FIELD", "product").splitlines())
    return "products: {type: list}", f"  - each: products\n    as: product\n{more}    steps:\n{steps}"


def orders(*pairs):
    return [dict(zip(("customer", "product"), pair.split(), strict=True)) for pair in pairs]


def stored(pages):
    return [text for record in pages.records for text in record.values()]


@pytest.fixture
def batch(pages, engine, wait_for):
    def save(fields):
        if fields.get("product") == "Typo":
            return 422, {}, "No such product."
        pages.store(fields)
        return 303, {"Location": "/"}, ""

    pages["/"] = FORM.format("customer") + FORM.format("product") + '<ul id="stored"></ul>'
    pages["/customer"] = pages["/product"] = save

    async def batch(rows, task=TWO_WRITES, name="a", **options):
        file = workflow_file.loads(HEAD % (pages.url, task[0]) + task[1])
        items = [Item(f"row {at}", prepare(file, row, settings=Settings(patience=1))) for at, row in enumerate(rows)]
        plan(items, name, engine.runs, **options)
        await Schedule(engine.run).work_off(items)
        print(*(item.result.reason for item in items), sep="\n")
        return [item.result.status for item in items]

    return lambda *arguments, **options: wait_for(batch(*arguments, **options))


@pytest.mark.parametrize("is_named", [True, False])
def test_a_corrected_row_goes_on_behind_its_write(pages, batch, is_named):
    assert batch(orders("Ann Typo", "Bo Moss"), is_named_by_user=is_named) == ["partial", "succeeded"]
    again = batch(orders("Cy Fern", "Ann Fern", "Bo Moss"), is_named_by_user=is_named)
    assert (again, stored(pages)) == (["succeeded"] * 3, ["Ann", "Bo", "Moss", "Cy", "Fern", "Fern"])


def test_a_row_is_held_if_the_value_of_the_made_write_was_corrected(pages, batch):
    assert batch(orders("Ann Typo")) == ["partial"]
    assert (batch(orders("Anne Typo")), stored(pages)) == (["failed"], ["Ann"])


def test_a_corrected_row_in_a_new_list_needs_a_key(pages, batch):
    assert batch(orders("Ann Typo"), is_named_by_user=False) == ["partial"]
    with pytest.raises(BadInput, match="another batch"):
        batch(orders("Ann Fern"), name="b", is_named_by_user=False)
    assert stored(pages) == ["Ann"]
    assert batch(orders("Ann Fern"), name="b") == ["succeeded"]


def test_a_second_order_is_sent_while_the_partial_row_is_still_listed(pages, batch):
    assert batch(orders("Ann Typo")) == ["partial"]
    assert batch(orders("Ann Typo", "Ann Fern")) == ["partial", "succeeded"]


@pytest.mark.parametrize(
    ("task", "status", "products"),
    [(loop(), "succeeded", ["Moss", "Fern"]), (loop("    once_per: ${product}\n"), "succeeded", ["Moss", "Fern"])],
    ids=["plain", "once_per"],
)
def test_a_corrected_list_never_repeats_an_item(pages, batch, task, status, products):
    assert batch([{"products": ["Moss", "Typo"]}], task) == ["partial"]
    assert (batch([{"products": ["Moss", "Fern"]}], task), stored(pages)) == ([status], products)
