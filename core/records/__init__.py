"""Records, as replies and pages hold them: their fields, and whether they are all of their list."""
