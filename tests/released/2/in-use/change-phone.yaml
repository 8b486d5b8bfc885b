wellworn: 2
name: change-phone
task: Change the phone number of ${name} to ${phone}
site: http://127.0.0.1:28027
browser: {locale: en-US, timezone: UTC, viewport: "1280x720"}
parameters:
  name: {type: string, example: Ann Lee}
  phone: {type: string, example: "555-0188"}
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
  - click: link "Edit"
    in: row with "${name}" at "Name"
    after: {value: textbox "Name", equals: '${name}'}
  - fill: textbox "Phone"
    with: ${phone}
  - click: button "Save"
    irreversible: save
    before: {value: textbox "Name", equals: '${name}'}
    recheck: [textbox "Phone"]
    sends:
      request: POST /contacts/${name|id}/edit
      fields: {q: '${name}', name: '${name}', phone: '${phone}'}
      free: [csrf]

final:
  - load: /contacts?q=${name}
    one: row with "${name}" at "Name"
    has: {Phone: '${phone}'}

fingerprints:
  textbox "Username": {name: username, id: username, near: [Password]}
  textbox "Password": {name: password, id: password, near: [Username]}
  button "Log in": {id: login, type: submit}
  link "Edit" in row with "${name}" at "Name": {near: [Search, Export CSV, Add contact, Delete]}
  textbox "Phone": {name: phone, id: phone, near: [Name, Email]}
  button "Save": {id: save, type: submit, near: [Sent, Contacts, Log out, Cancel]}
