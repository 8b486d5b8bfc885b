#!/usr/bin/env bash
# react-admin (React, Material UI) over json-server, with orders that belong to clients.
source "$(dirname "$0")/../../first_tries/apps/lib.sh"
APP=$CACHE/react-admin-5.15.7

install_app() {
  npm_install "$APP" react-admin@5.15.7 ra-data-json-server@5 react@19 react-dom@19 json-server@0.17.4 esbuild
  [[ ! $APP/public/app.js -nt ${BASH_SOURCE[0]} ]] || return 0
  cat >"$APP/app.jsx" <<'JS'
import {createRoot} from "react-dom/client"
import * as A from "react-admin"
import jsonServer from "ra-data-json-server"

const data = jsonServer("/api", (url, options) => A.fetchUtils.fetchJson(url,
  {...options, user: {authenticated: true, token: `Bearer ${localStorage.token}`}}))
const auth = {
  login: async (body) => {
    localStorage.token = (await A.fetchUtils.fetchJson("/login", {method: "POST", body: JSON.stringify(body)})).json.token
  },
  logout: async () => localStorage.removeItem("token"),
  checkAuth: async () => { if (!localStorage.token) throw new Error() },
  checkError: async ({status}) => { if (status === 401) throw new Error() },
}
const states = [{id: "pending", name: "Waiting"}, {id: "shipped", name: "On its way"}, {id: "delivered", name: "Arrived"}]
const Orders = () => (
  <A.List filters={[<A.SearchInput source="q" alwaysOn />]}>
    <A.DataTable>
      <A.DataTable.Col source="article" />
      <A.DataTable.Col source="client_id"><A.ReferenceField source="client_id" reference="clients" /></A.DataTable.Col>
      <A.DataTable.Col source="status"><A.SelectField source="status" choices={states} /></A.DataTable.Col>
      <A.DataTable.NumberCol source="amount" />
    </A.DataTable>
  </A.List>)
const NewOrder = () => (
  <A.Create redirect="list">
    <A.SimpleForm>
      <A.TextInput source="article" validate={A.required()} />
      <A.ReferenceInput source="client_id" reference="clients" />
      <A.SelectInput source="status" choices={states} />
      <A.NumberInput source="amount" />
    </A.SimpleForm>
  </A.Create>)
createRoot(document.getElementById("root")).render(
  <A.Admin dataProvider={data} authProvider={auth} disableTelemetry>
    <A.Resource name="orders" list={Orders} create={NewOrder} />
    <A.Resource name="clients" />
  </A.Admin>)
JS
  mkdir -p "$APP/public"
  echo '<!doctype html><html lang="en"><meta charset="utf-8"><title>Orders</title><div id="root"></div><script src="app.js"></script>' \
    >"$APP/public/index.html"
  "$APP/node_modules/.bin/esbuild" "$APP/app.jsx" --bundle --minify --jsx=automatic --outfile="$APP/public/app.js" --log-level=error
}

start_app() {
  cat >server.js <<'JS'
const [app, port, password] = process.argv.slice(2), json = require(`${app}/node_modules/json-server`)
const pairs = (a, b) => a.flatMap((x) => b.map((y) => `${x} ${y}`))
const clients = pairs(["Amber", "Birch", "Cedar", "Dune", "Ember", "Fjord"], ["Foods", "Works", "Trading"])
  .map((name, n) => ({id: n + 1, name}))
const orders = pairs(["Oak", "Pine", "Black", "White"], ["table", "chair", "lamp", "shelf"])
  .map((article, n) => ({id: n + 1, article, client_id: 1 + n, status: "pending", amount: 205 + 5 * n}))
require("fs").writeFileSync("db.json", JSON.stringify({clients, orders}))
const server = json.create(), token = require("crypto").randomUUID()
server.use(json.defaults({static: `${app}/public`, logger: false}), json.bodyParser)
server.post("/login", ({body}, reply) => body.password === password ? reply.json({token}) : reply.sendStatus(401))
server.use("/api", (request, reply, next) => request.get("Authorization") === `Bearer ${token}` ? next() : reply.sendStatus(401),
  json.router("db.json"))
server.listen(port, "127.0.0.1")
JS
  spawn server node server.js "$APP" "$PORT" "$PASSWORD"
  wait_until http_ok "$URL"
}

truth_app() {
  cat db.json
}

main "$@"
