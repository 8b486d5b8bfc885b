"""Decides which way each row goes under `--direct`, and keeps what the browser's rows have shown."""
