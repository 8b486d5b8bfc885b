"""A write, from its baseline through the guard to its verdict."""
