"""A workflow or a run, told to a person: show, diff, lint and the report."""
