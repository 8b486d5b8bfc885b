"""Many rows through one workflow: reading them, keying them, running them, and writing their results."""
