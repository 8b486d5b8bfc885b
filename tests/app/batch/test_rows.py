"""Files of rows, as people and spreadsheets save them: the same values, or a message that names the place."""

import csv
import io
import json
import random
import re
import zipfile
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pytest

from wellworn.batch.cell_formats import Locale
from wellworn.batch.rows import RowChecker, read_table
from wellworn.core.errors import BadInput
from wellworn.core.workflow import workflow_file
from wellworn.engine.preparing.job import prepare

FILE = workflow_file.loads("""
wellworn: 1
name: order
task: Order
site: http://127.0.0.1:1
parameters:
  first_name: {type: string, example: Ann}
  zip: {type: string, example: "01234", default: ""}
  price: {type: string, example: "19.50", default: "1.00"}
  day: {type: string, default: "2025-01-01"}
  size: {type: string, enum: [S, L], default: S}
  count: {type: string, example: "2", default: "1"}
  code: {type: string, example: A-1, default: ""}
  tags: {type: list, default: []}
steps:
  - open: /?q=${first_name}&d=${day|date %Y-%m-%d to %d.%m.%Y}
""")
CLEAN = "first_name,zip,note\nZoë,00123,a\nJürgen,04500,b\n"
PEOPLE = [("Zoë", "00123"), ("Jürgen", "04500")]


@pytest.fixture
def read(tmp_path):
    """The values of `names` in each row."""

    def read(content, *names, suffix=".csv", date_format=None, decimal=None, constants=None, **reading):
        path = tmp_path / f"rows{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        table = read_table(path, FILE.workflow.parameters, **reading)
        locale = Locale(tmp_path, date_format, decimal)
        items = RowChecker(FILE.workflow, table, locale, lambda row: prepare(FILE, row), constants or {}).items()
        return [tuple(item.job.params[name] for name in names or ("first_name", "zip")) for item in items]

    return read


def workbook(*rows, edit=lambda sheet: None):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    edit(book.active)
    book.save(saved)
    return saved.getvalue()


