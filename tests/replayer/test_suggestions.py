"""A suggestion is taken only after the site has answered for all of the typed text."""

import pytest

from wellworn.core.workflow import workflow_file

# The page offers the one Ann that it knows at once. Only its late search brings her namesake.
PAGE = """<label>Owner <input oninput="typed(this.value)"></label><ul role="listbox"></ul><script>
const offer = (ids) => $("ul").innerHTML = ids.map((id) => `<li role="ROLE" onclick="store({id: ${id}})">Ann`).join("");
let timers = [];
function typed(text) {
  offer([1]);
  timers.forEach(clearTimeout);
  const search = () => fetch("/records?q=" + text).then(() => offer([1, 2]));
  timers = [setTimeout(() => fetch("/records?EARLY" + text), 50), setTimeout(search, 500)];
}
</script>"""
CHOOSE = """
wellworn: 3
name: choose
task: Choose ${owner}
site: SITE
parameters: {owner: {type: string}}
steps:
  - open: /
  - {fill: textbox "Owner", with: '${owner}'}
  - click: ROLE "${owner}"
"""


@pytest.mark.parametrize(("role", "early"), [("option", "note=typed+"), ("button", "q=")])
def test_an_earlier_request_does_not_end_the_wait_for_the_search(pages, replay, role, early):
    pages["/"] = PAGE.replace("ROLE", role).replace("EARLY", early)
    result = replay(workflow_file.loads(CHOOSE.replace("SITE", pages.url).replace("ROLE", role)), {"owner": "Ann"})
    assert (result.status, result.matches, result.blocked) == ("failed", "several", [])
