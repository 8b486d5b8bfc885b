"""Decides whether a partial run can go on, and from where."""
