"""Which workflows may stay on their page, and which of their writes an old page may send."""

import pytest

from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.request import Outgoing
from wellworn.core.workflow.template import RunValues
from wellworn.replayer.staying.obstacles import may_stay
from wellworn.replayer.staying.sources import Evidence, Learnt, Task
from wellworn.replayer.staying.stay import place_of

EDIT = """
wellworn: 3
name: edit
task: Pay ${title}
site: https://shop.example.com
parameters: {title: {type: string}, owner: {type: string}}
steps:
  - open: /
  - click: link "${title}"
  - click: option "${owner}"
  - click: button "Pay"
    irreversible: pay
    sends:
      request: PATCH /invoices/${title|id}
      fields: {title: '${title}', owner: '${owner|id}', state: paid, terms: net}
      free: [amount, note]
final:
  - backend: {get: /invoices, in: '$[*]', one: {title: '${title}'}, has: {state: paid}}
"""
RECORD = {"id": 7, "title": "Oak", "owner": "", "state": "open", "terms": "net", "amount": 30, "note": None}
SENT = {"title": "Oak", "owner": "sales", "state": "paid", "terms": "net", "amount": "30", "note": ""}


def workflow_with(old="", new=""):
    assert old in EDIT
    return workflow_file.loads(EDIT.replace(old, new, 1)).workflow


def sources(record=None, sent=None, headers=None, read_headers=None, left_out=()):
    fields = {name: text.split("+") for name, text in (SENT | (sent or {})).items() if text is not None}
    values = RunValues({"title": "Oak", "owner": "Sales"})
    evidence = Evidence(Task.of(workflow_with(), set(left_out)), values, RECORD | (record or {}), read_headers or {})
    return evidence.sources_of(Outgoing("PATCH", "https://shop.example.com/invoices/7", fields), headers or {})


def learnt_from(*rows):
    learnt = Learnt()
    for row in rows:
        learnt.learn(row)
    return learnt


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("  - click: option", '  - {read: text "Total", as: total}\n  - click: option'),
        (
            "  - click: option",
            '  - {if: text "Late", before: {shows: button "Pay"}, then: [{click: link "Remind"}]}\n  - click: option',
        ),
        ("  - click: option", '  - {click: button "Close", optional: true}\n  - click: option'),
        ("  - click: option", '  - {click: link "Copy", may_write: adds}\n  - click: option'),
        ("    irreversible", '    untouched: {combobox "Branch": North}\n    irreversible'),
        ("    irreversible", '    unless: text "Paid"\n    irreversible'),
        ("    irreversible", '    before: {value: textbox "State", equals: Open}\n    irreversible'),
        ("    irreversible", '    before: {shows: text "Open"}\n    irreversible'),
        ("final:", 'final:\n  - shows: text "Paid"'),
        (" owner: '${owner|id}',", ""),
        ("PATCH", "PUT"),
        ("PATCH", "POST"),
    ],
)
def test_a_workflow_that_believes_its_page_loads_it_for_each_row(old, new):
    assert may_stay(workflow_with())
    assert not may_stay(workflow_with(old, new))


@pytest.mark.parametrize(
    ("record", "sent", "doubts"),
    [
        ({"amount": 45}, {"amount": "45"}, []),
        ({"amount": 45}, {}, ["amount"]),
        ({"note": "Call first"}, {}, ["note"]),
        ({"terms": "cash"}, {}, ["terms"]),
        ({"id": 8, "amount": 7}, {"amount": "7"}, ["part 2 of the address"]),
        ({}, {"owner": "17"}, ["owner"]),
        ({}, {"copy_to": "bo@example.com"}, ["copy_to"]),
        ({}, {"title": "Oak+Oak"}, ["the repeats of title"]),
        ({"amount": [30, 45]}, {"amount": "30+45"}, []),
        ({"amount": [45, 30]}, {"amount": "30+45"}, ["amount"]),
        ({}, {"amount": None}, ["amount"]),
    ],
)
def test_an_old_page_may_send_only_what_the_site_has_now(record, sent, doubts):
    learnt = learnt_from(sources())
    assert learnt.is_complete
    assert learnt.unexplained(sources(record, sent)) == doubts


def test_a_request_may_wrap_the_record_but_a_nested_field_is_another_field():
    workflow = workflow_with("fields: {title:", "fields: {invoice.title:")
    evidence = Evidence(Task.of(workflow, set()), RunValues({"title": "Oak"}), RECORD)
    fields = {"invoice.amount": ["30"], "invoice.deposit.amount": ["30"], "invoice_id": ["7"]}
    found = evidence.sources_of(Outgoing("PUT", "https://shop.example.com/invoices/7", fields), {})
    assert [name for name in fields if found[name]] == ["invoice.amount", "invoice_id"]


def test_a_source_that_held_by_chance_is_needed_until_a_fresh_page_refutes_it():
    by_chance, other = sources({"amount": 7}, {"amount": "7"}), sources({"id": 8, "amount": 7}, {"amount": "7"})
    assert learnt_from(by_chance).unexplained(other) == ["part 2 of the address"]
    assert learnt_from(by_chance, sources()).unexplained(sources()) == []


def test_the_field_of_a_value_that_is_left_out_must_be_as_stored():
    learnt = learnt_from(sources({"owner": "sales"}, left_out=["owner"]))
    assert learnt.unexplained(sources({"owner": "legal"}, left_out=["owner"])) == ["owner"]


def test_a_field_that_the_page_makes_up_prevents_staying():
    assert not learnt_from(sources(sent={"stamp": "1700000000"})).is_complete


def test_a_header_must_be_that_of_the_reads_or_the_same_on_two_fresh_pages():
    first, second = sources(headers={"x-key": "a"}), sources(headers={"x-key": "b"})
    assert learnt_from(sources(headers={"x-key": "a"}, read_headers={"x-key": "a"})).is_complete
    assert [learnt_from(*rows).is_complete for rows in ([first], [first, second], [first, first])] == [
        False,
        False,
        True,
    ]
    assert learnt_from(first, first).unexplained(second) == ["the header x-key"]


def test_a_list_is_the_same_place_with_the_last_rows_search_but_not_with_another_filter():
    empty, searched, other = (f"/#/list?q={rest}" for rest in ("&of=bills", "Oak+table&of=bills", "&of=users"))
    assert place_of(empty, {"title": "Elm"}) == place_of(searched, {"title": "Oak table"}) != place_of(other, {})
