wellworn: 3
name: delete-contact
task: Delete the contact ${name}
parameters: {name: {type: string}}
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
  - click: button "Delete"
    irreversible: delete
    ids:
      name:
        get: /api/contacts
        query: {q: '${name}'}
        page_headers: [authorization]
        in: $.items[*]
        where: {name: '${name}'}
        take: id
    sends: DELETE /api/contacts/${name|id}
final:
  - backend:
      get: /api/contacts
      query: {q: '${name}'}
      page_headers: [authorization]
      in: $.items[*]
      none: {name: '${name}'}
