"""A workflow and values become a result."""
