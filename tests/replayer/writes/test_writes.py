"""Writes on small pages that misbehave: repeats, several writes, loops, and what the guard cannot hold."""

import pytest

from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file

HEAD = "wellworn: 1\nname: add\ntask: Add\nsite: {site}\nparameters:\n  item: {{type: {kind}}}\n"
LISTED = """{load: /, one_more: 'listitem with "${item}"'}"""
FORM = '<form method="post" action="/records"><input name="item" aria-label="Item"><button>Add</button></form>'
ADD = """
steps:
  - open: /
  - {fill: textbox "Item", with: '${item}'}
  - click: button "Add"
    irreversible: add
    sends: {request: POST /records, fields: {item: '${item}'}}
"""
UNGUARDED = ADD.partition("    sends")[0]
FINAL = f"final: [{LISTED}]\n"


# How the guard holds, answers and blocks a request depends on the browser. What a run makes of the outcome does not.
in_the_full_browser = pytest.mark.usefixtures("full_browser")


@pytest.fixture
def guarded_browser(request, guarded_browser, driver):  # `driver` marks a test as needing a browser
    return request.getfixturevalue("full_browser") if "full_browser" in request.fixturenames else guarded_browser


EACH = """
steps:
  - open: /
  - each: item
    as: one
    steps:
      - {fill: textbox "Item", with: '${one}'}
      - click: button "Add"
        irreversible: add ${one}
        sends: {request: POST /records, fields: {item: '${one}'}}
"""
EACH_PROVED = EACH + f"        proof: [{LISTED.replace('item}', 'one}')}]\n"


@pytest.fixture
def flow(pages):
    pages["/"] = FORM + '<ul id="stored"></ul>'
    return lambda body: workflow_file.loads(
        HEAD.format(site=pages.url, kind="list" if "each:" in body else "string") + body
    )


def scripted(pages, onclick):
    pages["/"] = f"""<input aria-label="Item"><button>Add</button><ul id="stored"></ul>
        <script>$("button").onclick = async () => {{ const item = $("input").value; {onclick} }}</script>"""


def posting_to_save(pages, answer, body=ADD):
    """The form goes to /save, which `answer(fields)` handles."""
    pages["/"] = FORM.replace("/records", "/save") + '<ul id="stored"></ul>'
    pages["/save"] = answer
    return body.replace("/records", "/save")


def spoiling(pages, item, status, *, stores):
    def answer(fields):
        if stores or fields["item"] != item:
            pages.store(fields)
        return (status, {}, "No.") if fields["item"] == item else (303, {"Location": "/"}, "")

    return answer


def items(pages):
    return [record["item"] for record in pages.records]


@pytest.mark.parametrize("harmless", ["", "background: POST /records\n", "reads: POST /*\n"])
@in_the_full_browser
def test_a_page_that_sends_twice_is_let_out_once(pages, flow, replay, harmless):
    scripted(pages, "store({item}); store({item})")
    assert replay(flow(ADD + FINAL + harmless), {"item": "a"}).status == "succeeded"
    assert items(pages) == ["a"]


@in_the_full_browser
def test_a_wrong_write_does_not_pass_as_background(pages, flow, replay):
    scripted(pages, "store({item: 'other'})")
    assert replay(flow(ADD + FINAL + "background: POST /records\n"), {"item": "a"}).status == "failed"
    assert items(pages) == []


def test_a_value_that_reads_like_graphql_is_still_guarded(pages, flow, replay):
    scripted(pages, "store({query: item})")
    result = replay(flow(ADD.replace("{item: '", "{query: '") + FINAL), {"item": "{ a }"}, policy="dry run")
    assert (result.status, pages.records) == ("rehearsed", [])


def test_an_optimistic_row_proves_nothing(pages, flow, replay):
    scripted(pages, "await store({item}); $('ul').innerHTML = `<li>${item}</li>`")
    pages.forgets = True
    assert replay(flow(ADD + FINAL), {"item": "a"}, patience=0.5).status == "uncertain"


@pytest.mark.parametrize(("copies", "status"), [(1, "succeeded"), (2, "uncertain")])
def test_a_refusal_that_stored_is_no_failure(pages, flow, replay, copies, status):
    def answer(fields):
        for _ in range(copies):
            pages.store(fields)
        return 409, {}, "Conflict"

    assert replay(flow(posting_to_save(pages, answer) + FINAL), {"item": "a"}, brief=copies > 1).status == status


