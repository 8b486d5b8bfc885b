wellworn: 3
name: moved
task: Send ${recipient} a mail with the subject ${subject} that says ${message}
site: http://127.0.0.1:8025
browser: {locale: en-US, timezone: UTC, viewport: "1280x720"}
parameters:
  recipient: {type: string, example: ana@example.com}
  subject: {type: string, example: Lunch}
  message: {type: string, example: See you at noon}
secrets: [password]

login:
  at: /
  when: textbox "Password"
  inside: text "demo"
  steps:
    - {fill: textbox "Username", with: demo}
    - {fill: textbox "Password", with: '${password}'}
    - click: button "Log in"

steps:
  - open: /compose
  - fill: textbox "To"
    with: ${recipient}
  - fill: textbox "Subject"
    with: ${subject}
  - fill: textbox "Message"
    with: ${message}
  - click: button "Continue"
    after: {url: '/compose/review?to=${recipient}&subject=${subject}&body=${message}'}
  - check: checkbox "I have checked the recipient"
  - click: button "Confirm and send"
    irreversible: send
    before: {value: checkbox "I have checked the recipient", equals: checked}
    sends:
      request: POST /compose
      fields: {to: '${recipient}', subject: '${subject}', body: '${message}'}
      free: [csrf]
      others: empty
    confirmed_by: Message sent

final:
  - load: /sent
    one_more: row with "${recipient}" at "To"
    has: {Subject: '${subject}'}
    next: any

background:
  - {request: POST /drafts, why: 'it follows an edit, and a later submit sends the same values'}

fingerprints:
  textbox "Username": {name: username, id: username, near: [Password]}
  textbox "Password": {name: password, id: password, near: [Username]}
  button "Log in": {id: login, type: submit}
  textbox "To": {name: to, id: to, near: [Subject, Message]}
  textbox "Subject": {name: subject, id: subject, near: [To, Message]}
  textbox "Message": {name: body, id: body, near: [To, Subject]}
  button "Continue": {id: continue, type: submit, near: [Sent, Contacts, Log out, Cancel]}
  checkbox "I have checked the recipient": {}
  button "Confirm and send": {id: confirm, type: submit, near: [Sent, Contacts, Log out, Cancel]}
