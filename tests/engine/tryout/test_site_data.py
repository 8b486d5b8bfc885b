"""Ids and proofs come from the site's own replies, once a try-out has tested them."""

import gzip
import subprocess
import sys

import pytest

from tests.support.ordersite import APP, NEW, SHOWN, Orders, add_order, as_json, press_in_row
from wellworn.compiler import compile_traces
from wellworn.core.trace import Data, read_trace
from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.coverage import unbound_parameters, unproved_values
from wellworn.engine.teaching.compiling import compile_to_file
from wellworn.export.script import export

LAMP, CHEST = {"article": "Wall lamp"}, {"article": "Low chest"}  # the chest is on the list's second page


def test_a_new_record_is_guarded_by_its_clients_id_and_proved_by_the_sites_data(pages, record, try_out, replay):
    site = Orders(pages)
    trace = record(pages.url, add_order, SHOWN)
    assert unbound_parameters(compile_to_file(trace)[0].workflow) == ["client"]
    written = try_out(trace)
    workflow = written.file.workflow
    assert (written.readiness.problem, unbound_parameters(workflow), unproved_values(workflow)) == (None, [], [])
    assert workflow.final[0].backend.one_more == {"article": "${article}", "client_id": "${client|id}"}
    result = replay(written.file, NEW)
    assert (result.status, result.proof) == ("succeeded", "backend")
    assert [order["client_id"] for order in site.named(NEW["article"])] == [23]

    pages.forgets = True
    assert replay(written.file, NEW, brief=True).status == "uncertain"  # though an identical record is there
    pages.forgets = False

    pages["/"] = APP.replace("chosen = id", "chosen = 31")
    result = replay(written.file, NEW | {"article": "Blue vase"})
    assert (result.status, site.named("Blue vase")) == ("failed", [])


def test_the_trace_keeps_in_clear_only_what_was_seen_typed_or_sent(pages, record):
    site = Orders(pages)
    trace = record(pages.url, add_order, SHOWN)
    text = gzip.decompress(trace.read_bytes()).decode()
    assert [
        secret for secret in (*site.tokens, "private-", "4102") if f'{secret}"' in text or f'"{secret}' in text
    ] == []
    replies = [event for event in read_trace(trace).events if isinstance(event, Data)]
    clients = next(one for one in replies if isinstance(one.data, list))
    assert clients.data[0] == {"id": 17, "name": "Garage Dubois"}
    assert clients.data[1]["id"].startswith("⟦number_")
    assert clients.header_sources == {"authorization": f"reply {replies[0].id}"}


def test_a_change_that_no_page_shows_is_proved_by_the_records_difference(
    pages, stored_trace, try_out, replay, tmp_path
):
    site = Orders(pages)
    written = try_out(stored_trace(pages.url, press_in_row("Ship"), LAMP))
    proof = written.file.workflow.final[0].backend
    assert (written.readiness.problem, proof.one, proof.has) == (None, {"article": "${article}"}, {"status": "shipped"})
    pages.forgets = True
    assert replay(written.file, CHEST, brief=True).status == "uncertain"
    pages.forgets = False
    assert replay(written.file, CHEST).status == "succeeded"
    assert site.named("Low chest")[0]["status"] == "shipped"

    (tmp_path / "script.py").write_text(export(written.file.workflow))
    command = [sys.executable, tmp_path / "script.py", "--article", "Oval mirror"]
    assert subprocess.run(command, check=False).returncode == 0
    assert site.named("Oval mirror")[0]["status"] == "shipped"


@pytest.fixture
def deleting(pages, stored_trace, try_out):
    site = Orders(pages)
    return site, try_out(stored_trace(pages.url, press_in_row("Delete"), LAMP)).file


def test_a_list_that_failed_or_is_cut_off_never_shows_that_a_record_is_gone(pages, deleting, replay):
    site, file = deleting
    assert file.workflow.final[0].backend.none == {"article": "${article}"}
    for broken in (as_json({}, 403), as_json({"error": "busy", "items": []}), as_json({"total": 9, "items": []})):

        def swallow(_, broken=broken):
            pages["/api/orders"] = lambda _: broken
            return as_json({})

        pages["/api/delete"] = swallow
        assert replay(file, CHEST, brief=True).status == "uncertain"
        pages["/api/orders"] = site.on_orders


