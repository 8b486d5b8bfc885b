# Two sites and a list: the contacts of one site each get a mail from another. A later run skips those that have one.
wellworn: 3
name: mail-each-contact
task: Send ${subject} to each contact that is found by ${sought}
site: http://127.0.0.1:8025
parameters:
  sought: {type: string, example: Lee}
  subject: {type: string, example: We have moved}
secrets: [password, mail_password]

login:
  at: /
  when: textbox "Password"
  steps:
    - {fill: textbox "Username", with: demo}
    - {fill: textbox "Password", with: '${password}'}
    - click: button "Log in"

other_logins:
  - at: http://localhost:8026/
    when: textbox "Password"
    steps:
      - fill: textbox "Username"
        with: demo
      - fill: textbox "Password"
        with: ${mail_password}
      - click: button "Log in"

steps:
  - open: /contacts?q=${sought}
  - read: row
    in: table "Contacts"
    as: contacts
    columns: [Name, Email]
    next: link "Next"
  - each: contacts
    as: contact
    once_per: ${subject} to ${contact.Email}
    steps:
      - open: http://localhost:8026/compose
      - fill: textbox "To"
        with: ${contact.Email}
      - fill: textbox "Subject"
        with: ${subject}
      - fill: textbox "Message"
        with: Hello ${contact.Name}
      - click: button "Send"
        irreversible: send
        recheck: [textbox "To", textbox "Subject", textbox "Message"]
        sends:
          request: POST http://localhost:8026/compose
          fields: {to: '${contact.Email}', subject: '${subject}', body: 'Hello ${contact.Name}'}
          free: [csrf]
        proof:
          - load: http://localhost:8026/sent
            one_more: row with "${contact.Email}" at "To"
            has: {Subject: '${subject}'}

background:
  - POST http://localhost:8026/drafts
