"""A workflow as Playwright code that needs no wellworn."""
