"""A browser session becomes a trace."""
