"""The agent continues where a replay stopped."""
