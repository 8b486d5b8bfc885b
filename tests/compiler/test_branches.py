"""Create or update: an `if` that comes from two recordings, judged by what the site stored."""

import pytest

from tests.support.shopsite import Shop, product, save, search
from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.compare import weakenings
from wellworn.engine.keeping.gate import validate
from wellworn.engine.teaching.compiling import compile_to_file
from wellworn.replayer.session import Settings
from wellworn.review.describing import describe

pytestmark = pytest.mark.usefixtures("nothing_comes_late")

OLD, NEW = {"name": "Oak table", "price": "125"}, {"name": "Ash shelf", "price": "48"}


async def update(page):
    await search(page, OLD["name"])
    await page.get_by_role("link", name=OLD["name"], exact=True).click()
    await save(page, price=OLD["price"])


async def create(page):
    await search(page, NEW["name"])
    await page.get_by_role("link", name="Add product").click()
    await save(page, **NEW)


async def only_look(page):
    await search(page, OLD["name"])
    await page.get_by_role("link", name=OLD["name"], exact=True).wait_for()


@pytest.fixture
def shop(pages):
    return Shop(pages)


@pytest.fixture
def taught(shop, stored_trace, tmp_path):
    def trace_of(perform, values):
        trace = stored_trace(shop.pages.url, perform, values)
        shop.reset()
        return trace

    def taught(*sessions):
        first, *more = (trace_of(*session) for session in sessions)
        file, taught.warnings = compile_to_file(first, tmp_path / "price.yaml", more=more)
        print(file.text, *taught.warnings, sep="\n")
        return file

    return taught


def test_it_updates_what_is_there_creates_what_is_not_and_stops_where_it_cannot_tell(shop, taught, replay):
    file = taught((create, NEW), (update, OLD))
    assert taught.warnings == []
    assert str(file.workflow.steps[-1]) == 'if row with "${name}" at "Name"'

    assert [one.took for one in replay(file, {"name": "Elm stool", "price": "39"}).branches] == ["then"]
    for price, side in (("7", "else"), ("8", "then")):  # its name is the beginning of others
        result = replay(file, {"name": "Oak", "price": price})
        assert (result.status, result.proof, result.branches[0].took) == ("succeeded", "fresh page", side)
    assert shop.products[2:] == [product("Elm stool", "39"), product("Oak", "8")]

    writes = len(shop.pages.records)
    shop.products.append(product("Oak", "9"))
    result = replay(file, {"name": "Oak", "price": "10"})
    assert (result.status, result.cause, result.matches) == ("failed", "no_match", "several")
    search_box = '<h1>Products</h1><a href="/new">Add product</a><input type="search" aria-label="Search" value="Oak">'
    for shop.list_fault in (
        (500, {}, search_box),
        (403, {}, search_box),
        "<h1>You may not see this list</h1>",
        f"{search_box}<script>fetch('/broken')</script>",
        f'{search_box}<ul><li><a href="/edit?id=14">Oak</a></ul>',
        f'{search_box}<table><tr><th>Name<tr><td>Oak bench</table><b>1</b> <a href="/?p=2">2</a>',
    ):
        shop.pages["/broken"] = 500, {}, ""
        assert replay(file, {"name": "Oak", "price": "10"}, patience=0.3).status == "failed"
    assert len(shop.pages.records) == writes


def test_add_unless_it_is_there_succeeds_with_no_write_and_says_so(shop, taught, replay):
    file = taught((only_look, OLD), (create, NEW))
    values = {"name": "Fir bench", "price": "60"}
    first, second = replay(file, values), replay(file, values | {"price": "61"})
    assert (first.status, len(first.writes), second.status, second.writes) == ("succeeded", 1, "succeeded", [])
    assert "Nothing was sent" in second.reason
    assert shop.named("Fir bench") == [product("Fir bench", "60")]


def test_a_boolean_that_differs_chooses_the_side(shop, taught, replay):
    async def new_with_note(page):
        await page.get_by_role("link", name="Add product").click()
        await page.get_by_label("Note").fill("Handle with care")
        await save(page, name="Glass top", price="90")

    async def new(page):
        await page.get_by_role("link", name="Add product").click()
        await save(page, **NEW)

    file = taught(
        (new, NEW | {"fragile": False}), (new_with_note, {"name": "Glass top", "price": "90", "fragile": True})
    )
    for name, fragile in (("Vase", "yes"), ("Brick", False)):
        assert replay(file, {"name": name, "price": "5", "fragile": fragile}).status == "succeeded"
    assert shop.products[3:] == [product("Vase", "5", "Handle with care"), product("Brick", "5")]


def test_the_gate_proves_each_side_and_refuses_one_that_it_cannot_reach(shop, taught, engine, wait_for):
    file = taught((update, OLD), (create, NEW))

    def gate(file):
        return wait_for(validate(engine, file, reset=shop.reset, settings=Settings(patience=1)))

    unseen = file.workflow.model_copy(deep=True)
    del unseen.steps[-1].examples["else"]
    assert "Otherwise (NEVER RECORDED):" in [line.text for line in describe(unseen)]
    assert "No run took `else`" in gate(workflow_file.loads(workflow_file.dumps(unseen))).reason
    verdict = gate(file)
    assert verdict.published, verdict.reason
    assert sum("faked, the proof failed" in line for line in verdict.evidence) == 2


HEAD = """\
wellworn: 2
name: price
task: Price ${name}
site: https://shop.example.com
parameters: {name: {type: string, example: Oak}}
steps:
  - open: /
"""
WRITE = """{click: button "Add", irreversible: adds, sends: {request: POST /new, fields: {name: '${name}'}},
      proof: [{load: /, one_more: 'row with "${name}"'}]}"""
BRANCH = f"""{HEAD}  - if: row with "${{name}}"\n    before: {{shows: heading "Products"}}\n    else: [{WRITE}]\n"""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BRANCH.replace('    before: {shows: heading "Products"}\n', ""), "also absent from an error page"),
        (BRANCH.replace('if: row with "${name}"', "if: ${name} == Oak"), "It compares nothing"),
        (BRANCH.replace("wellworn: 2", "wellworn: 1"), "need format 2"),
        (HEAD + "  - {click: link, with: a}\n", "with has no effect here"),
        (HEAD + "  - {uncheck: checkbox, with: '${name}'}\n", "with has no effect here"),
    ],
)
def test_what_could_not_work_is_refused(text, message):
    with pytest.raises(BadInput, match=message):
        workflow_file.loads(text)


def test_a_write_that_loses_its_condition_is_weaker_and_a_renamed_parameter_is_not():
    old = workflow_file.loads(BRANCH).workflow
    assert "POST /new is made under another condition." in weakenings(
        old, workflow_file.loads(f"{HEAD}  - {WRITE}").workflow
    )
    renamed = BRANCH.replace("${name}", "${title}").replace("{name: {type", "{title: {type")
    assert weakenings(old, workflow_file.loads(renamed).workflow) == []
