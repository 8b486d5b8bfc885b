"""An old page's write that the guard and the voucher accept is the write that a fresh page would send now.

The texts are few, so that parts are often equal by chance. Null, empty and absent fields count as the same.
"""

import json
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlencode

from hypothesis import example, given, settings
from hypothesis import strategies as st

from wellworn.core.workflow import workflow_file
from wellworn.core.workflow.bodies import read_fields
from wellworn.core.workflow.field_rules import WholeRequest
from wellworn.core.workflow.request import Outgoing
from wellworn.core.workflow.same_write import Likeness
from wellworn.core.workflow.template import RunValues
from wellworn.replayer.staying.sources import Evidence, Learnt, Task

SITE = "https://shop.example.com"
BLANK = (None, "", [], {})
WORDS = st.sampled_from(["a", "b"])
LINE = st.fixed_dictionaries({}, optional={"sku": WORDS | st.just(""), "marks": st.lists(WORDS, max_size=2)})
FIELDS = {
    "note": st.sampled_from([None, "", "a", "b"]),
    "paid": st.booleans(),
    "owner": st.sampled_from([None, 0, 1, 2]),
    "tags": st.lists(WORDS, max_size=2),
    "lines": st.lists(LINE, max_size=2),
    "address": st.none() | st.fixed_dictionaries({}, optional={"city": WORDS, "note": WORDS | st.just("")}),
}
RECORDS = st.fixed_dictionaries({}, optional=FIELDS)
CHANGES = st.one_of([st.fixed_dictionaries({name: values}) for name, values in FIELDS.items()])


@dataclass(frozen=True)
class Application:
    body: str = "json"
    adds: bool = False
    wrapper: str = ""
    omits: tuple = ()  # the values that its pages do not send, as with a cleared checkbox
    unlisted: str = ""  # a field that the proof's record lacks
    appends: bool = False  # the row's value is one more tag

    def own(self, name):
        return f"{self.wrapper}.{name}" if self.wrapper else name

    def data(self, record, text):
        entered = {"tags": [*record.get("tags", []), text]} if self.appends else {"title": text}
        # Nothing can show that a field is missing if neither the page nor the proof's record names it.
        kept = {name: value for name, value in record.items() if value not in self.omits or name == self.unlisted}
        unlisted = {self.unlisted: record.get(self.unlisted) or None} if self.unlisted else {}
        return kept | unlisted | entered

    def encoded(self, data):
        if self.body == "json":
            return "application/json", json.dumps({self.wrapper: data} if self.wrapper else data)
        pairs = [
            (self.own(name), one if isinstance(one, str) else "" if one is None else json.dumps(one))
            for name, value in data.items()
            for one in (value or [""] if name == "tags" else [value])
        ]
        if self.body == "form":
            return "application/x-www-form-urlencoded", urlencode(pairs)
        parts = (f'--B\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{text}\r\n' for name, text in pairs)
        return "multipart/form-data; boundary=B", "".join(parts) + "--B--\r\n"

    def judge(self, number, on_page, stored):
        """Whether the guard passes the write, and what the voucher is told of it."""
        task = task_of(self.adds, self.own("tags" if self.appends else "title"))
        values, key = RunValues({"name": f"N{number}", "text": f"T{number}"}), {} if self.adds else {"id": number}
        kind, body = self.encoded(self.data(on_page | key, f"T{number}"))
        url = f"{SITE}/bills" if self.adds else f"{SITE}/bills/{number}"
        write = Outgoing(task.sends.method, url, read_fields(url, {"content-type": kind}, body.encode()))
        listed = {name: value for name, value in (stored | key).items() if name != self.unlisted}
        evidence = Evidence(task, values, None if self.adds else listed | {"title": "Old"})
        passes = Likeness(write, task.sends, SITE, values, WholeRequest()).is_exact
        return passes, evidence.about(write, body.encode(), {})

    def accepts(self, first, on_page, stored):
        learnt = Learnt()
        passed_first, found = self.judge(1, first, first)
        learnt.learn(*found)
        passes, found = self.judge(2, on_page, stored)
        return passed_first and learnt.is_complete and passes and not learnt.unexplained(*found)


