wellworn: 3
name: send-mail
task: Send ${recipient} a mail with the subject ${subject} that says ${message}
parameters: {recipient: {type: string}, subject: {type: string}, message: {type: string}}
site: http://127.0.0.1:8025
secrets: [password]
login:
  when: textbox "Password"
  steps:
    - {fill: textbox "Password", with: '${password}'}
    - click: button "Log in"
steps:
  - open: /
  - {fill: textbox "To", with: '${recipient}'}
  - {fill: textbox "Subject", with: '${subject}'}
  - {fill: textbox "Message", with: '${message}'}
  - click: button "Send"
    irreversible: send
    sends:
      request: POST /api/sent
      fields: {to: '${recipient}', subject: '${subject}', body: '${message}'}
final:
  - backend:
      get: /api/sent
      query: {q: '${subject}'}
      page_headers: [authorization]
      in: $.items[*]
      one_more: {to: '${recipient}', subject: '${subject}', body: '${message}'}
