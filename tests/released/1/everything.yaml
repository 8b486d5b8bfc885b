# Every part of the grammar, for the commands that tell, check and mend a workflow.
wellworn: 1
name: order
task: Order ${items} for ${customer}
site: https://shop.example.com
parameters:
  customer: {type: string, example: Ann Lee, description: As the shop spells it.}
  items: {type: list, example: [Fern, Moss]}
  day: {type: string, default: 2026-01-31, pattern: '^\d{4}'}
  speed: {type: string, enum: [Slow, Fast], default: Slow}
  note: {type: file, example: note.txt}
secrets: [password, token]
outputs: [total, lines]

login:
  at: /login
  when: textbox "Password"
  steps:
    - fill: textbox "Password"
      with: ${password}
    - press: Enter

interruptions:
  - click: button "Accept cookies"

steps:
  - open: /customers?q=${customer}
  - hover: menuitem "More"
    optional: true
  # The shop opens orders in a new tab.
  - click: link "Order"  # not "Reorder"
    in: row with "${customer}"
    opens_tab: true
    after: {shows: 'heading "Order for ${customer}"'}

  - each: items
    as: item
    steps:
      - check: checkbox "${item}"
  - uncheck: checkbox "Gift"
  - fill: textbox "Day"
    with: ${day|date %d.%m.%Y}
  - select: combobox "Speed"
    with: ${speed}
  - upload: file "Note"
    with: ${note}
  - drag: listitem with "Wrap"
    to: list "Extras"
  - read: text after "Total"
    as: total
  - click: button "Order"
    dialogs: [{says: 'Order for ${total}?'}]
    irreversible: places the order
    recheck: [textbox "Day", combobox "Speed"]
    sends:
      request: POST /customers/${customer|id}/orders
      fields: {speed: '${speed}'}
    proof:
      - created: /orders/*
        shows: text "${total}"
  - click: button "Pay"
    how: double
    irreversible: pays
    sends: POST /orders/*/pay
  - download: link "Invoice"
  - read: row
    in: table "Lines"
    as: lines
    columns: [Item, Price]
    next: link "Next"
  - tab: 1

final:
  - url: /customers
  - backend:
      get: /api/payments
      headers: {Authorization: 'Bearer ${token}'}
      one_more: {customer: '${customer}'}

reads: POST /search
background: [POST /beacon]

fingerprints:
  link "Order" in row with "${customer}": {href: /orders/new}  # stays
  textbox "Day": {name: day}
