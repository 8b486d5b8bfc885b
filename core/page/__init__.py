"""The scripts that the recorder and the replayer both put in a page, and the same logic in Python."""
