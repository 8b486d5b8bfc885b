"""A direct row counts its list in the HTML, and `settle` counts it as drawn."""

import pytest

from tests.engine.running.test_html_proofs import Stock
from wellworn.engine.preparing.job import prepare_to_settle
from wellworn.replayer.session import Settings
from wellworn.replayer.writes.observer import Observer

LIST = """<table>ROWS</table><script>document.querySelector("table").insertRow().innerHTML = "<td>Fir"</script>"""


@pytest.mark.parametrize(("item", "status"), [("Gum", "succeeded"), ("Fir", "uncertain")])
def test_settle_does_not_take_an_older_record_that_only_a_script_shows(
    pages, replay, engine, wait_for, monkeypatch, item, status
):
    stock = Stock(pages, lambda *given, **settings: replay(*given, **settings, direct=True))
    pages["/list"] = lambda _: LIST.replace("ROWS", "".join(stock.rows))
    assert [stock.add(one)[0] for one in ("Ash", "Birch", "Cedar", "Elm")] == ["succeeded"] * 4
    assert stock.result.way == "direct"

    async def break_off(*_):
        raise RuntimeError("cut off")

    async def settle(run_id):
        run = engine.runs.get(run_id)
        job = prepare_to_settle(engine.settler.file_of(run), run.params, settings=Settings(patience=0.5))
        return (await engine.settler.by_proof(run, job)).status

    monkeypatch.setattr(Observer, "verdict", break_off)
    if status == "uncertain":
        stock.store = lambda _: None
    assert (stock.add(item)[0], stock.result.way) == ("uncertain", "direct")
    assert wait_for(settle(stock.result.run)) == status
