"""What each request and each part of a page is."""
