"""What every part shares: the file formats and the guarded browser."""
