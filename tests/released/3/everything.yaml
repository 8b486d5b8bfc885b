# Every key of format 3 but `use`, which reading replaces.
wellworn: 3
name: order
task: Order ${items} for ${customer}
site: https://shop.example.com
browser: {locale: de-DE, timezone: Europe/Berlin, viewport: 1280x720}
parameters:
  customer: {type: string, example: Ann Lee, description: As the shop spells it.}
  payer: {type: string, example: Ann Lee, same_as: customer}
  items: {type: list, example: [Fern, Moss]}
  day: {type: string, default: 2026-01-31, pattern: '^\d{4}', doubt: The day and the month may be swapped.}
  speed: {type: string, enum: [Slow, Fast], default: Slow}
  gift: {type: boolean, example: 'true'}
  note: {type: file, optional: true, example: note.txt}
secrets: [password, token, bank_password]
row_secrets: [pin]
outputs: [total, lines, cards]

login:
  at: /login
  when: textbox "Password"
  inside: link "Log out"
  steps:
    - fill: textbox "Password"
      with: ${password}
    - press: Enter

other_logins:
  - at: https://bank.example.com/login
    when: textbox "PIN"
    steps:
      - fill: textbox "PIN"
        with: ${bank_password}
      - click: button "Log in"

interruptions:
  - click: button "Accept cookies"

steps:
  - open: /customers?q=${customer}
  - if: row with "${customer}" at "Name"
    next: link "Next"
    before: {shows: heading "Customers"}
    examples:
      then: {customer: Ann Lee}
      else: {customer: Bo Berg}
    then:
      - click: treeitem "Details"
        how: expand
    else:
      - fill: textbox "Name"
        with: ${customer}
      - click: button "Add"
        irreversible: adds the customer
        unless: text "Added"
        sends: GET /customers/add
        proof:
          - load: /customers
            fetches: POST /search
            steps:
              - click: tab "All"
            one: row with "${customer}" at "Name"
            has: {State: New}
            next: link "Next"
  - hover: menuitem "More"
    optional: true
  - click: link "Order"
    in: row with "${customer}"
    opens_tab: true
    after: {shows: 'heading "Order for ${customer}"'}
  - each: items
    as: item
    once_per: ${item}
    steps:
      - click: button "Reserve ${item}"
        irreversible: reserves the item
        sends: {request: WS /live, fields: {item: '${item}'}}
        proof:
          - load: here
            more: listitem with "${item}"
  - check: checkbox "Gift"
    with: ${gift}
  - uncheck: checkbox "Newsletter"
  - fill: textbox "Day"
    with: ${day|date %d.%m.%Y}
    how: calendar
  - let: Paid by ${payer}
    as: line
  - fill: textbox "Remark"
    with: ${old} ${line}
    as: old
  - select: combobox "Speed"
    with: ${speed}
  - upload: file "Note"
    with: ${note}
  - drag: listitem with "Wrap"
    to: list "Extras"
  - read: text after "Total"
    as: total
  - call: approve
  - fill: textbox "Pickup PIN"
    with: ${pin}
  - click: button "Keep as a draft"
    may_write: adds
  - click: button "Attach"
    irreversible: attaches the note
    within: 10
    sends: {request: PUT handed, pieces: '${note}'}
    proof: response
  - click: button "Order"
    dialogs:
      - {says: 'Order for ${total}?', answer: 'yes'}
      - {says: 'Print it?', accept: false}
    irreversible: places the order
    before: {value: textbox "Payer", equals: '${payer}'}
    recheck: [combobox "Speed"]
    untouched: {textbox "Copy to": ''}
    fresh_form: true
    ids:
      customer:
        get: /api/customers
        query: {q: '${customer}'}
        headers: {Authorization: 'Bearer ${token}'}
        page_headers: [x-tenant]
        in: $.items[*]
        where: {name: '${customer}'}
        take: id
      payer: {post: /search, body: 'q=${payer}', where: {name: '${payer}'}, take: id}
    confirmed_by: Order placed
    usual_complaints: [No mail server]
    sends:
      request: POST /customers/${customer|id}/orders
      fields: {speed: '${speed}', payer: '${payer|id}', extras: [wrap, card]}
      free: [csrf, line-*]
      others: empty
    proof:
      - created: /orders/*
        listed: {load: /orders, one_more: 'row with "${customer}"'}
        shows: text "${total}"
  - click: button "Pay"
    how: double
    irreversible: pays
    sends: {request: POST /orders/*/pay, as_stored: [currency]}
  - until: text "Paid"
    by: button "Refresh"
    within: 120
  - download: link "Invoice"
    file_type: pdf
  - read: row
    in: table "Lines"
    as: lines
    columns: [Item, Price]
    next: link "Next"
    total: text after "Lines"
    where: {Item: Fern}
    rename: {Price: price}
    empty: text "No lines"
  - read: css ".card"
    as: cards
    fields: {title: heading}
    links: {link: link}
    pages: first
  - tab: 1

final:
  - url: /customers
  - load: /unpaid
    none: row with "${customer}"
  - backend:
      get: /api/payments
      headers: {Authorization: 'Bearer ${token}'}
      one_more: {customer: '${customer}'}
      pages: first
  - backend:
      post: /search
      query: {kind: customer}
      body: q=${customer}
      page_headers: [x-tenant]
      in: $.items[*]
      one: {name: '${customer}'}
      has: {state: paid}
  - backend: {get: /api/debts, none: {name: '${customer}'}}

reads:
  - {request: POST /search, why: it only lists}
  - WS anywhere
background: [{request: POST /beacon, loose: true}]

fingerprints:
  link "Order" in row with "${customer}": {label: Order, href: /orders/new, title: New order, classes: [primary]}
  textbox "Day": {name: day, id: day, type: text, near: [Speed]}
