wellworn: 3
name: fastadmin
task: save Add with pupil ${pupil}, email ${email}
site: http://127.0.0.1:42541
browser: {locale: en-US, timezone: UTC, viewport: "1280x720"}
parameters:
  pupil: {type: string, example: Walnut bench}
  email: {type: string, example: family1179@example.test}
secrets: [password]

login:
  when: textbox "Password"
  steps:
    - {fill: textbox "Name", with: alice}
    - {fill: textbox "Password", with: '${password}'}
    - click: button "Sign In"

steps:
  - open: /admin/
  - click: menuitem "Pupil"
  - click: button "plus-circle Add"
  - fill: textbox "Name"
    with: ${pupil}
  - fill: textbox "Email"
    with: ${email}
  - click: button "save Add"
    irreversible: save add
    recheck: [textbox "Name", textbox "Email"]
    sends:
      request: POST /admin/api/add/Pupil
      fields: {name: '${pupil}', email: '${email}'}

final:
  - backend:
      get: /admin/api/list/Pupil
      query: {limit: "10", offset: "0", search: '${pupil}'}
      in: $.results[*]
      one_more: {name: '${pupil}', email: '${email}'}

fingerprints:
  textbox "Name": {id: username, classes: [ant-input, ant-input-outlined], near: [Password]}
  textbox "Password": {id: password, classes: [ant-input], near: [Name]}
  button "Sign In": {type: submit, classes: [ant-btn, ant-btn-primary, ant-btn-color-primary]}
  menuitem "Pupil":
    classes: [ant-menu-item, ant-menu-item-only-child]
    near: [ellipsis, Dashboard, Clerk, Course, Enrolment]
  button "plus-circle Add":
    classes: [ant-btn, ant-btn-default, ant-btn-color-default]
    near: [Pupil, search, download Export, Ann Müller, delete, edit]
  textbox "Name" at /admin/:
    id: name
    classes: [ant-input, ant-input-outlined]
    near: [Search By Menu, Email, Phone, Guardian]
  textbox "Email":
    id: email
    classes: [ant-input, ant-input-outlined]
    near: [Search By Menu, Name, Phone, Guardian]
  button "save Add":
    type: submit
    classes: [ant-btn, ant-btn-primary, ant-btn-color-primary]
    near: [Enrolment, Dashboard, Pupil]
