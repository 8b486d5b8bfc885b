"""Runs one workflow for many rows: reads the rows, gives them keys, runs them, and writes their results."""
