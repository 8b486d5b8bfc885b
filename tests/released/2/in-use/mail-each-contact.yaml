wellworn: 2
name: mail-each-contact
task: Send ${subject} to each contact that is found by ${sought}
site: http://127.0.0.1:28027
parameters:
  sought: {type: string, example: Lee}
  subject: {type: string, example: We have moved}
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
      - open: /compose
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
          request: POST /compose
          fields: {to: '${contact.Email}', subject: '${subject}', body: 'Hello ${contact.Name}'}
          free: [csrf]
        proof:
          - load: /sent
            one_more: row with "${contact.Email}" at "To"
            has: {Subject: '${subject}'}

background:
  - POST /drafts
