"""Turns a goal into browser actions: the tool loop and its limits."""
