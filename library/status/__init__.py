"""What needs a person, found from the history of runs."""
