"""Drops what is no part of the task."""
