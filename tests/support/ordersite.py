"""A single-page application over JSON, with a token, paged lists and ids that its markup never shows."""

import json
import secrets

from wellworn.fixtures.demonstrations import type_into

CLIENTS = {17: "Garage Dubois", 23: "Atelier Petit", 31: "Librairie Roux"}
SHOWN, NEW = {"article": "Oak desk", "client": "Garage Dubois"}, {"article": 'Round "rug"', "client": "Atelier Petit"}
APP = """<h1>Orders</h1><label>Article <input></label><div id="clients"></div><button id="add">Add</button>
<table><thead><tr><th>Article<th>Client<th></thead><tbody></tbody></table>
<script>
let token, clients, chosen;
const api = (path, method = "GET", body) => fetch("/api/" + path, {
  method, body: body && JSON.stringify(body), headers: {Authorization: "Bearer " + token, "Content-Type": "application/json"},
}).then((reply) => reply.json());
const button = (textContent, onclick) => Object.assign(document.createElement("button"), {textContent, onclick});
async function show() {
  const orders = [];
  for (let page = 1, reply; page === 1 || orders.length < reply.total; page++) {
    reply = await api(`orders?page=${page}&perPage=3`);
    if (!reply.items.length) break;
    orders.push(...reply.items);
  }
  $("tbody").replaceChildren();
  for (const order of orders) {
    const row = $("tbody").insertRow();
    row.insertCell().textContent = order.article;
    row.insertCell().textContent = clients.find(({id}) => id === order.client_id).name;
    row.insertCell().append(
      button("Ship", () => api("ship", "POST", {order: order.id}).then(show)),
      button("Delete", () => api("delete", "POST", {order_id: order.id}).then(show)));
  }
}
$("#add").onclick = () => api("add", "POST", {article: $("input").value, client_id: chosen}).then(show);
(async () => {
  ({token} = await (await fetch("/api/session")).json());
  clients = await api("clients");
  $("#clients").append(...clients.map(({id, name}) => {
    const option = Object.assign(document.createElement("p"), {textContent: name, onclick: () => chosen = id});
    return Object.assign(option, {role: "option"});
  }));
  await show();
})();
</script>"""


def as_json(data, status=200, **headers):
    return status, {"Content-Type": "application/json", **headers}, json.dumps(data)


class Orders:
    """The orders are the site's stored events, replayed in order."""

    def __init__(self, pages):
        self.pages, self.tokens, self.clients = pages, [], dict(CLIENTS)
        pages["/"] = APP
        pages["/api/session"] = self.session
        for path in ("clients", "orders", "add", "ship", "delete"):
            pages[f"/api/{path}"] = self.signed_in(getattr(self, f"on_{path}"))
        for article in ("Pine table", "Wall lamp", "Oval mirror", "Low chest"):
            self.on_add({"article": article, "client_id": 31})

    @property
    def orders(self):
        orders = {}
        for number, event in enumerate(self.pages.records, 4101):
            if "article" in event:
                orders[number] = {"id": number, **event, "status": "draft", "margin": f"private-{number}"}
            elif "order" in event:
                orders[event["order"]]["status"] = "shipped"
            else:
                del orders[event["order_id"]]
        return list(orders.values())

    def named(self, article):
        return [order for order in self.orders if order["article"] == article]

    def session(self, _):
        self.tokens.append(secrets.token_hex(16))
        return as_json({"token": self.tokens[-1]})

    def signed_in(self, answer):
        def route(fields):
            token = self.pages.asked.headers.get("Authorization", "").removeprefix("Bearer ")
            return answer(fields) if token in self.tokens else self.for_a_guest()

        return route

    def for_a_guest(self):
        return as_json({}, 401)

    def on_clients(self, _):
        return as_json([{"id": number, "name": name} for number, name in self.clients.items()])

    def on_orders(self, query):
        start = (int(query["page"]) - 1) * int(query["perPage"])
        return as_json({"total": len(self.orders), "items": self.orders[start : start + int(query["perPage"])]})

    def on_add(self, fields):
        self.pages.store(fields)
        return as_json({})

    on_ship = on_delete = on_add


async def add_order(page, values=SHOWN):
    await type_into(page.get_by_label("Article"), values["article"])
    await page.get_by_role("option", name=values["client"]).click()
    await page.get_by_role("button", name="Add").click()
    await page.get_by_role("cell", name=values["article"]).wait_for()


def press_in_row(name, article="Wall lamp"):
    async def perform(page):
        button = await page.get_by_role("row", name=article).get_by_role("button", name=name).element_handle()
        await button.click()
        await button.wait_for_element_state("hidden")  # the list is drawn anew

    return perform
