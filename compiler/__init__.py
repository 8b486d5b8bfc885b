"""A trace becomes a workflow."""