@cache
def task_of(adds, field):
    proof = {"one_more": {"title": "${text}"}} if adds else {"one": {"name": "${name}"}, "has": {"title": "${text}"}}
    sends = {"request": "POST /bills" if adds else "PUT /bills/${*}", "fields": {field: "${text}"}, "free": ["*"]}
    picks = [] if adds else [{"click": 'link "${name}"'}]
    steps = [{"fill": 'textbox "Text"', "with": "${text}"}, {"click": 'button "Save"', "irreversible": "save"}]
    workflow = {
        "wellworn": 3,
        "name": "save",
        "task": "Save",
        "site": SITE,
        "parameters": {name: {"type": "string"} for name in (["text"] if adds else ["text", "name"])},
        "steps": [{"open": "/"}, *picks, steps[0], steps[1] | {"sends": sends}],
        "final": [{"backend": {"get": "/bills", "in": "$[*]", **proof}}],
    }
    return Task.of(workflow_file.loads(json.dumps(workflow)).workflow, set())


def meaning(data):
    if isinstance(data, list):
        return [meaning(item) for item in data]
    if isinstance(data, dict):
        return {name: kept for name, value in data.items() if (kept := meaning(value)) not in BLANK}
    return data


BODIES = st.sampled_from(["json", "form", "multipart"])
APPLICATIONS = st.builds(
    Application,
    body=BODIES,
    adds=st.sampled_from([False, False, False, True]),
    wrapper=st.sampled_from(["", "", "bill"]),
    omits=st.sampled_from([(), BLANK, (*BLANK, False)]),
    unlisted=st.sampled_from(["", "", "", "note", "owner", "lines"]),
    appends=st.sampled_from([False, False, True]),
)
MARKED, PLAIN = {"sku": "a", "marks": ["a"]}, {"sku": "a"}


@settings(max_examples=max(500, settings().max_examples))
@given(APPLICATIONS, RECORDS, st.just({}) | CHANGES, CHANGES, st.booleans())
@example(Application("form", omits=(False,)), {"paid": False}, {}, {"paid": True}, False)
@example(Application(), {"lines": [MARKED, PLAIN]}, {}, {"lines": [PLAIN, MARKED]}, False)
@example(Application("form", appends=True), {"tags": []}, {}, {"tags": ["a"]}, False)
@example(Application(wrapper="bill", appends=True), {}, {}, {"tags": ["a"]}, False)
@example(Application(unlisted="owner"), {"owner": 1}, {"owner": 2}, {"owner": 1}, False)
@example(Application(adds=True), {"lines": []}, {}, {"lines": [{}]}, True)
def test_an_accepted_write_is_that_of_a_fresh_page(application, first, difference, change, is_left_over):
    second = first if application.adds else first | difference  # a form for a new record always begins the same
    on_page, stored = (second | change, second) if is_left_over or application.adds else (second, second | change)
    if application.accepts(first, on_page, stored):
        assert meaning(application.data(on_page, "T")) == meaning(application.data(stored, "T"))


ORDINARY = st.fixed_dictionaries(
    {name: FIELDS[name] for name in ("note", "paid")}
    | {
        "owner": st.sampled_from([None, 0, 5]),  # if it is equal to the id, one fresh page cannot tell them apart
        "tags": st.lists(WORDS, max_size=2, unique=True),
        "lines": st.tuples(st.fixed_dictionaries({"sku": WORDS})).map(list),
        "address": st.fixed_dictionaries({"city": WORDS}),
    }
)


@given(BODIES, ORDINARY, ORDINARY)
def test_an_edit_that_sends_back_the_whole_current_record_is_accepted(body, first, second):
    assert Application(body).accepts(first, second, second)


@given(
    BODIES, st.sampled_from(["", "bill"]), st.dictionaries(st.sampled_from(["note", "lines"]), st.sampled_from(BLANK))
)
def test_an_addition_on_a_clean_form_is_accepted(body, wrapper, form):
    assert Application(body, adds=True, wrapper=wrapper).accepts(form, form, form)
