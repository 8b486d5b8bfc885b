"""Runs a workflow with values, and gives a result."""
