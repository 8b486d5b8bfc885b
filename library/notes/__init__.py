"""What runs have shown about a site."""
