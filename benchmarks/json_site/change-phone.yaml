wellworn: 3
name: change-phone
task: Set the phone number of ${name} to ${phone}
parameters: {name: {type: string}, phone: {type: string}}
site: http://127.0.0.1:8025
secrets: [password]
login:
  when: textbox "Password"
  steps:
    - {fill: textbox "Password", with: '${password}'}
    - click: button "Log in"
steps:
  - open: /
  - {fill: textbox "Name", with: '${name}'}
  - click: button "Search"
  - click: button "${name}"
  - {fill: textbox "Phone", with: '${phone}'}
  - click: button "Save"
    irreversible: save
    sends:
      request: PUT /api/contacts/*
      fields: {name: '${name}', phone: '${phone}'}
      free: [id, email]
      as_stored: [email]
final:
  - backend:
      get: /api/contacts
      query: {q: '${name}'}
      page_headers: [authorization]
      in: $.items[*]
      one: {name: '${name}'}
      has: {phone: '${phone}'}
