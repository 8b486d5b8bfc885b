"""Banners that take their time to go."""

from wellworn.core.workflow import workflow_file

WORKFLOW = """
wellworn: 3
name: read-stock
task: Read the stock
site: %s
outputs: [stock]
interruptions:
  - click: button "Later"
steps:
  - open: /
  - click: button "Show"
  - read: css "#stock"
    as: stock
"""
PAGE = """<button onclick="stock.textContent = 'after ' + clicks">Show</button><p id="stock"></p>
<div role="dialog" id="news" style="position: fixed; inset: 0; background: white">
<button onclick="clicks++; %s">Later</button></div><script>let clicks = 0</script>"""


def test_a_banner_that_is_slow_to_go_is_clicked_once(pages, replay, tmp_path):
    pages["/"] = PAGE % "setTimeout(() => news.hidden = true, 400)"
    (tmp_path / "w.yaml").write_text(WORKFLOW % pages.url)
    assert replay(workflow_file.load(tmp_path / "w.yaml")).outputs == {"stock": "after 1"}
