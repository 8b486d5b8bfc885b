"""wellworn against the plain Playwright script that a person would write."""
