"""The versions of each workflow, and their states."""
