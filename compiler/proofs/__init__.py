"""What proves a write."""
