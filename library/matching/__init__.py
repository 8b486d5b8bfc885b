"""Finds the workflow that a sentence asks for."""
