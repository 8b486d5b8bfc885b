# A checked download: an empty file or an error page is no success.
wellworn: 3
name: export-contacts
task: Download all contacts
site: http://127.0.0.1:8025
secrets: [password]

login:
  at: /
  when: textbox "Password"
  steps:
    - {fill: textbox "Username", with: demo}
    - {fill: textbox "Password", with: '${password}'}
    - click: button "Log in"

steps:
  - open: /contacts
  - download: link "Export CSV"
    file_type: csv
