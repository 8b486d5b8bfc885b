"""The agent goes on where a replay stopped."""
