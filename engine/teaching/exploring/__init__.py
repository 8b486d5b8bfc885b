"""The agent does a task for the first time, and its session is compiled."""
