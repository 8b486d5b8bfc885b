"""The workflow: its model, the small languages inside it, and its file."""
