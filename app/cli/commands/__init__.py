"""One module for each command: its flags and its help. They import little, so that `--help` is quick."""
