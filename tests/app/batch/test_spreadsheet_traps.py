"""Cells and rows that look like values and records, and are not."""

import io
import json
import re
import zipfile

import pytest
from openpyxl.worksheet.formula import ArrayFormula

from tests.app.batch import test_rows
from tests.app.batch.test_rows import workbook
from wellworn.core.errors import BadInput
from wellworn.engine.running.result_files import as_cell

read = test_rows.read
HEAD = "first_name,price\n"


def saved(content, result, calculation=None):
    """The workbook with a stored result for each formula. openpyxl, like XlsxWriter, asks for a full calculation."""
    source, copy = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            text = re.sub(r"</f><v ?(/>|></v>)", f"</f><v>{result}</v>", source.read(name).decode())
            target.writestr(name, text if calculation is None else re.sub(r"<calcPr[^>]*>", calculation, text))
    return copy.getvalue()


PRICED = workbook(["first_name", "price"], ["Ann", "=2*3"])


@pytest.mark.parametrize(
    "calculation", [None, '<calcPr calcCompleted="0"/>', '<calcPr calcMode="manual" calcOnSave="0"/>']
)
def test_a_placeholder_is_not_a_formulas_result(read, calculation):
    with pytest.raises(BadInput, match="row 2, column price: Its formula was never calculated"):
        read(saved(PRICED, 0, calculation))


@pytest.mark.parametrize("calculation", ["", '<calcPr calcId="191029"/>', '<calcPr calcMode="manual"/>'])
def test_a_calculated_result_is_read_even_if_it_is_zero(read, calculation):
    assert read(saved(PRICED, 0, calculation), "price") == [("0",)]


def test_the_other_cells_of_an_array_formula_are_placeholders_too(read):
    rows = ["first_name", "price"], ["Ann", ArrayFormula("B2:B3", "=C2:C3*2")], ["Bo", 0], ["Cy", 0]
    with pytest.raises(BadInput, match=r"(?s)2 of 3 rows.*row 3, column price: Its formula"):
        read(saved(workbook(*rows), 0))


def test_an_uncalculated_formula_in_another_column_does_no_harm(read):
    assert read(saved(workbook(["first_name", "note"], ["Ann", "=2*3"]), 0), "first_name") == [("Ann",)]


@pytest.mark.parametrize(
    ("rows", "numbers"),
    [
        ("Ann,1\nBo,2\nTotal,3", [4]),
        ("Ann,5\nTOTAL:,5", [3]),
        ('Ann,"1.000,50"\nBo,"2,25"\nSumme,"1.002,75"', [4]),
        ("Ann,10\nBo,-4\n合计,6", [4]),
        ("Ann,10\nBo,20\nTotal (2 people),30", [4]),
        ("Ann,10\nBo,20\nGrand total,45", [4]),
        ("Ann,10.33\nBo,10.33\nCy,10.33\nYhteensä,31.00\nDi,1", []),
        ("Ann,10.33\nBo,20.33\nCy,10.83\nYhteensä,41.50", [5]),
        ("Ann,1\nBo,2\nSubtotal,3\nCy,4\nDi,5\nSubtotal,9\nTotal,12", [4, 7, 8]),
        ("Ann,1.25\nBo,2.50\nNorth Total,3.75\nCy,4", [4]),
        ("Total,30\nAnn,10\nBo,20", [2]),
        ("Shell,10\nTotal,20\nBP,5", []),
        ("Shell,30\nBP,5\nTotal,20", []),
        ("Alien,1\nHeat,1\nTotal Recall,2\nUp,1", []),
        ("Alien,5\nTotal Recall,5", []),
        ("Ann,100\nBo,200\nCy,300\nDi,600", []),
        ("Total,5", []),
        ("Total,5\nTotal,5\nTotal,10\nTotal,12\nPartial,3", []),
    ],
)
def test_rows_of_totals_are_refused_and_records_that_resemble_them_are_not(read, rows, numbers):
    if not numbers:
        assert len(read(HEAD + rows)) == rows.count("\n") + 1
        return
    with pytest.raises(BadInput) as refusal:
        read(HEAD + rows)
    assert re.findall(r"row (\d+): It looks like a row of totals", str(refusal.value)) == list(map(str, numbers))


@pytest.mark.parametrize("formula", ["=SUM(B2:B3)", "=SUBTOTAL(109,$B$2:$B$3)", "=SUBTOTAL(109,Orders[price])"])
def test_a_formula_shows_a_total_whatever_its_label(read, formula):
    with pytest.raises(BadInput, match="row 4: It is a row of totals"):
        read(saved(workbook(["first_name", "price"], ["Ann", 1], ["Bo", 2], ["Both", formula]), 3, ""))


@pytest.mark.parametrize("formula", ["=SUM(C3:D3)", "=SUM(C$2:C3)", "=4-SUM(B2:B2)"])
def test_a_records_own_sum_is_a_value(read, formula):
    content = workbook(["first_name", "price", "a", "b"], ["Ann", 1, 1, 0], ["Bo", formula, 2, 1])
    assert read(saved(content, 3, ""), "price") == [("1",), ("3",)]


@pytest.mark.parametrize("text", ["=1+1", "+44 20 7946", "@ann", "- it's done", "'=kept", "'-ish' words", "'t Hart"])
def test_a_results_file_gives_back_the_values_that_it_was_written_from(read, text):
    header, told = ["first_name", "row", "result_status", "cause", "reason", "proof", "run"], ["2", "failed"]
    assert read(f"{','.join(header)}\n{as_cell(text)},2,failed", "first_name") == [(text,)]
    assert read(workbook(header, [as_cell(text), *told]), "first_name") == [(text,)]


def test_other_files_lose_a_guarding_apostrophe_and_keep_a_quoting_one(read):
    assert read("first_name\n'+44 20\n'-ish' words\n'90s", "first_name") == [("+44 20",), ("'-ish' words",), ("'90s",)]
    assert read(json.dumps({"first_name": "'=1"}), "first_name") == [("'=1",)]
