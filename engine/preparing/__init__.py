"""What a job needs before any browser starts: its workflow, values, secrets and settings."""
