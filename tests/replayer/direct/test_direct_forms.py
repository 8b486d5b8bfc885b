"""A direct form sends the browser's bytes, or leaves the row to the browser."""

from urllib.parse import unquote_to_bytes

import pytest

from tests.replayer.direct.test_direct import ON_SUBMIT, Orders, keep_standing
from tests.replayer.direct.test_direct_pages import URL, undrawn
from wellworn.replayer.direct.charsets import encoded, form_charset
from wellworn.replayer.direct.constraints import OddValue
from wellworn.replayer.direct.forms import Form


def form_of(fields, attributes=""):
    return undrawn(f'<form method="post" {attributes}>{fields}<button id="go">Go</button></form>')


def sent_by_browser(page, document):
    page.route("**", lambda route: route.fulfill(body=document.reply.body, headers=dict(document.reply.headers)))
    page.goto(URL)
    with page.expect_navigation(), page.expect_request("**") as sent:
        page.evaluate("document.getElementById('go').click()")
    return sent.value.post_data_buffer


def sent_direct(document):
    return Form.around(button := document.page.by_id["go"], document).submission(button).body


def test_the_first_legend_of_a_disabled_fieldset_is_sent(page):
    document = form_of("""<fieldset disabled><legend><input name="a" value="1"></legend><legend><input name="b"></legend>
    <input name="c"><fieldset disabled><legend><input name="d"></legend></fieldset></fieldset>""")
    assert sent_direct(document) == sent_by_browser(page, document) == b"a=1"


def test_a_form_between_a_tables_cells_sends_the_fields_that_follow_it(page):
    row = (
        '<tr><form method="post"><input type="hidden" name="id" value="%s"><td><input name="a"><td>%s</td></form></tr>'
    )
    document = undrawn(f"<table>{row % (1, '')}{row % (2, '<button id=go>Go</button>')}{row % (3, '')}</table>")
    assert sent_direct(document) == sent_by_browser(page, document) == b"id=2&a="


def test_so_does_a_form_that_the_parser_moves_before_its_table(page):
    form = '<form method="post"><input type="hidden" name="id" value="2"><td><input name="a"><button id=go>Go</button>'
    document = undrawn(f'<input name="b"><table><tr><div>{form}</td></form></div></tr></table><input name="c">')
    assert sent_direct(document) == sent_by_browser(page, document) == b"id=2&a="


def test_text_that_the_browser_wraps_is_left_to_it(page):
    document = form_of('<textarea name="a" wrap="hard" cols="5">one two three four</textarea>')
    assert b"%0D%0A" in sent_by_browser(page, document)
    with pytest.raises(OddValue):
        sent_direct(document)


COMMON = {
    "shift_jis": "山田さん、", "euc-jp": "山田さん", "big5": "陳大文，", "gbk": "王小明。", "euc-kr": "김민수",
    "iso-8859-1": "é€", "windows-1251": "Иван", "iso-8859-2": "ł", "iso-8859-9": "ş", "utf-16": "中", "odd koi8-r": "я",
}  # fmt: skip


@pytest.mark.parametrize("label", COMMON)
def test_each_character_that_goes_direct_has_the_browsers_bytes(page, label):
    charset = form_charset(label, "utf-8")
    letters = [chr(code) for code in (*range(0x21, 0xD800), *range(0xE000, 0xFFFE)) if encoded(chr(code), charset)]
    value = "".join(f"&#{ord(one)}; " if one in '"&' else f"{one} " for one in letters)
    document = form_of(f'<input type="hidden" name="a" value="{value}">', f'accept-charset="{label}"')
    ours, theirs = (body[2:].split(b"+") for body in (sent_direct(document), sent_by_browser(page, document)))
    differing = [
        one for one, *sent in zip(letters, ours, theirs, strict=False) if len({*map(unquote_to_bytes, sent)}) > 1
    ]
    assert (differing, set(COMMON[label]) - set(letters)) == ([], set())


def test_a_value_that_a_script_tests_for_goes_to_the_browser(pages, replay, tmp_path, home):
    orders = Orders(pages, replay, tmp_path)
    test = "f.count.value > 500 || f.namedItem('item').value === 'Bolt 777'"
    orders.script = ON_SUBMIT % f"if ({test}) f.extra.value = 'review'"
    for count in ("480", "481", "482"):
        orders.order(count=count)
    restore = keep_standing(home)
    for item, count in (("Bolt 776", "505"), ("Bolt 777", "483")):
        restore()
        assert orders.order(count="483").way == "direct"
        assert (orders.order(item, count).way, pages.records[-1]["extra"]) == ("browser", "review")
