"""The wellworn command."""
