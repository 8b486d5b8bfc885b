"""A goal becomes browser actions: the tool loop and its limits."""
