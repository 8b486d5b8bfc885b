"""Finds things on a page, and acts on them."""
