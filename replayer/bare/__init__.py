"""Runs a row as bare requests to the site's data: its look-ups, its write and its proof. No page is read."""
