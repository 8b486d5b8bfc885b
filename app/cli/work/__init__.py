"""The work behind the longer commands, imported only when the command runs."""
