"""Describes a workflow or a run to a person: show, diff, lint and the report."""
