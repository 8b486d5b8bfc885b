"""Runs a job: in the browser, direct, or with the agent's help. Settles it if it ended in doubt."""
