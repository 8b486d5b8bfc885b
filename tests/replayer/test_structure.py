"""Frames, shadow roots, tabs, dialogs, redraws and things in the way."""

import pytest

from tests.replayer.test_widgets import SAVE, save
from wellworn.core.workflow import workflow_file
from wellworn.fixtures.demonstrations import type_into

FORM = f'<label>Name <input></label>{SAVE}<script>const record = () => ({{name: $("input").value}})</script>'


async def add_ann(page):
    await type_into(page.get_by_label("Name"), "Ann")
    await save(page)


def test_cross_site_frame_inside_a_frame(pages, teach, replay):
    pages["/"] = '<iframe title="Outer" src="/middle" width="600" height="400"></iframe>'
    pages["/middle"] = f'<iframe src="{pages.other_site}/form" width="500" height="300"></iframe>'
    pages["/form"] = FORM
    file = teach(pages.url, lambda page: add_ann(page.frame_locator("iframe").frame_locator("iframe")), {"name": "Ann"})
    assert replay(file, {"name": "Bo"}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"name": "Cy"}, brief=True).status == "uncertain"
    assert pages.records[1:] == [{"name": "Bo"}]


def test_a_click_that_never_reached_its_frame_is_made_again(pages, compile_stored, replay):
    frame = '<iframe title="Form" src="/form" width="500" height="300"></iframe>'
    pages["/"], pages["/form"] = frame, FORM
    file = compile_stored(pages.url, lambda page: add_ann(page.frame_locator("iframe")), {"name": "Ann"})
    # The outer page takes the first press, as it does in a busy browser.
    pages["/"] = f'{frame}<div hidden style="position: fixed; inset: 0" onclick="this.remove(); fetch(`/taken`)"></div>'
    pages["/form"] = (
        f'{FORM}<script>$("button").onpointerover = () => parent.document.querySelector("div")?.removeAttribute("hidden")</script>'
    )
    pages["/taken"] = lambda *_: taken.append(1) or ""
    taken = []
    assert replay(file, {"name": "Bo"}).status == "succeeded"
    assert taken and pages.records[1:] == [{"name": "Bo"}]


def test_fields_in_a_shadow_root(pages, teach, replay):
    pages["/"] = f"""<x-form><span>Name</span></x-form>{SAVE}<script>
    const root = $("x-form").attachShadow({{mode: "open"}});
    root.innerHTML = `<label><slot></slot><input></label><label><input type="checkbox">Member</label>`;
    const record = () => ({{name: root.querySelector("input").value, member: root.querySelector(":checked") ? "yes" : "no"}});
    </script>"""

    async def perform(page):
        await type_into(page.locator("input").first, "Ann")
        await page.get_by_label("Member").click()
        await save(page)

    assert replay(teach(pages.url, perform, {"name": "Ann"}), {"name": "Bo"}).status == "succeeded"
    assert pages.records[1:] == [{"name": "Bo", "member": "yes"}]


def test_popup_that_closes_itself(pages, teach, replay):
    pages["/"] = f"""<button onclick="window.open('/pick', '', 'width=300')">Pick</button>{FORM}"""
    pages[
        "/pick"
    ] = """<body onclick="opener.document.querySelector('input').value = event.target.textContent; window.close()">
    <button>Ann</button><button>Bo</button>"""

    async def perform(page):
        async with page.expect_popup() as opened:
            await page.get_by_role("button", name="Pick").click()
        popup = await opened.value
        async with popup.expect_event("close"):
            await popup.get_by_role("button", name="Ann").hover()
            await popup.mouse.down()
            await popup.evaluate("setTimeout(() => document.querySelector('button').click(), 50)")
        await save(page)

    assert replay(teach(pages.url, perform, {"name": "Ann"}), {"name": "Bo"}).status == "succeeded"
    assert pages.records[1:] == [{"name": "Bo"}]


def test_an_unexpected_question_is_declined(pages, teach, replay):
    page = """<button onclick="const name = prompt('Name?'); confirm(%s) && store({name})">Add</button><ul id="stored"></ul>"""
    pages["/"] = page % "`Add ${name}?`"

    async def perform(page):
        page.on("dialog", lambda dialog: dialog.accept("Ann"))
        await page.get_by_role("button").click()
        await page.locator("#stored li").wait_for()

    file = teach(pages.url, perform, {"name": "Ann"})
    assert replay(file, {"name": "Bo"}).status == "succeeded"
    pages["/"] = page % "'Replace everyone?'"
    result = replay(file, {"name": "Cy"})
    assert (result.status, result.cause) == ("failed", "changed")
    assert "Replace everyone?" in result.reason
    assert pages.records[1:] == [{"name": "Bo"}]


def test_rows_that_move_under_the_cursor(pages, compile_stored, replay):
    rows = "".join(
        f"<tr><td>{n}<td><button onclick=\"store({{name: '{n}'}})\">Call</button>" for n in ("Ann", "Bo", "Cy")
    )
    pages["/"] = f'<table>{rows}</table><ul id="stored"></ul>'

    async def perform(page):
        await page.get_by_role("row", name="Ann").get_by_role("button").click()
        await page.locator("#stored li").wait_for()

    file = compile_stored(pages.url, perform, {"name": "Ann"})
    pages["/"] = (
        pages.routes["/"]
        + "<script>addEventListener('mousemove', () => $('tbody').append($('tr')), {once: true})</script>"
    )
    assert replay(file, {"name": "Bo"}).status == "succeeded"
    assert pages.records[1:] == [{"name": "Bo"}]


