"""Importing from the Recorder panel of Chrome DevTools."""