FORMS = {
    "clean": CLEAN,
    "mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";"),
    "UTF-16 and tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": '"May" orders, first name and zip\n,,\n' + CLEAN,
    "empty rows": "\n" + CLEAN.replace("a\n", "a\n\n,,\n  \n"),
    "other headers": CLEAN.replace("first_name,zip", " First Name ,ZIP"),
    "spaces": CLEAN.replace(",", " , "),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "joined": "first_name,zip\nZoë,00123\n\ufefffirst_name,zip\nJürgen,04500",
    "kept as text": CLEAN.replace("00123", '="00123"').replace("04500", '"=""04500"""'),
    "JSON Lines": '{"First name": "Zoë", "zip": "00123"}\r\n\n{"zip": "04500", "First name": "J\\u00fcrgen"}',
    "XLSX": workbook(["Orders"], [], ["First name", "Zip"], *PEOPLE),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_values(read, form):
    assert read(FORMS[form]) == PEOPLE


@pytest.mark.parametrize("seed", range(40))
def test_any_text_comes_back_as_it_was_written(read, seed):
    chance = random.Random(seed)
    encoding = chance.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    pieces = [*",;\t|\"'\n=€ëß±§ 0", "“q”", *(["日本", "🙂", "→★", "\u2028"] if encoding != "cp1252" else [])]
    rows = [tuple(f"a{'x'.join(chance.choices(pieces, k=4))}z" for _ in range(2)) for _ in range(3)]
    text = io.StringIO()
    csv.writer(text, delimiter=chance.choice(",;\t|")).writerows([("first_name", "zip"), *rows])
    named = encoding if encoding == "cp1252" else None
    assert read(text.getvalue().encode(encoding), encoding=named) == rows
    lines = (json.dumps({"first_name": name, "zip": code}, ensure_ascii=False) for name, code in rows)
    assert read("\n".join(lines).encode(encoding), suffix=".jsonl", encoding=named) == rows


@pytest.mark.parametrize(
    ("encoding", "name"), [("gbk", "王小明"), ("cp932", "山田太郎"), ("cp1251", "Иван"), ("cp1252", "Zoë")]
)
def test_an_older_encoding_is_never_guessed(read, encoding, name):
    content = f"first_name\r\n{name}\r\n".encode(encoding)
    with pytest.raises(BadInput, match=f"--encoding.*{encoding}"):
        read(content)
    assert read(content, encoding=encoding) == [(name, "")]


@pytest.mark.parametrize(
    ("column", "text", "options", "value"),
    [
        ("day", "31/03/2025", {}, "2025-03-31"),
        ("day", "3/31/2025 0:00", {}, "2025-03-31"),
        ("day", "2 Feb 2025", {}, "2025-02-02"),
        ("day", "02.02.2025", {}, "2025-02-02"),
        ("day", "01/02/25", {"date_format": "%d/%m/%y"}, "2025-02-01"),
        ("day", "2025-01-02", {"date_format": "%d/%m/%Y"}, "2025-01-02"),
        ("day", "", {}, "2025-01-01"),
        ("price", "19,50", {}, "19.50"),
        ("price", "1.234,50", {}, "1234.50"),
        ("price", "1,234.50", {}, "1234.50"),
        ("price", "1.234", {"decimal": ","}, "1234"),
        ("price", "7.25E+00", {}, "7.25"),
        ("price", ".5", {}, "0.5"),
        ("price", "−1\xa0234,5", {}, "-1234.5"),
        ("count", "1\xa0200", {}, "1200"),
        ("count", "1,200,000", {}, "1200000"),
        ("count", "1.200", {"decimal": ","}, "1200"),
        ("count", "012", {}, "012"),
        ("zip", "01/02/2025", {}, "01/02/2025"),
        ("tags", '"a\r\nb, c"', {}, ["a", "b, c"]),
        ("tags", '["a", 1.50]', {}, ["a", "1.50"]),
    ],
)
def test_a_cell_becomes_its_parameters_value(read, column, text, options, value):
    assert read(f"first_name;{column}\nAnn;{text}", column, **options) == [(value,)]


def test_a_workbook_gives_what_its_author_sees(read):
    def edit(sheet):
        sheet["B2"].number_format, sheet["C2"].number_format, sheet["B3"].number_format = "00000", "#,##0.00", "0%"
        sheet["C3"].number_format = "0.00"
        sheet.merge_cells("A2:A3")
        sheet["XFD1048576"].number_format = "0"
        sheet.parent.create_sheet("Notes", 0).append(["Nothing to see"])

    rows = ["Ann", 123, 19.5, date(2025, 2, 1)], [None, 0.07, 1.234, datetime(2025, 1, 2)], [7, 0.1 + 0.2, 5]
    assert read(
        workbook(["first_name", "zip", "price", "day"], *rows, edit=edit), "first_name", "zip", "price", "day"
    ) == [
        ("Ann", "00123", "19.50", "2025-02-01"),
        ("Ann", "7%", "1.234", "2025-01-02"),
        ("7", "0.3", "5", "2025-01-01"),
    ]


def formatted(column, value, code):
    def edit(sheet):
        sheet["B2"].number_format = code

    return workbook(["first_name", column], ["Ann", value], edit=edit)


def patched(content, part, pattern, replacement):
    """For what Excel writes and openpyxl does not."""
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(saved, "w") as new:
        for name in old.namelist():
            text, count = re.subn(pattern, replacement, old.read(name).decode())
            assert count or name != part
            new.writestr(name, text if name == part else old.read(name))
    return saved.getvalue()


@pytest.mark.parametrize(
    ("column", "value", "code", "wanted"),
    [
        ("code", 5, r"0\%", "5%"),
        ("code", 5, '0"%"', "5%"),
        ("code", 0.075, "0%", "7.5%"),
        ("code", 123, '"INV-"0000', "INV-0123"),
        ("code", 1234, '"INV-"#,##0', "INV-1234"),
        ("code", "7b", '"INV-"@', "INV-7b"),
        ("code", 5551234, "[<=9999999]###-####;(###) ###-####", "555-1234"),
        ("code", 5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        ("code", 1500, '0,"k"', "1500"),
        ("code", 0, '"Yes";;"No"', "No"),
        ("code", 45000, 'yyyy"年"m"月"d"日"', "2023-03-15"),
        ("code", 45000, '[$-411]ggge"年"', "2023-03-15"),
        ("code", 1.5, "[h]:mm", "36:00"),
        ("count", 12, '0" kg"', "12"),
        ("count", 1200, '#,##0"円"', "1200"),
        ("price", -1234.567, '"CHF "#,##0.00;(#,##0.00)', "-1234.567"),
        ("price", 19.5, "[$€-407] 0.00", "19.50"),
    ],
)
def test_a_number_format_adds_its_words_and_never_changes_the_number(read, column, value, code, wanted):
    assert read(formatted(column, value, code), column) == [(wanted,)]


@pytest.mark.parametrize("seed", range(20))
def test_no_format_changes_an_amount(read, seed):
    chance = random.Random(seed)
    amount = Decimal(chance.randint(-(10**9), 10**9)).scaleb(-chance.randint(0, 4))
    digits = chance.choice(["0", "0.00", "#,##0", "#,##0.0", "0.0,", "0.00E+00", "# ?/?", "General", "00000"])
    words = ["", '"kr "', r"\%", "[$€-407]", "_)", "[Red]", '"days"']
    code = chance.choice(words) + digits + chance.choice(words) + chance.choice(["", ";(0)", ';-0;"-"'])
    [(value,)] = read(formatted("price", float(amount), code), "price")
    assert Decimal(value) == amount, code


@pytest.mark.parametrize("number", [27, 31, 36, 55, 58])
def test_the_built_in_dates_of_east_asia_are_dates(read, number):
    content = patched(formatted("day", 45000, "mm-dd-yy"), "xl/styles.xml", 'numFmtId="14"', f'numFmtId="{number}"')
    assert read(content, "day") == [("2023-03-15",)]


def test_escapes_in_a_workbooks_text_are_undone(read):
    content = workbook(["first_name", "zip"], ["Ann_x000D_\nLee", "a_x005F_x000D_b"])
    assert read(content) == [("Ann\nLee", "a_x000D_b")]


def merging(*ranges):
    return lambda sheet: [sheet.merge_cells(cells) for cells in ranges]


def test_a_record_that_is_merged_over_two_lines_is_one_row(read):
    rows = ["first_name", "zip", "remark"], ["Ann", "1", "ring"], [None, None, "twice"], ["Bo", "2"]
    assert read(workbook(*rows, edit=merging("A2:A3", "B2:B3"))) == [("Ann", "1"), ("Bo", "2")]
    assert read(workbook(*rows, edit=merging("A2:A3"))) == [("Ann", "1"), ("Bo", "2")]


def test_a_sheet_with_more_columns_is_not_preferred(read):
    def edit(sheet):
        sheet.title, other = "To send", sheet.parent.create_sheet("Sent last year")
        other.append(["first_name", "zip"])
        other.append(["Bo", "1"])

    content = workbook(["first_name"], ["Ann"], edit=edit)
    with pytest.raises(BadInput, match=r"'To send', 'Sent last year'.*--sheet"):
        read(content, required=["first_name"])
    assert read(content, sheet="to send") == [("Ann", "")]


@pytest.mark.parametrize(
    "rows",
    ["Ann,1,234.50\n", "Bo,7.00\nAnn,1,234.50\n", "Bo,7.00,x\nAnn,1,234.50\n", "Bo,7.00,\nAnn,1,234\n", "Ann,19,50\n"],
)
@pytest.mark.parametrize("last", ["note", "day", "zip"])
def test_a_number_that_its_comma_may_have_split_is_refused(read, rows, last):
    with pytest.raises(BadInput, match=r"may be one number or two"):
        read(f"first_name,price,{last}\n{rows}")


def test_an_amount_is_not_split_on_the_word_of_other_rows(read):
    with pytest.raises(BadInput, match=r"row 3: 1,234\.50 may be one number or two"):
        read("first_name,price,count\nBo,7.00,3\nAnn,1,234.50\n")
    assert read("first_name,count,price\nAnn,1,234.50\n", "count", "price") == [("1", "234.50")]


def test_numbers_that_are_set_apart_are_two_values(read):
    rows = 'first_name,price,count\nAnn,"1,234.50"\nBo,"1","234"\nCy,2.50,100\n'
    assert read(rows, "price", "count") == [("1234.50", "1"), ("1", "234"), ("2.50", "100")]
    assert read("first_name,price,count\nAnn,1,234\nBo,2,3\n", "price", "count") == [("1", "234"), ("2", "3")]


def test_empty_cells_by_the_million_are_no_rows(read):
    assert read(CLEAN + ("," * 5000 + "\n") * 1000) == PEOPLE


def test_of_two_sheets_that_fit_one_must_be_chosen(read):
    def edit(sheet):
        sheet.parent.copy_worksheet(sheet)["A2"] = "Bo"

    content = workbook(["first_name"], ["Ann"], edit=edit)
    with pytest.raises(BadInput, match="--sheet"):
        read(content)
    assert read(content, sheet="Sheet Copy") == [("Bo", "")]


def hide(sheet):
    sheet.row_dimensions[2].hidden = True


REFUSED = {
    "row 2, column Day: The date 01/02/2025 is ambiguous: 2 January or 1 February": "first_name,Day\nAnn,01/02/2025",
    "row 2, column day: .* whole year": "first_name,day\nAnn,25/03/24",
    "row 2, column price: The number 1.234 is ambiguous": "first_name;price\nAnn;1.234",
    "row 2, column count: The number 1.200 is ambiguous": "first_name;count\nAnn;1.200",
    "row 2, column zip: A spreadsheet has shortened it": "first_name,zip\nAnn,4.91512E+12",
    "row 2, column price: '5 EUR' is not a number": "first_name,price\nAnn,5 EUR",
    "row 2, column first_name: .*control character": "first_name\n\x1b[32mAnn",
    "row 2, column zip: .*#N/A": "first_name,zip\nAnn,#N/A",
    "(?s)2 of 3 rows.*row 3, column first_name: It is empty.*row 3, column size: .*row 5, column size": "first_name,size\nAnn,S\n,M\n\nBo,XL",
    "row 3: It has more cells": "first_name,zip,note\nAnn,1,\nLee, Bo,2,\nCy,3,",
    "Row 2 cannot be read": 'first_name,zip\n"Ann,1\nBo,2\n',
    "Row 1 looks like data": "Ann,1\nfirst_name,zip\nzed,2",
    "No column is named first_name": "zip\n1",
    "No column is named price. Rename the column 'prise'": "first_name,prise\nAnn,2",
    "zip is given by column 2 .* and by column 3": "first_name,zip,ZIP\nAnn,1,2",
    "no header": "",
    "not text": bytes(range(256)),
    "old .xls": b"\xd0\xcf\x11\xe0",
    "damaged": FORMS["XLSX"][:300],
    "Row 2 is not valid JSON": '{"first_name": "Ann"}\n{"first_name": "Bo",}',
    "zip is given twice": '{"first_name": "Ann", "zip": 1, "zip": 2}',
    "row 1, column first_name: .*not Unicode": '{"first_name": "\\ud800"}',
    "row 2, column zip: Its formula": workbook(["first_name", "zip"], ["Ann", "=1+1"]),
    "row 2, column zip: .*15 digits": workbook(["first_name", "zip"], ["Ann", 4111111111111110]),
    "row 2, column count: It shows INV-0123 and holds 123": formatted("count", 123, '"INV-"0000'),
    "row 3: It shares merged cells with row 2": workbook(
        ["first_name", "tags"], ["Ann", "a"], [None, "b"], edit=merging("A2:A3")
    ),
    "row 2: It is hidden": workbook(["first_name"], ["Ann"], edit=hide),
    "over 100,000 rows": "first_name\n" + "a\n" * 100_001,
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_read_for_sure_is_named(read, message):
    with pytest.raises(BadInput, match=message):
        read(REFUSED[message])


def test_a_value_for_every_row(read):
    assert read("zip\n1\n2", constants={"first_name": "Ann"}) == [("Ann", "1"), ("Ann", "2")]
    with pytest.raises(BadInput, match="and by --param"):
        read(CLEAN, constants={"zip": "1"})
    with pytest.raises(BadInput, match=r"^order has no parameter sise"):
        read(CLEAN, constants={"sise": "L"})


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_point_before_three_digits_is_never_guessed(read, delimiter):
    content = f"first_name{delimiter}price\nAnn{delimiter}12.000\n"
    with pytest.raises(BadInput, match=r"row 2, column price: The number 12\.000 is ambiguous"):
        read(content)
    assert [read(content, "price", decimal=mark) for mark in ",."] == [[("12000",)], [("12.000",)]]