BANNER = """<div role="dialog" style="position: fixed; inset: 0; background: white" id="%s">We use cookies.
<button onclick="this.parentNode.remove()">Accept all</button></div>"""


@pytest.mark.parametrize(
    "extra",
    [
        "",
        BANNER % "x1",
        BANNER % "x2"
        + "<script>x2.hidden = true; $('input').oninput = () => window.x2 && (x2.hidden = false)</script>",
    ],
    ids=["gone", "there", "late"],
)
def test_a_banner_may_come_go_or_move(pages, compile_stored, replay, extra):
    pages["/"] = FORM + BANNER % "x0"

    async def perform(page):
        await page.get_by_role("button", name="Accept all").click()
        await add_ann(page)

    file = compile_stored(pages.url, perform, {"name": "Ann"})
    pages["/"] = FORM + extra
    assert replay(file, {"name": "Bo"}).status == "succeeded"
    assert pages.records[1:] == [{"name": "Bo"}]


def test_a_button_that_is_wired_late_and_a_list_that_is_fetched_late(pages, compile_stored, replay):
    pages["/"] = FORM
    file = compile_stored(pages.url, add_ann, {"name": "Ann"})
    pages["/"] = (
        FORM
        + """<script>const wired = $("button").onclick, soon = list;
    $("button").onclick = null;
    slow(400).then(() => $("button").onclick = wired);
    list = () => setTimeout(soon, 450);</script>"""
    )
    assert replay(file, {"name": "Bo"}).status == "succeeded"
    pages.forgets = True  # an unloaded list as the baseline would let the old Ann pass for a new one
    assert replay(file, {"name": "Ann"}).status == "uncertain"
    assert pages.records[1:] == [{"name": "Bo"}]


def test_a_list_that_an_app_fetches_long_after_it_has_loaded(pages, compile_stored, replay):
    pages["/"] = FORM
    file = compile_stored(pages.url, add_ann, {"name": "Ann"})
    assert file.workflow.final[0].fetches == "GET /records"
    pages["/"] = FORM + "<script>const soon = list; list = () => setTimeout(soon, 1200)</script>"
    pages.forgets = True
    assert "1 of" in replay(file, {"name": "Ann"}, patience=2).reason
    pages.forgets = False
    assert replay(file, {"name": "Ann"}, patience=10).status == "succeeded"
    assert pages.records == [{"name": "Ann"}] * 2


def test_an_edit_in_a_dialog_is_proved_by_opening_it_again(pages, compile_stored, replay):
    pages["/"] = """<table><tr><td>Ann<td><button>Edit</button><tr><td>Bo<td><button>Edit</button></table>
    <dialog><label>Name <input id="n" readonly></label><label>Bio <textarea></textarea></label>
    <button onclick="store({name: n.value, bio: $('textarea').value}).then(() => $('dialog').close())">Save</button></dialog>
    <script>$("table").onclick = async (e) => {
      n.value = e.target.closest("tr").cells[0].textContent;
      $("textarea").value = (await (await fetch("/records")).json()).findLast((r) => r.name === n.value)?.bio ?? "None yet";
      $("dialog").showModal();
    }</script>"""

    async def perform(page):
        await page.get_by_role("row", name="Ann").get_by_role("button").click()
        await type_into(page.get_by_label("Bio"), "Sings")
        await page.get_by_role("button", name="Save").click()
        await page.get_by_role("dialog").wait_for(state="hidden")

    file = compile_stored(pages.url, perform, {"name": "Ann", "bio": "Sings"})
    assert replay(file, {"name": "Bo", "bio": "Rows"}).status == "succeeded"
    pages.forgets = True
    assert replay(file, {"name": "Bo", "bio": "Swims"}, brief=True).status == "uncertain"
    assert pages.records[1:] == [{"name": "Bo", "bio": "Rows"}]


def test_what_is_not_supported_is_said(pages, teach):
    pages["/"] = f"""<canvas></canvas><x-y style="display: block"></x-y>
    <script>$("x-y").attachShadow({{mode: "closed"}}).innerHTML = "<button>Go</button>"</script>{FORM}"""

    async def perform(page):
        for selector in ("canvas", "x-y"):
            await page.locator(selector).click()
        await add_ann(page)

    teach(pages.url, perform, {"name": "Ann"})
    assert all(word in " ".join(teach.warnings) for word in ("canvas", "shadow root may be closed"))


@pytest.mark.parametrize("detour", ["", '- {click: link "Help", opens_tab: true}\n- tab: 1\n'], ids=["proof", "tab"])
def test_a_page_is_still_drawn_while_another_is_open(pages, replay, detour):
    """A covered tab gets a frame a second, so this page's button would come long after the patience has run out."""
    pages["/list"] = '<ul id="stored"></ul>'
    pages[
        "/"
    ] = """<a href="/list" target="_blank">Help</a><button onclick="slow(500).then(() => slide(40))">Next</button>
    <p></p><button hidden onclick="store({name: 'Bo'})">Save</button><script>function slide(left) {
      $("p").textContent = left;
      if (left) requestAnimationFrame(() => slide(left - 1)); else $("[hidden]").hidden = false;
    }</script>"""
    write = '- {click: button "Save", irreversible: save, sends: POST /records}'
    text = f"""wellworn: 1\nname: a\ntask: A\nsite: {pages.url}\nsteps:\n- open: /\n{detour}- click: button "Next"\n{write}
final: [{{load: /list, one_more: listitem with "Bo"}}]"""
    assert replay(workflow_file.loads(text), patience=15).status == "succeeded"
    assert pages.records == [{"name": "Bo"}]
