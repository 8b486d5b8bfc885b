# Create or update, with an optional value and a boolean.
wellworn: 3
name: put-contact
task: Keep ${name} in the address book with ${email} and ${phone}, and greet a new one if ${greet}
site: http://127.0.0.1:8025
parameters:
  name: {type: string, example: Ann Lee}
  email: {type: string, example: ann.lee@example.org}
  phone: {type: string, optional: true, example: "555-0188"}
  greet: {type: boolean, default: "false"}
secrets: [password]

login:
  at: /
  when: textbox "Password"
  steps:
    - {fill: textbox "Username", with: demo}
    - {fill: textbox "Password", with: '${password}'}
    - click: button "Log in"

steps:
  - open: /contacts?q=${name}
  - if: row with "${name}" at "Name"
    next: link "Next"
    examples:
      then: {name: Ann Lee}
      else: {name: Ida Moss, email: ida@example.org}
    before: {shows: [heading "Contacts", link "Add contact"]}
    then:
      - click: link "Edit"
        in: row with "${name}" at "Name"
      - fill: textbox "Email"
        with: ${email}
      - fill: textbox "Phone"
        with: ${phone}
      - click: button "Save"
        irreversible: save
        before: {value: textbox "Name", equals: '${name}'}
        recheck: [textbox "Email", textbox "Phone"]
        sends:
          request: POST /contacts/${name|id}/edit
          fields: {q: '${name}', name: '${name}', email: '${email}', phone: '${phone}'}
          free: [csrf]
        proof:
          - load: /contacts?q=${name}
            one: row with "${name}" at "Name"
            has: {Email: '${email}', Phone: '${phone}'}
    else:
      - click: link "Add contact"
      - fill: textbox "Name"
        with: ${name}
      - fill: textbox "Email"
        with: ${email}
      - fill: textbox "Phone"
        with: ${phone}
      - click: button "Save"
        irreversible: add
        recheck: [textbox "Name", textbox "Email", textbox "Phone"]
        sends:
          request: POST /contacts/new
          fields: {q: '${name}', name: '${name}', email: '${email}', phone: '${phone}'}
          free: [csrf]
        proof:
          - load: /contacts?q=${name}
            one_more: row with "${name}" at "Name"
            has: {Email: '${email}', Phone: '${phone}'}
      - if: ${greet}
        examples:
          then: {name: Ida Moss, email: ida@example.org, greet: "true"}
        then:
          - use: send-mail.yaml
            with: {recipient: '${email}', subject: Welcome, message: 'Hello ${name}'}
