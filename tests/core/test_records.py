"""The reader of a reply's records, with no browser: its formats, its pages, and requests that hold any text."""

import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wellworn.core.errors import BadInput
from wellworn.core.masking import CREDENTIAL
from wellworn.core.records.matching import has_fields
from wellworn.core.records.paging import CutOff, next_request
from wellworn.core.records.replies import mappings_in, records_at
from wellworn.core.site_data import data_in
from wellworn.core.workflow.bodies import message_body, read_fields
from wellworn.core.workflow.data_request import body_of, url_of
from wellworn.core.workflow.field_rules import WholeRequest, wrong_fields
from wellworn.core.workflow.model import DataRequest, Sends
from wellworn.core.workflow.template import RunValues

URL = "https://shop.example.com/api/items"
RPC_REPLY = b"""<methodResponse><params><param><value><array><data><value><struct>
<member><name>name</name><value><string>Anvil</string></value></member></struct></value></data></array></value>
</param></params></methodResponse>"""


@pytest.mark.parametrize(
    ("body", "path"),
    [
        (b'[{"name": "Anvil"}]', "$[*]"),
        (b')]}\',\n{"items": [{"name": "Anvil"}]}', "$.items[*]"),
        (b'{"data": {"items": {"edges": [{"name": "Anvil"}]}}}', "$.data.items.edges[*]"),
        (b'{"d": "[{\\"name\\": \\"Anvil\\"}]"}', "$.d[*]"),
        (b'{"a.b": [{"name": "Anvil"}]}', '$["a.b"][*]'),
        (b'<items xmlns="urn:shop"><item><name>Anvil</name></item></items>', "$.items.item[*]"),
        (RPC_REPLY, "$.params[*][*]"),
    ],
)
def test_a_record_is_found_again_at_its_path(body, path):
    data = data_in(body)
    assert [at for at, record in mappings_in(data) if has_fields(record, {"name": "Anvil"}, {})] == [path]
    assert len(records_at(data, path)[0]) == 1


@pytest.mark.parametrize(
    "reply", [{}, {"items": None}, {"items": "none"}, {"items": [], "errors": [{"message": "no"}]}]
)
def test_a_reply_without_its_list_is_not_an_empty_list(reply):
    with pytest.raises(ValueError, match="it"):
        records_at(reply, "$.items[*]")


@pytest.mark.parametrize(
    ("stored", "typed", "is_same"),
    [
        (12.5, "12.50", True),
        (None, "", True),
        (12.5, "125", False),
        ("7", "007", False),
        (None, "x", False),
        ("1.1", "1.10", False),
        ("Ann <a@x.org>", "Ann", False),
    ],
)
def test_a_value_is_compared_as_json_writes_it(stored, typed, is_same):
    record = data_in(json.dumps({"amount": stored}).encode())
    assert has_fields(record, {"amount": "${amount}"}, {"amount": typed}) == is_same


