"""What every part shares: the file formats, the in-page scripts and the errors."""