@in_the_full_browser
def test_a_standing_complaint_is_no_refusal(pages, flow, replay):
    page = '<p class="error">Your licence has run out.</p>' + FORM.replace("/records", "/save")
    body = posting_to_save(pages, lambda fields: pages.store(fields) or page)
    pages["/"] = page
    assert replay(flow(body + "    proof: response\n"), {"item": "a"}).status == "succeeded"


@pytest.mark.parametrize(("number", "status"), [(1, "succeeded"), (2, "succeeded"), (3, "uncertain")])
def test_before_format_3_any_complaint_may_be_a_usual_one(number, status, pages, flow, replay):
    body = posting_to_save(pages, lambda fields: pages.store(fields) or '<p class="error">It has no photo yet.</p>')
    text = flow(body + "    proof: response\n").text.replace("wellworn: 1", f"wellworn: {number}")
    assert replay(workflow_file.loads(text), {"item": "a"}).status == status


def test_a_write_that_went_another_way_is_no_failure(pages, flow, replay):
    pages["/get"] = lambda fields: pages.store(fields) or ""
    scripted(pages, "fetch('/get?item=' + item)")
    result = replay(flow(ADD + FINAL), {"item": "a"}, patience=0.5)
    assert (result.status, result.at_most_once, items(pages)) == ("uncertain", False, ["a"])


def test_half_a_write_is_not_proved_now_or_later(pages, flow, replay):
    scripted(pages, "store({item})")
    file = flow(UNGUARDED + "    sends: [POST /records, POST /publish]\n" + FINAL)
    for _ in range(2):
        result = replay(file, {"item": "a"}, key="k", patience=0.5)
        assert (result.status, items(pages)) == ("uncertain", ["a"])
        assert "POST /publish did not follow" in result.reason


@in_the_full_browser
def test_a_write_by_get_is_proved_and_a_dry_run_stops_before_it(pages, flow, replay):
    pages["/get"] = lambda fields: pages.store(fields) or ""
    scripted(pages, "fetch('/get?item=' + item)")
    file = flow(UNGUARDED + FINAL)
    assert (replay(file, {"item": "a"}, policy="dry run").status, items(pages)) == ("rehearsed", [])
    result = replay(file, {"item": "a"})
    assert (result.status, result.at_most_once, items(pages)) == ("succeeded", False, ["a"])


def test_a_function_may_be_the_write(pages, flow, replay):
    file = flow("steps:\n  - open: /\n  - {call: add, irreversible: add}\n" + FINAL)
    functions = {"add": lambda values: pages.store({"item": values["item"]})}
    assert (replay(file, {"item": "a"}, functions=functions, policy="dry run").status, items(pages)) == (
        "rehearsed",
        [],
    )
    assert (replay(file, {"item": "a"}, functions=functions).status, items(pages)) == ("succeeded", ["a"])


@pytest.mark.parametrize("body", [ADD.replace("POST", "GET"), "steps:\n  - {open: /delete, irreversible: delete}\n"])
def test_a_write_that_could_not_be_kept_to_once_is_bad_input(flow, body):
    with pytest.raises(BadInput, match="write"):
        flow(body)


@in_the_full_browser
def test_a_dry_run_of_a_reading_task_overlooks_its_beacons(pages, flow, replay):
    pages["/"] = "<h1>Hi</h1><script>fetch('/beacon', {method: 'POST'})</script>"
    file = flow('steps:\n  - open: /\n  - click: heading "Hi"\nbackground: POST /beacon\n')
    assert replay(file, {"item": "a"}, policy="dry run").status == "succeeded"
    assert [path for method, path, _ in pages.requests if method == "POST"] == []


def test_a_refusal_half_way_is_partial_and_the_key_keeps_it(pages, flow, replay):
    file = flow(posting_to_save(pages, spoiling(pages, "b", 422, stores=False), EACH_PROVED))
    for _ in range(2):
        result = replay(file, {"item": ["a", "b", "c"]}, key="k", brief=True)
        assert (result.status, result.exit_code, result.retryable, items(pages)) == ("partial", 4, False, ["a"])
        assert [(write.what, write.state) for write in result.writes] == [("add a", "proved"), ("add b", "refused")]


