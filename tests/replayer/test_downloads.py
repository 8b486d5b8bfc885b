"""A download is checked to be the kind of file that was recorded."""

import pytest

from wellworn.replayer.page.file_checks import fault_of


def attachment(name, content):
    return (
        200,
        {"Content-Type": "application/octet-stream", "Content-Disposition": f"attachment; filename={name}"},
        content,
    )


def test_an_error_in_place_of_the_recorded_file_is_no_success(pages, teach, replay, tmp_path):
    pages["/"], pages["/export"] = '<a href="/export">Export</a>', attachment("sales.csv", "a,b\n1,2\n")

    async def perform(page):
        async with page.expect_download():
            await page.get_by_role("link").click()

    file = teach(pages.url, perform)
    assert file.workflow.steps[-1].file_type == "csv"
    for name, content in (("sales.csv", ""), ("sales.csv", "<!DOCTYPE html><h1>Oops"), ("error.txt", "No luck")):
        pages["/export"] = attachment(name, content)
        assert replay(file).status == "failed"
    assert list((tmp_path / "downloads").iterdir()) == []
    pages["/export"] = attachment("sales-2.CSV", "a,b\n")
    assert replay(file).status == "succeeded"


@pytest.mark.parametrize(
    ("name", "content", "file_type", "fault"),
    [
        ("a.pdf", b"%PDF-1.7", "pdf", None),
        ("a.pdf", b"Session expired", "pdf", "does not hold a .pdf file"),
        ("a.pdf", b"\xef\xbb\xbf\n<html>", None, "is a web page"),
        ("a.xls", b"<html><table>", "xls", None),
        ("a.csv", b'{"error": 1}', "csv", "holds JSON, not a table"),
        ("a.log", b"", "any", None),
    ],
)
def test_what_is_wrong_with_a_file(tmp_path, name, content, file_type, fault):
    (tmp_path / name).write_bytes(content)
    assert fault_of(tmp_path / name, name, file_type) == fault
