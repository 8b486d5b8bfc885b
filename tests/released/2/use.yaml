wellworn: 2
name: search-note
task: Search for the note on ${customer}
site: https://shop.example.com
parameters:
  customer: {type: string, example: Ann Lee}

steps:
  - use: note.yaml
    with: {person: '${customer}'}
    as: remark
  - open: /search?q=${remark}
