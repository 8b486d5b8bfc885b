"""The stored traces are fit to keep, and a test never gets the trace of another demonstration."""

import gzip
import re

import pytest

from tests.support.fingerprint import fingerprint
from tests.support.stocksite import Stock
from tests.support.stored_traces import FOLDER, LOCAL_PORT, STORED_PORT
from wellworn.engine.teaching.compiling import compile_to_file

TRACES = sorted(FOLDER.glob("*/*.trace"))
ONE_OF_EACH_MODULE = list({path.parent: path for path in TRACES}.values())
LARGEST = 20_000


def test_each_is_small_and_holds_nothing_of_the_machine_that_recorded_it():
    assert TRACES
    for path in TRACES:
        text = gzip.decompress(path.read_bytes()).decode()
        assert path.stat().st_size < LARGEST, path
        assert not re.search(r"/(tmp|home|root|Users|var)/|pytest-of-|file://", text), path
        assert {int(port) for _, _, port in LOCAL_PORT.findall(text)} == {STORED_PORT}, path


def test_each_belongs_to_a_test():
    for path in TRACES:
        [module] = FOLDER.parent.rglob(f"{path.parent.name}.py")
        source = module.read_text(encoding="utf-8")
        assert f"def {path.stem.rpartition('-')[0]}(" in source, path


@pytest.mark.parametrize("path", ONE_OF_EACH_MODULE, ids=lambda path: path.parent.name)
def test_a_trace_compiles_to_the_same_workflow_every_time(path, tmp_path):
    first, second = (compile_to_file(path, tmp_path / folder / "task.yaml")[0] for folder in ("first", "second"))
    assert first.workflow.steps
    assert first.text == second.text


def filling(label):
    async def fill(page):
        await page.get_by_label(label).fill("Ann")

    async def perform(page):
        await fill(page)

    return perform


def test_a_fingerprint_follows_the_functions_and_values_that_a_demonstration_uses():
    assert fingerprint(filling("Name")) == fingerprint(filling("Name"))
    assert fingerprint(filling("Name")) != fingerprint(filling("Town"))
    click = fingerprint(lambda page: page.click("a"))
    hover = fingerprint(lambda page: page.hover("a"))
    assert click != hover


def test_a_fingerprint_refuses_what_it_cannot_see_into():
    with pytest.raises(TypeError, match="cannot depend on"):
        fingerprint(filling(object()))


def test_a_fingerprint_follows_a_site_that_is_a_class(pages):
    class Dearer(Stock):
        def price(self, number):
            return "999"

    site = Stock(pages)
    before = fingerprint(site.listing)
    assert fingerprint(Stock(pages).listing) == before != fingerprint(Dearer(pages).listing)
    site.owner = "Ann"
    assert fingerprint(site.listing) != before
