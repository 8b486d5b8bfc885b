"""An error page is named as one. It says nothing of the workflow, or of the record that was asked for."""

import pytest

from wellworn.core.workflow.workflow_file import loads


def workflow(pages, step):
    head = f"wellworn: 2\nname: fetch\ntask: Fetch\nsite: {pages.url}\nparameters: {{name: {{type: string}}}}\n"
    return loads(f'{head}steps:\n  - open: /\n  - click: link "Reports"\n  - {step}\n')


@pytest.mark.parametrize(("status", "cause"), [(403, "refused"), (500, "unreachable")])
def test_an_error_page_is_neither_a_missing_record_nor_a_change(pages, replay, status, cause):
    pages["/"], pages["/reports"] = '<a href="/reports">Reports</a>', (status, {}, "<h1>Sorry</h1>")
    result = replay(workflow(pages, 'click: link "${name}"'), {"name": "May"}, patience=0.2)
    assert (result.cause, f"answered {status}" in result.reason) == (cause, True)


@pytest.mark.parametrize(("status", "cause"), [(200, None), (500, "unreachable")])
def test_a_pdf_for_a_new_tab_is_saved_and_an_error_in_its_place_is_named(pages, replay, status, cause):
    pages["/"], pages["/reports"] = '<a href="/reports">Reports</a>', '<a href="/may.pdf" target="_blank">May</a>'
    pages["/may.pdf"] = status, {"Content-Type": "application/pdf" if status == 200 else "text/html"}, "%PDF-1.4"
    result = replay(workflow(pages, 'download: link "${name}"'), {"name": "May"})
    assert (result.cause, [path.rpartition("/")[2] for path in result.downloads]) == (
        cause,
        [] if cause else ["may.pdf"],
    )
