from wellworn.core.workflow import workflow_file


def test_time_in_which_a_page_cannot_run_is_not_idle_time(pages, replay):
    pages["/"] = """<button onclick="setTimeout(work, 300)">Start</button><h1 hidden>Done</h1><script>function work() {
      for (const end = Date.now() + 1500; Date.now() < end;);
      setTimeout(() => $("h1").hidden = false, 100);
    }</script>"""
    steps = "[{open: /}, {click: 'button \"Start\"', after: [{shows: 'heading \"Done\"'}]}]"
    file = workflow_file.loads(f"{{wellworn: 3, name: start, task: Start, site: '{pages.url}', steps: {steps}}}")
    assert replay(file, patience=1.2).status == "succeeded"
