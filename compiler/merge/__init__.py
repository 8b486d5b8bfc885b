"""Several recordings of one task become one workflow."""
