# What use.yaml uses.
wellworn: 2
name: note
task: Read the note on ${person}
site: https://shop.example.com
parameters:
  person: {type: string, example: Ann Lee}
outputs: [words]

steps:
  - open: /notes?q=${person}
  - read: text after "Note"
    as: words
