"""Reads and writes a workflow's YAML text."""
