"""Drops what is not part of the task."""
