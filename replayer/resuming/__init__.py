"""Going on with a partial run, behind its last proved write."""