@in_the_full_browser
def test_the_task_goes_on_after_a_lost_reply(pages, flow, replay):
    file = flow(posting_to_save(pages, spoiling(pages, "a", 504, stores=True), EACH_PROVED))
    assert (replay(file, {"item": ["a", "b", "a"]}).status, items(pages)) == ("succeeded", ["a", "b", "a"])


def test_after_a_lost_reply_a_value_is_read_only_from_a_known_page(pages, flow, replay):
    body = posting_to_save(pages, spoiling(pages, "a", 504, stores=True))
    pages["/"] = pages.routes["/"] + "<h1>Number 0</h1>"
    pages["/receipt"] = "<h1>Number 7</h1>"
    read = """  - {read: 'heading "Number ${*}"', as: number}\noutputs: [number]\n""" + FINAL
    assert replay(flow(body + read), {"item": "a"}).status == "partial"
    assert replay(flow(body + "    after: {url: /receipt}\n" + read), {"item": "a"}).outputs == {"number": "7"}


@pytest.mark.parametrize(("faked", "status"), [("b", "partial"), ("c", "succeeded")])
def test_settling_a_loop_knows_whether_rounds_were_left(pages, flow, replay, faked, status):
    file = flow(posting_to_save(pages, spoiling(pages, faked, 503, stores=False), EACH_PROVED))
    assert replay(file, {"item": ["a", "b", "c"]}, key="k", brief=True).status == "uncertain"
    assert items(pages) == ["a", "b"][: "abc".index(faked)]
    pages.store({"item": faked})
    assert replay(file, {"item": ["a", "b", "c"]}, key="k").status == status
    assert items(pages)[-1] == faked


@pytest.mark.parametrize(("faked", "status"), [("", "succeeded"), ("a", "uncertain")])
def test_final_checks_of_the_end_state_wait_for_the_last_round(pages, flow, replay, faked, status):
    def answer(fields):
        if fields["item"] != faked:
            pages.store(fields)
        return 303, {"Location": "/"}, ""

    body = posting_to_save(pages, answer, EACH + "        proof: final\n")
    file = flow(body + """final: [{load: /, shows: ['listitem with "a"', 'listitem with "b"']}]\n""")
    result = replay(file, {"item": ["a", "b"]}, brief=bool(faked))
    assert (result.status, {write.state for write in result.writes}) == (status, {"sent" if faked else "proved"})


def test_a_later_write_with_its_own_proof_does_not_prove_one_that_waits_for_final(pages, flow, replay):
    def add(item, proof):
        fill = f'  - {{fill: textbox "Item", with: {item}}}\n'
        return fill + f'  - {{click: button "Add", irreversible: {item}, sends: POST /save, proof: {proof}}}\n'

    posting_to_save(pages, spoiling(pages, "c", 422, stores=False))
    steps = add("a", "final") + add("b", f"[{LISTED}]") + add("c", "final")
    final = """final: [{load: /, shows: ['listitem with "a"', 'listitem with "c"']}]\n"""
    result = replay(flow("steps:\n  - open: /\n" + steps + final), {"item": "b"}, brief=True)
    assert (result.status, [write.state for write in result.writes]) == ("uncertain", ["sent", "proved", "refused"])


@in_the_full_browser
def test_a_created_proof_follows_the_redirect(pages, flow, replay):
    body = posting_to_save(pages, lambda fields: pages.store(fields) or (303, {"Location": "/items/1"}, ""))
    pages["/items/1"] = lambda fields: f"<h1>{items(pages)[0]}</h1>"
    file = flow(body + """final: [{created: /items/*, shows: 'heading "${item}"'}]\n""")
    assert replay(file, {"item": "a"}).status == "succeeded"
    assert replay(file, {"item": "b"}, brief=True).status == "uncertain"


def test_a_complaint_cut_inside_an_emoji_is_still_a_result(pages, flow, replay):
    scripted(pages, """document.body.insertAdjacentHTML('beforeend', `<p class="error">x${'😀'.repeat(200)}</p>`)""")
    result = replay(flow(ADD + FINAL), {"item": "a"}, patience=0.5)
    assert (result.status, result.cause) == ("failed", "refused")
    assert result.model_dump_json()
