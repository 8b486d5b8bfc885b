wellworn: 2
name: list-contacts
task: List all contacts
site: http://127.0.0.1:28027
browser: {locale: en-US, timezone: UTC, viewport: "1280x720"}
secrets: [password]
outputs: [contacts]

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
  - open: /contacts
  - read: row
    in: table "Contacts"
    as: contacts
    columns: [Name, Email, Phone, Actions]
    next: link "Next"
    total: paragraph with "${#} contacts"

fingerprints:
  textbox "Username": {name: username, id: username, near: [Password]}
  textbox "Password": {name: password, id: password, near: [Username]}
  button "Log in": {id: login, type: submit}
