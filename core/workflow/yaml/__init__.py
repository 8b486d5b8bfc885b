"""Reads, writes and patches a workflow's YAML text."""
