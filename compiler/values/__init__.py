"""Where each value comes from, and where it goes."""