def test_a_token_that_expires_after_the_write_is_renewed_by_the_page(pages, deleting, replay):
    site, file = deleting
    pages["/api/delete"] = lambda fields: site.tokens.clear() or site.on_delete(fields)
    assert (replay(file, CHEST).status, site.named("Low chest")) == ("succeeded", [])


def test_a_namesake_that_only_the_data_shows_stops_the_run_before_its_write(pages, deleting, replay):
    site, file = deleting
    site.on_add({"article": "Pine table", "client_id": 17})
    pages["/"] = APP.replace("of orders)", "of orders.slice(0, 3))")
    result = replay(file, {"article": "Pine table"})
    assert (result.status, result.matches, len(site.named("Pine table"))) == ("failed", "several", 2)


def test_a_site_that_shows_guests_an_empty_list_is_proved_on_its_page(pages, stored_trace, try_out):
    class Lenient(Orders):
        def for_a_guest(self):
            return as_json({"total": 0, "items": []})

    Lenient(pages)
    written = try_out(stored_trace(pages.url, press_in_row("Delete"), LAMP))
    assert (written.readiness.problem, written.file.workflow.final[0].backend) == (None, None)


def test_a_run_in_doubt_is_settled_from_the_data_by_a_new_browser(pages, stored_trace, try_out, replay):
    site = Orders(pages)
    file = try_out(stored_trace(pages.url, add_order, SHOWN)).file
    pages.forgets = True
    assert replay(file, NEW, key="late", brief=True).status == "uncertain"
    pages.forgets = False
    site.on_add({"article": NEW["article"], "client_id": 31})
    assert replay(file, NEW, key="late", brief=True).status == "uncertain"
    site.on_add({"article": NEW["article"], "client_id": 23})
    assert (replay(file, NEW, key="late").status, len(site.named(NEW["article"]))) == ("succeeded", 2)


def test_a_tried_recording_and_an_untried_one_merge_into_a_workflow_with_a_proof(pages, stored_trace, try_out, replay):
    async def add_another(page):
        await add_order(page, {"article": "Elm bench", "client": "Librairie Roux"})

    site = Orders(pages)
    tried = stored_trace(pages.url, add_order, SHOWN)
    try_out(tried)
    site.tokens.clear()  # a stored trace is named after the site's state, and these are random
    untried = stored_trace(pages.url, add_another, {"article": "Elm bench", "client": "Librairie Roux"})
    for count, traces in enumerate([(tried, untried), (untried, tried)], 1):
        merged = compile_traces({str(trace): read_trace(trace) for trace in traces}).workflow
        file = workflow_file.loads(workflow_file.dumps(merged))
        assert (unbound_parameters(merged), merged.final[0].backend.get) == ([], "/api/orders")
        assert (replay(file, NEW).status, len(site.named(NEW["article"]))) == ("succeeded", count)


def test_a_batchs_token_and_other_peoples_states_stay_out_of_the_trace(pages, record):
    people = {name: {"status": "positive"} for name in ("alice.smith", "bob.stone", "carol.reed")}
    pages["/rpc"] = lambda _: as_json([{"result": people}])
    pages["/"] = """<button onclick='fetch("/rpc", {method: "POST", body: JSON.stringify([
    {method: "list", params: {token: "a1b2c3d4e5f6" + "a7b8"}}, {method: "ping"}])})
    .then((reply) => reply.json())'>Go</button>"""

    async def perform(page):
        async with page.expect_request_finished():
            await page.get_by_role("button").click()

    text = gzip.decompress(record(pages.url, perform).read_bytes()).decode()
    assert [word for word in ('"status"', "a1b2c3d4", "positive", "alice") if word in text] == ['"status"']


def test_a_request_whose_header_says_what_to_do_is_not_repeated(pages, stored_trace, try_out):
    Orders(pages)
    pages["/"] = APP.replace("headers: {", 'headers: {"X-Action": path.split("?")[0], ')
    workflow = try_out(stored_trace(pages.url, add_order, SHOWN)).file.workflow
    assert (workflow.writes[0].ids, workflow.final[0].backend) == ({}, None)