@pytest.mark.parametrize(
    ("query", "body", "headers", "said", "onward"),
    [
        ("", "", {}, {}, None),
        ("?page=1", "", {}, {"total": 20}, None),
        ("?page=1&perPage=30", "", {}, {"totalItems": -1}, None),
        ("?page=1&perPage=20", "", {}, {"totalItems": -1}, ("?page=2&perPage=20", "")),
        ("?page=1", "", {}, {}, ("?page=2", "")),
        ("?q=page%3D1&page=1", "", {}, {"meta": {"total": 45}}, ("?q=page%3D1&page=2", "")),
        ("?_start=0&_end=20", "", {"X-Total-Count": "21"}, {}, ("?_start=20&_end=40", "")),
        ("?range=%5B0%2C19%5D", "", {"Content-Range": "items 0-19/21"}, {}, ("?range=%5B20%2C39%5D", "")),
        ("", "", {"Link": '<https://elsewhere.example/x?page=2>; rel="next"'}, {}, ("?page=2", "")),
        ("", "", {}, {"count": 90, "next": f"{URL}?cursor=c"}, ("?cursor=c", "")),
        ("", "", {}, {"nextPageToken": "a b"}, ("?pageToken=a%20b", "")),
        ("", '{"offset":0,"limit":20}', {}, {}, ("", '{"offset":20,"limit":20}')),
        ("", "", {}, {"total": 21}, CutOff),
        ("?limit=20", "", {}, {}, CutOff),
        ("", "", {}, {"page": 1, "totalPages": 4}, CutOff),
        ("?page=4", "", {}, {"last_page": 4}, None),
        ("", "", {}, {"offset": "itr9/rec4"}, ("?offset=itr9%2Frec4", "")),
        ("?limit=20", "", {}, {"paging": {"next": {"after": "7"}}}, CutOff),
        ("", '{"query":"{items}"}', {}, {"pageInfo": {"hasNextPage": True}}, CutOff),
        ("", '{"params":[[],0,20,null]}', {}, {}, CutOff),
    ],
)
def test_twenty_records_are_the_whole_list_only_without_a_sign_of_more(query, body, headers, said, onward):
    if onward is CutOff:
        with pytest.raises(CutOff):
            next_request(URL + query, body, headers, [said], 20, 20)
    else:
        assert next_request(URL + query, body, headers, [said], 20, 20) == (onward and (URL + onward[0], onward[1]))


@given(st.text())
def test_a_value_stays_text_in_a_request_for_data(text):
    values = RunValues({"name": text}, {"name": ["17"]})
    asked = DataRequest(
        post="/a/${name}", query={"q": "${name}", "filter": '{"is":"${name}"}'}, body='["${name}",${name|id}]'
    )
    url = urlsplit(url_of(asked, "https://shop.example.com", values))
    query = parse_qs(url.query, keep_blank_values=True)
    assert (url.path.count("/"), query["q"], json.loads(query["filter"][0])) == (2, [text], {"is": text})
    assert json.loads(body_of(asked, values)[0]) == [text, 17]


def test_only_a_number_may_stand_in_json_without_quotes():
    with pytest.raises(BadInput, match="needs a number"):
        body_of(DataRequest(post="/a", body='{"n":${n}}'), {"n": '1,"all":true'})


@pytest.mark.parametrize(
    ("message", "field"),
    [
        ('["4","event",{"value":"who=Zo%C3%AB+V&host=R%26D"}]', "value.who"),
        ('<?xml version="1.0"?><save><who>Zoë V</who></save>', "body.save.who"),
        (b"\x5a\x0a\x12\x08\x32\x06" + "Zoë V".encode(), "11.2.6"),
    ],
)
def test_the_guard_compares_a_value_inside_a_form_xml_or_protobuf(message, field):
    fields = read_fields("", {}, message_body(message))
    sends = Sends(request="WS /live", fields={field: "${who}"}, free=["body", "value.host"])
    assert wrong_fields(fields, sends, {"who": "Zoë V"}, WholeRequest()) == []
    assert wrong_fields(fields, sends, {"who": "Zoë"}, WholeRequest()) == [field]


def test_a_list_that_is_left_out_is_empty_if_its_total_says_so():
    assert records_at({"items": None, "total": 0}, "$.items[*]")[0] == []


@pytest.mark.parametrize(
    "body",
    [
        b'<?xml version="1.0" encoding="x-sjis"?><a/>',
        b"<methodResponse><params><param><value><boolean>true</boolean></value></param></params></methodResponse>",
    ],
)
def test_xml_that_cannot_be_read_is_no_data(body):
    with pytest.raises(ValueError, match=r"encoding|boolean"):
        data_in(body)


@pytest.mark.parametrize(
    ("item", "is_credential"),
    [
        ('notes [{"title":"Yoga session","author":"Ann"}]', False),
        ('persist:root {"user":"{\\"accessToken\\":\\"abc\\"}"}', True),
        ("auth_state 1", True),
        ("refresh 4f1c2a9be07d4c55", True),
    ],
)
def test_a_stored_item_is_a_credential_by_its_names_and_not_by_its_texts(item, is_credential):
    assert bool(re.search(CREDENTIAL, item, re.IGNORECASE)) == is_credential
