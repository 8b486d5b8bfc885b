wellworn: 3
name: reactadmin
task: Save with article ${article}, client ${client}, status ${status}, amount ${amount}
site: http://127.0.0.1:44265
browser: {locale: en-US, timezone: UTC, viewport: "1280x720"}
parameters:
  article: {type: string, example: Walnut bench}
  client: {type: string, example: Dune Foods}
  status: {type: string, example: On its way}
  amount: {type: string, example: "879"}
secrets: [password]

login:
  at: /
  when: textbox "Password"
  steps:
    - {fill: textbox "Username", with: alice}
    - {fill: textbox "Password", with: '${password}'}
    - click: button "Sign in"

steps:
  - open: /#/orders/create
  - fill: textbox "Article"
    with: ${article}
  - fill: combobox "Client"
    with: ${client}
  - click: option "${client}"
  - click: combobox "Status"
  - click: option "${status}"
  - fill: spinbutton "Amount"
    with: ${amount}
  - click: button "Save"
    irreversible: save
    before:
      - {value: textbox "Article", equals: '${article}'}
      - {value: combobox "Client", equals: '${client}'}
      - {value: combobox "Status", equals: '${status}'}
    recheck: [spinbutton "Amount"]
    ids:
      client:
        get: /api/clients
        query: {_end: "25", _order: DESC, _sort: id, _start: "0"}
        headers: {accept: application/json}
        page_headers: [authorization]
        in: $[*]
        where: {name: '${client}'}
        take: id
    sends:
      request: POST /api/orders
      fields:
        article: ${article}
        status: ${status|id}
        amount: ${amount|number}
        client_id: ${client|id}
      others: empty
    confirmed_by: Element created

final:
  - backend:
      get: /api/orders
      query: {_end: "10", _order: ASC, _sort: id, _start: "0", q: '${article}'}
      headers: {accept: application/json}
      page_headers: [authorization]
      in: $[*]
      one_more: {article: '${article}', status: '${status|id}', amount: '${amount}', client_id: '${client|id}'}

fingerprints:
  textbox "Username": {name: username, classes: [MuiInputBase-input, MuiFilledInput-input], near: [Password]}
  textbox "Password": {name: password, classes: [MuiInputBase-input, MuiFilledInput-input], near: [Username]}
  button "Sign in":
    type: submit
    classes: [MuiButtonBase-root, MuiButton-root, MuiButton-contained]
    near: [Show password]
  textbox "Article": {name: article, classes: [MuiInputBase-input, MuiFilledInput-input], near: [Client, Status]}
  combobox "Client":
    name: client_id
    classes: [MuiInputBase-input, MuiFilledInput-input, MuiAutocomplete-input]
    near: [Article, Status, Amount]
  option "${client}": {}
  combobox "Status":
    classes: [MuiSelect-select, MuiSelect-filled, MuiInputBase-input]
    near: [Article, Client, Amount]
  option "${status}": {}
  spinbutton "Amount": {name: amount, classes: [MuiInputBase-input, MuiFilledInput-input], near: [Client, Status]}
  button "Save":
    type: submit
    classes: [MuiButtonBase-root, MuiButton-root, MuiButton-contained]
    near: [Profile, Orders, Open]
