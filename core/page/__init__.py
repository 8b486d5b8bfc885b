"""The scripts that the recorder and the replayer both put in a page, and their Python twin."""
