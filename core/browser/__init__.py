"""The guarded browser: the one door that every action goes through."""
