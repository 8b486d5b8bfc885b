"""Sees the recorder's bar. Its shadow root is closed to locators and scripts, but not to DevTools."""

import asyncio
import time


async def _with_parts(page, use):
    cdp = await page.context.new_cdp_session(page)
    try:
        root = (await cdp.send("DOM.getDocument", {"depth": -1, "pierce": True}))["root"]
        host = next((node for node in _nodes(root) if node["localName"] == "wellworn-ui"), {})
        named = [node for node in _nodes(host) if node.get("attributes", [])[:1] == ["id"]]
        return await use(cdp, {node["attributes"][1]: node for node in named})
    finally:
        await cdp.detach()


def _nodes(node):
    yield node
    for child in [*node.get("shadowRoots", []), *node.get("children", [])]:
        yield from _nodes(child)


async def bar_says(page, words):
    """Waits until the bar shows these words."""

    async def text(_, parts):
        return " ".join(node.get("nodeValue", "") for node in _nodes(parts.get("bar", {})))

    deadline = time.monotonic() + 20
    while words not in (shown := await _with_parts(page, text)):
        assert time.monotonic() < deadline, f"The bar says {shown!r}, not {words!r}"
        await asyncio.sleep(0.03)


async def middle_of(page, button):
    async def middle(cdp, parts):
        box = (await cdp.send("DOM.getBoxModel", {"nodeId": parts[button]["nodeId"]}))["model"]["border"]
        return (box[0] + box[4]) / 2, (box[1] + box[5]) / 2

    await bar_says(page, "Finish")
    return await _with_parts(page, middle)


async def is_under_the_mouse(page, button):
    async def is_hovered(cdp, parts):
        found = await cdp.send("DOM.querySelector", {"nodeId": parts["bar"]["nodeId"], "selector": f"#{button}:hover"})
        return bool(found["nodeId"])

    return await _with_parts(page, is_hovered)


async def press(page, button, then=""):
    for _ in range(50):  # the bar may move, until the mouse is on it
        await page.mouse.move(*(middle := await middle_of(page, button)))
        if await is_under_the_mouse(page, button):
            break
    await page.mouse.click(*middle)
    if then:
        await bar_says(page, then)


async def pick(page, button, element, then):
    await press(page, button, "Click ")
    await element.click()
    await bar_says(page, then)
