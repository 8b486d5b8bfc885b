"""Decides which versions of the library are in use."""
