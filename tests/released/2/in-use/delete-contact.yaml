wellworn: 2
name: delete-contact
task: Delete the contact ${name}
site: http://127.0.0.1:28027
browser: {locale: en-US, timezone: UTC, viewport: "1280x720"}
parameters:
  name: {type: string, example: Ann Lee}
secrets: [password]

login:
  at: /
  when: textbox "Password"
  steps:
    - fill: textbox "Username"
      with: demo
    - fill: textbox "Password"
      with: ${password}
    - click: button "Log in"

steps:
  - open: /contacts?q=${name}
  - click: link "Delete"
    in: row with "${name}" at "Name"
    after: {shows: 'heading "Delete ${name}?"'}
  - click: button "Delete contact"
    irreversible: delete contact
    before: {shows: 'heading "Delete ${name}?"'}
    sends:
      request: POST /contacts/${name|id}/delete
      fields: {q: '${name}'}
      free: [csrf]

final:
  - load: /contacts?q=${name}
    shows: heading "Contacts"
    none: row with "${name}" at "Name"

fingerprints:
  textbox "Username": {name: username, id: username, near: [Password]}
  textbox "Password": {name: password, id: password, near: [Username]}
  button "Log in": {id: login, type: submit}
  link "Delete" in row with "${name}" at "Name": {near: [Export CSV, Add contact, Edit]}
  button "Delete contact": {id: delete, type: submit, classes: [danger], near: [Sent, Contacts, Log out, Cancel]}
