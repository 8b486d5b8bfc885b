"""The guard's decision, as a table: a request and a policy go in, and no browser is needed."""

from dataclasses import replace

import pytest

from wellworn.core.workflow.field_rules import Controls, WholeRequest
from wellworn.core.workflow.request import Outgoing
from wellworn.core.workflow.workflow_file import loads
from wellworn.replayer.writes.decision import (
    BlockDraft,
    BlockUnknown,
    BlockWrongWrite,
    GuardPolicy,
    HoldWrite,
    LetThrough,
    SendWrite,
    decide,
    decide_batch,
)

SITE = "https://depot.example"
WORKFLOW = """
wellworn: 2
name: move
task: Move ${part}
site: https://depot.example
parameters: {part: {type: string}}
steps:
  - open: /
  - click: button "Move"
    irreversible: moves
    sends:
      - {request: POST /rpc, fields: {call: move, part: '${part}', way: in}, free: [token, line-*]}
      - {request: WS /live, fields: {type: move, part: '${part}'}}
      - {request: GET /cancel, fields: {part: '${part}'}}
reads:
  - {request: POST /rpc, fields: {call: [list, 'part.${*}.read']}}
  - {request: WS /live, fields: {type: watch}}
background: POST /drafts
"""
RIGHT = {"call": "move", "part": "Bolt  M8", "way": "in", "token": "x1"}
PAGE = Controls(shown=frozenset({"remark"}), hidden=frozenset({"version"}))


def request(line, **fields):
    method, path = line.split()
    return Outgoing(method, SITE + path, {name: [v] if isinstance(v, str) else v for name, v in fields.items()})


def policy(*, due=True, healed=False, text=WORKFLOW, **more):
    workflow = loads(text).workflow
    sends = tuple(workflow.writes[0].sends) if due else ()
    return GuardPolicy(workflow, {"part": "Bolt  M8"}, due=sends, whole=WholeRequest(PAGE, healed), **more)


def write(**changes):
    return request("POST /rpc", **{name: text for name, text in (RIGHT | changes).items() if text is not None})


# fmt: off
TABLE = {
    "the write that is due":            (write(), policy(), SendWrite),
    "before or after its step":         (write(), policy(due=False), BlockUnknown),
    "in a dry run":                     (write(), policy(mode="dry run"), HoldWrite),
    "with outer space":                 (write(part=" Bolt  M8\r\n"), policy(), SendWrite),
    "with other inner space":           (write(part="Bolt M8"), policy(), BlockWrongWrite),
    "with another constant":            (write(way="out"), policy(), BlockWrongWrite),
    "without a constant":               (write(way=None), policy(), BlockWrongWrite),
    "with a second record":             (write(part=["Bolt  M8", "Nut"]), policy(), BlockWrongWrite),
    "with a field that nothing names":  (write(stolen="1"), policy(), BlockWrongWrite),
    "with a new empty field":           (write(stolen=""), policy(), SendWrite),
    "with a free field":                (write(**{"line-7": "9"}), policy(), SendWrite),
    "with a new hidden field":          (write(version="2"), policy(), SendWrite),
    "with that after a heal":           (write(version="2"), policy(healed=True), BlockWrongWrite),
    "with a shown field after a heal":  (write(remark="x"), policy(healed=True), SendWrite),
    "a listed read":                    (request("POST /rpc", call="list", part="Nut"), policy(), LetThrough),
    "a read of a listed family":        (request("POST /rpc", call="part.bin.read"), policy(), LetThrough),
    "another call at that address":     (request("POST /rpc", call="part.bin.drop"), policy(due=False), BlockUnknown),
    "an unknown POST":                  (request("POST /list"), policy(), BlockUnknown),
    "an unknown POST of the login":     (request("POST /list"), policy(is_signing_in=True), LetThrough),
    "a draft":                          (request("POST /drafts"), policy(), LetThrough),
    "a draft in a dry run":             (request("POST /drafts"), policy(mode="dry run"), BlockDraft),
    "the write, listed as a draft too": (write(), policy(due=False, text=WORKFLOW.replace("/drafts", "/rpc")), BlockUnknown),
    "a GraphQL query":                  (request("POST /q", query="{ parts { id } }"), policy(), LetThrough),
    "a GraphQL mutation":               (request("POST /q", query="mutation { drop }"), policy(), BlockUnknown),
    "JSON in a field named query":      (request("POST /q", query='{"name": "x"}'), policy(), BlockUnknown),
    "a GET":                            (request("GET /parts"), policy(), LetThrough),
    "the write by GET":                 (request("GET /cancel", part="Bolt  M8"), policy(), SendWrite),
    "that GET out of turn":             (request("GET /cancel", part="Nut"), policy(due=False), BlockUnknown),
    "the write as a message":           (request("WS /live", type="move", part="Bolt  M8"), policy(), SendWrite),
    "that message for another record":  (request("WS /live", type="move", part="Nut"), policy(), BlockWrongWrite),
    "a listed message":                 (request("WS /live", type="watch"), policy(), LetThrough),
    "an unknown message":               (request("WS /live", type="drop"), policy(), BlockUnknown),
    "a heartbeat":                      (request("WS /live", body="2"), policy(), LetThrough),
}
# fmt: on


@pytest.mark.parametrize("case", TABLE)
def test_the_decision(case):
    sent, rules, expected = TABLE[case]
    assert type(decide(sent, rules)) is expected


def test_a_wrong_write_is_told_by_its_wrong_fields():
    assert decide(write(way="out", stolen="1"), policy()).fields == ("way", "stolen")


@pytest.mark.parametrize(
    ("sent", "healed", "in_format_1", "with_others_free"),
    [
        (write(stolen="1"), False, SendWrite, SendWrite),
        (write(part="Nut"), False, BlockWrongWrite, BlockWrongWrite),
        (write(version="2"), True, SendWrite, BlockWrongWrite),
        (write(part="<p>Bolt  M8</p>"), False, SendWrite, BlockWrongWrite),
        (request("WS /live", type="drop"), False, LetThrough, BlockUnknown),
    ],
)
def test_format_1_allows_more_than_free_fields_do(sent, healed, in_format_1, with_others_free):
    head, _, tail = WORKFLOW.partition(", free: [token, line-*]}")
    rest = "}\n" + tail[tail.index("reads:") :]
    first = policy(text=head.replace("wellworn: 2", "wellworn: 1") + rest, healed=healed)
    free = policy(text=head + ", free: ['*']" + rest, healed=healed)
    assert (type(decide(sent, first)), type(decide(sent, free))) == (in_format_1, with_others_free)


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([request("POST /rpc", call="list"), request("POST /rpc", call="list")], LetThrough),
        ([request("POST /rpc", call="list"), write()], SendWrite),
        ([write(), request("POST /rpc", call="drop")], BlockUnknown),
        ([write(), write()], BlockUnknown),
    ],
)
def test_each_call_of_a_batch_must_be_allowed(calls, expected):
    rules = policy()
    assert type(decide_batch(calls, replace(rules, due=rules.due[:1]))) is expected
