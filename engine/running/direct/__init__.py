"""Decides whether each `--direct` row goes direct or through the browser, and saves what browser rows show."""
