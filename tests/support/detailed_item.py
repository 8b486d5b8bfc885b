"""An item's form with each kind of value, in pages that a stored trace can depend on."""

from tests.support.stocksite import ITEMS, open_item, save_price
from wellworn.fixtures.demonstrations import type_into

ROWS = "".join(f'<tr><td><a href="/item?id={n}">{name}</a></td><td>Bin {n}</td></tr>' for n, name in ITEMS.items())
FORM = """<h1>Item</h1><form method="post" action="/records"><label>Note <input name="note"></label>
<label>Due <input name="due"></label><label>PIN <input name="pin" type="password"></label>
<label><input type="checkbox" name="sale"> On sale</label><label><input type="checkbox" name="new"> New</label>
<label>Price <input name="price"></label><button>Save</button></form>"""


def serve(pages):
    pages["/"] = f"<h1>Stock</h1><table><thead><tr><th>Item</th><th>Place</th></tr></thead>{ROWS}</table>"
    pages["/item"] = FORM


async def fill_in(page):
    await open_item(page)
    for label, text in (("Note", "Ask Grace Hopper first"), ("Due", "04/04/2027"), ("PIN", "heron-2210")):
        await type_into(page.get_by_label(label), text)
    await page.get_by_label("On sale").check()
    await page.get_by_label("New").check()
    await save_price(page)
