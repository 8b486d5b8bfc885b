wellworn: 3
name: pocketbase
task: Save changes with title ${title}, reference ${reference}
site: http://127.0.0.1:41993
browser: {locale: en-US, timezone: UTC, viewport: "1280x720"}
parameters:
  title: {type: string, example: Invoice bench}
  reference: {type: string, example: Walnut bench}
secrets: [password]

login:
  when: textbox "Password"
  steps:
    - {fill: textbox "Email", with: alice@example.test}
    - {fill: textbox "Password", with: '${password}'}
    - click: button "Login"

steps:
  - open: /_/
  - click: link "invoices"
  - fill: textbox after "New record"
    with: ${title}
  - press: Enter
    in: textbox after "New record"
  - click: text "${title}"
    in: css ".txt"
    after: {value: textbox "title", equals: '${title}'}
  - fill: textbox "reference"
    with: ${reference}
  - click: button "Save changes"
    irreversible: save changes
    before: {value: textbox "title", equals: '${title}'}
    recheck: [textbox after "New record", textbox "reference"]
    sends:
      request: PATCH /api/collections/*/records/${title|id}
      fields: {reference: '${reference}', title: '${title}'}
      free: [amount, client, id, status, '*']
      as_stored: [amount, client, status]
    confirmed_by: Successfully updated record

final:
  - backend:
      get: /api/collections/pbc_711030668/records
      query:
        page: "1"
        perPage: "40"
        sort: -@rowid
        skipTotal: "1"
        filter: id~"${title}"||title~"${title}"||client~"${title}"||status~"${title}"||amount~"${title}"||reference~"${title}"
        expand: client
        fields: '*,expand.client.*:excerpt(200)'
      page_headers: [authorization]
      in: $.items[*]
      one: {title: '${title}'}
      has: {reference: '${reference}'}

reads:
  - {request: POST /api/collections/_superusers/auth-refresh, why: the page sends it by itself}

fingerprints:
  textbox "Email": {near: [Password]}
  textbox "Password": {near: [Email]}
  button "Login": {type: submit, classes: [btn, btn-lg, btn-block], near: [Forgotten password?]}
  link "invoices":
    title: invoices
    classes: [sidebar-list-item]
    near: [Logged superuser menu, users, clients, Collapse system collections, New collection, Edit collection]
  textbox after "New record": {classes: [cm-content, cm-lineWrapping], near: [Search collections...]}
  text "${title}" in css ".txt": {}
  textbox "reference": {id: field_WwXlfaz, near: [id, title, amount]}
  button "Save changes": {type: submit, title: Save and close, classes: [btn], near: [Open picker, draft, Cancel]}
