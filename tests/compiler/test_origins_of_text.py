"""Where an entered text came from: a parameter, the person's own mind, or another field."""

import pytest

from wellworn.core.errors import BadInput


def form(*labels, more=""):
    fields = "".join(f"<label>{label} <input name={label.lower().replace(' ', '_')}></label>" for label in labels)
    return f'<form method=post action=/records>{more}{fields}<button>Save</button></form><ul id="stored"></ul>'


async def save(page):
    await page.get_by_role("button", name="Save").click()
    await page.get_by_role("listitem").wait_for()


def filling(text, *labels):
    async def perform(page):
        for label in labels:
            await page.get_by_label(label, exact=True).fill(text)
        await save(page)

    return perform


def test_a_constant_that_equals_the_example_stays(pages, compile_stored, replay):
    def parcels(_):
        rows = "".join(f"<tr><td>{one['origin']}<td>{one['target']}" for one in pages.records)
        return f"<table><thead><tr><th>Origin<th>Target</thead><tbody>{rows}</tbody></table>" + form("Origin", "Target")

    pages["/"] = parcels
    task = "Send a parcel from Leeds to Leeds"
    file = compile_stored(pages.url, filling("Leeds", "Origin", "Target"), {"target": "Leeds"}, task)
    assert replay(file, {"target": "Derby"}).status == "succeeded"
    assert pages.records[-1] == {"origin": "Leeds", "target": "Derby"}


@pytest.mark.parametrize("text", ["Leeds", "1000"])
def test_text_that_may_be_a_constant_or_the_parameter_is_not_guessed_at(pages, compile_stored, replay, text):
    pages["/"] = form("From", "To")
    file = compile_stored(pages.url, filling(text, "From", "To"), {"town": text})
    with pytest.raises(BadInput):
        replay(file, {"town": "Derby"})
    assert len(pages.records) == 1


def test_a_constant_that_equals_the_number_of_the_record_is_not_taken_for_it(pages, compile_stored, replay):
    pages["/"] = (
        '<table><tr><td><a href="/room?id=1">1</a><tr><td><a href="/room?id=2">2</a></table><ul id="stored"></ul>'
    )
    pages["/room"] = lambda fields: form("Chairs", more=f"<input type=hidden name=id value={fields['id']}>")

    async def perform(page):
        await page.get_by_role("link", name="1").click()
        await filling("1", "Chairs")(page)

    file = compile_stored(pages.url, perform, {"room": "1"})
    with pytest.raises(BadInput):
        replay(file, {"room": "2"})
    assert len(pages.records) == 1


def test_a_value_that_a_form_asks_for_twice_goes_into_both_fields(pages, compile_stored, replay):
    pages["/"] = form("Mail", "Once again")
    file = compile_stored(pages.url, filling("ann@example.org", "Mail", "Once again"), {"address": "ann@example.org"})
    assert replay(file, {"address": "ben@example.org"}).status == "succeeded"
    assert set(pages.records[-1].values()) == {"ben@example.org"}


@pytest.mark.parametrize(
    ("texts", "before", "source"),
    [
        (["Mill Lane", "Kiln Road"], "", "<input readonly value='{}'>"),
        (["7", "9"], "", "<input name=billing value='{}'>"),
        (["1 Mill Lane\nLeeds", "2 Kiln Road\nDerby"], "", "<textarea>{}</textarea>"),
        (["Mill Lane", "Kiln Road"], "Near ", "<input value='{}'>"),
    ],
    ids=["whole", "short", "lines", "part"],
)
def test_text_that_was_pasted_from_another_field_is_read_in_each_run(
    pages, compile_stored, replay, texts, before, source
):
    shown = [texts[0]]
    delivery = "<label>Delivery <textarea name=delivery></textarea></label>"
    pages["/"] = lambda _: form("Name", more=f"<label>Billing {source.format(shown[0])}</label>{delivery}")

    async def perform(page):
        await page.get_by_label("Name").fill("Ann Lee")
        await page.get_by_label("Billing").click()
        await page.keyboard.press("ControlOrMeta+a")
        await page.keyboard.press("ControlOrMeta+c")
        await page.get_by_label("Delivery").click()
        await page.keyboard.type(before)
        await page.keyboard.press("ControlOrMeta+v")
        await save(page)

    file = compile_stored(pages.url, perform, {"name": "Ann Lee"})
    shown[0] = texts[1]
    assert replay(file, {"name": "Ben Holt"}).status == "succeeded"
    assert pages.records[-1]["delivery"].replace("\r", "") == before + texts[1]
